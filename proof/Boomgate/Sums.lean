/-! # Comparing sums over a list -/

namespace Boomgate

variable {α : Type} {list : List α} {f g : α → Nat} {a : α}

/-- No term is more than the sum. -/
theorem le_sum (f : α → Nat) (mem : a ∈ list) : f a ≤ (list.map f).sum := by
  induction mem <;> simp <;> omega

/-- A sum grows with its terms. -/
theorem sum_le_sum (each : ∀ a ∈ list, f a ≤ g a) : (list.map f).sum ≤ (list.map g).sum := by
  induction list <;> grind

/-- It grows strictly if one term does. -/
theorem sum_lt_sum (each : ∀ a, f a ≤ g a) (mem : a ∈ list) (lt : f a < g a) :
    (list.map f).sum < (list.map g).sum := by
  induction mem with
  | head => simpa using Nat.add_lt_add_of_lt_of_le lt (sum_le_sum fun a _ => each a)
  | tail first _ ih => simpa using Nat.add_lt_add_of_le_of_lt (each first) ih

end Boomgate
