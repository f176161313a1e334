import Boomgate.Machine.Invariant

/-! # Every step keeps the invariant -/

namespace Boomgate

variable {net : Network} {hw : Hardware net} {s : State net} {due : Due net}
variable {a : Place net} {f : Flit net} {b c : net.Buffer}

noncomputable def Due.pop (due : Due net) (a : Place net) (f : Flit net) : Due net :=
  { due with leaving := update due.leaving a f.after }

noncomputable def Due.move (due : Due net) (a : Place net) (f : Flit net) (c : net.Buffer) : Due net :=
  { due.pop a f with entering := update due.entering (.buffer c) f.after }

open Classical in
theorem Due.leaving_pop {x : Place net} : (due.pop a f).leaving x = if x = a then f.after else due.leaving x := rfl

theorem Due.entering_pop {x : Place net} : (due.pop a f).entering x = due.entering x := rfl

open Classical in
theorem Due.entering_move {x : Place net} :
    (due.move a f c).entering x = if x = .buffer c then f.after else due.entering x := rfl

namespace Invariant

theorem initial : Invariant hw .initial ⟨fun _ => none, fun _ => none⟩ := by
  constructor <;> simp [State.initial, Chain]

theorem send {p : Packet net} (inv : Invariant hw s due) (sent : net.sent p.header) (allows : hw.Allows p) :
    Invariant hw (s.push (.source (net.entry p.header)) p.flits) due :=
  { inv with
    chain := fun x => by
      rw [State.flits_push]
      split
      · have idle : due.entering x = none := inv.not_entering (by grind)
        exact (inv.chain x).append (idle ▸ Chain.packet p)
      · exact inv.chain x
    placed := fun mem => by
      rcases State.mem_push.mp mem with old | ⟨rfl, new⟩
      · exact inv.placed old
      · obtain ⟨rfl, index⟩ := Packet.mem_flits.mp new
        exact ⟨⟨sent, rfl⟩, allows, index⟩
    fed := fun link => (inv.fed link).push
    reserved := fun whole entering => by simpa [Hardware.FitsRest, State.used_send] using inv.reserved whole entering
    alone := fun one entering => by simpa [State.OnlyBefore, State.mem_push] using inv.alone one entering }

private theorem chain_pop (inv : Invariant hw s due) (front : (s.flits a).head? = some f) (x : Place net) :
    Chain ((due.pop a f).leaving x) ((s.pop a).flits x) (due.entering x) := by
  by_cases same : x = a
  · simpa [same, Due.pop, update_apply, State.flits_pop] using ((inv.chain a).pop front).2
  · simpa [same, Due.pop, update_apply, State.flits_pop] using inv.chain x

private theorem leaving_pop (inv : Invariant hw s due) {x : Place net} {g : Flit net}
    (leaving : (due.pop a f).leaving x = some g) : g.index ≠ 0 := by
  have := @inv.leaving_body x g
  grind [Due.leaving_pop, Flit.after_eq_some]

theorem read {caused : List (Packet net)} (inv : Invariant hw s due) (front : (s.flits (.buffer b)).head? = some f)
    (reader : net.reader b ≠ none) (causes : ∀ p ∈ caused, net.causes f.packet.header p.header ∧ hw.Allows p) :
    Invariant hw ((s.pop (.buffer b)).push (.replies b) (caused.flatMap Packet.flits)) (due.pop (.buffer b) f) := by
  have unlinked := inv.receive_unlinked reader
  have new : ∀ g ∈ caused.flatMap Packet.flits, g.packet ∈ caused ∧ g.index < g.packet.length := by
    grind [Packet.mem_flits]
  refine { writer := inv.writer, one_writer := inv.one_writer, leaving_body := inv.leaving_pop,
           chain := fun x => ?_, placed := fun mem => ?_, linked := @fun x d link => ?_,
           unlinked := fun link => ?_, fed := fun link => ?_, reserved := fun whole entering => ?_,
           alone := fun one entering => ?_ }
  · rw [State.flits_push]
    split
    · have idle : due.entering x = none := inv.not_entering (by grind)
      exact (inv.chain_pop front x).append (by simpa [Due.pop, idle] using Chain.packets caused)
    · exact inv.chain_pop front x
  · rcases State.mem_push.mp mem with old | ⟨rfl, fresh⟩
    · exact inv.placed (State.mem_of_mem_pop old)
    · obtain ⟨live, passes⟩ := (inv.front_placed front).1
      obtain ⟨listed, index⟩ := new _ fresh
      exact ⟨⟨_, live, passes, reader, (causes _ listed).1⟩, (causes _ listed).2, index⟩
  · have link : s.link x = some d := link
    have other : x ≠ .buffer b := fun same => by simp [same, unlinked] at link
    simpa [Due.leaving_pop, Due.entering_pop, other] using inv.linked link
  · have := inv.unlinked link
    grind [Due.leaving_pop]
  · exact ((inv.fed link).pop unlinked (by grind [State.link_push, State.link_pop])).push
  · exact Nat.le_trans (Nat.add_le_add_right (State.used_read_le front) _) (inv.reserved whole entering)
  · have := inv.alone one entering
    have := List.mem_of_mem_head? front
    grind [State.OnlyBefore, State.mem_push, State.mem_of_mem_pop]

