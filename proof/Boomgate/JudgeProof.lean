import Boomgate.Faults.FlatSound
import Boomgate.Faults.TableSound
import Boomgate.Flat.Safe
import Boomgate.Judge
import Boomgate.Mesh.Safe
import Boomgate.Ofc.Designs
import Boomgate.Ofc.Lost
import Boomgate.Shows

/-! # Each branch of `judge` that exits 0 has a theorem -/

namespace Boomgate


private theorem Outcome.of_eq_zero {α : Type} {check : Except String α} {shown : α → String}
    (zero : (Outcome.of check shown).exitCode = 0) : ∃ found, check = .ok found := by
  cases check with
  | ok found => exact ⟨found, rfl⟩
  | error _ => cases zero

private theorem ite_eq_zero {c : Prop} [Decidable c] {a b : Outcome} (zero : (if c then a else b).exitCode = 0) :
    c ∧ a.exitCode = 0 ∨ ¬ c ∧ b.exitCode = 0 := by
  split at zero <;> simp [*]

/-- A branch that gives up does not exit 0, so the other one was taken. -/
private theorem past_refusal {c : Prop} [Decidable c] {a b : Outcome} (zero : (if c then a else b).exitCode = 0)
    (refuses : a.exitCode ≠ 0 := by nofun) : ¬ c ∧ b.exitCode = 0 :=
  (ite_eq_zero zero).resolve_left (refuses ·.2)

theorem judgeTable_sound {t : Mesh.Table} {each : Nat} {plan : Option Plan} {evidence : Evidence}
    (zero : (judgeTable t t.checkOrder (fun _ => t.checkDetours each) plan evidence).exitCode = 0) :
    t.Shows each evidence.method plan := by
  obtain ⟨method, order, packets, pair⟩ := evidence
  match method, plan with
  | .order, none =>
    obtain ⟨_, ok⟩ := Outcome.of_eq_zero zero
    obtain ⟨⟨⟩, ordered, counted⟩ := bind_eq_ok.mp ok
    exact ⟨Mesh.Table.detours_of_checkDetours counted, fun _ => Mesh.Table.delivers_of_checkOrder ordered⟩
  | .order, some plan =>
    obtain ⟨_, ok⟩ := Outcome.of_eq_zero zero
    obtain ⟨⟨⟩, both, counted⟩ := bind_eq_ok.mp ok
    obtain ⟨⟨⟩, ordered, planned⟩ := bind_eq_ok.mp both
    exact ⟨Mesh.Table.detours_of_checkDetours counted, Ofc.checkPlan_safe ordered planned⟩
  | .cycle, none =>
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    exact fun _ => Faults.checkTableCycle_sound ok
  | .lost, none =>
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    exact fun _ => Faults.checkTableLost_sound ok
  | .lost, some plan =>
    obtain _ | ⟨src, dst⟩ := pair
    · cases zero
    obtain ⟨⟨_, positive⟩, zero⟩ | ⟨_, ⟨⟩⟩ := ite_eq_zero zero
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    have working : src ∈ t.working ∧ dst ∈ t.working := by grind [Ofc.checkLacksRoom]
    exact fun _ manned options => Ofc.checkLacksRoom_stuck ok options (working.imp (manned _) (manned _)) positive
  | .cycle, some _ | .drain, _ | .escape, _ | .other _, _ => cases zero

/-- Only `order` is accepted for a design with a hash. -/
private theorem not_hashed {rule : Flat.Forward} {d : Flat.Design} {routing : Flat.Routing} {order : Array Nat}
    (ok : Flat.check rule d routing order = .ok ()) (adaptive : rule ≠ .order) : d.hashed = false := by
  cases hashed : d.hashed
  · rfl
  · unfold Flat.check at ok
    split at ok
    · cases ok
    · obtain ⟨_, suits, _⟩ := bind_eq_ok.mp ok
      simp [Flat.Design.suits, adaptive, hashed, bind, Except.bind, throw, throwThe, MonadExceptOf.throw] at suits

private theorem not_group {d : Flat.Design} {flow : Flat.Flow} (unicast : Faults.isUnicast d flow) :
    d.isGroup flow.header = false := by
  simp only [Faults.isUnicast, Bool.and_eq_true] at unicast
  simpa only [Flat.Design.isGroup, Option.isNone_eq_false_iff] using unicast.2

