import Boomgate.Bundle.Data
import Boomgate.Bundle.Words

/-! # The lines `channel` and `terminal` -/

namespace Boomgate.Bundle
open Flat

/-- What is plugged into each port so far, in one direction. Every router has port 0. -/
structure Plugs where
  byRouter : Array (Array Exit)
  /-- The sum of the sizes, which sparse port numbers could inflate. -/
  ports : Nat

def Plugs.find (plugs : Plugs) (router port : Nat) : Exit := plugs.byRouter[router]![port]?.getD .nothing

/-- Gives a router all ports up to this one. -/
def Plugs.widen : Plugs → (router port : Nat) → Reader Plugs
  | { byRouter, ports }, router, port => do
    let more := port + 1 - byRouter[router]!.size
    require (ports + more ≤ Limit.ports) s!"the routers have more than the limit of {Limit.ports} ports"
    return { byRouter := byRouter.modify router (· ++ Array.replicate more Exit.nothing), ports := ports + more }

def Plugs.plug (plugs : Plugs) (router port : Nat) (cable : Exit) : Reader Plugs := do
  require (plugs.find router port matches .nothing) s!"port {port} of router {router} has two cables"
  let { byRouter, ports } ← plugs.widen router port
  return { byRouter := byRouter.modify router (·.set! port cable), ports }

def readPort (routers : Nat) : Reader (Nat × Nat) := return (← index "router" routers, ← number "port" 0 Limit.port)

/-- Whatever else uses a port of `c`, the other way, must be the other direction of its cable. -/
def sharesCable (channels : Array Channel) (c : Channel) : Exit → Bool
  | .channel number =>
    let back := channels[number]!
    [back.source, back.sourcePort, back.target, back.targetPort] == [c.target, c.targetPort, c.source, c.sourcePort]
  | _ => true

/-- The channels, the terminals, and what leaves each port of each router. -/
def readCables (routers : Nat) : Reader (Array Channel × Array Terminal × Array (Array Exit)) := do
  let mut leaving : Plugs := { byRouter := Array.replicate routers #[.nothing], ports := routers }
  let mut entering := leaving
  let mut channels : Array Channel := #[]
  for _ in [0 : Limit.channels] do
    unless ← startsLine "channel" do break
    let (source, sourcePort) ← readPort routers
    let (target, targetPort) ← readPort routers <* endLine
    let key (c : Channel) := [c.source, c.sourcePort]
    let channel ← rises "channels" (key · < key ·) channels { source, sourcePort, target, targetPort }
    require ([leaving.find target targetPort, entering.find source sourcePort].all (sharesCable channels channel))
      "a port of this channel has another cable"
    leaving ← leaving.plug source sourcePort (.channel channels.size)
    leaving ← leaving.widen target targetPort
    entering ← entering.plug target targetPort (.channel channels.size)
    channels := channels.push channel
  require (!(← isNext "channel")) s!"there are more than the limit of {Limit.channels} channels"

  let mut terminals : Array Terminal := #[]
  for terminal in [0 : Limit.terminals] do
    unless ← startsLine "terminal" do break
    let (router, port) ← readPort routers
    let host ← number "host" 0 terminal <* remark
    leaving ← leaving.plug router port (.terminal terminal)
    entering ← entering.plug router port (.terminal terminal)
    terminals := terminals.push { router, port, host }
    require (terminals[host]!.host == host) s!"terminal {host} is not the first of its host"
  require (!(← isNext "terminal")) s!"there are more than the limit of {Limit.terminals} terminals"
  return (channels, terminals, leaving.byRouter)

end Boomgate.Bundle
