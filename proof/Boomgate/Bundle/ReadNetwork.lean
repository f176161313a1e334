import Boomgate.Bundle.ReadCables

/-! # The lines of any network but a full mesh -/

namespace Boomgate.Bundle
open Flat

/-- The ways, and the position of a line `opens` if there is one. -/
def readWays : Reader (Array Way × Option Nat) := do
  let mut ways : Array Way := #[]
  let mut opensAt := none
  for _ in [0 : (← read).size] do
    let some outputs ← optionalLine "way" (rest (number "output")) | break
    let opens ← optionalLine "opens" (rest do return (← number "output", ← number "output"))
    if opens.isSome && opensAt.isNone then opensAt := some (← get)
    ways := ways.push { outputs, opens := opens.getD #[] }
  return (ways, opensAt)

def readRule (ways : Nat) : Reader Rule :=
  return { way := ← index "way" ways, exceptions := ← risingPairs "inputs" (number "input") (index "way" ways) }

def readSenders (terminals : Nat) : Reader (Array (Nat × Nat)) :=
  repeated hasWord fun before => do
    let first ← index "terminal" terminals
    rises "runs of senders" (·.2 < ·.1) before (first, ← number "last terminal of a run" first (terminals - 1))

def needsQueues (what : String) := s!"{what} needs the trait \"queues\""

/-- A line `group` or `header`. -/
def readKind (terminals : Nat) (hasQueues : Bool) : Reader Header := do
  if ← isNext "group" then return { (default : Header) with tag := ← line "group" (number "tag") }
  line "header" do
    let dest ← index "terminal" terminals
    let (tag, sendQueue, flits) := (← number "tag", ← number "send queue", ← number "count of flits")
    require (hasQueues || (sendQueue == 0 && flits == 0)) (needsQueues "a header's queue or length")
    return { (default : Header) with dest, tag, sendQueue, flits }

/-- A header with the lines that belong to it, and the position of its `causes`. -/
def readHeader (routers terminals rules : Nat) (hasQueues : Bool) (before : Array (Header × Nat)) :
    Reader (Header × Nat) := do
  let key := fun ((h : Header), _) => [h.dest.elim 0 (· + 1), h.tag]
  let (header, _) ← rises "groups and the headers" (key · < key ·) before (← readKind terminals hasQueues, 0)
  let senders ← optionalLine "from" (readSenders terminals)
  let routes ← optionalLine "route" (risingPairs "routers" (index "router" routers) (index "rule" rules))
  let requireQueue : Reader Unit := do
    require hasQueues (needsQueues "this line")
    require header.dest.isSome "a group cannot have this line"
  let causes ← optionalLine "causes" (requireQueue *> rest (number "batch"))
  let causesAt ← get
  discard <| optionalLine "overtakes" requireQueue
  return ({ header with senders := senders.getD #[], routes := routes.getD #[], causes := causes.getD #[] }, causesAt)

/-- The design, and the position of a line `opens` if there is one. -/
def readNetwork : Reader (Flat.Design × Option Nat) := do
  startLine "network"
  let lanes ← number "count of lanes" 1 Limit.lanes
  let steady ← takesWord "steady"
  let hashed ← pure steady <||> takesWord "hashed"
  let onlyWormhole ← takesWord "wormhole"
  discard <| takesWord "no-bubbles"
  let hasQueues ← takesWord "queues"
  endLine

  let routers := (← lines "router" (most := Limit.routers) fun _ => remark).size
  require (routers > 0) "the network has no routers"
  let (channels, terminals, exits) ← readCables routers
  let (ways, opensAt) ← readWays
  let rules ← lines "rule" fun _ => readRule ways.size
  let placed ← repeated (isNext "header" <||> isNext "group") (readHeader routers terminals.size rules.size hasQueues)
  let headers := placed.map (·.1)

  let readPackets : Reader Batch := do
    require hasQueues (needsQueues "this line")
    return { sender := ← index "terminal" terminals.size, headers := ← rest (index "header" headers.size) }
  let batches ← lines "batch" fun _ => readPackets
  for (header, position) in placed do
    for batch in header.causes do
      requireAt position (batch < batches.size) s!"there is no batch {batch}"
      requireAt position (header.dest.all (terminals[·]!.host == terminals[batches[batch]!.sender]!.host))
        s!"batch {batch} is sent by another host"
  let multicasts ← lines "multicast" fun _ => do
    let copies := (← readPackets).headers
    require (copies.all (headers[·]!.dest.isSome)) "a group cannot be a copy of a packet"
    return copies

  let design : Flat.Design := {
    lanes, channels, terminals, exits, ways, rules, headers, batches,
    hashed, steady, onlyWormhole, hasQueues, multicasts }
  return (design, opensAt)

end Boomgate.Bundle
