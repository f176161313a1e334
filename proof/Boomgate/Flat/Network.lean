import Boomgate.Spec
import Boomgate.Bundle.Data

/-! # The network that a flat design stands for -/

namespace Boomgate.Flat

/-- The outputs for a header at a router, given the input by which it came. A bundle or an image supplies one. -/
abbrev Routing := (header router input : Nat) → Array Nat

/-- The last of some pairs whose key is at most `key`. The keys rise, so this halves the range. -/
def lastAtMost (pairs : Array (Nat × Nat)) (key : Nat) : Option (Nat × Nat) := search 0 pairs.size
where
  search (low high : Nat) : Option (Nat × Nat) :=
    if low < high then
      let middle := (low + high) / 2
      if pairs[middle]!.1 ≤ key then search (middle + 1) high else search low middle
    else if low = 0 then none else pairs[low - 1]?

/-- The way that the bundle's own lines give. Without a rule it has no outputs. -/
def Design.way (d : Design) (header router input : Nat) : Way :=
  match lastAtMost d.headers[header]!.routes router with
  | none => default
  | some (_, number) =>
    let rule := d.rules[number]!
    match lastAtMost rule.exceptions input with
    | some (key, way) => d.ways[if key = input then way else rule.way]!
    | none => d.ways[rule.way]!

def Design.routing (d : Design) : Routing := fun header router input => (d.way header router input).outputs

inductive Buffer
  /-- The number is channel×lanes+lane. -/
  | lane (number : Nat)
  | send (host queue : Nat)
  | receive (host lane : Nat)
  /-- A packet that leaves by the wrong port of the right host is lost here. -/
  | wrongPort
  deriving DecidableEq

/-- A header, as one terminal sends it. -/
structure Flow where
  source : Nat
  header : Nat
  deriving DecidableEq

def Design.hostOf (d : Design) (terminal : Nat) : Nat := d.terminals[terminal]!.host

/-- The packets of a multicast group are copied to all of their hops. Only `Multicast/Spec.lean` has such packets. -/
def Design.isGroup (d : Design) (header : Nat) : Bool := d.headers[header]!.dest.isNone

/-- The terminal that a header is meant for, unless it is a group. -/
def Design.destOf (d : Design) (header : Nat) : Nat := d.headers[header]!.dest.getD 0

/-- The buffer behind an output of a router. A port without a cable has none. -/
@[inline] def Design.behind (d : Design) (header router output : Nat) : Option Buffer :=
  match (d.exits.getD router #[]).getD (output / d.lanes) .nothing with
  | .nothing => none
  | .channel c => some (.lane (c * d.lanes + output % d.lanes))
  | .terminal t =>
    let dest := d.destOf header
    if t ≠ dest ∧ d.hostOf t = d.hostOf dest ∧ !d.isGroup header then some .wrongPort
    else some (.receive (d.hostOf t) (output % d.lanes))

def Design.hops (d : Design) (routing : Routing) (header router input : Nat) : List Buffer :=
  (routing header router input).toList.filterMap (d.behind header router)

def Design.next (d : Design) (routing : Routing) (flow : Flow) : Buffer → List Buffer
  | .send _ _ =>
    let terminal := d.terminals[flow.source]!
    d.hops routing flow.header terminal.router (terminal.port * d.lanes)
  | .lane number =>
    let channel := d.channels[number / d.lanes]!
    d.hops routing flow.header channel.target (channel.targetPort * d.lanes + number % d.lanes)
  | .receive _ _ | .wrongPort => []

/-- The illegal detours for a header at a router and an input: an output there, and one at the next router. -/
abbrev Opens := (header router input : Nat) → Array (Nat × Nat)

def Design.opens (d : Design) : Opens := fun header router input => (d.way header router input).opens

/-- The two lanes of such a detour. There is none unless both outputs lead to channels. -/
def Design.lanesOf (d : Design) (header router : Nat) (outputs : Nat × Nat) : Option (Nat × Nat) := do
  let .lane first ← d.behind header router outputs.1 | none
  let .lane second ← d.behind header d.channels[first / d.lanes]!.target outputs.2 | none
  return (first, second)

def Design.detoursAt (d : Design) (opens : Opens) (header router input : Nat) : List (Nat × Nat) :=
  (opens header router input).toList.filterMap (d.lanesOf header router)

/-- The illegal detours from a buffer. Only the machine of `Ofc/Spec.lean` takes them. -/
def Design.detours (d : Design) (opens : Opens) (flow : Flow) : Buffer → List (Nat × Nat)
  | .send _ _ =>
    let terminal := d.terminals[flow.source]!
    d.detoursAt opens flow.header terminal.router (terminal.port * d.lanes)
  | .lane number =>
    let channel := d.channels[number / d.lanes]!
    d.detoursAt opens flow.header channel.target (channel.targetPort * d.lanes + number % d.lanes)
  | .receive _ _ | .wrongPort => []

def Design.network (d : Design) (routing : Routing) : Network where
  Header := Flow
  Buffer := Buffer
  Host := Nat
  entry flow := .send (d.hostOf flow.source) d.headers[flow.header]!.sendQueue
  next := d.next routing
  reader
    | .receive host _ => some host
    | _ => none
  dest flow := d.hostOf (d.destOf flow.header)
  sent flow := ∃ run ∈ d.headers[flow.header]!.senders, run.1 ≤ flow.source ∧ flow.source ≤ run.2
  causes flow effect := ∃ batch ∈ d.headers[flow.header]!.causes,
    effect.source = d.batches[batch]!.sender ∧ effect.header ∈ d.batches[batch]!.headers
  longest flow := if d.headers[flow.header]!.flits = 0 then none else some d.headers[flow.header]!.flits

end Boomgate.Flat
