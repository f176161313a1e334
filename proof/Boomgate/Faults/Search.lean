import Std.Data.HashSet
import Boomgate.Flat.Network

/-! # Where the packets of a flat design can get to, and which ones are ever caused -/

namespace Boomgate.Faults
open Flat Std

instance : Hashable Buffer where
  hash
    | .lane number => hash number
    | .send host queue => mixHash 1 (hash (host, queue))
    | .receive host lane => mixHash 2 (hash (host, lane))
    | .wrongPort => 3

instance : Hashable Flow where
  hash flow := hash (flow.source, flow.header)

variable (d : Flat.Design) (routing : Routing)

/-- The network's `entry`, with a type that programs can use. -/
def sendQueueOf (flow : Flow) : Buffer := .send (d.hostOf flow.source) d.headers[flow.header]!.sendQueue

/-- The flow's terminal and header exist, and that is not a group's. -/
def isUnicast (flow : Flow) : Bool :=
  flow.source < d.terminals.size && flow.header < d.headers.size && d.headers[flow.header]!.dest.isSome

def isSent (flow : Flow) : Bool :=
  d.headers[flow.header]!.senders.any fun run => run.1 ≤ flow.source && flow.source ≤ run.2

def isDelivered (flow : Flow) : Buffer → Bool
  | .receive host _ => host = d.hostOf (d.destOf flow.header)
  | _ => false

/-- What a search has found, and the part of that from which it has yet to go on. -/
structure Frontier (α : Type) [BEq α] [Hashable α] where
  found : HashSet α := ∅
  todo : List α := []

def Frontier.add {α : Type} [BEq α] [Hashable α] (f : Frontier α) (a : α) : Frontier α :=
  if f.found.contains a then f else { found := f.found.insert a, todo := a :: f.todo }

/-- The buffers that a flow can get to from `start`. Each costs one unit of fuel, and there are no more than that. -/
def explore (flow : Flow) (start : Buffer) : HashSet Buffer :=
  go ((d.channels.size + d.terminals.size) * d.lanes + 2) (Frontier.add {} start)
where
  go : Nat → Frontier Buffer → HashSet Buffer
    | fuel + 1, ⟨found, b :: todo⟩ => go fuel ((d.next routing flow b).foldl Frontier.add ⟨found, todo⟩)
    | _, frontier => frontier.found

def canArrive (flow : Flow) : Bool :=
  (explore d routing flow (sendQueueOf d flow)).toList.any (isDelivered d flow)

/-- The state of the search for the batches that are ever caused. -/
structure Causes where
  /-- The headers that are known to arrive. Their batches are found. -/
  arrived : HashSet Nat := ∅
  batches : Frontier Nat := {}

/-- Notes what a flow that occurs can cause. One arrival is enough for each header. -/
def Causes.visit (c : Causes) (flow : Flow) : Causes :=
  let batches := d.headers[flow.header]!.causes
  if batches.isEmpty || c.arrived.contains flow.header || !canArrive d routing flow then c
  else { arrived := c.arrived.insert flow.header, batches := batches.toList.foldl Frontier.add c.batches }

/-- Notes what the senders of a header can cause. -/
def Causes.visitSenders (c : Causes) (header : Nat) : Causes :=
  if d.headers[header]!.causes.isEmpty then c
  else d.headers[header]!.senders.toList.foldl visitRun c
where
  visitRun (c : Causes) (run : Nat × Nat) : Causes :=
    if c.arrived.contains header then c
    else (List.range' run.1 (run.2 + 1 - run.1)).foldl (fun c source => c.visit d routing { source, header }) c

def flowsOfBatch (batch : Nat) : List Flow :=
  d.batches[batch]!.headers.toList.map fun header => { source := d.batches[batch]!.sender, header }

/-- The flows that some packet really causes. Each batch costs one unit of fuel. -/
def causedFlows : HashSet Flow :=
  go d.batches.size ((List.range d.headers.size).foldl (Causes.visitSenders d routing) {}) ∅
where
  go : Nat → Causes → HashSet Flow → HashSet Flow
    | fuel + 1, ⟨arrived, found, batch :: todo⟩, caused =>
      let flows := flowsOfBatch d batch
      go fuel (flows.foldl (Causes.visit d routing) ⟨arrived, found, todo⟩) (flows.foldl HashSet.insert caused)
    | _, _, caused => caused

end Boomgate.Faults
