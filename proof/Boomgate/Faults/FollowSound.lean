import Boomgate.Faults.Follow
import Boomgate.Faults.SearchSound

/-! # A path that is replayed can really be taken -/

namespace Boomgate.Faults
open Flat Std

variable {d : Flat.Design} {routing : Routing} {caused : HashSet Flow} {p q : Position}

/-- What is known of a position at the end of a path. -/
structure Position.Valid (d : Flat.Design) (routing : Routing) (p : Position) : Prop where
  unicast : isUnicast d p.flow
  occurs : (d.network routing).Occurs p.flow
  passes : (d.network routing).Passes p.flow p.buffer
  trail : ∀ b ∈ p.trail, ∃ c ∈ d.next routing p.flow b, c ∈ p.buffer :: p.trail
  waiting : ∀ cause queue, p.waiting = some (cause, queue) →
    isUnicast d cause ∧ d.next routing cause queue = [] ∧ (d.network routing).Waits cause queue p.buffer

/-- A hop keeps a position valid. -/
theorem enter_sound {number} (valid : p.Valid d routing) (entered : p.enter d routing number = some q) :
    q.Valid d routing := by
  simp only [Position.enter, Option.ite_none_right_eq_some, Option.map_eq_some_iff] at entered
  obtain ⟨_, hop, found, rfl⟩ := entered
  have next : hop.1 ∈ d.next routing p.flow p.buffer := (List.of_mem_zip (List.mem_of_find?_eq_some found)).1
  refine ⟨valid.unicast, valid.occurs, passes_hop valid.passes next, ?_, nofun⟩
  have := valid.trail
  grind

/-- So does going on from a receive queue. -/
theorem goOnAs_sound {flow} (known : AllOccur d routing caused) (valid : p.Valid d routing)
    (delivered : isDelivered d p.flow p.buffer) (goes : p.goOnAs d caused flow = some q) : q.Valid d routing := by
  simp only [Position.goOnAs, Option.ite_none_right_eq_some, Option.some.injEq, Bool.and_eq_true, Bool.or_eq_true,
    waitsFor, Array.any_eq_true', List.any_eq_true, decide_eq_true_eq] at goes
  obtain ⟨⟨⟨unicast, stands⟩, batch, listed, effect, mem, sameQueue⟩, rfl⟩ := goes
  refine ⟨unicast, stands.elim (fun sent => .sent (isSent_iff.1 sent)) (known flow), .entry, nofun, ?_⟩
  rintro _ _ ⟨⟩
  have read : (d.network routing).reader p.buffer ≠ none := fun unread =>
    nomatch unread.symm.trans (isDelivered_iff.1 delivered)
  exact ⟨valid.unicast, List.eq_nil_iff_forall_not_mem.2 fun _ next => read (unread_of_hop next),
    valid.occurs, valid.passes, fun unread => absurd unread read,
    fun _ => ⟨effect, causes_of_batch listed mem, sameQueue⟩⟩

/-- So does a whole path. -/
theorem followPath_sound {path onward} (known : AllOccur d routing caused) (valid : p.Valid d routing)
    (ok : followPath d routing caused p path onward = .ok q) : q.Valid d routing := by
  fun_induction followPath d routing caused p path onward with
  | case1 => exact Except.ok.inj ok ▸ valid
  | case2 | case3 | case4 => cases ok
  | case5 => rename_i ih; exact ih (goOnAs_sound known (enter_sound valid ‹_›) ‹_› ‹_›) ok
  | case6 => rename_i ih; exact ih (enter_sound valid ‹_›) ok

/-- A packet that is accepted ends at a valid position. -/
theorem follow_sound {packet} (known : AllOccur d routing caused) (ok : follow d routing caused packet = .ok q) :
    q.Valid d routing := by
  simp only [follow] at ok
  split at ok
  · cases ok
  split at ok
  · cases ok
  exact followPath_sound known ⟨by grind, .sent (isSent_iff.1 (by grind)), .entry, by simp, by simp⟩ ok

theorem causedIfNeeded_sound {packets} : AllOccur d routing (causedIfNeeded d routing packets) := by
  unfold causedIfNeeded
  split
  · exact allOccur_empty
  · exact causedFlows_sound

end Boomgate.Faults
