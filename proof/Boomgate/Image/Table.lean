import Boomgate.Mesh.Table

/-! # The table that the words of a full mesh's image stand for -/

namespace Boomgate.Image

structure Masks where
  routers : Nat
  /-- Those that the bundle states. -/
  failed : Array Nat
  /-- At a×routers+b, the port of router a that leads to router b. -/
  ports : Array (Option Nat)
  /-- Word r×routers+d is that of router r for destination d. -/
  words : Memory

/-- A router's word for itself marks its failed ports. Any other marks the ports by which a packet may detour. -/
@[inline] def Masks.table (m : Masks) : Mesh.Table :=
  let port (a b : Nat) := m.ports.getD (a * m.routers + b) none
  { routers := m.routers
    works r := !m.failed.contains r
    linked a b := (port a b).any fun p => !m.words.bit (a * m.routers + a) p
    legal src via dst := src != dst && (port src via).any fun p => m.words.bit (src * m.routers + dst) p }

end Boomgate.Image
