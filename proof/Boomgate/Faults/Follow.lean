import Boomgate.Faults.Search

/-! # Replaying the packets of a counterexample in a flat design -/

namespace Boomgate.Faults
open Flat Std

/-- Where a path has led. -/
structure Position where
  flow : Flow
  buffer : Buffer
  /-- The buffers that this flow has left, latest first. -/
  trail : List Buffer := []
  /-- While the flow is in its send queue: the receive queue that waits for that one, and the flow in it. -/
  waiting : Option (Flow × Buffer) := none

variable (d : Flat.Design) (routing : Routing)

/-- The evidence names a group's packet. No theorem covers that. -/
def involvesGroup (packets : Array Witness) : Bool :=
  let isGroup (header : Nat) := d.headers[header]?.any (·.dest.isNone)
  packets.any fun packet => isGroup packet.header || packet.onward.any (isGroup ·.2)

/-- The evidence's number for the buffer behind an output. The ports of a host share its receive queues. -/
def numberBehind (router output : Nat) : Option Nat :=
  match (d.exits.getD router #[]).getD (output / d.lanes) .nothing with
  | .nothing => none
  | .channel c => some (c * d.lanes + output % d.lanes)
  | .terminal t => some ((d.channels.size + d.hostOf t) * d.lanes + output % d.lanes)

/-- The numbers of the buffers in `d.next`, in the same order. -/
def numbersAhead (flow : Flow) : Buffer → List Nat
  | .send _ _ =>
    let terminal := d.terminals[flow.source]!
    numbers terminal.router (terminal.port * d.lanes)
  | .lane number =>
    let channel := d.channels[number / d.lanes]!
    numbers channel.target (channel.targetPort * d.lanes + number % d.lanes)
  | .receive _ _ | .wrongPort => []
where
  numbers (router input : Nat) := (routing flow.header router input).toList.filterMap (numberBehind d router)

/-- Takes the first hop that leads into the buffer with this number. -/
def Position.enter (p : Position) (number : Nat) : Option Position :=
  if d.hasQueues || number < d.channels.size * d.lanes then
    let hops := (d.next routing p.flow p.buffer).zip (numbersAhead d routing p.flow p.buffer)
    (hops.find? (·.2 = number)).map fun hop => { flow := p.flow, buffer := hop.1, trail := p.buffer :: p.trail }
  else none

/-- `flow` causes something that enters the network by `queue`. -/
def waitsFor (flow : Flow) (queue : Buffer) : Bool :=
  d.headers[flow.header]!.causes.any fun batch => (flowsOfBatch d batch).any (sendQueueOf d · = queue)

/-- From a receive queue, a path goes on as any flow that can stand in a send queue for which that one waits. -/
def Position.goOnAs (caused : HashSet Flow) (p : Position) (flow : Flow) : Option Position :=
  if isUnicast d flow && (isSent d flow || caused.contains flow) && waitsFor d p.flow (sendQueueOf d flow) then
    some { flow, buffer := sendQueueOf d flow, waiting := some (p.flow, p.buffer) }
  else none

/-- Follows a path, and uses up one of `onward` in each receive queue that a packet is meant for. -/
def followPath (caused : HashSet Flow) (p : Position) : List Nat → List (Nat × Nat) → Except String Position
  | [], [] => .ok p
  | [], (_, header) :: _ => .error s!"no receive queue on the path waits for header {header}"
  | number :: path, onward =>
    match p.enter d routing number with
    | none => .error s!"header {p.flow.header} from terminal {p.flow.source} cannot enter buffer {number}"
    | some q =>
      match onward, isDelivered d q.flow q.buffer with
      | (source, header) :: later, true =>
        match q.goOnAs d caused { source, header } with
        | none => .error s!"buffer {number} does not wait for header {header} from terminal {source}"
        | some r => followPath caused r path later
      | _, _ => followPath caused q path onward

/-- Confirms that a packet can be sent and can take its path. -/
def follow (caused : HashSet Flow) (packet : Witness) : Except String Position :=
  let flow : Flow := { source := packet.source, header := packet.header }
  if !(isUnicast d flow && isSent d flow) then
    .error s!"terminal {packet.source} sends no unicast packet with header {packet.header}"
  else if packet.hasSibling then .error "only the method stall takes a packet with a sibling"
  else followPath d routing caused { flow, buffer := sendQueueOf d flow } packet.path.toList packet.onward.toList

/-- `causedFlows`, unless no path goes on from a receive queue. -/
def causedIfNeeded (packets : Array Witness) : HashSet Flow :=
  if packets.all (·.onward.isEmpty) then ∅ else causedFlows d routing

end Boomgate.Faults
