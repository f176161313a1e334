import Boomgate.Flat.Network

/-!
# The routing that the words of a `boomgate-lookup` image stand for

This is the module that `export --format sv` writes. Where a word names a class, a port or a lane that does not exist,
hardware may do anything. The packet then has no hop, so no proof holds if a packet can get there.
-/

namespace Boomgate.Image

structure Lookup where
  lanes : Nat
  /-- One more than the highest port of any router. -/
  ports : Nat
  tags : Nat
  classes : Nat
  /-- Entries have a mask of further hops. -/
  masks : Bool
  /-- How many values each field of an address has, the highest field first. -/
  fields : List Nat
  /-- The address of each router. -/
  places : Array Nat
  /-- The address of each terminal. -/
  addresses : Array Nat
  /-- Those of each router in turn. -/
  words : Memory

/-- The bits that tell so many values apart. -/
def bitsFor (values : Nat) : Nat := if values ≤ 1 then 0 else (values - 1).log2 + 1

/-- The first field in which `dst` differs from `here`, or else the last, picks one of its entries by its value. -/
def pick (dst here : Nat) : (fields : List Nat) → Nat
  | [] => 0
  | values :: lower =>
    let shift := (lower.map bitsFor).sum
    if lower.isEmpty || dst >>> shift != here >>> shift then (dst >>> shift) % 2 ^ bitsFor values
    else values + pick dst here lower

def Lookup.classWords (l : Lookup) : Nat := if l.classes = 1 then 0 else l.tags * l.lanes * l.ports
def Lookup.routerWords (l : Lookup) : Nat := l.classWords + l.classes * l.fields.sum
def Lookup.validBit (l : Lookup) : Nat := bitsFor l.ports + bitsFor l.lanes
def Lookup.maskBits (l : Lookup) : Nat := if l.masks then l.lanes * l.ports else 0
def Lookup.wordBits (l : Lookup) : Nat := max (l.validBit + 1 + l.maskBits) (bitsFor l.classes)

/-- The address of the entry for a packet. -/
def Lookup.entry (l : Lookup) (router terminal tag inPort inLane : Nat) : Option Nat :=
  let first := router * l.routerWords
  let classWord := first + (tag * l.lanes + inLane) * l.ports + inPort
  let kind := if l.classes = 1 then 0 else l.words.field classWord 0 l.wordBits
  if kind < l.classes ∧ (l.classes = 1 ∨ tag < l.tags ∧ inPort < l.ports) then
    some (first + l.classWords + kind * l.fields.sum + pick (l.addresses.getD terminal 0) (l.places.getD router 0) l.fields)
  else none

/-- The port and the lane of each hop of an entry, the preferred one first. -/
def Lookup.hops (l : Lookup) (entry : Nat) : List (Nat × Nat) :=
  let preferred := (l.words.field entry 0 (bitsFor l.ports), l.words.field entry (bitsFor l.ports) (bitsFor l.lanes))
  let mask := (List.range l.maskBits).filter fun bit => l.words.bit entry (l.validBit + 1 + bit)
  if l.words.bit entry l.validBit then preferred :: mask.map fun bit => (bit % l.ports, bit / l.ports) else []

/-- If an image has only one tag, every packet carries that. -/
def Lookup.routing (l : Lookup) (d : Flat.Design) : Flat.Routing := fun header router input =>
  let tag := if l.tags = 1 then 0 else (d.headers.getD header default).tag
  let hops := (l.entry router (d.destOf header) tag (input / l.lanes) (input % l.lanes)).elim [] l.hops
  let hasCable (port : Nat) := !((d.exits.getD router #[]).getD port .nothing matches .nothing)
  if hops.all fun (port, lane) => hasCable port && lane < l.lanes then
    hops.toArray.map fun (port, lane) => port * l.lanes + lane
  else #[]

end Boomgate.Image
