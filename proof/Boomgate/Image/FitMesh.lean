import Boomgate.Image.FitPorts
import Boomgate.Image.Plan
import Boomgate.Image.Table

/-! # Taking the table and the plan of a bundle's mesh from an image -/

namespace Boomgate.Image

/-- By port, the router that a router's cable leads to, if that passes a test. -/
def Masks.neighbours (m : Masks) (router : Nat) (test : Nat → Bool) : Array (Option Nat) :=
  m.routers.fold (init := Array.replicate (8 * m.words.width) none) fun neighbour _ row =>
    match m.ports.getD (router * m.routers + neighbour) none with
    | some port => if test neighbour then (row.rightpad (port + 1) none).setIfInBounds port neighbour else row
    | none => row

/-- The ports that have a neighbour, as a word. -/
def wordOf (neighbours : Array (Option Nat)) (width : Nat) : ByteArray :=
  Memory.wordOf width fun port => (neighbours.getD port none).isSome

/-- The first bit that is set in the word at an address, and not in `allowed`. -/
def bitOutside (words : Memory) (address : Nat) (allowed : ByteArray) : Option Nat :=
  let start := address * words.width
  if words.width.all fun i _ => words.bytes[start + i]?.getD 0 &&& ~~~allowed[i]?.getD 0 == 0 then none
  else (List.range (8 * words.width)).find? fun p => words.bit address p && !(Memory.mk words.width allowed).bit 0 p

/-- A router, a destination and a port whose bit is set, though it names no cable or no possible detour. -/
def Masks.strayBit (m : Masks) : Option (Nat × Nat × Nat) := Id.run do
  let routers := Array.range m.routers
  let cutOffFrom := routers.map fun dst => routers.filter (!m.table.linked · dst)
  for src in routers do
    let cabled := wordOf (m.neighbours src fun _ => true) m.words.width
    let working := wordOf (m.neighbours src (m.table.linked src)) m.words.width
    for dst in routers do
      if let some port := bitOutside m.words (src * m.routers + dst) (if src = dst then cabled else working) then
        return some (src, dst, port)
      if let some via := (cutOffFrom.getD dst #[]).find? (m.table.legal src · dst) then
        return some (src, dst, (m.ports.getD (src * m.routers + via) none).getD 0)
  return none

def Masks.nameable (m : Masks) : Nameable :=
  let rows := (Array.range m.routers).map fun router => m.neighbours router (m.table.linked router)
  { neighbour router port := (rows.getD router #[]).getD port none
    isIllegal src via dst := dst < m.routers && src != dst && m.table.linked via dst && !m.table.legal src via dst }

/-- The image has its own credits. Packets and buffers belong to the traffic and the network, which the bundle gives. -/
def comparePlans : (own given : Option Plan) → Except Refusal Unit
  | none, none => pure ()
  | some _, none => throw (.foreign "the image has an OFC plan, and the bundle has none")
  | none, some _ => throw (.foreign "the bundle has an OFC plan, and the image has none")
  | some own, some given => do
    let hardware (p : Plan) := (p.packet, p.buffer, p.cutThrough, p.buffers)
    if hardware own != hardware given then
      throw (.foreign "the image's OFC plan is for other packets, buffers or flow control than the bundle's")

/-- Each of the parts has so many masks, and is for a mesh of this size. -/
def checkSizes (parts : Array Image) (routers masks : Nat) : Except Refusal Unit := do
  for part in parts do
    if let some header := part.header then
      if header.isLookup then throw (.foreign "the bundle is of a full mesh's table, and the image is not")
      if header.routers != routers then
        throw (.foreign s!"the image has {header.routers} routers, and the bundle {routers}")
    if part.words.words < masks then
      throw <| part.faultAt (part.words.words - 1)
        s!"the image has {part.words.words} of the {masks} masks that it needs: it is cut off, or is one router's"

/-- The masks and the plan in one image of the whole mesh, or in one of each router. -/
def fitMesh (d : Mesh.Design) (plan : Option Plan) (parts : Array Image) : Except Refusal (Masks × Option Plan) := do
  let first ← firstOf parts
  let n := d.routers
  let masks := n * n / parts.size
  checkSizes parts n masks
  let partOf (router : Nat) := parts.getD (router * n / masks) first

  let given := d.table
  let ports ← (Array.range n).flatMapM fun r => fitPorts d (given.linked r) (partOf r) r (r * n % masks)
  let m : Masks := { routers := n, failed := d.failed, ports, words := joinWords parts n }
  if let some (src, dst, port) := m.strayBit then
    let address := (src * n + dst) % masks
    let why :=
      if src = dst then "that port leads to no router" else s!"no two working cables lead by it to router {dst}"
    throw ((partOf src).faultAt address s!"router {src}, word {address}, bit {port} is set, but {why}")
  let own ← readPlan m.nameable parts masks

  for a in [0 : n] do
    for b in [0 : n] do
      if m.table.linked a b != given.linked a b then
        throw (.foreign s!"only one of the image and the bundle has the channel {a}→{b}")
  comparePlans own plan
  return (m, own)

end Boomgate.Image
