import Boomgate.Machine.Stream

/-! # What each change of state does to each place -/

namespace Boomgate

open Classical

variable {net : Network} {s : State net} {a x : Place net} {f : Flit net} {b c : net.Buffer} {more : List (Flit net)}

theorem update_apply {α β : Type} (f : α → β) (a x : α) (v : β) : update f a v x = if x = a then v else f x := rfl

@[simp] theorem State.link_push : (s.push a more).link = s.link := rfl

@[simp] theorem State.link_pop : (s.pop a).link = s.link := rfl

theorem State.flits_push : (s.push a more).flits x = if x = a then s.flits x ++ more else s.flits x := by
  by_cases same : x = a <;> simp [State.push, update, same]

theorem State.flits_pop : (s.pop a).flits x = if x = a then (s.flits x).tail else s.flits x := by
  by_cases same : x = a <;> simp [State.pop, update, same]

theorem State.flits_move : (s.move a f c).flits x = ((s.pop a).push (.buffer c) [f]).flits x := rfl

theorem State.link_move :
    (s.move a f c).link x = if x = a then (if f.index + 1 < f.packet.length then some c else none) else s.link x := rfl

theorem State.mem_push {g : Flit net} : g ∈ (s.push a more).flits x ↔ g ∈ s.flits x ∨ x = a ∧ g ∈ more := by
  grind [State.flits_push]

theorem State.mem_of_mem_pop {g : Flit net} (mem : g ∈ (s.pop a).flits x) : g ∈ s.flits x := by
  grind [State.flits_pop, List.mem_of_mem_tail]

theorem State.mem_of_mem_move {g : Flit net} (mem : g ∈ (s.move a f c).flits x) :
    g ∈ s.flits x ∨ x = .buffer c ∧ g = f := by
  grind [State.flits_move, State.mem_push, State.mem_of_mem_pop]

theorem State.used_eq_zero : s.used b = 0 ↔ s.flits (.buffer b) = [] ∧ s.flits (.replies b) = [] := by
  simp only [State.used, ← List.length_eq_zero_iff]
  omega

theorem State.used_move_le : (s.move a f c).used b ≤ s.used b + if b = c then 1 else 0 := by
  simp only [State.used, State.flits_move, State.flits_push, State.flits_pop]
  grind

theorem State.used_send : (s.push (.source c) more).used b = s.used b := by
  simp [State.used, State.flits_push]

theorem State.used_read_le (front : (s.flits (.buffer c)).head? = some f) :
    ((s.pop (.buffer c)).push (.replies c) more).used b ≤ s.used b := by
  have := List.length_pos_of_mem (List.mem_of_mem_head? front)
  simp only [State.used, State.flits_push, State.flits_pop]
  grind

/-- Flits are on their way through a place: it has one, or it is linked from a place that is fed. -/
inductive State.Fed (s : State net) : Place net → Prop
  | here {a : Place net} : s.flits a ≠ [] → Fed s a
  | behind {a : Place net} {b : net.Buffer} : s.link a = some b → Fed s a → Fed s (.buffer b)

theorem State.Fed.push (fed : s.Fed x) : (s.push a more).Fed x := by
  induction fed with
  | here _ => exact .here (by grind [State.flits_push, List.append_eq_nil_iff])
  | behind link _ ih => exact .behind link ih

theorem State.Fed.pop (fed : s.Fed x) (unlinked : s.link a = none) (other : x ≠ a) : (s.pop a).Fed x := by
  induction fed with
  | here _ => exact .here (by grind [State.flits_pop])
  | behind link _ ih => exact .behind link (ih (by grind))

theorem State.fed_target : (s.move a f c).Fed (.buffer c) :=
  .here (by simp [State.flits_move, State.flits_push])

theorem State.Fed.move (fed : s.Fed x) (keeps : ∀ d, s.link a = some d → d = c) (other : x ≠ a) :
    (s.move a f c).Fed x := by
  induction fed with
  | here _ => exact .here (by grind [State.flits_move, State.flits_push, State.flits_pop, List.append_eq_nil_iff])
  | @behind y b link _ ih =>
    by_cases same : y = a
    · exact keeps b (same ▸ link) ▸ State.fed_target
    · exact .behind (by simpa [State.link_move, same] using link) (ih same)

end Boomgate