/-- A place that gives up a flit and keeps its link has more to come. -/
private theorem fed_mover (inv : Invariant hw s due) (front : (s.flits a).head? = some f)
    (keeps : ∀ d, s.link a = some d → d = c) (more : f.index + 1 < f.packet.length) : (s.move a f c).Fed a := by
  by_cases empty : (s.flits a).tail = []
  · have chain := ((inv.chain a).pop front).2
    rw [empty] at chain
    obtain ⟨y, b, rfl, link⟩ := inv.writer (chain ▸ Flit.after_eq_some.mpr ⟨more, rfl⟩)
    by_cases same : y = .buffer b
    · exact keeps b (same ▸ link) ▸ State.fed_target
    · exact .behind (by simpa [State.link_move, same] using link) ((inv.fed link).move keeps same)
  · exact .here (by grind [State.flits_move, State.flits_push, State.flits_pop, List.append_eq_nil_iff])

theorem move (inv : Invariant hw s due) (move : Enabled hw s a f c) :
    Invariant hw (s.move a f c) (due.move a f c) := by
  have offers := inv.offers move
  obtain ⟨follows, fits, alone⟩ := inv.expected move
  have keeps : ∀ d, s.link a = some d → d = c := by grind [move.rule]
  have only : ∀ y, s.link y = some c → y = a := by
    have := @inv.one_writer
    grind [move.rule, Hardware.Admits]
  refine { leaving_body := inv.leaving_pop, chain := fun x => ?_, placed := fun mem => ?_,
           linked := @fun x d link => ?_, unlinked := @fun x link => ?_, writer := @fun x g entering => ?_,
           one_writer := ?_, fed := @fun x d link => ?_, reserved := @fun d g whole entering => ?_,
           alone := @fun d g one entering => ?_ }
  · simp only [State.flits_move, State.flits_push, Due.move, update_apply]
    split
    · subst x
      exact (inv.chain_pop move.front _).append ⟨follows, rfl⟩
    · exact inv.chain_pop move.front x
  · rcases State.mem_of_mem_move mem with old | ⟨rfl, rfl⟩
    · exact inv.placed old
    · exact ⟨(inv.front_placed move.front).1.hop offers, (inv.front_placed move.front).2⟩
  · have := @inv.linked x d
    simp only [State.link_move, Due.move, Due.pop, update_apply, Flit.after] at link ⊢
    grind
  · have := @inv.unlinked x
    simp only [State.link_move, Due.move, Due.pop, update_apply, Flit.after] at link ⊢
    grind
  · simp only [Due.move, update_apply] at entering
    split at entering
    · exact ⟨a, c, ‹_›, by simp [State.link_move, (Flit.after_eq_some.mp entering).1]⟩
    · obtain ⟨y, d, _, _⟩ := inv.writer entering
      exact ⟨y, d, by grind [State.link_move]⟩
  · have := @inv.one_writer
    grind [State.link_move]
  · by_cases same : x = a
    · subst same
      exact inv.fed_mover move.front keeps (by grind [State.link_move])
    · exact (inv.fed (by simpa [State.link_move, same] using link)).move keeps same
  · have := @inv.reserved d g whole
    have := @State.used_move_le net s a f d c
    grind [Hardware.FitsRest, Due.entering_move, Flit.after_eq_some]
  · have := @inv.alone d g one
    grind [State.OnlyBefore, State.mem_of_mem_move, Due.entering_move, Flit.after_eq_some]

theorem step {t : State net} (inv : Invariant hw s due) : Step hw s t → ∃ due, Invariant hw t due
  | .head front link offers admits => ⟨_, inv.move ⟨front, .inl ⟨link, offers, admits⟩⟩⟩
  | .body front link room => ⟨_, inv.move ⟨front, .inr ⟨link, room⟩⟩⟩
  | .read _ front reader _ causes => ⟨_, inv.read front reader causes⟩

end Invariant

theorem Reachable.invariant (reachable : Reachable hw s) : ∃ due, Invariant hw s due := by
  induction reachable with
  | initial => exact ⟨_, .initial⟩
  | send p _ sent allows ih => exact ih.imp fun _ inv => inv.send sent allows
  | step _ step ih => exact ih.elim fun _ inv => inv.step step

end Boomgate
