import Boomgate.Flat.Check
import Boomgate.Image.Check
import Boomgate.Image.FitLookup
import Boomgate.Image.FitMesh
import Boomgate.Ofc.Check
import Boomgate.Program.Outcome

/-! # Which check a bundle gets -/

namespace Boomgate

def Outcome.of : Except String String → Outcome
  | .ok shown => .holds shown
  | .error why => .fails why

def judge (bundle : Bundle) : Outcome :=
  match bundle.design, bundle.plan, bundle.evidence.method with
  | .mesh d, none, "order" => .of do
    d.checkOrder bundle.evidence.order
    let weakest ← d.checkDetours
    return s!"deadlock-free, and each router has at least {weakest.average} detours on average"
  | _, _, method => .notProved s!"the method \"{method}\""

def Image.Refusal.outcome : Image.Refusal → Outcome
  | .malformed why => .malformed why
  | .foreign why => .fails why
  | .notProved what => .notProved what

/-- `judge`, with the routing and the plan of an image's words in place of the bundle's. -/
def judgeImage (bundle : Bundle) (parts : Array Image) : Outcome :=
  let { method, order, .. } := bundle.evidence
  match bundle.design with
  | .mesh d =>
    match Image.fitMesh d bundle.plan parts, method with
    | .error refusal, _ => refusal.outcome
    | .ok (masks, plan), "order" => .of do
      masks.checkOrder order
      if let some plan := plan then Ofc.checkPlan masks.table plan
      let weakest ← masks.checkDetours d.claimed
      return s!"deadlock-free, and each router has at least {weakest.average} detours on average"
    | _, _ => .notProved s!"the method \"{method}\" on an image"
  | .flat d =>
    match Image.fitLookup d bundle.plan parts, method with
    | .error refusal, _ => refusal.outcome
    | .ok lookup, "order" => .of do Flat.checkOrder d (lookup.routing d) order; return "deadlock-free"
    | .ok lookup, "drain" => .of do
      Flat.checkDrain d (lookup.routing d) order
      return "deadlock-free, if blocked packets choose again, and flow control is cut-through or packets have one flit"
    | .ok lookup, "escape" => .of do
      Flat.checkEscape d (lookup.routing d) order
      return "deadlock-free, if blocked packets choose again, and flow control is cut-through or a buffer takes one packet"
    | _, _ => .notProved s!"the method \"{method}\" on an image"

end Boomgate
