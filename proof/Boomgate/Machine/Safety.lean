import Boomgate.Machine.Descent
import Boomgate.Machine.Progress

/-!
# A ranking makes a network safe

Steps that advance cannot go on for ever, so they empty the network. Under `order`, no steps can go on for ever.
-/

namespace Boomgate

variable {net : Network} {R : Ranking net} {hw : Hardware net} {s t : State net} {due : Due net}
variable {a : Place net} {f : Flit net} {b c : net.Buffer}

namespace Ranking

def places (R : Ranking net) : List (Place net) := R.buffers.flatMap fun b => [.buffer b, .source b, .replies b]

theorem mem_places (R : Ranking net) {h : net.Header} (visits : net.Visits h a) : a ∈ R.places := by
  refine List.mem_flatMap.mpr ?_
  match a, visits with
  | .buffer b, visits => exact ⟨b, R.listed (R.reach_of_visits visits), by simp⟩
  | .source b, ⟨sent, entry⟩ => exact ⟨b, entry ▸ R.listed (R.reach_sent sent), by simp⟩
  | .replies b, ⟨_, live, passes, _⟩ => exact ⟨b, R.listed (R.reach_of_visits ⟨live, passes⟩), by simp⟩

theorem stage_le_top (R : Ranking net) {h : net.Header} (visits : net.Visits h a) : R.stage h a ≤ R.top := by
  cases a with
  | buffer b => exact R.level_lt_top (R.reach_of_visits visits)
  | _ => exact Nat.zero_le _

/-! ## The network can always empty -/

/-- For each place: up to `top`, its heads at each stage; then the flits that have yet to follow a head out of it. -/
private def work (R : Ranking net) (s : State net) (due : Due net) : Place net × Nat → Nat
  | (a, k) =>
    if k ≤ R.top then (s.flits a).countP fun f => f.index = 0 ∧ R.stage f.packet.header a = k
    else ((due.leaving a).map fun f => f.packet.length - f.index).getD 0

private def counters (R : Ranking net) : List (Place net × Nat) :=
  R.places.flatMap fun a => (List.range (R.top + 2)).map (a, ·)

/-- Work falls when a flit leaves a place, unless it is a head that turns up again at no later stage. -/
private theorem work_falls {later : Due net} (inv : Invariant hw s due) (front : (s.flits a).head? = some f)
    (leaving : ∀ x, later.leaving x = (due.pop a f).leaving x)
    (flits : ∀ x, t.flits x = (s.pop a).flits x ∨ t.flits x = (s.pop a).flits x ++ [f] ∧
      (f.index = 0 → R.stage f.packet.header a < R.stage f.packet.header x)) :
    Falls R.counters Prod.snd (R.work t later) (R.work s due) := by
  obtain ⟨visits, _, index⟩ := inv.front_placed front
  obtain ⟨rest, queue⟩ := List.head?_eq_some_iff.mp front
  have stage := R.stage_le_top visits
  have listed : ∀ k < R.top + 2, (a, k) ∈ R.counters := by grind [counters, R.mem_places visits]
  simp only [State.flits_pop] at flits
  by_cases head : f.index = 0
  · refine ⟨(a, R.stage f.packet.header a), listed _ (by omega), ?_, fun (x, k) _ => ?_⟩
    · have := flits a
      grind [work]
    · have := flits x
      grind [work]
  · have due_now : due.leaving a = some f := by
      have := ((inv.chain a).pop front).1
      cases leaves : due.leaving a <;> simp_all [Flit.Follows]
    refine ⟨(a, R.top + 1), listed _ (by omega), ?_, fun (x, k) _ => ?_⟩
    · grind [work, Due.leaving_pop, Flit.after]
    · have := flits x
      grind [work, Due.leaving_pop, Flit.after]

private theorem advance_falls (inv : Invariant hw s due) : CanAdvance R hw s →
    ∃ t later, Step hw s t ∧ Invariant hw t later ∧ Falls R.counters Prod.snd (R.work t later) (R.work s due)
  | .move move forward =>
    ⟨_, _, move.step, inv.move move, work_falls inv move.front (fun _ => rfl)
      (by grind [State.flits_move, State.flits_push])⟩
  | .read front reader idle =>
    ⟨_, _, .read [] front reader idle nofun, inv.read front reader nofun,
      work_falls inv front (fun _ => rfl) (by simp [State.flits_push])⟩

