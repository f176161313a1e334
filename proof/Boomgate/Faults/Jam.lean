import Boomgate.Faults.Hash
import Boomgate.Faults.Moves

/-! # A circle of full buffers is stuck -/

namespace Boomgate.Faults

variable {net : Network} {hw : Hardware net} {c : Circle net} {s t : State net}

/-- The routers try no hop for the circle's packets but the one along it. -/
def KeepsTo (hw : Hardware net) (c : Circle net) : Prop :=
  ∀ b ∈ c.buffers, ∀ p x, p.header = c.header b → hw.Offers p x (.buffer b) → x = c.ahead b

/-- The circle stays filled while nothing leaves its buffers. -/
theorem fills_of_growth (fills : c.Fills hw s)
    (grows : ∀ b ∈ c.buffers, (∃ more, t.flits (.buffer b) = s.flits (.buffer b) ++ more) ∧
      t.flits (.replies b) = s.flits (.replies b) ∧
      t.link (.buffer b) = s.link (.buffer b) ∧ t.link (.replies b) = s.link (.replies b)) : c.Fills hw t := by
  intro b mem
  obtain ⟨⟨more, buffer⟩, replies, link, replyLink⟩ := grows b mem
  obtain ⟨full, unlinked, replyUnlinked, front, owed⟩ := fills b mem
  have used : s.used b ≤ t.used b := by simp [State.used, buffer, replies]
  refine ⟨by grind [Hardware.Full], link ▸ unlinked, replyLink ▸ replyUnlinked, fun unread => ?_, replies ▸ owed⟩
  obtain ⟨nothing, f, head, header⟩ := front unread
  exact ⟨replies ▸ nothing, f, by simp [buffer, head], header⟩

/-- A move from a place outside the circle leaves it filled. -/
theorem fills_move {a f x} (fills : c.Fills hw s) (outside : ∀ b ∈ c.buffers, .buffer b ≠ a ∧ .replies b ≠ a) :
    c.Fills hw (s.move a f x) := by
  refine fills_of_growth fills fun b mem => ?_
  have ⟨notBuffer, notReplies⟩ := outside b mem
  by_cases same : b = x
  · subst same
    simp [State.move, State.push, State.pop, update, notBuffer, notReplies]
  · simp [State.move, State.push, State.pop, update, notBuffer, notReplies, same]

/-- A full buffer admits no head, unless the packet has no flits. -/
theorem not_admits {p x} (full : hw.Full s x) (long : 0 < p.length) : ¬ hw.Admits s p x := by
  grind [Hardware.Full, Hardware.Admits]

/-- No step frees a buffer of a circle that is filled. -/
theorem fills_step (keeps : KeepsTo hw c) (fills : c.Fills hw s) (step : Step hw s t) : c.Fills hw t := by
  cases step with
  | @head a f x front _ offered admits =>
    refine fills_move fills fun b mem => ?_
    obtain ⟨_, _, _, atFront, owed⟩ := fills b mem
    have blocked {g : Flit net} (same : g = f) (whole : g.IsHead) : x ≠ c.ahead b := fun ahead =>
      not_admits (fills _ (c.closed b mem)).1 (same ▸ whole.2) (ahead ▸ admits)
    constructor <;> rintro rfl
    · obtain ⟨_, g, head, whole, header⟩ := atFront offered.1
      have same : g = f := Option.some.inj (head.symm.trans front)
      exact blocked same whole (keeps b mem _ _ (same ▸ header) offered)
    · by_cases unread : net.reader b = none
      · simp [(atFront unread).1] at front
      · obtain ⟨g, head, whole, entry⟩ := owed unread
        have same : g = f := Option.some.inj (head.symm.trans front)
        exact blocked same whole (Eq.trans offered (same ▸ entry))
  | body _ linked =>
    refine fills_move fills fun b mem => ?_
    obtain ⟨_, unlinked, replyUnlinked, _⟩ := fills b mem
    grind
  | @read x _ _ _ read owesNothing =>
    refine fills_of_growth fills fun b mem => ?_
    have apart : b ≠ x := by
      rintro rfl
      simpa [owesNothing] using (fills b mem).2.2.2.2 read
    simp [State.push, State.pop, update, apart]

/-- A state in which a circle is filled is stuck. -/
theorem stuck_of_fills (keeps : KeepsTo hw c) (fills : c.Fills hw s) : Stuck hw s := by
  intro empties
  induction empties with
  | step step _ ih => exact ih (fills_step keeps fills step)
  | done empty =>
    obtain ⟨b, mem⟩ := List.exists_mem_of_ne_nil _ c.nonempty
    exact not_full_of_unused (by simp [State.used, empty _]) (fills b mem).1

/-- None of the circle's packets has a choice. -/
def HasNoChoice (c : Circle net) : Prop := ∀ b ∈ c.buffers, (net.next (c.header b) b).length ≤ 1

/-- Packets without a choice keep to their circle on any hardware. -/
theorem HasNoChoice.keepsTo (forced : HasNoChoice c) (hw : Hardware net) : KeepsTo hw c := by
  intro b mem p x header ⟨unread, next, _⟩
  have ahead := (c.waits b mem).2.2.1 unread
  rw [header] at next
  match hops : net.next (c.header b) b, forced b mem with
  | [], _ | [_], _ => grind

/-- Some hash keeps packets to their circle. -/
theorem exists_keeping_hash (c : Circle net) : ∃ hash, ∀ hw : Hardware net, hw.Follows hash → KeepsTo hw c := by
  obtain ⟨hash, prefers⟩ := exists_preferring (firstHop net) fun _ b x => x = c.ahead b
  refine ⟨hash, fun hw follows b mem p x header ⟨unread, _, tried⟩ => ?_⟩
  rw [(follows p b x).1 tried, header]
  exact (prefers _ b).1 ⟨_, (c.waits b mem).2.2.1 unread, rfl⟩

/-- Buffers that each have a packet which waits for one of them make a circle. -/
theorem exists_circle {buffers : List net.Buffer} {also : net.Header → net.Buffer → Prop} (nonempty : buffers ≠ [])
    (waits : ∀ b ∈ buffers, ∃ h, also h b ∧ ∃ x ∈ buffers, net.Waits h b x) :
    ∃ c : Circle net, c.buffers = buffers ∧ ∀ b ∈ c.buffers, also (c.header b) b := by
  have total (b) : ∃ h x, b ∈ buffers → also h b ∧ x ∈ buffers ∧ net.Waits h b x := by
    obtain ⟨other, mem⟩ := List.exists_mem_of_ne_nil _ nonempty
    by_cases inside : b ∈ buffers
    · have ⟨h, holds, x, waits⟩ := waits b inside
      exact ⟨h, x, fun _ => ⟨holds, waits⟩⟩
    · exact ⟨(waits other mem).choose, b, fun mem => absurd mem inside⟩
  obtain ⟨header, total⟩ := Classical.skolem.1 total
  obtain ⟨ahead, total⟩ := Classical.skolem.1 total
  exact ⟨⟨buffers, header, ahead, nonempty, fun b mem => (total b mem).2.2, fun b mem => (total b mem).2.1⟩,
    rfl, fun b mem => (total b mem).1⟩

end Boomgate.Faults
