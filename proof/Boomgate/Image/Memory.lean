/-! # The words of a memory -/

namespace Boomgate

/-- Words of one width. Each takes `width` bytes, the lowest first. -/
structure Memory where
  width : Nat
  bytes : ByteArray

def Memory.words (m : Memory) : Nat := m.bytes.size / m.width

/-- Bit `p` of the word at an address. Bits and words that the memory lacks are clear. -/
@[inline] def Memory.bit (m : Memory) (address p : Nat) : Bool :=
  p / 8 < m.width && (m.bytes[address * m.width + p / 8]?.getD 0).toNat.testBit (p % 8)

end Boomgate