private theorem canEmpty (suits : R.Suits hw) (inv : Invariant hw s due) : CanEmpty hw s := by
  generalize same : R.work s due = work
  induction work using (Falls.wf R.counters Prod.snd).induction generalizing s due with | _ work ih
  by_cases empty : s.Empty
  · exact .done empty
  obtain ⟨t, later, step, kept, falls⟩ := advance_falls inv (inv.progress suits empty)
  exact .step step (ih _ (same ▸ falls) kept rfl)

theorem Suits.safe (suits : R.Suits hw) : Safe hw := by
  intro s reachable
  obtain ⟨due, inv⟩ := reachable.invariant
  refine ⟨fun stuck => stuck (canEmpty suits inv), fun ⟨_, _, _, mem, reader, wrong⟩ => ?_⟩
  exact wrong (R.arrives (R.reach_of_visits (inv.placed mem).1) reader)

theorem safe_of_drain (R : Ranking net) (again : hw.ChoosesAgain)
    (whole : hw.cutThrough = true ∨ ∀ h b, R.reach h b → net.longest h = some 1) : Safe hw :=
  Suits.safe (R := R) (whole.elim (.cutThrough again) (.oneFlit again))

theorem safe_of_escape (R : Ranking net) (keeps : R.KeepsLevels) (again : hw.ChoosesAgain)
    (flow : hw.cutThrough = true ∨ hw.onePacket = true) : Safe hw :=
  Suits.safe (R := R) (flow.elim (.cutThrough again) (.escape again · keeps))

/-! ## Under `order`, it must -/

/-- Every step takes a flit from a place, and adds flits only to places that are higher. -/
private def height (R : Ranking net) : Place net → Nat
  | .source _ => 0
  | .buffer b => 2 * R.rank b + 1
  | .replies b => 2 * R.rank b + 2

private theorem height_rises (all : R.AllForward) {p : Packet net} (visits : net.Visits p.header a)
    (offers : hw.Offers p c a) : R.height a < R.height (.buffer c) := by
  cases a with
  | source _ => simp [height]
  | replies b =>
    have := R.rank_lt_entry visits
    grind [height, Hardware.Offers]
  | buffer b =>
    have reach := R.reach_of_visits visits
    have := all reach offers.1 offers.2.1
    have := R.rank_le_level reach
    grind [height]

private def lengths (s : State net) (a : Place net) : Nat := (s.flits a).length

private theorem lengths_fall {x : Place net} (more : List (Flit net)) (inv : Invariant hw s due)
    (front : (s.flits a).head? = some f) (rises : R.height a < R.height x) :
    Falls R.places R.height (lengths ((s.pop a).push x more)) (lengths s) := by
  have := List.length_pos_of_mem (List.mem_of_mem_head? front)
  refine ⟨a, R.mem_places (inv.front_placed front).1, ?_, fun y _ => ?_⟩
  all_goals grind [lengths, State.flits_push, State.flits_pop]

private theorem step_falls (all : R.AllForward) (inv : Invariant hw s due) :
    Step hw s t → Falls R.places R.height (lengths t) (lengths s)
  | .head front _ offers _ => lengths_fall _ inv front (height_rises all (inv.front_placed front).1 offers)
  | .body front link _ =>
    lengths_fall _ inv front (height_rises all (inv.front_placed front).1 (inv.front_linked front link).2.2)
  | .read _ front _ _ _ => lengths_fall _ inv front (by simp [height])

private theorem mustEmpty (all : R.AllForward) (inv : Invariant hw s due) : MustEmpty hw s := by
  generalize same : lengths s = counts
  induction counts using (Falls.wf R.places R.height).induction generalizing s due with | _ counts ih
  refine .intro ?_ fun t step => ?_
  · cases canEmpty (.order all) inv with
    | done empty => exact .inl empty
    | step step _ => exact .inr ⟨_, step⟩
  · obtain ⟨_, kept⟩ := inv.step step
    exact ih _ (same ▸ step_falls all inv step) kept rfl

theorem delivers (R : Ranking net) (all : R.AllForward) (hw : Hardware net) : Delivers hw :=
  ⟨Suits.safe (.order all), fun _ reachable => reachable.invariant.elim fun _ => mustEmpty all⟩

end Ranking

end Boomgate
