import Boomgate.Mesh.Detours
import Boomgate.Mesh.Order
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

end Boomgate
