import Boomgate.Faults.Follow
import Boomgate.Mesh.Table

/-! # The checks of `cycle` and `lost` -/

namespace Boomgate.Faults
open Std

section Flat
open Flat
variable (d : Flat.Design) (routing : Routing)

/-- The last buffer of the path. -/
def Position.holds (p : Position) : Buffer :=
  match p.waiting with
  | some (_, receiveQueue) => receiveQueue
  | none => p.buffer

/-- The packet's only hop, or one that a hash may give it, leads into a full buffer. -/
def Position.isHeld (p : Position) (full : HashSet Buffer) : Bool :=
  let hops := d.next routing p.flow p.buffer
  (d.hashed || hops.length = 1) && hops.any full.contains

/-- Follows each packet into a buffer, and adds where it ends to `ends`. -/
def followAll (caused : HashSet Flow) : List Witness → (ends : List Position) → Except String (List Position)
  | [], ends => .ok ends.reverse
  | packet :: packets, ends =>
    if packet.path.isEmpty then .error s!"the packet from terminal {packet.source} lies in no buffer"
    else match follow d routing caused packet with
      | .error message => .error message
      | .ok p => followAll caused packets (p :: ends)

/-- Confirms that each packet has a buffer of its own, and must wait for that of another. -/
def holdEachOther (ends : List Position) : Except String Unit :=
  let full := HashSet.ofList (ends.map Position.holds)
  if ends.isEmpty then .error "there are no packets"
  else if full.size ≠ ends.length then .error "two packets lie in the same buffer"
  else match ends.findIdx? (!·.isHeld d routing full) with
    | some index => .error s!"packet {index} is not held by the others"
    | none => .ok ()

/-- `cycle`: packets that have no choice, or whose choice a hash makes, wait for each other's buffers. -/
def checkCycle (packets : Array Witness) : Except String Unit :=
  (followAll d routing (causedIfNeeded d routing packets) packets.toList []).bind (holdEachOther d routing)

def isMisdelivered (flow : Flow) : Buffer → Bool
  | .receive host _ => host ≠ d.hostOf (d.destOf flow.header)
  | .wrongPort => true
  | _ => false

/-- No way leads from `start` to the flow's destination. This confirms that the search has missed nothing. -/
def neverArrives (flow : Flow) (start : Buffer) : Bool :=
  let found := explore d routing flow start
  found.contains start &&
    found.toList.all fun b => !isDelivered d flow b && (d.next routing flow b).all found.contains

/-- The packet can leave by a wrong terminal next, or can never arrive. -/
def Position.isLost (p : Position) : Bool :=
  neverArrives d routing p.flow (((d.next routing p.flow p.buffer).find? (isMisdelivered d p.flow)).getD p.buffer)

/-- `lost`: a packet can reach the wrong terminal, or get to where it never arrives, or loop under a steady hash. -/
def checkLost (packets : Array Witness) : Except String Unit :=
  match packets.toList with
  | [packet] => (follow d routing (causedIfNeeded d routing packets) packet).bind fun p =>
    let loops := d.steady && packet.onward.isEmpty && p.trail.contains p.buffer
    if loops || p.isLost d routing then .ok ()
    else .error s!"header {p.flow.header} from terminal {p.flow.source} can reach its destination"
  | _ => .error "one lost packet is needed"

end Flat

section Mesh
variable (t : Mesh.Table)

/-- A legal detour takes these two channels. The channel a→b has the number a×routers+b. -/
def isDetour (first second : Nat) : Bool :=
  let src := first / t.routers
  let via := first % t.routers
  let dst := second % t.routers
  src < t.routers && via < t.routers && dst < t.routers && second / t.routers = via &&
    t.works src && t.works via && t.works dst && src ≠ dst && via ≠ dst &&
    t.linked src via && t.linked via dst && t.legal src via dst

/-- `cycle` for a full mesh: a legal detour leads from each channel into the next. -/
def checkTableCycle (channels : Array Nat) : Except String Unit :=
  let after (i : Nat) := channels.getD ((i + 1) % channels.size) 0
  if channels.isEmpty then .error "the cycle is empty"
  else match (List.range channels.size).find? fun i => !isDetour t (channels.getD i 0) (after i) with
    | some i => .error s!"no legal detour takes buffer {channels.getD i 0} and then buffer {after i}"
    | none => .ok ()

/-- `lost` for a full mesh: two working routers have no route. -/
def checkTableLost : Option (Nat × Nat) → Except String Unit
  | none => .error "one lost pair is needed"
  | some (src, dst) =>
    if t.routers ≤ src || t.routers ≤ dst then .error s!"the table has no pair {src}→{dst}"
    else if src ≠ dst && t.works src && t.works dst && !t.linked src dst && (t.vias src dst).isEmpty then .ok ()
    else .error s!"no packet from {src} to {dst} lacks a route"

end Mesh

end Boomgate.Faults
