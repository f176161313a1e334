import Boomgate.Sums

/-! # Counters that cannot fall for ever -/

namespace Boomgate

/-- One listed counter falls, and only counters of a later priority may rise. -/
def Falls {ι : Type} (listed : List ι) (priority : ι → Nat) (after before : ι → Nat) : Prop :=
  ∃ i ∈ listed, after i < before i ∧ ∀ j, priority j ≤ priority i → after j ≤ before j

/-- The lexicographic order on the first `count` values is well founded. -/
private theorem lexicographic_wf (count : Nat) :
    WellFounded fun g f : Nat → Nat => ∃ k < count, g k < f k ∧ ∀ j < k, g j ≤ f j := by
  induction count with
  | zero => exact ⟨fun f => ⟨f, fun _ ⟨_, h, _⟩ => absurd h (Nat.not_lt_zero _)⟩⟩
  | succ count ih =>
    have pairs := (Prod.lex Nat.lt_wfRel ⟨_, ih⟩).wf
    refine Subrelation.wf ?_ (InvImage.wf (fun f : Nat → Nat => (f 0, fun k => f (k + 1))) pairs)
    intro g f ⟨k, hk, falls, earlier⟩
    apply Prod.lex_def.mpr
    match k with
    | 0 => exact .inl falls
    | k + 1 =>
      rcases Nat.lt_or_eq_of_le (earlier 0 (by omega)) with less | same
      · exact .inl less
      · exact .inr ⟨same, k, by omega, falls, fun j _ => earlier (j + 1) (by omega)⟩

theorem Falls.wf {ι : Type} (listed : List ι) (priority : ι → Nat) : WellFounded (Falls listed priority) := by
  let totals (f : ι → Nat) (k : Nat) := (listed.map fun i => if priority i = k then f i else 0).sum
  refine Subrelation.wf ?_ (InvImage.wf totals (lexicographic_wf ((listed.map priority).sum + 1)))
  intro after before ⟨i, mem, falls, others⟩
  refine ⟨priority i, Nat.lt_succ_of_le (le_sum priority mem), ?_, fun j _ => ?_⟩
  · exact sum_lt_sum (by grind) mem (by simpa using falls)
  · exact sum_le_sum (by grind)

end Boomgate
