import Boomgate.Faults.Claims

/-! # Hashes that lead a packet where it is wanted -/

namespace Boomgate.Faults

variable {net : Network} {h : net.Header} {b : net.Buffer}

/-- A set of hops: for a header, from one buffer to another. -/
abbrev Hops (net : Network) := net.Header → net.Buffer → net.Buffer → Prop

def picks (hash : Hash net) : Hops net := fun h b c => c = hash.pick h b

/-- The hash that takes the first hop. -/
def firstHop (net : Network) : Hash net where
  pick h b := (net.next h b).headD b
  pick_mem h b := by cases net.next h b <;> simp

/-- `Follows` is not vacuous: every hash can be built, with any sizes and any flow control. -/
theorem exists_follows (hash : Hash net) (model : Hardware net) : ∃ hw : Hardware net,
    hw.Follows hash ∧ hw.size = model.size ∧ hw.cutThrough = model.cutThrough ∧ hw.onePacket = model.onePacket :=
  ⟨{ model with
      tries p b c := c = hash.pick p.header b
      tries_some p b some := ⟨_, hash.pick_mem p.header b some, rfl⟩ }, fun _ _ _ => .rfl, rfl, rfl, rfl⟩

/-- A hash can be changed so that it picks a wanted hop wherever there is one. -/
theorem exists_preferring (old : Hash net) (wanted : Hops net) : ∃ new : Hash net, ∀ h b,
    ((∃ c ∈ net.next h b, wanted h b c) → wanted h b (new.pick h b)) ∧
    (new.pick h b = old.pick h b ∨ wanted h b (new.pick h b)) := by
  classical
  refine ⟨⟨fun h b => if some : ∃ c ∈ net.next h b, wanted h b c then some.choose else old.pick h b, ?_⟩, ?_⟩
  · intro h b hasHop
    split
    next some => exact some.choose_spec.1
    next => exact old.pick_mem h b hasHop
  · intro h b
    dsimp only
    split
    next some => exact ⟨fun _ => some.choose_spec.2, .inr some.choose_spec.2⟩
    next none => exact ⟨fun some => absurd some none, .inl rfl⟩

/-- A packet can get to a buffer, if it and all that led to it take only these hops. -/
inductive Gets (hops : Hops net) : net.Header → net.Buffer → Prop
  | sent {h : net.Header} : net.sent h → Gets hops h (net.entry h)
  | hop {h : net.Header} {b c : net.Buffer} :
      Gets hops h b → net.reader b = none → c ∈ net.next h b → hops h b c → Gets hops h c
  | caused {h k : net.Header} {b : net.Buffer} :
      Gets hops h b → net.reader b ≠ none → net.causes h k → Gets hops k (net.entry k)

/-- With every hop open, a packet gets wherever it passes. -/
theorem gets_of_passes (occurs : net.Occurs h) (passes : net.Passes h b) : Gets (fun _ _ _ => True) h b := by
  have along {h b} (start : Gets (fun _ _ _ => True) h (net.entry h)) (passes : net.Passes h b) :
      Gets (fun _ _ _ => True) h b := by
    induction passes with
    | entry => exact start
    | hop _ unread next ih => exact ih.hop unread next trivial
  refine along ?_ passes
  clear passes
  induction occurs with
  | sent sent => exact .sent sent
  | caused _ passes read causes ih => exact (along ih passes).caused (by simp [read]) causes

/-- If a hash changes only in some places, a packet goes as before, up to the first of those places. -/
theorem Gets.until_change {old new : Hash net} {changed : net.Header → net.Buffer → Prop} (gets : Gets (picks old) h b)
    (same : ∀ h b, new.pick h b = old.pick h b ∨ changed h b) :
    Gets (picks new) h b ∨ ∃ k c, changed k c ∧ Gets (picks new) k c := by
  induction gets with
  | sent sent => exact .inl (.sent sent)
  | caused _ read causes ih => exact ih.imp_left (·.caused read causes)
  | @hop h b c _ unread next picked ih =>
    rcases ih with gets | early
    · rcases same h b with same | differs
      · exact .inl (gets.hop unread next (Eq.trans picked same.symm))
      · exact .inr ⟨h, b, differs, gets⟩
    · exact .inr early

/-- Wherever a packet can get to, some hash takes it there. -/
theorem Gets.by_hash {hops : Hops net} (gets : Gets hops h b) : ∃ hash, Gets (picks hash) h b := by
  induction gets with
  | sent sent => exact ⟨firstHop net, .sent sent⟩
  | caused _ read causes ih => exact ih.imp fun _ gets => gets.caused read causes
  | @hop h b c _ unread next _ ih =>
    obtain ⟨old, gets⟩ := ih
    obtain ⟨new, prefers⟩ := exists_preferring old fun k x y => (k = h ∧ x = b) ∧ y = c
    have still : Gets (picks new) h b := by
      rcases gets.until_change fun k x => (prefers k x).2.imp_right And.left with same | ⟨_, _, ⟨rfl, rfl⟩, same⟩
      all_goals exact same
    exact ⟨new, still.hop unread next ((prefers h b).1 ⟨c, next, ⟨rfl, rfl⟩, rfl⟩).2.symm⟩

end Boomgate.Faults
