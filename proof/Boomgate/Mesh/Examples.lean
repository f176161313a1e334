import Boomgate.Mesh.Detours
import Boomgate.Mesh.Order

/-! # Tables that each rule accepts and rejects. The build runs these. -/

namespace Boomgate.Mesh.Examples

def verdict {α : Type} : Except String α → String
  | .ok _ => "holds"
  | .error why => why

def mesh (routers : Nat) (detours : Detours) (failed : Array Nat := #[]) (claimed := 0) : Design :=
  { routers, failed, detours, ports := #[], claimed }

/-- Three routers. The channels to a lower router come first, so the detours are 1→0→2 and 2→0→1. -/
def ranked : Detours := .ranks #[0, 2, 2, 1, 0, 2, 1, 1, 0]

def masks (words : Array UInt8) : Detours := .masks { width := 1, bytes := ⟨words⟩ }

/-- The same detours as `ranked`. -/
def masked : Detours := masks #[0, 0, 0, 0, 0, 1, 0, 1, 0]

def order : Array Nat := #[3, 6, 7, 1, 2, 5]

def ordered (detours : Detours) (order : Array Nat) (failed : Array Nat := #[]) : String :=
  verdict ((mesh 3 detours failed).checkOrder order)

#guard [ranked, masked].all fun detours =>
  ordered detours order = "holds" &&
  ordered detours #[2, 3, 6, 7, 1, 5] = "the detour 1→0→2 goes backwards in the order" &&
  ordered detours order.pop = "the order leaves out buffer 5" &&
  ordered detours (order.push 3) = "the order names buffer 3 twice" &&
  ordered detours (order.push 4) = "the order names buffer 4, which does not exist" &&
  ordered detours (order.push 9) = "the order names buffer 9, which does not exist" &&
  ordered detours order (failed := #[2]) = "the channel 0→2 does not join two working routers"

-- Without the channel 1→2, the detour through 0 is a route only if it climbs.
#guard ordered (.ranks #[0, 2, 2, 1, 0, 0, 1, 1, 0]) order.pop = "holds"
#guard ordered (.ranks #[0, 2, 2, 2, 0, 0, 1, 1, 0]) order.pop = "router 1 has no route to router 2"
#guard ordered (masks #[0, 0, 0, 0, 4, 1, 0, 1, 0]) order.pop = "holds"
#guard ordered (masks #[0, 0, 0, 0, 4, 0, 0, 1, 0]) order.pop = "router 1 has no route to router 2"

-- A failed router needs no route.
#guard ordered (.ranks #[0, 1, 0, 1, 0, 0, 0, 0, 0]) #[1, 3] (failed := #[2]) = "holds"
#guard ordered (.ranks #[0, 1, 0, 1, 0, 0, 0, 0, 0]) #[1, 3] = "router 0 has no route to router 2"

-- A mask may not name a failed first or second channel, nor either end of its own pair.
def lacksChannel (detour : String) := s!"the detour {detour} needs a channel that the mesh does not have"

#guard ordered (masks #[0, 0, 0, 4, 4, 1, 0, 1, 0]) order.pop = lacksChannel "1→2→0"
#guard ordered (masks #[0, 0, 2, 0, 4, 1, 0, 1, 0]) order.pop = lacksChannel "0→1→2"
#guard ordered (masks #[0, 1, 0, 0, 0, 0, 0, 0, 0]) order = lacksChannel "0→0→1"
#guard ordered (masks #[0, 2, 0, 0, 0, 0, 0, 0, 0]) order = lacksChannel "0→1→1"

-- A packet at its source may detour, and afterwards goes directly.
def fromOneToTwo : Header := { source := ⟨1, 0⟩, dest := ⟨2, 0⟩ }

#guard (mesh 3 ranked).table.next fromOneToTwo (.send ⟨1, 0⟩) = [.channel 1 2, .channel 1 0]
#guard (mesh 3 ranked).table.next fromOneToTwo (.channel 1 0) = [.channel 0 2]
#guard (mesh 3 ranked).table.next fromOneToTwo (.channel 0 2) = [.receive ⟨2, 0⟩]

#guard [ranked, masked].all fun detours =>
  (List.range 3).map (mesh 3 detours).table.detours = [0, 1, 1] &&
  (mesh 3 detours).checkDetours.toOption = some { router := 0, detours := 0, working := 3 }

/-- Six routers that meet the bound of two detours on average. -/
def balanced : Detours := .ranks #[
  0, 4, 6, 9, 9, 13,
  5, 0, 7, 9, 9, 13,
  8, 3, 0, 9, 9, 13,
  2, 12, 2, 0, 10, 13,
  12, 2, 2, 11, 0, 13,
  1, 14, 14, 1, 1, 0]

#guard (mesh 6 balanced (claimed := 2)).checkDetours.toOption.map (·.meetsBound) = some true
#guard (verdict (mesh 6 balanced (claimed := 3)).checkDetours).endsWith "to 5 routers, not 3 to each on average"
#guard ((Table.ofRanks 6 fun _ _ => 1).checkDetours 0).toOption.map (·.meetsBound) = some false

end Boomgate.Mesh.Examples
