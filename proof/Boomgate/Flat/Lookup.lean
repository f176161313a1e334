import Boomgate.Flat.Network

/-! # The halving search of a design's routes does what its name says -/

namespace Boomgate.Flat

/-- If the keys rise, as the reader demands, those up to `key` come first, and `lastAtMost` gives their last. -/
theorem lastAtMost_spec {pairs : Array (Nat × Nat)} (rising : pairs.toList.Pairwise (·.1 < ·.1)) (key : Nat) :
    ∃ count ≤ pairs.size, (∀ i (_ : i < pairs.size), pairs[i].1 ≤ key ↔ i < count) ∧
      lastAtMost pairs key = if count = 0 then none else pairs[count - 1]? := by
  have rises (i j : Nat) (before : i ≤ j) (inRange : j < pairs.size) : pairs[i].1 ≤ pairs[j].1 := by
    obtain rfl | before := Nat.eq_or_lt_of_le before
    · exact Nat.le_refl _
    · exact Nat.le_of_lt (List.pairwise_iff_getElem.mp rising i j (Nat.lt_trans before inRange) inRange before)
  suffices ∀ low high, low ≤ high → high ≤ pairs.size →
      (∀ i (_ : i < pairs.size), (i < low → pairs[i].1 ≤ key) ∧ (high ≤ i → key < pairs[i].1)) →
      ∃ count ≤ pairs.size, (∀ i (_ : i < pairs.size), pairs[i].1 ≤ key ↔ i < count) ∧
        lastAtMost.search pairs key low high = if count = 0 then none else pairs[count - 1]? from
    this 0 pairs.size (by omega) (by omega) (by omega)
  intro low high ordered inside known
  fun_induction lastAtMost.search pairs key low high with
  | case1 low high _ middle atMost ih =>
    rw [getElem!_pos pairs middle (by omega)] at atMost
    refine ih (by omega) inside fun i inRange => ⟨fun _ => ?_, (known i inRange).2⟩
    exact Nat.le_trans (rises i middle (by omega) (by omega)) atMost
  | case2 low high _ middle beyond ih =>
    rw [getElem!_pos pairs middle (by omega)] at beyond
    refine ih (by omega) (by omega) fun i inRange => ⟨(known i inRange).1, fun after => ?_⟩
    exact Nat.lt_of_lt_of_le (Nat.lt_of_not_le beyond) (rises middle i after inRange)
  | case3 => exact ⟨0, by omega, fun i inRange => by have := known i inRange; omega, rfl⟩
  | case4 low _ _ some =>
    exact ⟨low, by omega, fun i inRange => by have := known i inRange; omega, (if_neg some).symm⟩

end Boomgate.Flat
