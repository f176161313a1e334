import Boomgate.Bundle.Data
import Boomgate.Bundle.Words

/-! # The lines of an OFC plan -/

namespace Boomgate.Bundle

/-- `linked` tells which routers have a channel, and `legal` which detours need no credits. -/
def readPlan (routers : Nat) (linked : Nat → Nat → Bool) (legal : Nat → Nat → Nat → Bool) : Reader (Option Plan) := do
  unless ← startsLine "plan" do return none
  let packet ← number "length of a packet" 1 Limit.flits
  let buffer ← number "size of a buffer" 1 Limit.flits
  let cutThrough ← takesWord "cut-through"
  unless ← pure cutThrough <||> takesWord "wormhole" do expected "cut-through or wormhole" (← word)
  endLine
  let cap ← optionalLine "lease" <|
    number "cap" packet Limit.flits <* number "window" packet Limit.flits <* number "idle time" 1 Limit.flits

  let router := index "router" routers
  let requireChannel (a b : Nat) := require (linked a b) s!"there is no channel {a}→{b}"
  let buffers ← lines "buffer" fun before => do
    let (source, target) := (← router, ← router)
    requireChannel source target
    let key := fun (source, target, _) => source * routers + target
    rises "buffers" (key · < key ·) before (source, target, ← number "size of a buffer" 0 Limit.flits)
  let reserved ← lines "reserve" (most := Limit.reservations) fun before => do
    require cap.isNone "credits are either leased or reserved, not both"
    let (source, via, dest) := (← router, ← router, ← router)
    require (source != via && via != dest && source != dest) "a detour passes three different routers"
    requireChannel source via
    requireChannel via dest
    require (!legal source via dest) s!"the detour {source}→{via}→{dest} is legal, so it takes no credits"
    let key := fun (source, via, dest, _) => (via * routers + dest) * routers + source
    rises "reservations" (key · < key ·) before (source, via, dest, ← number "count of credits" 0 Limit.flits)
  return some { packet, buffer, cutThrough, cap, buffers, reserved }

end Boomgate.Bundle
