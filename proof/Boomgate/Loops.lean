/-! # Loops that can fail, and what holds after one that does not -/

namespace Boomgate

variable {α σ : Type}

/-- Runs `body` on the `count` numbers from `first`, without making a list of them. -/
@[specialize] def foldRange (body : σ → Nat → Except String σ) (first : Nat) : (count : Nat) → σ → Except String σ
  | 0, state => .ok state
  | count + 1, state =>
    match body state first with
    | .ok next => foldRange body (first + 1) count next
    | .error why => .error why

/-- The first number from `start` on, and below `stop`, that passes a test. -/
@[specialize] def firstBelow (stop : Nat) (test : Nat → Bool) (start : Nat := 0) : Option Nat :=
  if start < stop then
    if test start then some start else firstBelow stop test (start + 1)
  else none

/-- Runs a check on each number below `stop`, until one fails. -/
@[inline] def checkBelow (stop : Nat) (check : Nat → Except String Unit) : Except String Unit :=
  foldRange (fun _ => check) 0 stop ()

/-- Each turn keeps the invariant, achieves the goal of its own item, and spoils that of no other. -/
def Achieves (body : σ → α → Except String σ) (invariant : σ → Prop) (goal : α → σ → Prop) : Prop :=
  ∀ s a t, invariant s → body s a = .ok t → invariant t ∧ goal a t ∧ ∀ b, goal b s → goal b t

/-- A sequence succeeds just if both of its parts do. -/
theorem bind_eq_ok {x : Except String α} {f : α → Except String σ} {t : σ} :
    x >>= f = .ok t ↔ ∃ a, x = .ok a ∧ f a = .ok t := by
  cases x <;> simp [bind, Except.bind]

variable {invariant : σ → Prop} {s t : σ}

/-- After a loop over a list, the goals of all its items hold, and so do those that held before. -/
theorem Achieves.list {body : σ → α → Except String σ} {goal} (turn : Achieves body invariant goal) {items : List α}
    (start : invariant s) (ok : items.foldlM body s = .ok t) :
    invariant t ∧ ∀ a, a ∈ items ∨ goal a s → goal a t := by
  induction items generalizing s with
  | nil => cases ok; simpa using start
  | cons a rest ih =>
    rw [List.foldlM_cons, bind_eq_ok] at ok
    obtain ⟨next, first, others⟩ := ok
    have := turn s a next start first
    have := ih this.1 others
    grind

/-- After a loop over an array, the goals of all its items hold. -/
theorem Achieves.array {body : σ → α → Except String σ} {goal} (turn : Achieves body invariant goal) {items : Array α}
    (start : invariant s) (ok : items.foldlM body s = .ok t) : invariant t ∧ ∀ a ∈ items, goal a t := by
  rw [← Array.foldlM_toList] at ok
  have := turn.list start ok
  grind

/-- `foldRange` is a loop over the list that it does not make. -/
theorem foldRange_eq {body : σ → Nat → Except String σ} {first count : Nat} :
    foldRange body first count s = (List.range' first count).foldlM body s := by
  fun_induction foldRange body first count s <;> simp [List.range'_succ, *] <;> rfl

/-- After a loop over a range, the goals of all its numbers hold. -/
theorem Achieves.range {body : σ → Nat → Except String σ} {goal} (turn : Achieves body invariant goal)
    {first count : Nat} (start : invariant s) (ok : foldRange body first count s = .ok t) :
    invariant t ∧ ∀ i, first ≤ i → i < first + count → goal i t := by
  have := turn.list start (foldRange_eq ▸ ok)
  grind

/-- A search finds nothing just if no number passes. -/
theorem firstBelow_eq_none {stop start : Nat} {test : Nat → Bool} :
    firstBelow stop test start = none ↔ ∀ i, start ≤ i → i < stop → test i = false := by
  fun_induction firstBelow stop test start <;> grind

/-- A loop of checks succeeds just if each does. -/
theorem checkBelow_eq_ok {stop : Nat} {check : Nat → Except String Unit} :
    checkBelow stop check = .ok () ↔ ∀ i, 0 ≤ i → i < stop → check i = .ok () := by
  suffices ∀ start, foldRange (fun _ => check) start stop () = .ok () ↔
      ∀ i, start ≤ i → i < start + stop → check i = .ok () by simpa [checkBelow] using this 0
  induction stop <;> grind [foldRange]

end Boomgate
