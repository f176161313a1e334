import Std.Data.HashMap.Basic
import Boomgate.Ofc.Plan
import Boomgate.Mesh.Order
import Boomgate.Flat.Check

/-! # The checks of a plan -/

namespace Boomgate.Ofc

/-- A plan's lines about single channels, by the routers of each. -/
structure Budget where
  plan : Plan
  sizes : Std.HashMap (Nat × Nat) Nat
  reserved : Std.HashMap (Nat × Nat) Nat

def Budget.of (plan : Plan) : Budget where
  plan := plan
  sizes := plan.buffers.foldl (fun sizes (a, b, flits) => sizes.insert (a, b) flits) {}
  reserved := plan.reserved.foldl (fun sums (_, a, b, credits) => sums.insert (a, b) (sums.getD (a, b) 0 + credits)) {}

/-- The flits by which a buffer is too small for its reserved credits, all that may be lent, and an ordinary packet. -/
def Budget.lack (budget : Budget) (ends : Nat × Nat) : Nat :=
  budget.reserved.getD ends 0 + budget.plan.cap.getD 0 + budget.plan.packet - budget.sizes.getD ends budget.plan.buffer

def Budget.checkRoom (budget : Budget) (a b : Nat) : Except String Unit :=
  if budget.lack (a, b) = 0 then .ok ()
  else .error s!"the buffer of channel {a}→{b} is {budget.lack (a, b)} flits too small for the OFC plan"

/-- Under wormhole, an illegal detour could wait for a link that a blocked packet holds. -/
def checkMovesWhole (plan : Plan) : Except String Unit :=
  if plan.opensDetours && !plan.movesWhole then
    .error "OFC with packets of several flits is proved only for cut-through"
  else .ok ()

/-- With `Mesh.Table.checkOrder`, this proves a table under a plan. -/
def checkPlan (t : Mesh.Table) (plan : Plan) : Except String Unit := do
  checkMovesWhole plan
  let budget := Budget.of plan
  checkBelow t.routers fun a => checkBelow t.routers fun b =>
    if t.linked a b then budget.checkRoom a b else .ok ()

/-- `lost` in a table: the plan leaves the channel `src`→`dst` no room for an ordinary packet. -/
def checkLacksRoom (t : Mesh.Table) (plan : Plan) (src dst : Nat) : Except String Unit :=
  if ¬ (src ∈ t.working ∧ dst ∈ t.working ∧ src ≠ dst ∧ t.linked src dst) then
    .error s!"no channel {src}→{dst} joins two working routers"
  else if (Budget.of plan).lack (src, dst) = 0 then .error s!"the channel {src}→{dst} has room for an ordinary packet"
  else .ok ()

/-- The conditions of `checkPlan`, for a flat design. They prove nothing without the rest of `checkFlatOrder`. -/
def checkFlatPlan (d : Flat.Design) (plan : Plan) : Except String Unit := do
  checkMovesWhole plan
  let budget := Budget.of plan
  checkBelow d.channels.size fun c => budget.checkRoom d.channels[c]!.source d.channels[c]!.target

/-- `order` for a flat design under a plan. For the bundle's own lines, pass `d.routing` and `d.opens`. -/
def checkFlatOrder (d : Flat.Design) (routing : Flat.Routing) (opens : Flat.Opens) (plan : Plan) (order : Array Nat) :
    Except String Unit := do
  checkFlatPlan d plan
  Flat.check .order d routing order opens

/-- `lost` in a flat design, with no packet named: the plan leaves some channel no room for an ordinary packet. -/
def checkFlatLacksRoom (d : Flat.Design) (plan : Plan) : Except String Unit :=
  let budget := Budget.of plan
  if d.channels.any fun c => budget.lack (c.source, c.target) ≠ 0 then .ok ()
  else .error "the OFC plan leaves every channel room for an ordinary packet"

end Boomgate.Ofc
