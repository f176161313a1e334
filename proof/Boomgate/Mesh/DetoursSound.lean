import Boomgate.Mesh.Detours
import Boomgate.Mesh.Sums

/-! # What `checkDetours` proves -/

namespace Boomgate.Mesh

variable {t : Table} {claimed : Nat} {w : Weakest}

/-- The detours of a source, as a sum over every intermediate router and destination. -/
theorem Table.detours_eq_sumOver (t : Table) (src : Nat) : t.detours src =
    sumOver (List.range t.routers) fun via =>
      sumOver t.working fun dst => (src != dst && t.legal src via dst).toNat := by
  rw [sumOver_comm]
  refine sumOver_congr fun dst _ => ?_
  by_cases same : src = dst
  · simp [Table.vias, same]
  · simp [Table.vias, same, length_filter_eq_sumOver, bne_iff_ne.mpr same]

theorem Table.countDetours_eq (t : Table) (src : Nat) : t.countDetours t.working src = t.detours src := by
  have step (b : Bool) (count : Nat) : (if b then count + 1 else count) = count + b.toNat := by cases b <;> rfl
  simp only [Table.countDetours, List.foldl_toArray', step, foldl_eq_sumOver, detours_eq_sumOver, Nat.zero_add]
  refine sumOver_congr fun via _ => ?_
  rw [← sumOver_filter (list := t.working) (keep := (· != src)) (by grind)]
  exact sumOver_congr (by grind)

/-- The report is true: no working router has fewer detours than the one that it names. -/
theorem Table.checkDetours_weakest (ok : t.checkDetours claimed = .ok w) :
    w.working = t.working.length ∧ claimed * (t.working.length - 1) ≤ w.detours ∧
    (t.working ≠ [] → w.router ∈ t.working ∧ w.detours = t.detours w.router) ∧
    ∀ src ∈ t.working, w.detours ≤ t.detours src := by
  simp only [Table.checkDetours, countDetours_eq] at ok
  split at ok
  next none =>
    have empty : t.working = [] := by
      cases working : t.working <;> simp [working, List.minOn?_cons_eq_some_minOn] at none ⊢
    cases ok
    simp [empty]
  next router detours least =>
    split at ok <;> cases ok
    refine ⟨rfl, ‹_›, fun _ => ?_, fun src working => ?_⟩
    · have := List.minOn?_mem least
      grind
    · have mem := List.mem_map_of_mem (f := fun src => (src, t.detours src)) working
      simpa [least] using List.apply_get_minOn?_le_of_mem (f := Prod.snd) mem

/-- Each working router has at least `claimed` legal detours, on average over the other working routers. -/
theorem Table.detours_of_checkDetours (ok : t.checkDetours claimed = .ok w) :
    ∀ src ∈ t.working, claimed * (t.working.length - 1) ≤ t.detours src :=
  have ⟨_, enough, _, least⟩ := checkDetours_weakest ok
  fun src working => Nat.le_trans enough (least src working)

/-- If the report says so, each of N working routers has ⌊2(N−2)/3⌋ legal detours, on average over the others. -/
theorem Table.detours_of_meetsBound (ok : t.checkDetours claimed = .ok w) (meets : w.meetsBound) :
    ∀ src ∈ t.working, 2 * (t.working.length - 2) / 3 * (t.working.length - 1) ≤ t.detours src := by
  have ⟨count, _, _, least⟩ := checkDetours_weakest ok
  intro src working
  rw [← count, ← of_decide_eq_true meets]
  exact Nat.le_trans (Nat.div_mul_le_self _ _) (least src working)

theorem Design.checkDetours_eq (d : Design) : d.checkDetours = d.table.checkDetours d.claimed := by
  unfold Design.checkDetours Design.table
  cases d.detours <;> rfl

end Boomgate.Mesh
