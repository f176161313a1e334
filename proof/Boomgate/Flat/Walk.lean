import Std.Data.HashMap.Basic
import Boomgate.Flat.Network
import Boomgate.Flat.Marks
import Boomgate.Loops

/-!
# Following the packets of one header

The three methods differ only in a rule about the hops of one packet, which has to hold wherever a packet can be.
-/

namespace Boomgate.Flat

/-- Which hops must go forward, under each of the three methods. -/
inductive Forward
  /-- Every hop goes forward. -/
  | order
  /-- Some hop goes forward. -/
  | drain
  /-- Some hop goes past all that the packet may still hold. -/
  | escape
  deriving DecidableEq

/-- A design with ranks for its buffers. No proof depends on how those were found. -/
structure Walker where
  design : Design
  routing : Routing
  opens : Opens
  method : Forward
  /-- By the numbers of an order. A receive queue that has none ranks above all. -/
  ranks : Array Nat
  /-- By `Design.sendKey`. -/
  sendRanks : Std.HashMap Nat Nat

def Design.laneCount (d : Design) : Nat := d.channels.size * d.lanes

def Design.sendKey (d : Design) (host queue : Nat) : Nat := queue * d.terminals.size + host

@[inline] def Walker.rank (w : Walker) : Buffer → Nat
  | .lane number => w.ranks.getD number 0
  | .send host queue => w.sendRanks.getD (w.design.sendKey host queue) 0
  | .receive host lane => w.ranks.getD ((w.design.channels.size + host) * w.design.lanes + lane) (2 * w.ranks.size + 2)
  | .wrongPort => 0

/-- The rank of the send queue by which a terminal sends a header. -/
def Walker.entryRank (w : Walker) (source header : Nat) : Nat :=
  w.rank (.send (w.design.hostOf source) w.design.headers[header]!.sendQueue)

/-- The level that a packet takes along on a hop. With one flit, it holds only the buffer that it has entered. -/
def Walker.carried (w : Walker) (header level : Nat) : Nat :=
  if w.method = .escape ∧ w.design.headers[header]!.flits ≠ 1 then level else 0

/-- A packet may end at this host. -/
@[inline] def Design.isFor (d : Design) (header host : Nat) : Bool :=
  if d.isGroup header then host < d.terminals.size else host = d.hostOf (d.destOf header)

def Design.fault (d : Design) (header router : Nat) (what : String) : String :=
  let dest := if d.isGroup header then "a group" else s!"terminal {d.destOf header}"
  s!"a packet for {dest} (header {header}) {what} at router {router}"

variable {size : Nat}

/-- Marks the buffer into which a packet at some level can go from a router. -/
@[inline] def Walker.enter (w : Walker) (header router level carried : Nat) (m : Marks size) (buffer : Buffer) :
    Except String (Marks size) :=
  let markFor (rank : Nat) := max rank carried + 1
  let backwards (rank : Nat) : Bool := rank ≤ level && w.method matches .order
  match buffer with
  | .lane number =>
    let rank := w.rank (.lane number)
    if backwards rank then .error (w.design.fault header router "goes backwards in the order")
    else if exists_ : number < size then
      if m.lanes[number] < markFor rank then .ok (m.raise ⟨number, exists_⟩ (markFor rank)) else .ok m
    else .error (w.design.fault header router "takes a channel that does not exist")
  | .receive host lane =>
    let rank := w.rank (.receive host lane)
    if !w.design.isFor header host ∨ w.design.lanes ≤ lane then
      .error (w.design.fault header router "reaches the wrong host")
    else if backwards rank then .error (w.design.fault header router "goes backwards in the order")
    else .ok { m with arrival := max m.arrival (markFor rank) }
  | _ => .error (w.design.fault header router "reaches the wrong port of its host")

/-- Both lanes of an illegal detour must lie ahead. The packet goes on from the second alone, so only that is marked. -/
def Walker.enterDetour (w : Walker) (header router level : Nat) (m : Marks size) (lanes : Nat × Nat) :
    Except String (Marks size) :=
  if lanes.1 < size ∧ level < w.rank (.lane lanes.1) then
    w.enter header router level (w.carried header level) m (.lane lanes.2)
  else .error (w.design.fault header router "starts an illegal detour backwards in the order")

/-- Confirms the rule for a packet at an input of a router, and marks where it can go. -/
def Walker.visit (w : Walker) (header router input level : Nat) (m : Marks size) : Except String (Marks size) := do
  let outputs := w.routing header router input
  let carried := w.carried header level
  let m ← outputs.foldlM (init := m) fun m output =>
    match w.design.behind header router output with
    | none => .ok m
    | some buffer => w.enter header router level carried m buffer
  let m ← (w.design.detoursAt w.opens header router input).foldlM (w.enterDetour header router level) m
  let goesForward (output : Nat) := (w.design.behind header router output).any (level < w.rank ·)
  -- The copy of a group's packet may end anywhere.
  if outputs.any goesForward || w.design.isGroup header then .ok m
  else if (w.design.hops w.routing header router input).isEmpty then .error (w.design.fault header router "is dropped")
  else .error (w.design.fault header router "has no hop forward in the order")

def Walker.visitLane (w : Walker) (header number level : Nat) (m : Marks size) : Except String (Marks size) :=
  let channel := w.design.channels[number / w.design.lanes]!
  w.visit header channel.target (channel.targetPort * w.design.lanes + number % w.design.lanes) level m

def Walker.visitSource (w : Walker) (header : Nat) (m : Marks size) (source : Nat) : Except String (Marks size) :=
  if source < w.design.terminals.size then
    let terminal := w.design.terminals[source]!
    w.visit header terminal.router (terminal.port * w.design.lanes) (w.entryRank source header) m
  else .error s!"header {header} is sent by terminal {source}, which does not exist"

/-- Follows a header from some runs of terminals to wherever it can get. -/
def Walker.walk (w : Walker) (header : Nat) (senders : Array (Nat × Nat)) (m : Marks size) :
    Except String (Marks size) := do
  let m ← senders.foldlM (fun m run => foldRange (w.visitSource header) run.1 (run.2 + 1 - run.1) m) m
  -- A lane is visited at most once with each level.
  m.settle (w.visitLane header) (size * (2 * w.ranks.size + 4) + 1)

end Boomgate.Flat
