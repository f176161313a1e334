import Boomgate.Bundle.Data
import Boomgate.Image.Parts

/-! # Which port of a full mesh's router leads to which router -/

namespace Boomgate.Image

/-- Port p leads to router p. -/
def plainPorts (routers router : Nat) : Array (Nat × Nat) :=
  ((Array.range routers).filter (· != router)).map fun port => (port, port)

/-- The pairs of a port and the router behind it, if an image states them. One without a port map does so too. -/
def statedPorts (image : Image) (routers router : Nat) : Option (Array (Nat × Nat)) :=
  match image.neighbours.find? (·.1 == router) with
  | some (_, row) => some <| row.zipIdx.filterMap fun (neighbour, port) => neighbour.map (port, ·)
  | none => if image.header.any (!·.mapped) && image.neighbours.isEmpty then some (plainPorts routers router) else none

/-- The port to each router. -/
def portsTo (routers router : Nat) (pairs : Array (Nat × Nat)) : Except String (Array (Option Nat)) := do
  let mut ports := Array.replicate routers none
  for (port, neighbour) in pairs do
    if neighbour ≥ routers || neighbour = router then throw s!"port {port} of router {router} leads to no other router"
    if (ports.getD neighbour none).isSome then throw s!"router {router} has two ports for router {neighbour}"
    ports := ports.setIfInBounds neighbour (some port)
  return ports

/-- One router's ports, as the bundle has them. An image that states its own must agree on each cable. -/
def fitPorts (d : Mesh.Design) (linked : Nat → Bool) (image : Image) (router firstWord : Nat) :
    Except Refusal (Array (Option Nat)) := do
  let invert pairs := (portsTo d.routers router pairs).mapError (image.faultAt firstWord)
  let ports ← invert (d.ports[router]?.getD (plainPorts d.routers router))
  match image.statedPorts d.routers router with
  | some stated =>
    let others ← invert stated
    for neighbour in [0 : d.routers] do
      if linked neighbour && ports[neighbour]? != others[neighbour]? then
        throw (.foreign s!"the image and the bundle give the channel {router}→{neighbour} different ports")
  | none =>
    if d.ports.isEmpty && (image.header.isSome || !image.neighbours.isEmpty) then
      throw (image.faultAt firstWord s!"neither the image nor the bundle says where the ports of router {router} lead")
  return ports

end Boomgate.Image
