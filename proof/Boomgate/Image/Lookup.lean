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
    if lower.isEmpty || dst >>> shift != here >>> shift then (dst >>> shift) % values.nextPowerOfTwo
    else values + pick dst here lower

def Lookup.classWords (l : Lookup) : Nat := if l.classes = 1 then 0 else l.tags * l.lanes * l.ports
def Lookup.routerWords (l : Lookup) : Nat := l.classWords + l.classes * l.fields.sum
def Lookup.validBit (l : Lookup) : Nat := bitsFor l.ports + bitsFor l.lanes
def Lookup.maskBits (l : Lookup) : Nat := if l.masks then l.lanes * l.ports else 0
def Lookup.wordBits (l : Lookup) : Nat := max (l.validBit + 1 + l.maskBits) (bitsFor l.classes)

/-- The number in one of a router's class words. -/
def Lookup.classAt (l : Lookup) (router input : Nat) : Nat :=
  l.words.field (router * l.routerWords + input) 0 l.wordBits

/-- The port and the lane of each hop of one of a router's entries, the preferred one first. -/
def Lookup.hops (l : Lookup) (router entry : Nat) : List (Nat × Nat) :=
  let word := router * l.routerWords + l.classWords + entry
  let valid := l.validBit
  let preferred := (l.words.field word 0 (bitsFor l.ports), l.words.field word (bitsFor l.ports) (bitsFor l.lanes))
  let mask := (List.range l.maskBits).filter fun bit => l.words.bit word (valid + 1 + bit)
  if l.words.bit word valid then preferred :: mask.map fun bit => (bit % l.ports, bit / l.ports) else []

/-- Those hops as a flat design numbers them, if all of them lead somewhere. -/
def Lookup.outputs (l : Lookup) (d : Flat.Design) (router entry : Nat) : Array Nat :=
  let hops := l.hops router entry
  let hasCable (port : Nat) := !((d.exits.getD router #[]).getD port .nothing matches .nothing)
  if hops.all fun (port, lane) => hasCable port && lane < l.lanes then
    hops.toArray.map fun (port, lane) => port * l.lanes + lane
  else #[]

/-- The input gives a class, and the destination picks one of its entries. With only one tag, every packet has that. -/
@[inline] def Lookup.route (l : Lookup) (d : Flat.Design) (classAt : Nat → Nat → Nat)
    (outputs : Nat → Nat → Array Nat) : Flat.Routing := fun header router input =>
  let tag := if l.tags = 1 then 0 else (d.headers.getD header default).tag
  let port := input / l.lanes
  let kind := if l.classes = 1 then 0 else classAt router ((tag * l.lanes + input % l.lanes) * l.ports + port)
  let entry := pick (l.addresses.getD (d.destOf header) 0) (l.places.getD router 0) l.fields
  if l.classes = 1 ∨ kind < l.classes ∧ tag < l.tags ∧ port < l.ports then outputs router (kind * l.fields.sum + entry)
  else #[]

def Lookup.routing (l : Lookup) (d : Flat.Design) : Flat.Routing := l.route d l.classAt (l.outputs d)

end Boomgate.Image
