import Boomgate.Faults.Check
import Boomgate.Faults.Fill
import Boomgate.Faults.FollowSound
import Boomgate.Faults.Loss
import Boomgate.Loops

/-! # What `cycle` and `lost` show of a flat design -/

namespace Boomgate.Faults
open Flat Std

variable {d : Flat.Design} {routing : Routing} {packets : Array Witness} {p : Position} {ends : List Position}

/-- The buffers that the search found are a trap. -/
theorem canLose_of_neverArrives {flow start steady} (occurs : (d.network routing).Occurs flow)
    (passes : (d.network routing).Passes flow start) (never : neverArrives d routing flow start) :
    (d.network routing).CanLose steady flow := by
  simp only [neverArrives, Bool.and_eq_true, List.all_eq_true, HashSet.mem_toList, Bool.not_eq_true'] at never
  refine canLose_of_trap (net := d.network routing) (trap := fun b : Buffer => b ∈ explore d routing flow start)
    flat_ordinary occurs passes never.1 (fun b inside => (never.2 b inside).2) fun b inside read => ?_
  cases (never.2 b inside).1.symm.trans (isDelivered_iff.2 read)

/-- The trap starts at the end of the path, or one wrong hop further. -/
theorem canLose_of_isLost {steady} (valid : p.Valid d routing) (lost : p.isLost d routing) :
    (d.network routing).CanLose steady p.flow := by
  refine canLose_of_neverArrives valid.occurs ?_ lost
  cases found : (d.next routing p.flow p.buffer).find? (isMisdelivered d p.flow) with
  | none => exact valid.passes
  | some wrong => exact passes_hop valid.passes (List.mem_of_find?_eq_some found)

/-- A path that has come back to a buffer is a loop for a steady hash. -/
theorem canLose_of_return (valid : p.Valid d routing) (back : p.buffer ∈ p.trail) :
    (d.network routing).CanLose true p.flow := by
  refine canLose_of_loop (trap := fun b : Buffer => b ∈ p.trail) flat_ordinary valid.occurs valid.passes back ?_
  intro b inside
  have ⟨c, next, stays⟩ := valid.trail b inside
  exact ⟨unread_of_hop next, c, next, (List.mem_cons.1 stays).elim (· ▸ back) id⟩

/-- **If `lost` is accepted, a unicast packet can be lost.** -/
theorem checkLost_sound (ok : checkLost d routing packets = .ok ()) :
    ∃ flow, isUnicast d flow ∧ (d.network routing).CanLose d.steady flow := by
  unfold checkLost at ok
  split at ok
  case h_2 => cases ok
  obtain ⟨p, followed, ok⟩ := bind_eq_ok.mp ok
  have valid := follow_sound causedIfNeeded_sound followed
  refine ⟨p.flow, valid.unicast, ?_⟩
  by_cases lost : p.isLost d routing
  · exact canLose_of_isLost valid lost
  · have ⟨steady, back⟩ : d.steady = true ∧ p.buffer ∈ p.trail := by grind
    exact steady ▸ canLose_of_return valid back

/-- All the packets end at valid positions. -/
theorem followAll_sound {caused witnesses earlier} (known : AllOccur d routing caused)
    (valid : ∀ p ∈ earlier, p.Valid d routing) (ok : followAll d routing caused witnesses earlier = .ok ends) :
    ∀ p ∈ ends, p.Valid d routing := by
  fun_induction followAll d routing caused witnesses earlier <;> grind [follow_sound]

/-- Each packet has a hop into the buffer of another, and no other hop unless a hash chooses. -/
theorem holdEachOther_sound (ok : holdEachOther d routing ends = .ok ()) : ends ≠ [] ∧ ∀ p ∈ ends,
    (d.hashed = false → (d.next routing p.flow p.buffer).length ≤ 1) ∧
    ∃ q ∈ ends, q.holds ∈ d.next routing p.flow p.buffer := by
  have ⟨nonempty, held⟩ : ends ≠ [] ∧ ∀ p ∈ ends, p.isHeld d routing (.ofList (ends.map Position.holds)) := by
    grind [holdEachOther, List.findIdx?_eq_none_iff]
  refine ⟨nonempty, fun p mem => ?_⟩
  have held := held p mem
  simp only [Position.isHeld, Bool.and_eq_true, List.any_eq_true, HashSet.contains_ofList] at held
  grind

/-- The buffers of a cycle: those in which the paths end, and the send queues for which those wait. -/
def buffersOf (ends : List Position) : List Buffer := ends.flatMap fun p => [p.buffer, p.holds]

theorem mem_buffersOf {b} : b ∈ buffersOf ends ↔ ∃ p ∈ ends, b = p.buffer ∨ b = p.holds := by
  simp [buffersOf]

/-- **If `cycle` is accepted, unicast packets can wait for each other in a circle.** -/
theorem checkCycle_sound (ok : checkCycle d routing packets = .ok ()) :
    ∃ c : Circle (d.network routing), c.Deadlocks d.hashed ∧ ∀ b ∈ c.buffers, isUnicast d (c.header b) := by
  obtain ⟨ends, followed, ok⟩ := bind_eq_ok.mp ok
  have valid := followAll_sound (earlier := []) causedIfNeeded_sound nofun followed
  have ⟨nonempty, held⟩ := holdEachOther_sound ok
  let forced (flow : Flow) (b : Buffer) := isUnicast d flow ∧ (d.hashed = false → (d.next routing flow b).length ≤ 1)
  have waits (b) (mem : b ∈ buffersOf ends) :
      ∃ flow, forced flow b ∧ ∃ x ∈ buffersOf ends, (d.network routing).Waits flow b x := by
    obtain ⟨p, listed, place⟩ := mem_buffersOf.1 mem
    have valid := valid p listed
    obtain rfl | ⟨cause, waiting⟩ : b = p.buffer ∨ ∃ cause, p.waiting = some (cause, b) := by grind [Position.holds]
    · have ⟨single, q, other, next⟩ := held p listed
      exact ⟨p.flow, ⟨valid.unicast, single⟩, q.holds, mem_buffersOf.2 ⟨q, other, .inr rfl⟩,
        valid.occurs, valid.passes, fun _ => next, absurd (unread_of_hop next)⟩
    · have ⟨unicast, hopless, waits⟩ := valid.waiting cause b waiting
      exact ⟨cause, ⟨unicast, fun _ => by simp [hopless]⟩, p.buffer, mem_buffersOf.2 ⟨p, listed, .inl rfl⟩, waits⟩
  have some : buffersOf ends ≠ [] := by cases ends <;> simp_all [buffersOf]
  obtain ⟨c, _, forced⟩ := exists_circle (net := d.network routing) (also := forced) some waits
  exact ⟨c, deadlocks flat_ordinary fun plain b mem => (forced b mem).2 plain, fun b mem => (forced b mem).1⟩

end Boomgate.Faults
