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

/-- The answer of a check, with the words for what it has shown if it succeeds. -/
def Outcome.of {α : Type} (check : Except String α) (shown : α → String) : Outcome :=
  match check with
  | .ok found => .holds (shown found)
  | .error why => .fails why

def Method.notProved (method : Method) (circumstance := "") : Outcome :=
  .notProved s!"the method \"{method.name}\"{circumstance}"

def showDetours (weakest : Mesh.Weakest) : String :=
  s!"each router has at least {weakest.average} legal detours to a destination, on average" ++
    if weakest.meetsBound then ", which meets the bound" else ""

def showPlan (plan : Plan) : String :=
  let flowControl := if plan.cutThrough then "cut-through" else "wormhole"
  let others := if plan.buffers.isEmpty then "" else " or as the plan lists"
  let credits := plan.cap.elim "the plan's reserved credits" (s!"at most {·} on loan and no lease message lost")
  s!"deadlock-free under {flowControl}, with a longest packet of {plan.packet}, " ++
    s!"buffers of {plan.buffer} flits{others}, and {credits}"

def showAdaptive (underWormhole : String) : String :=
  s!"deadlock-free, if blocked packets choose again, and flow control is cut-through or {underWormhole}; " ++
    "livelock is not excluded"

def noRoom := "broken: the OFC plan leaves a channel no room for an ordinary packet"

/-- `checkOrder` and `checkDetours` are those of `t`, compiled for its kind of table. -/
def judgeTable (t : Mesh.Table) (checkOrder : Array Nat → Except String Unit)
    (checkDetours : Unit → Except String Mesh.Weakest) (plan : Option Plan) (evidence : Evidence) : Outcome :=
  match evidence.method, plan with
  | .order, none =>
    .of (checkOrder evidence.order >>= checkDetours)
      (s!"deadlock-free under wormhole or cut-through, and {showDetours ·}")
  | .order, some plan =>
    .of (checkOrder evidence.order >>= (fun _ => Ofc.checkPlan t plan) >>= checkDetours)
      (s!"{showPlan plan}; {showDetours ·}")
  | .cycle, none =>
    .of (Faults.checkTableCycle t evidence.order) fun _ => "deadlock: the channels of the cycle can wait for each other"
  | .cycle, some _ => Method.cycle.notProved " under an OFC plan"
  | .lost, none => .of (Faults.checkTableLost t evidence.pair) fun _ => "broken: two working routers have no route"
  | .lost, some plan =>
    match evidence.pair with
    | none => .fails "one lost pair is needed"
    | some (src, dst) =>
      if t.linked src dst ∧ 0 < plan.packet then .of (Ofc.checkLacksRoom t plan src dst) fun _ => noRoom
      else Method.lost.notProved " under an OFC plan, for routers without a channel"
  | .drain, _ | .escape, _ => .fails s!"the method \"{evidence.method.name}\" does not apply to a full-mesh table"
  | .other name, _ => (Method.other name).notProved

/-- The machine with multicast is cut-through. It does not serve a design that is also claimed to hold for wormhole. -/
def judgeMulticast (d : Flat.Design) (routing : Flat.Routing) (order : Array Nat) : Outcome :=
  if d.hasLongMulticast || d.headers.all (·.flits = 1) then
    .of (Flat.checkMulticast d routing order) fun _ =>
      let flowControl := if d.hasLongMulticast then "cut-through" else "any flow control, as all packets have one flit"
      s!"deadlock-free with its multicast under {flowControl}, and every packet reaches its destination" ++
        if d.headers.any (·.dest.isNone) then ", though it is not checked that a group's reaches its members" else ""
  else Method.order.notProved
    " with multicast of one flit beside longer packets, which the bundle claims for wormhole too"

def judgeNetwork (d : Flat.Design) (routing : Flat.Routing) (plan : Option Plan) (evidence : Evidence) : Outcome :=
  let hasMulticast := d.hasMulticast
  let involvesGroup := Faults.involvesGroup d evidence.packets
  match evidence.method, plan with
  | .order, none =>
    if hasMulticast then judgeMulticast d routing evidence.order
    else .of (Flat.checkOrder d routing evidence.order) fun _ =>
      "deadlock-free under wormhole or cut-through, and every packet reaches its destination"
  | .order, some plan =>
    if hasMulticast then Method.order.notProved " with multicast under an OFC plan"
    else if d.onlyWormhole && plan.cutThrough then
      .fails "the design's routers use wormhole flow control, and its OFC plan is for cut-through"
    else if d.headers.any (plan.packet < ·.flits) then .fails "a header has more flits than the OFC plan allows"
    else .of (Ofc.checkFlatOrder d routing d.opens plan evidence.order) fun _ => showPlan plan
  | .drain, none =>
    if hasMulticast then Method.drain.notProved " with multicast"
    else .of (Flat.checkDrain d routing evidence.order) fun _ =>
      showAdaptive "all packets have one flit"
  | .escape, none =>
    if hasMulticast then Method.escape.notProved " with multicast"
    else .of (Flat.checkEscape d routing evidence.order) fun _ =>
      showAdaptive "a head enters only a buffer that is empty"
  | .drain, some _ | .escape, some _ => .fails "under an OFC plan, only the method \"order\" is a proof"
  | .cycle, none =>
    if involvesGroup then Method.cycle.notProved " with multicast"
    else .of (Faults.checkCycle d routing evidence.packets) fun _ =>
      "deadlock: packets that each can reach their buffers wait for each other once they fill them" ++
        if d.hashed then ", under some hash" else ""
  | .cycle, some _ => Method.cycle.notProved " under an OFC plan"
  | .lost, none =>
    if involvesGroup then Method.lost.notProved " with multicast"
    else .of (Faults.checkLost d routing evidence.packets) fun _ =>
      "broken: a packet can be lost" ++ if d.hashed then ", under some hash" else ""
  | .lost, some plan =>
    if evidence.packets.isEmpty then .of (Ofc.checkFlatLacksRoom d plan) fun _ => noRoom
    else Method.lost.notProved " for a packet under an OFC plan"
  | .other name, _ => (Method.other name).notProved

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
    | .ok lookup => judgeNetwork d (lookup.routingBy d (lookup.decode d)) none bundle.evidence
    | .error refusal => refusal.outcome

end Boomgate