theorem judgeNetwork_sound {d : Flat.Design} {routing : Flat.Routing} {plan : Option Plan} {evidence : Evidence}
    (zero : (judgeNetwork d routing plan evidence).exitCode = 0) : d.Shows routing evidence.method plan := by
  obtain ⟨method, order, packets, pair⟩ := evidence
  match method, plan with
  | .order, none =>
    simp only [Flat.Design.Shows]
    obtain ⟨multicast, zero⟩ | ⟨plain, zero⟩ := ite_eq_zero zero
    · obtain ⟨_, zero⟩ | ⟨_, ⟨⟩⟩ := ite_eq_zero zero
      obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
      exact if_pos multicast ▸ Flat.checkMulticast_delivers ok
    · obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
      exact if_neg plain ▸ Flat.checkOrder_delivers ok
  | .order, some plan =>
    obtain ⟨plain, zero⟩ := past_refusal zero
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero (past_refusal (past_refusal zero).2).2
    exact ⟨Bool.eq_false_iff.mpr plain, Ofc.checkFlatOrder_safe ok⟩
  | .drain, none =>
    obtain ⟨plain, zero⟩ := past_refusal zero
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    exact ⟨Bool.eq_false_iff.mpr plain, not_hashed ok nofun, Flat.checkDrain_safe ok⟩
  | .escape, none =>
    obtain ⟨plain, zero⟩ := past_refusal zero
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    exact ⟨Bool.eq_false_iff.mpr plain, not_hashed ok nofun, Flat.checkEscape_safe ok⟩
  | .cycle, none =>
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero (past_refusal zero).2
    obtain ⟨circle, deadlocks, unicast⟩ := Faults.checkCycle_sound ok
    exact ⟨circle, deadlocks, fun b mem => not_group (unicast b mem)⟩
  | .lost, none =>
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero (past_refusal zero).2
    obtain ⟨flow, unicast, loses⟩ := Faults.checkLost_sound ok
    exact ⟨flow, not_group unicast, loses⟩
  | .lost, some plan =>
    obtain ⟨_, zero⟩ | ⟨_, ⟨⟩⟩ := ite_eq_zero zero
    obtain ⟨⟨⟩, ok⟩ := Outcome.of_eq_zero zero
    exact Ofc.checkFlatLacksRoom_sound ok
  | .cycle, some _ | .drain, some _ | .escape, some _ | .other _, _ => cases zero

theorem judge_sound {bundle : Bundle} (zero : (judge bundle).exitCode = 0) : bundle.Shows := by
  obtain ⟨d | d, plan, evidence⟩ := bundle
  · have order : d.checkOrder = d.table.checkOrder := funext fun _ => d.checkOrder_eq
    simp only [judge, order, d.checkDetours_eq] at zero
    exact judgeTable_sound zero
  · exact judgeNetwork_sound zero

private theorem Image.Refusal.ne_zero (refusal : Image.Refusal) : refusal.outcome.exitCode ≠ 0 := by
  cases refusal <;> nofun

theorem judgeImage_mesh {d : Mesh.Design} {plan : Option Plan} {evidence : Evidence} {parts : Array Image}
    (zero : (judgeImage ⟨.mesh d, plan, evidence⟩ parts).exitCode = 0) :
    ∃ masks own, Image.fitMesh d plan parts = .ok (masks, own) ∧ masks.table.Shows d.claimed evidence.method own := by
  simp only [judgeImage] at zero
  split at zero
  · exact ⟨_, _, ‹_›, judgeTable_sound zero⟩
  · exact absurd zero (Image.Refusal.ne_zero _)

theorem judgeImage_flat {d : Flat.Design} {plan : Option Plan} {evidence : Evidence} {parts : Array Image}
    (zero : (judgeImage ⟨.flat d, plan, evidence⟩ parts).exitCode = 0) :
    ∃ lookup, Image.fitLookup d plan parts = .ok lookup ∧ d.Shows (lookup.routing d) evidence.method none := by
  simp only [judgeImage, Image.Lookup.routingBy_decode] at zero
  split at zero
  · exact ⟨_, ‹_›, judgeNetwork_sound zero⟩
  · exact absurd zero (Image.Refusal.ne_zero _)

end Boomgate
