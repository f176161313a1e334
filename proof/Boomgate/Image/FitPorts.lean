import Boomgate.Bundle.Data
import Boomgate.Image.Parts

/-! # Which port of a full mesh's router leads to which router -/

namespace Boomgate.Image

/-- The pairs of a port and the router behind it, if an image states them. One without a port map does so too. -/
def statedPorts (image : Image) (routers router : Nat) : Option (Array (Nat × Nat)) :=
  match image.neighbours.find? (·.1 == router) with
  | some (_, row) => some <| row.zipIdx.filterMap fun (neighbour, port) => neighbour.map (port, ·)
  | none => if image.header.any (!·.mapped) && image.neighbours.isEmpty then some plain else none
where
  plain := ((Array.range routers).filter (· != router)).map fun port => (port, port)

/-- The port to each router. -/
def portsTo (routers router : Nat) (pairs : Array (Nat × Nat)) : Except String (Array (Option Nat)) := do
  let mut ports := Array.replicate routers none
  for (port, neighbour) in pairs do
    if neighbour ≥ routers || neighbour = router then throw s!"port {port} of router {router} leads to no other router"
    if (ports.getD neighbour none).isSome then throw s!"router {router} has two ports for router {neighbour}"
    ports := ports.setIfInBounds neighbour (some port)
  return ports

/-- One router's ports, from its image or else from the bundle. If both have them, they agree on each cable. -/
def fitPorts (d : Mesh.Design) (linked : Nat → Bool) (image : Image) (router firstWord : Nat) :
    Except Refusal (Array (Option Nat)) := do
  let invert pairs := (portsTo d.routers router pairs).mapError (image.faultAt firstWord)
  match image.statedPorts d.routers router, d.ports[router]? with
  | some stated, none => invert stated
  | none, some given => invert given
  | none, none =>
    if image.header.isSome || !image.neighbours.isEmpty then
      throw (image.faultAt firstWord s!"neither the image nor the bundle says where the ports of router {router} lead")
    invert (statedPorts.plain d.routers router)
  | some stated, some given =>
    let ports ← invert stated
    let others ← invert given
    for neighbour in [0 : d.routers] do
      if linked neighbour && ports[neighbour]? != others[neighbour]? then
        throw (.foreign s!"the image and the bundle give the channel {router}→{neighbour} different ports")
    return ports

end Boomgate.Image
