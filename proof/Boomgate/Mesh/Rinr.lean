import Boomgate.Mesh.Bound

/-! # RINR, for every number of routers and every numbering -/

namespace Boomgate.Mesh

variable (n : Nat) (rank : Nat → Nat → Nat)

@[simp] theorem Table.working_ofRanks : (ofRanks n rank).working = List.range n := by
  simp [Table.working, ofRanks]

/-- The numbering is itself an order. -/
theorem Table.ordered_ofRanks : (ofRanks n rank).Ordered rank where
  ends := by simp [ofRanks]
  routes := by simp +contextual [ofRanks]
  forward := by simp +contextual [ofRanks]

/-- A numbering has at most 2N(N−1)(N−2)/3 legal detours in all. -/
theorem rinr_total_le :
    3 * ((List.range n).map (Table.ofRanks n rank).detours).sum ≤ 2 * (n * (n - 1) * (n - 2)) := by
  simpa using (Table.ordered_ofRanks n rank).total_le

/-- No numbering gives every source more than 2(N−2)/3 detours, on average over its N−1 destinations. -/
theorem rinr_exists_le (some : 0 < n) : ∃ src < n, 3 * (Table.ofRanks n rank).detours src ≤ 2 * (n - 2) * (n - 1) := by
  simpa using (Table.ordered_ofRanks n rank).exists_le (by simp; omega)

/-- The same with fractions, whose subtraction and division are exact. -/
theorem rinr_average_le (two : 2 ≤ n) :
    ∃ src < n, ((Table.ofRanks n rank).detours src : Rat) / (n - 1) ≤ 2 * (n - 2) / 3 := by
  have ⟨src, inRange, few⟩ := rinr_exists_le n rank (by omega)
  refine ⟨src, inRange, ?_⟩
  obtain ⟨m, rfl⟩ := Nat.exists_eq_add_of_le' two
  have cast := Rat.natCast_le_natCast.mpr few
  have nonneg : (0 : Rat) ≤ m := Rat.natCast_nonneg
  simp only [Nat.add_sub_cancel, Nat.add_one_sub_one, Rat.natCast_mul, Rat.natCast_add] at cast ⊢
  rw [← Rat.not_lt, Rat.lt_div_iff (by grind)]
  grind

/-- So ⌊2(N−2)/3⌋ is the most whole detours that every source can have. -/
theorem rinr_each_le (two : 2 ≤ n) {each : Nat} (all : ∀ src < n, each * (n - 1) ≤ (Table.ofRanks n rank).detours src) :
    each ≤ 2 * (n - 2) / 3 := by
  simpa using (Table.ordered_ofRanks n rank).average_le (by simpa) (by simpa)

end Boomgate.Mesh
