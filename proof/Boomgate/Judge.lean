import Boomgate.Faults.Check
import Boomgate.Flat.Check
import Boomgate.Image.Check
import Boomgate.Image.Decoded
import Boomgate.Image.FitLookup
import Boomgate.Image.FitMesh
import Boomgate.Ofc.Check
import Boomgate.Program.Outcome

/-! # Which check a bundle gets -/

namespace Boomgate

/-- The answer of a check, with what it has shown if it succeeds. -/
def Outcome.of (check : Except String Unit) (shown : String) : Outcome :=
  match check with
  | .ok () => .holds shown
  | .error why => .fails why

def showDetours (weakest : Mesh.Weakest) : String :=
  s!"each router has at least {weakest.average} legal detours to a destination, on average" ++
    if weakest.meetsBound then ", which meets the bound" else ""

/-- `checkOrder` and `checkDetours` are those of `t`, compiled for its kind of table. -/
def judgeTable (t : Mesh.Table) (checkOrder : Array Nat → Except String Unit)
    (checkDetours : Unit → Except String Mesh.Weakest) (plan : Option Plan) (evidence : Evidence) : Outcome :=
  match evidence.method, plan with
  | "order", none =>
    match checkOrder evidence.order >>= checkDetours with
    | .ok weakest => .holds s!"deadlock-free under wormhole or cut-through, and {showDetours weakest}"
    | .error why => .fails why
  | "order", some plan =>
    match checkOrder evidence.order >>= (fun _ => Ofc.checkPlan t plan) >>= checkDetours with
    | .ok weakest => .holds s!"deadlock-free with the buffers and packets of its OFC plan, and {showDetours weakest}"
    | .error why => .fails why
  | "cycle", none =>
    .of (Faults.checkTableCycle t evidence.order) "deadlock: the channels of the cycle can wait for each other"
  | "lost", none => .of (Faults.checkTableLost t evidence.pair) "broken: two working routers have no route"
  | "cycle", some _ => .notProved "the method \"cycle\" under an OFC plan"
  | "lost", some plan =>
    match evidence.pair with
    | none => .fails "one lost pair is needed"
    | some (src, dst) =>
      if t.linked src dst then
        .of (Ofc.checkLacksRoom t plan src dst) "broken: the OFC plan leaves a channel no room for an ordinary packet"
      else .notProved "the method \"lost\" under an OFC plan, for routers without a channel"
  | "drain", _ | "escape", _ => .fails s!"the method \"{evidence.method}\" does not apply to a full-mesh table"
  | method, _ => .notProved s!"the method \"{method}\""

/-- The methods that are proved, for a flat design under a plan. -/
def judgePlanned (d : Flat.Design) (routing : Flat.Routing) (plan : Plan) (evidence : Evidence) : Outcome :=
  if d.onlyWormhole && plan.cutThrough then
    .fails "the design's routers use wormhole flow control, and its OFC plan is for cut-through"
  else match evidence.method, evidence.packets.isEmpty with
    | "order", _ => .of (Ofc.checkFlatOrder d routing d.opens plan evidence.order)
      "deadlock-free with the buffers and packets of its OFC plan"
    | "drain", _ | "escape", _ => .fails "under an OFC plan, only the method \"order\" is a proof"
    | "lost", true => .of (Ofc.checkFlatLacksRoom d plan)
      "broken: the OFC plan leaves a channel no room for an ordinary packet"
    | method, _ => .notProved s!"the method \"{method}\" for packets under an OFC plan"

def judgeNetwork (d : Flat.Design) (routing : Flat.Routing) (plan : Option Plan) (evidence : Evidence) : Outcome :=
  let { method, order, packets, .. } := evidence
  let isProof := ["order", "drain", "escape"].contains method
  if !isProof && !["cycle", "lost"].contains method then .notProved s!"the method \"{method}\""
  else if if isProof then d.hasMulticast else Faults.involvesGroup d packets then
    .notProved s!"the method \"{method}\" with multicast"
  else if let some plan := plan then judgePlanned d routing plan evidence
  else match method with
    | "order" => .of (Flat.checkOrder d routing order)
      "deadlock-free under wormhole or cut-through, and every packet reaches its destination"
    | "drain" => .of (Flat.checkDrain d routing order)
      "deadlock-free, if blocked packets choose again, and flow control is cut-through or all packets have one flit"
    | "escape" => .of (Flat.checkEscape d routing order)
      "deadlock-free, if blocked packets choose again, and flow control is cut-through or a buffer takes one packet"
    | "cycle" => .of (Faults.checkCycle d routing packets) "deadlock: the packets can wait for each other's buffers"
    | _ => .of (Faults.checkLost d routing packets) "broken: a packet can be lost"

def judge (bundle : Bundle) : Outcome :=
  match bundle.design with
  | .mesh d => judgeTable d.table d.checkOrder (fun _ => d.checkDetours) bundle.plan bundle.evidence
  | .flat d => judgeNetwork d d.routing bundle.plan bundle.evidence

def Image.Refusal.outcome : Image.Refusal → Outcome
  | .malformed why => .malformed why
  | .foreign why => .fails why
  | .notProved what => .notProved what

/-- `judge`, with the routing and the plan of an image's words in place of the bundle's. -/
def judgeImage (bundle : Bundle) (parts : Array Image) : Outcome :=
  match bundle.design with
  | .mesh d =>
    match Image.fitMesh d bundle.plan parts with
    | .ok (masks, plan) =>
      judgeTable masks.table masks.checkOrder (fun _ => masks.checkDetours d.claimed) plan bundle.evidence
    | .error refusal => refusal.outcome
  | .flat d =>
    match Image.fitLookup d bundle.plan parts with
    | .ok lookup => judgeNetwork d (lookup.routingBy d (lookup.decode d)) bundle.plan bundle.evidence
    | .error refusal => refusal.outcome

end Boomgate
