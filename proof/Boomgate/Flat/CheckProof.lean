import Boomgate.Flat.Check
import Boomgate.Flat.WalkProof

/-! # What the pass over all headers confirms -/

namespace Boomgate.Flat

def Senders.Has (senders : Senders) (flow : Flow) : Prop := InRuns (senders.getD flow.header #[]) flow.source

/-- More flows, for the same headers. -/
def Senders.Within (s t : Senders) : Prop := t.size = s.size ∧ ∀ flow, s.Has flow → t.Has flow

/-- The flows that can occur, and for each header the marks of its walk. -/
structure Walker.Checked (w : Walker) where
  senders : Senders
  marks : Nat → Marks w.design.laneCount
  exist : ∀ {flow}, senders.Has flow → flow.header < w.design.headers.size
  sent : ∀ {flow}, (w.design.network w.routing).sent flow → senders.Has flow
  walked : ∀ {flow}, senders.Has flow → w.Walked flow.header (senders.getD flow.header #[]) (marks flow.header)
  caused : ∀ {flow effect : Flow}, senders.Has flow → (marks flow.header).arrival ≠ 0 →
    (w.design.network w.routing).causes flow effect →
    senders.Has effect ∧ (marks flow.header).arrival ≤ w.entryRank effect.source effect.header

variable {w : Walker} {waits : Array Nat} {s t u : Senders}

/-- `Within` is reflexive. -/
theorem Senders.Within.refl (s : Senders) : s.Within s := ⟨rfl, fun _ => id⟩

/-- `Within` is transitive. -/
theorem Senders.Within.trans (first : s.Within t) (second : t.Within u) : s.Within u :=
  ⟨second.1.trans first.1, fun flow => second.2 flow ∘ first.2 flow⟩

/-- Only a header that exists has senders. -/
theorem Senders.Has.lt_size {flow} (has : s.Has flow) : flow.header < s.size := by
  grind [Senders.Has, InRuns]

/-- What `addSender` does. -/
theorem Walker.addSender_sound {sender wait header} (ok : w.addSender sender wait s header = .ok t) :
    s.Within t ∧ t.Has ⟨sender, header⟩ ∧ wait ≤ w.entryRank sender header := by
  unfold addSender at ok
  split at ok <;> cases ok
  refine ⟨⟨by simp, fun flow ⟨run, listed, inside⟩ => ⟨run, ?_, inside⟩⟩, ⟨(sender, sender), ?_, by simp⟩, by omega⟩
  all_goals simp only [Array.getD_eq_getD_getElem?] at *; grind

/-- The packets of a batch are among the flows, and their send queues rank above what waits for them. -/
def Walker.HasBatch (w : Walker) (wait : Nat) (batch : Batch) (senders : Senders) : Prop :=
  ∀ header ∈ batch.headers, senders.Has ⟨batch.sender, header⟩ ∧ wait ≤ w.entryRank batch.sender header

/-- What `addSender` does for a whole batch. -/
theorem Walker.addBatch_sound {wait} {batch : Batch}
    (ok : batch.headers.foldlM (w.addSender batch.sender wait) s = .ok t) : s.Within t ∧ w.HasBatch wait batch t := by
  refine Achieves.array (invariant := s.Within)
    (goal := fun header t => t.Has ⟨batch.sender, header⟩ ∧ wait ≤ w.entryRank batch.sender header)
    (fun _ _ _ within ok => ?_) (.refl s) ok
  obtain ⟨more, added⟩ := addSender_sound ok
  exact ⟨within.trans more, added, fun _ => .imp_left (more.2 _)⟩

/-- What `allSenders` returns. -/
theorem Walker.allSenders_sound (ok : w.allSenders waits = .ok t) :
    Senders.Within (w.design.headers.map (·.senders)) t ∧
    ∀ number, waits.getD number 0 ≠ 0 → w.HasBatch (waits.getD number 0) w.design.batches[number]! t := by
  unfold allSenders at ok
  have ⟨within, batches⟩ := Achieves.range (invariant := Senders.Within (w.design.headers.map Header.senders))
    (goal := fun number t => waits.getD number 0 ≠ 0 → w.HasBatch (waits.getD number 0) w.design.batches[number]! t)
    (by
      intro s number t within ok
      dsimp only at ok
      split at ok
      · cases ok; exact ⟨within, fun waited => absurd ‹_› waited, fun _ => id⟩
      · obtain ⟨more, added⟩ := addBatch_sound ok
        exact ⟨within.trans more, fun _ => added,
          fun _ before waited header listed => (before waited header listed).imp_left (more.2 _)⟩)
    (.refl _) ok
  exact ⟨within, fun number waited => batches number (by omega) (by grind) waited⟩

/-- A header has been walked, and `waits` allows for its arrival. -/
def Walker.HeaderHolds {size} (w : Walker) (waits : Array Nat) (senders : Senders) (header : Nat) (m : Marks size) :
    Prop :=
  w.Walked header (senders.getD header #[]) m ∧
  ∀ number ∈ w.design.headers[header]!.causes, m.arrival ≤ waits.getD number 0

/-- What `checkHeader` confirms. -/
theorem Walker.checkHeader_sound {size} :
    Achieves (w.checkHeader (size := size) waits s) Marks.IsBlank
      fun header _ => ∃ m : Marks size, w.HeaderHolds waits s header m := by
  intro before header after blank ok
  obtain ⟨m, walk, ok⟩ := bind_eq_ok.mp ok
  have walked := walk_sound blank walk
  split at ok <;> cases ok
  next allowed =>
    exact ⟨walked.lanes.isBlank_clear, ⟨m, walked, by simpa only [Array.all_eq_true', decide_eq_true_eq] using allowed⟩,
      fun _ => id⟩

/-- What `checkAll` confirms. -/
theorem Walker.checkAll_sound (ok : w.checkAll waits = .ok ()) : Nonempty w.Checked := by
  obtain ⟨senders, found, ok⟩ := bind_eq_ok.mp ok
  obtain ⟨_, loop, -⟩ := bind_eq_ok.mp ok
  obtain ⟨within, batches⟩ := allSenders_sound found
  have exist {flow} (has : senders.Has flow) : flow.header < w.design.headers.size := by
    simpa [within.1] using has.lt_size
  have each (header : Nat) :
      ∃ m : Marks w.design.laneCount, header < w.design.headers.size → w.HeaderHolds waits senders header m := by
    by_cases inRange : header < w.design.headers.size
    · have ⟨m, holds⟩ := (checkHeader_sound.range Marks.isBlank_blank loop).2 header (by omega) (by omega)
      exact ⟨m, fun _ => holds⟩
    · exact ⟨.blank _, (absurd · inRange)⟩
  obtain ⟨marks, holds⟩ := Classical.axiomOfChoice each
  refine ⟨{ senders, marks, exist, walked := fun has => (holds _ (exist has)).1, sent := ?_, caused := ?_ }⟩
  · intro (flow : Flow) ⟨run, listed, inside⟩
    refine within.2 flow ⟨run, ?_, inside⟩
    have : (default : Header).senders = #[] := rfl
    by_cases flow.header < w.design.headers.size <;> simp_all
  · intro flow ⟨source, header⟩ has arrives ⟨number, caused, sender, listed⟩
    have allowed := (holds _ (exist has)).2 number caused
    cases sender
    exact (batches number (by omega) header listed).imp_right (Nat.le_trans allowed)

/-- An accepted design has a walker of its own that passes. -/
theorem checkRule_sound {method d routing order opens} (ok : checkRule method d routing order opens = .ok ()) :
    ∃ ranks sendRanks, Nonempty (Walker.Checked { design := d, routing, opens, method, ranks, sendRanks }) := by
  simp only [checkRule, bind_eq_ok] at ok
  obtain ⟨_, -, ranks, -, waits, -, ok⟩ := ok
  exact ⟨_, _, Walker.checkAll_sound ok⟩

/-- `check` also confirms that there is no multicast. -/
theorem check_sound {method d routing order opens} (ok : check method d routing order opens = .ok ()) :
    d.hasMulticast = false ∧
    ∃ ranks sendRanks, Nonempty (Walker.Checked { design := d, routing, opens, method, ranks, sendRanks }) := by
  unfold check at ok
  split at ok
  · cases ok
  · exact ⟨by simp_all, checkRule_sound ok⟩

end Boomgate.Flat
