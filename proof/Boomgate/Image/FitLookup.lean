import Boomgate.Image.Lookup
import Boomgate.Image.Parts

/-! # Taking the routing of a bundle's network from a `boomgate-lookup` image -/

namespace Boomgate.Image

/-- What the JSON of an image says of its network and its traffic. -/
structure Description where
  /-- The highest port of each router. -/
  routers : Array Nat
  /-- From, port, to and port. -/
  links : Array (List Nat)
  /-- Router and port. -/
  terminals : Array (Nat × Nat)
  hashed : Bool
  hasPlan : Bool
  /-- The tags that one terminal may write on a packet for another. -/
  tags : (src dst : Nat) → Array Nat

def numbers : Json → Option (Array Nat) := Json.listOf? Json.number?
def numberAt (key : String) (json : Json) : Option Nat := json.field? key >>= Json.number?

def need {α : Type} (json : Json) (key : String) (value : Json → Option α) : Except String α :=
  (json.field? key >>= value).elim (throw s!"the JSON has no valid \"{key}\"") pure

def describe (json : Json) : Except String Description := do
  let tagSets ← need json "tag_sets" (Json.listOf? numbers)
  let senders ← need json "senders" (Json.listOf? numbers)
  let destinations ← need json "destinations" (Json.listOf? (numberAt "senders"))
  return {
    routers := ← need json "routers" (Json.listOf? (numberAt "ports"))
    links := ← need json "links" (Json.listOf? fun link => (numbers link).map (·.toList.take 4))
    terminals := ← need json "terminals" (Json.listOf? fun t => return (← numberAt "router" t, ← numberAt "port" t))
    hashed := ← need json "hashed" Json.bool?
    hasPlan := (json.field? "ofc").isSome
    tags src dst := (do tagSets[← (← senders[← destinations[dst]?]?)[src]?]?).getD #[] }

/-- Each field of a number has a value that it may have. -/
def isAddress (fields : List Nat) (address : Nat) : Bool :=
  fields.foldr (init := some address) (fun values rest => do
    guard ((← rest) % 2 ^ bitsFor values < values)
    return (← rest) >>> bitsFor values) == some 0

/-- The shape of the words. It sees to it that every packet's entry lies among those of its router and class. -/
def readShape (json : Json) (network : Description) : Except String Lookup := do
  let shape ← need json "shape" some
  let l : Lookup := {
    lanes := ← need json "lane_count" Json.number?
    ports := network.routers.foldl max 0 + 1
    tags := ← need shape "tags" Json.number?
    classes := ← need shape "classes" Json.number?
    masks := ← need shape "masks" Json.bool?
    fields := (← need shape "fields" numbers).toList
    places := ← need shape "places" numbers
    addresses := ← need shape "addresses" numbers
    words := { width := 0, bytes := .empty } }
  let isCount (count : Nat) := 1 ≤ count && count ≤ Limit.words
  let isWithinLimits := 1 ≤ l.fields.length && l.fields.length ≤ 17 && l.ports ≤ Limit.ports &&
    (l.lanes :: l.tags :: l.classes :: l.fields).all isCount && (l.fields.map bitsFor).sum ≤ 30
  unless isWithinLimits && l.places.size = network.routers.size && l.addresses.size = network.terminals.size &&
      (l.places ++ l.addresses).all (isAddress l.fields) do
    throw "the shape of the words does not fit the network"
  return l

def compareNetworks (d : Flat.Design) (network : Description) : Except Refusal Unit := do
  if network.routers.size != d.exits.size then
    throw (.foreign s!"the image has {network.routers.size} routers, and the bundle {d.exits.size}")
  let links := d.channels.map fun c => [c.source, c.sourcePort, c.target, c.targetPort]
  if network.links != links || network.terminals != d.terminals.map fun t => (t.router, t.port) then
    throw (.foreign "the image has other cables, ports or terminals than the bundle; \
      if it was written for a port map, make the bundle from the image")
  if network.hashed && !d.hashed then throw (.foreign "the image is for routers that hash, and the bundle is not")

/-- Under flows a bundle numbers its tags anew. They are the image's if each pair that sends has the same in both. -/
def hasSameTags (d : Flat.Design) (network : Description) : Bool := Id.run do
  let byDest := d.headers.foldl (init := Array.replicate d.terminals.size #[]) fun lists header =>
    lists.modify (header.dest.getD 0) (·.push header)
  for headers in byDest, dst in [0 : byDest.size] do
    let mut bySource : Array (Array Nat) := Array.replicate d.terminals.size #[]
    for header in headers do
      for (first, last) in header.senders do
        for src in [first : last + 1] do
          bySource := bySource.modify src (·.push header.tag)
    for tags in bySource, src in [0 : bySource.size] do
      unless tags.isEmpty || tags == (network.tags src dst).mergeSort do return false
  return true

/-- The bundle's lanes and tags are those that the words are looked up by. -/
def compareTraffic (d : Flat.Design) (network : Description) (l : Lookup) : Except Refusal Unit := do
  if d.hasMulticast then throw (.notProved "multicast, of which an image holds no tables")
  if l.lanes > d.lanes then throw (.foreign s!"the image has {l.lanes} lanes, and the bundle {d.lanes}")
  if l.lanes < d.lanes || d.hasQueues && d.lanes > 1 then
    throw (.notProved "an image under classes of traffic, since it holds the tables of one class and not its lanes")
  if l.classes > 1 && l.tags > 1 && (d.hasQueues || !hasSameTags d network) then
    throw (.notProved "an image that reads other tags than those of the bundle's traffic")

/-- The routing in one image of the whole network, or in one of each router. -/
def fitLookup (d : Flat.Design) (plan : Option Plan) (parts : Array Image) : Except Refusal Lookup := do
  let first ← firstOf parts
  if let some header := first.header then
    if header.routers != d.exits.size then
      throw (.foreign s!"the image has {header.routers} routers, and the bundle {d.exits.size}")
    unless header.isLookup do throw (.notProved "the image of a full mesh's table under a bundle that is no table")
  let some (json, line) := first.description
    | throw (first.faultAt 0 "the comments with the format and the shape of the words (//:) are missing")
  let blame (cause : String) := Refusal.malformed s!"{first.name}:{line}: {cause}"
  let network ← (describe json).mapError blame
  let l ← (readShape json network).mapError blame

  compareNetworks d network
  match network.hasPlan, plan.isSome with
  | true, false => throw (.foreign "the image has an OFC plan, and the bundle has none")
  | false, true => throw (.foreign "the bundle has an OFC plan, and the image has none")
  | true, true => throw (.notProved "the loans of an OFC plan in an image of any network but a full mesh")
  | false, false => pure ()
  for part in parts do
    unless part.header.any fun h => h.words * parts.size = d.exits.size * l.routerWords && h.bits = l.wordBits do
      throw (part.faultAt 0 s!"by the shape of its words, each router has {l.routerWords} of {l.wordBits} bits")
  compareTraffic d network l
  return { l with words := joinWords parts l.routerWords }

end Boomgate.Image
