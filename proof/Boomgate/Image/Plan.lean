import Boomgate.Bundle.Data
import Boomgate.Image.Parts

/-! # The OFC plan that the words after a full mesh's masks stand for -/

namespace Boomgate.Image

def Tag.start := 0xb0fc
def Tag.lease := 0xb0fa
def Tag.buffer := 0xb0fb
def Tag.stop := 0xb0fe

/-- The four fields of a plan's word, the highest first. -/
@[inline] def record (image : Image) (address : Nat) : Except Refusal (Nat × Nat × Nat × Nat) := do
  unless image.words.fits address 8 do throw (image.faultAt address s!"word {address} is too wide for an OFC plan")
  return (field 3, field 2, field 1, field 0)
where
  field (i : Nat) := 256 * (image.words.byte address (2 * i + 1)).toNat + (image.words.byte address (2 * i)).toNat

/-- The first words of a plan, which the image of every router repeats. -/
structure Terms where
  cutThrough : Bool
  packet : Nat
  buffer : Nat
  /-- The cap, the window and the idle time. -/
  lease : Option (Nat × Nat × Nat)
  deriving DecidableEq

def readTerms (image : Image) (start : Nat) : Except Refusal Terms := do
  let (tag, wormhole, packet, buffer) ← image.record start
  if tag != Tag.start then
    throw (image.faultAt start s!"word {start} follows the masks of the bundle's mesh, and does not start an OFC plan")
  if wormhole > 1 || packet = 0 || buffer = 0 then
    throw (image.faultAt start "the OFC plan has no valid flow control, packet and buffer")
  let (tag, cap, window, idle) ← image.record (start + 1)
  if tag = Tag.lease && (cap < packet || window < packet || idle = 0) then
    throw (image.faultAt (start + 1) "a lease's cap and window are at least a packet, and its idle time at least 1")
  let lease := if tag = Tag.lease then some (cap, window, idle) else none
  return { cutThrough := wormhole = 0, packet, buffer, lease }

/-- What the words of a plan may name. -/
structure Nameable where
  /-- The router behind a port whose cable works. -/
  neighbour : (router port : Nat) → Option Nat
  isIllegal : (src via dst : Nat) → Bool

/-- Adds the buffers and the reservations in the words from `start` up to `stop` to a plan. -/
def addRecords (mesh : Nameable) (image : Image) (start stop : Nat) (plan : Plan) : Except Refusal Plan := do
  let mut { buffers, reserved, packet, buffer, cutThrough, cap } := plan
  for address in [start : stop] do
    let fault (cause : String) := image.faultAt address s!"word {address}, of the OFC plan, {cause}"
    let neighbour (router port : Nat) : Except Refusal Nat := do
      if image.header.any (·.router.any (· != router)) then throw (fault "is for another router")
      (mesh.neighbour router port).elim (throw (fault "names a port without a working cable")) pure
    let (first, second, third, flits) ← image.record address
    if first = Tag.buffer then buffers := buffers.push (second, ← neighbour second third, flits)
    else
      let via ← neighbour first second
      if cap.isSome then throw (fault "reserves credits, and those are leased")
      unless mesh.isIllegal first via third do
        throw (fault s!"is for {first}→{via}→{third}, which is no illegal detour")
      reserved := reserved.push (first, via, third, flits)
  return { buffers, reserved, packet, buffer, cutThrough, cap }

/-- How many words an image has. A dump may end in zeros, which are unused memory, once its masks are past. -/
def usedWords (image : Image) (masks : Nat) : Nat := Id.run do
  let mut used := image.words.words
  if image.header.isSome then return used
  for _ in [masks : image.words.words] do
    unless image.words.fits (used - 1) 0 do break
    used := used - 1
  return used

/-- Sorts by a router's number, and keeps the order of the items that have the same. -/
@[inline] def byRouter {α : Type} (router : α → Nat) (items : Array α) : Array α :=
  let empty := Array.replicate Bundle.Limit.meshRouters #[]
  (items.foldl (fun lists item => lists.modify (router item % lists.size) (·.push item)) empty).flatten

/-- Whether two items name the same three routers. Each three are sorted as one number, which is quicker. -/
@[inline] def hasTwice {α : Type} (routers : α → Nat × Nat × Nat) (items : Array α) : Bool :=
  let base := Bundle.Limit.meshRouters
  let keys := items.map fun item => let (a, b, c) := routers item; (a * base + b) * base + c
  let sorted := keys |> byRouter (· % base) |> byRouter (· / base % base) |> byRouter (· / base / base)
  (sorted.size - 1).any fun i _ => sorted.getD i 0 == sorted.getD (i + 1) 0

/-- Joins the shares of a plan that follow so many masks in each of the parts. -/
def readPlan (mesh : Nameable) (parts : Array Image) (masks : Nat) : Except Refusal (Option Plan) := do
  let some first := parts.find? fun part => part.usedWords masks > masks | return none
  let terms ← first.readTerms masks
  let mut plan : Plan := { terms with cap := terms.lease.map (·.1), buffers := #[], reserved := #[] }
  for part in parts do
    let used := part.usedWords masks
    if used = masks || (← part.readTerms masks) != terms then
      throw (part.faultAt masks s!"this image and {first.name} differ in the first words of the OFC plan")
    let (tag, spare, high, low) ← part.record (used - 1)
    if tag != Tag.stop || spare != 0 || high * 2 ^ 16 + low != used - masks then
      throw (part.faultAt (used - 1) "the OFC plan does not end in the count of its words: it is cut off or damaged")
    plan ← addRecords mesh part (masks + 1 + terms.lease.isSome.toNat) (used - 1) plan
  if hasTwice (fun (source, target, _) => (source, target, 0)) plan.buffers ||
      hasTwice (fun (src, via, dst, _) => (src, via, dst)) plan.reserved then
    throw (first.faultAt masks "the OFC plan has two words for one buffer or one detour")
  -- The buffers are compared with those of a bundle, and so get its order.
  return some { plan with buffers := plan.buffers |> byRouter (·.2.1) |> byRouter (·.1) }

end Boomgate.Image
