import Boomgate.Bundle.Data
import Boomgate.Bundle.Words

/-! # The lines of any network but a full mesh -/

namespace Boomgate.Bundle
open Flat

/-- What leaves each port of each router, so far. -/
structure Exits where
  byRouter : Array (Array Exit)
  /-- The sum of the sizes, which sparse port numbers could inflate. -/
  ports : Nat

def readPort (routers : Nat) : Reader (Nat × Nat) := return (← index "router" routers, ← number "port" 0 Limit.port)

/-- Gives a router all ports up to this one. -/
def Exits.widen (exits : Exits) (router port : Nat) : Reader Exits := do
  let more := port + 1 - exits.byRouter[router]!.size
  require (exits.ports + more ≤ Limit.ports) s!"the routers have more than the limit of {Limit.ports} ports"
  return { byRouter := exits.byRouter.modify router (· ++ Array.replicate more Exit.nothing), ports := exits.ports + more }

def Exits.plug (exits : Exits) (router port : Nat) (exit : Exit) : Reader Exits := do
  let exits ← exits.widen router port
  require (exits.byRouter[router]![port]! matches .nothing) s!"port {port} of router {router} has two cables"
  return { exits with byRouter := exits.byRouter.modify router (·.set! port exit) }

def readCables (routers : Nat) : Reader (Array Channel × Array Terminal × Exits) := do
  let mut exits : Exits := { byRouter := Array.replicate routers #[.nothing], ports := routers }
  let mut channels : Array Channel := #[]
  for _ in [0 : Limit.channels] do
    unless ← startsLine "channel" do break
    let (source, sourcePort) ← readPort routers
    let (target, targetPort) ← readPort routers <* endLine
    let isBelow (a b : Channel) : Bool := [a.source, a.sourcePort] < [b.source, b.sourcePort]
    let channel ← rises "channels" isBelow channels { source, sourcePort, target, targetPort }
    exits ← exits.widen target targetPort
    exits ← exits.plug source sourcePort (.channel channels.size)
    channels := channels.push channel
  require (!(← isNext "channel")) s!"there are more than the limit of {Limit.channels} channels"

  let mut terminals : Array Terminal := #[]
  for terminal in [0 : Limit.terminals] do
    unless ← startsLine "terminal" do break
    let (router, port) ← readPort routers
    let host ← number "host" 0 terminal <* remark
    exits ← exits.plug router port (.terminal terminal)
    terminals := terminals.push { router, port, host }
    require (terminals[host]!.host == host) s!"terminal {host} is not the first of its host"
  require (!(← isNext "terminal")) s!"there are more than the limit of {Limit.terminals} terminals"
  return (channels, terminals, exits)

def readWay : Reader Way := do
  let outputs ← rest (number "output")
  let opens ← optionalLine "opens" (rest do return (← number "output", ← number "output"))
  return { outputs, opens := opens.getD #[] }

def readRule (ways : Nat) : Reader Rule :=
  return { way := ← index "way" ways, exceptions := ← risingPairs "inputs" (number "input") (index "way" ways) }

def readSenders (terminals : Nat) : Reader (Array (Nat × Nat)) :=
  repeated hasWord fun before => do
    let first ← index "terminal" terminals
    rises "runs of senders" (·.2 < ·.1) before (first, ← number "last terminal of a run" first (terminals - 1))

/-- A header or a group, from its keyword on, with the lines that belong to it. -/
def readHeader (routers terminals rules batches : Nat) (before : Array Header) : Reader Header := do
  let header : Header ←
    if ← startsLine "group" then pure { (default : Header) with tag := ← number "tag" }
    else do
      startLine "header"
      let dest ← index "terminal" terminals
      pure { (default : Header) with dest, tag := ← number "tag", sendQueue := ← number "queue", flits := ← number "flits" }
  endLine
  let key (h : Header) := [h.dest.elim 0 (· + 1), h.tag]
  let header ← rises "groups and the headers" (key · < key ·) before header
  let senders ← optionalLine "from" (readSenders terminals)
  let routes ← optionalLine "route" (risingPairs "routers" (index "router" routers) (index "rule" rules))
  let causes ← optionalLine "causes" (rest (index "batch" batches))
  discard <| optionalLine "overtakes" (pure ())
  return { header with senders := senders.getD #[], routes := routes.getD #[], causes := causes.getD #[] }

/-- How many of the lines ahead have this keyword. -/
def countAhead (keyword : String) : Reader Nat := do
  let start ← get
  let mut count := 0
  for _ in [0 : (← read).size] do
    if ← startsLine keyword then count := count + 1
    else unless ← hasWord do break
    remark
  set start
  return count

def readNetwork : Reader Flat.Design := do
  startLine "network"
  let lanes ← number "count of lanes" 1 Limit.lanes
  let steady ← takesWord "steady"
  let hashed ← if steady then pure true else takesWord "hashed"
  let onlyWormhole ← takesWord "wormhole"
  discard <| takesWord "no-bubbles"
  let hasQueues ← takesWord "queues"
  endLine

  let routers := (← lines "router" (most := Limit.routers) fun _ => remark).size
  require (routers > 0) "the network has no routers"
  let (channels, terminals, exits) ← readCables routers
  let ways ← repeated (startsLine "way") fun _ => readWay
  let rules ← lines "rule" fun _ => readRule ways.size
  let headers ← repeated (isNext "header" <||> isNext "group")
    (readHeader routers terminals.size rules.size (← countAhead "batch"))
  let readPackets : Reader Batch :=
    return { sender := ← index "terminal" terminals.size, headers := ← rest (index "header" headers.size) }
  let batches ← lines "batch" fun _ => readPackets
  let multicasts ← lines "multicast" fun _ => readPackets
  return {
    lanes, channels, terminals, exits := exits.byRouter, ways, rules, headers, batches
    hashed, steady, onlyWormhole, hasQueues
    hasMulticast := !multicasts.isEmpty || headers.any (·.dest.isNone) }

end Boomgate.Bundle
