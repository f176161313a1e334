import Std.Data.HashMap.Lemmas
import Boomgate.Ofc.Check
import Boomgate.Ofc.Safety
import Boomgate.Machine.Safety

/-! # The checks of a plan count what its machine has -/

namespace Boomgate.Ofc

variable {plan : Plan} {ends : Nat × Nat}

/-- The table of sizes agrees with the plan. -/
theorem Budget.sizes_of : (Budget.of plan).sizes.getD ends plan.buffer = plan.bufferOf ends := by
  simp only [Budget.of, Plan.bufferOf, ← Array.foldl_toList, List.foldl_eq_foldr_reverse]
  induction plan.buffers.toList.reverse with
  | nil => simp
  | cons line _ ih => simp only [List.foldr_cons, Std.HashMap.getD_insert, ih, List.find?_cons]; grind

/-- So does the table of reserved credits. -/
theorem Budget.reserved_of : (Budget.of plan).reserved.getD ends 0 = (plan.reservedIn ends).length := by
  have (lines : List (Nat × Nat × Nat × Nat)) (sums : Std.HashMap (Nat × Nat) Nat) :
      (lines.foldl (fun sums (_, a, b, credits) => sums.insert (a, b) (sums.getD (a, b) 0 + credits))
        sums).getD ends 0 =
      sums.getD ends 0 + ({ plan with reserved := lines.toArray }.reservedIn ends).length := by
    induction lines generalizing sums with
    | nil => simp [Plan.reservedIn]
    | cons line _ ih =>
      simp only [List.foldl_cons, ih, Std.HashMap.getD_insert, Plan.reservedIn, List.flatMap_cons, List.length_append]
      grind
  simpa [Budget.of] using this plan.reserved.toList {}

/-- A buffer lacks nothing just if it has room. -/
theorem Budget.lack_eq_zero : (Budget.of plan).lack ends = 0 ↔ plan.HasRoom ends := by
  rw [Budget.lack, show (Budget.of plan).plan = plan from rfl, sizes_of, reserved_of]
  exact Nat.sub_eq_zero_iff_le

/-- What `checkRoom` confirms. -/
theorem Budget.checkRoom_sound {a b : Nat} (ok : (Budget.of plan).checkRoom a b = .ok ()) : plan.HasRoom (a, b) := by
  grind [Budget.checkRoom, Budget.lack_eq_zero]

/-- A plan's machine has room if each of its channels has. -/
theorem hasRoom_machine {net : Network} {options : Options net.Buffer} {ends : net.Buffer → Option (Nat × Nat)} {opens}
    (room : ∀ b pair, ends b = some pair → plan.HasRoom pair) : (plan.machine net options ends opens).HasRoom := by
  intro b
  cases channel : ends b with
  | none => simp [Plan.machine, channel]
  | some pair => simpa [Plan.machine, channel, Plan.HasRoom] using room b pair channel

/-- The three conditions of a plan: whole packets, room and an order. -/
theorem safe_plan {net : Network} {machine : Options net.Buffer → Machine net} {R : Ranking net}
    (whole : checkMovesWhole plan = .ok ()) (room : ∀ options, (machine options).HasRoom)
    (ordered : ∀ options, (machine options).Ordered R) : plan.Safe net machine := by
  unfold Plan.Safe
  split
  · exact fun options => Machine.safe (room options) (ordered options)
  · exact ⟨by grind [checkMovesWhole], R.delivers (ordered ⟨false, fun _ => 0⟩).hops⟩

end Boomgate.Ofc
