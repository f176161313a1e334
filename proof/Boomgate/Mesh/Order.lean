import Boomgate.Loops
import Boomgate.Mesh.Table

/-!
# The check of a table's `order`

A table of N routers has N³ triples. The checks are inlined, so that the compiler makes their loops anew for each kind
of table, with no call of `legal` left in them. For that, the table's own definition must be marked `@[inline]` too.
-/

namespace Boomgate.Mesh

/-- What `checkOrder` establishes. `place a b` is where the channel a→b stands in the order. -/
structure Table.Ordered (t : Table) (place : Nat → Nat → Nat) : Prop where
  ends : ∀ {a b}, a < t.routers → b < t.routers → t.linked a b → a ≠ b ∧ t.works a ∧ t.works b
  routes : ∀ {src dst}, src ∈ t.working → dst ∈ t.working → src ≠ dst → t.linked src dst ∨ t.vias src dst ≠ []
  forward : ∀ {src via dst}, src < t.routers → via < t.routers → dst < t.routers → t.legal src via dst →
    t.linked src via ∧ t.linked via dst ∧ place src via < place via dst

/-- The place of each buffer in an order, from 1, or 0 if it is not listed. No theorem relies on this. -/
def placesIn (order : Array Nat) (buffers : Nat) : Except String (Array Nat) := do
  let mut places := Array.replicate buffers 0
  let mut listed := 0
  for buffer in order do
    if buffers ≤ buffer then throw s!"the order names buffer {buffer}, which does not exist"
    if places.getD buffer 0 ≠ 0 then throw s!"the order names buffer {buffer} twice"
    listed := listed + 1
    places := places.setIfInBounds buffer listed
  return places

/-- Channels join two working routers, and any two of those have a channel or a legal detour. -/
@[inline] def Table.checkPair (t : Table) (works : Nat → Bool) (src dst : Nat) : Except String Unit :=
  let needsRoute := src != dst && works src && works dst
  if t.linked src dst then
    if needsRoute then .ok () else .error s!"the channel {src}→{dst} does not join two working routers"
  else if needsRoute && (firstBelow t.routers (t.legal src · dst)).isNone then
    .error s!"router {src} has no route to router {dst}"
  else .ok ()

/-- A pair of routers has a place if it has a channel, and only then. -/
@[inline] def Table.checkListed (t : Table) (place : Nat → Nat → Nat) (a b : Nat) : Except String Unit :=
  if t.linked a b = (place a b != 0) then .ok ()
  else if t.linked a b then .error s!"the order leaves out buffer {a * t.routers + b}"
  else .error s!"the order names buffer {a * t.routers + b}, which does not exist"

/-- Every legal detour that starts with `src`→`via` goes from one place to a later one. -/
@[inline] def Table.checkOnward (t : Table) (place : Nat → Nat → Nat) (src via : Nat) : Except String Unit :=
  let first := place src via
  match firstBelow t.routers fun dst => (place via dst ≤ first || first == 0) && t.legal src via dst with
  | none => .ok ()
  | some dst =>
    if first = 0 ∨ place via dst = 0 then
      .error s!"the detour {src}→{via}→{dst} needs a channel that the mesh does not have"
    else .error s!"the detour {src}→{via}→{dst} goes backwards in the order"

/-- Every pair has a route, `order` lists each channel a→b once as a×routers+b, and every detour goes forward in it. -/
@[inline] def Table.checkOrder (t : Table) (order : Array Nat) : Except String Unit := do
  let n := t.routers
  let working := (Array.range n).map t.works
  checkBelow n fun src => checkBelow n fun dst => t.checkPair (working.getD · false) src dst
  let places ← placesIn order (n * n)
  checkBelow n fun a => checkBelow n fun b => t.checkListed (atChannel n places) a b
  checkBelow n fun src => checkBelow n fun via => t.checkOnward (atChannel n places) src via

/-- `d.table.checkOrder`, compiled for each kind of table. -/
def Design.checkOrder (d : Design) (order : Array Nat) : Except String Unit :=
  match d.detours with
  | .ranks ranks => (d.tableOfRanks ranks).checkOrder order
  | .masks words => (d.tableOfMasks words).checkOrder order

end Boomgate.Mesh
