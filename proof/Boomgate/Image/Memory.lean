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

/-- The number in `count` bits of a word, from bit `first` up. -/
def Memory.field (m : Memory) (address first count : Nat) : Nat :=
  count.fold (init := 0) fun i _ value => 2 * value + (m.bit address (first + count - 1 - i)).toNat

@[inline] def Memory.byte (m : Memory) (address i : Nat) : UInt8 :=
  if i < m.width then m.bytes[address * m.width + i]?.getD 0 else 0

/-- The word has no bit set above its lowest `bytes` bytes. -/
def Memory.fits (m : Memory) (address bytes : Nat) : Bool :=
  (m.width - bytes).all fun i _ => m.byte address (bytes + i) == 0

/-- A word of `width` bytes whose bit p is `isSet p`. -/
def Memory.wordOf (width : Nat) (isSet : Nat → Bool) : ByteArray :=
  ⟨(Array.range width).map fun byte => Nat.fold 8 (init := 0) fun bit _ sum =>
    if isSet (8 * byte + bit) then sum ||| 1 <<< bit.toUInt8 else sum⟩

end Boomgate
