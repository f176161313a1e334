import Boomgate.Machine.Descent
import Boomgate.Multicast.Spec

/-! # If every hop of every copy goes forward, multicast under cut-through delivers -/

namespace Boomgate.Multicast

open Classical

/-- A ranking in which every hop goes forward. The copies of a group may end anywhere. -/
structure Order (net : Network) (isGroup : net.Header → Prop) where
  reach : net.Header → net.Buffer → Prop
  rank : net.Buffer → Nat
  buffers : List net.Buffer
  top : Nat
  listed : ∀ {h b}, reach h b → b ∈ buffers ∧ rank b < top
  reach_sent : ∀ {h}, net.sent h → reach h (net.entry h)
  forward : ∀ {h b c}, reach h b → net.reader b = none → c ∈ net.next h b → reach h c ∧ rank b < rank c
  routed : ∀ {h b}, reach h b → net.reader b = none → ¬ isGroup h → net.next h b ≠ []
  arrives : ∀ {h b host}, reach h b → net.reader b = some host → ¬ isGroup h → host = net.dest h
  caused : ∀ {h b k}, reach h b → net.reader b ≠ none → net.causes h k →
    reach k (net.entry k) ∧ rank b < rank (net.entry k)

variable {net : Network} {hw : Hardware net} {O : Order net hw.isGroup} {s t : State net}
variable {b : net.Buffer} {p : Packet net}

/-- A packet belongs in a buffer. -/
private def Belongs (O : Order net hw.isGroup) (b : net.Buffer) (p : Packet net) : Prop :=
  p.headers ≠ [] ∧ p.length ≤ hw.longest ∧ ∀ h ∈ p.headers, O.reach h b

private structure Invariant (O : Order net hw.isGroup) (s : State net) : Prop where
  stored : ∀ b, ∀ p ∈ s.packets b, Belongs O b p
  front : ∀ b copies, s.owed b = some copies → s.packets b ≠ []
  owed : ∀ b copies, s.owed b = some copies → ∀ c q, (c, q) ∈ copies → Belongs O c q ∧ O.rank b < O.rank c

private theorem Invariant.listed (inv : Invariant O s) (full : s.packets b ≠ []) : b ∈ O.buffers ∧ O.rank b < O.top :=
  have ⟨named, _, reach⟩ := inv.stored b _ (List.head_mem full)
  O.listed (reach _ (List.head_mem named))

private theorem Belongs.copy {copies : List (net.Buffer × Packet net)} {c : net.Buffer} {q : Packet net}
    (belongs : Belongs O b p) (routes : net.reader b = none → hw.Routes p b copies)
    (answers : net.reader b ≠ none → hw.Answers p copies) (mem : (c, q) ∈ copies) :
    Belongs O c q ∧ O.rank b < O.rank c := by
  obtain ⟨_, short, reach⟩ := belongs
  by_cases router : net.reader b = none
  · obtain ⟨named, length, hops⟩ := (routes router).1 c q mem
    have ahead := fun h mem => O.forward (reach h (hops h mem).1) router (hops h mem).2
    exact ⟨⟨named, length ▸ short, fun h mem => (ahead h mem).1⟩, (ahead _ (List.head_mem named)).2⟩
  · obtain ⟨⟨named, short, entry⟩, causes⟩ := answers router c q mem
    have ahead : ∀ k ∈ q.headers, O.reach k c ∧ O.rank b < O.rank c := fun k mem =>
      have ⟨h, cause, causes⟩ := causes k mem
      entry k mem ▸ O.caused (reach h cause) router causes
    exact ⟨⟨named, short, fun h mem => (ahead h mem).1⟩, (ahead _ (List.head_mem named)).2⟩

private theorem Invariant.step (inv : Invariant O s) (step : Step hw s t) : Invariant O t := by
  obtain ⟨stored, front, owed⟩ := inv
  cases step with
  | @choose b p copies first _ routes answers =>
    have := fun c q => (stored b p (List.mem_of_mem_head? first)).copy (c := c) (q := q) routes answers
    constructor <;> simp only [update] <;> grind
  | @copy b c q rest owes _ =>
    have := owed b _ owes
    constructor <;> simp only [update] <;> grind [List.append_eq_nil_iff]
  | leave _ => constructor <;> simp only [update] <;> grind [List.mem_of_mem_tail]

private theorem Reachable.invariant (O : Order net hw.isGroup) (reachable : Reachable hw s) : Invariant O s := by
  induction reachable with
  | initial => constructor <;> simp
  | @send _ c p _ sent starts _ inv =>
    have : Belongs O c p := ⟨starts.1, starts.2.1, fun h mem => starts.2.2 h mem ▸ O.reach_sent (sent h mem)⟩
    obtain ⟨stored, front, owed⟩ := inv
    constructor <;> simp only [update] <;> grind [List.append_eq_nil_iff]
  | step _ step inv => exact inv.step step

/-- A router can always choose its copies: one for each hop of each header. -/
private theorem Belongs.routes (belongs : Belongs O b p) (router : net.reader b = none) :
    ∃ copies, hw.Routes p b copies := by
  let copies := p.headers.flatMap fun h => (net.next h b).map (·, ({ p with headers := [h] } : Packet net))
  have served : ∀ h ∈ p.headers, ∀ c ∈ net.next h b, ∃ q, (c, q) ∈ copies ∧ h ∈ q.headers :=
    fun h mem c hop => ⟨_, List.mem_flatMap.mpr ⟨h, mem, List.mem_map.mpr ⟨c, hop, rfl⟩⟩, by simp⟩
  refine ⟨copies, by grind, fun h mem _ => served h mem, fun h mem unicast => ?_⟩
  exact ⟨_, served h mem _ (List.head_mem (O.routed (belongs.2.2 h mem) router unicast))⟩

/-- A packet waits only for a buffer of a higher rank, so some step is possible. -/
private theorem Invariant.progress (inv : Invariant O s) (b : net.Buffer) (full : s.packets b ≠ []) :
    ∃ t, Step hw s t :=
  have first := List.head?_eq_some_head full
  match owes : s.owed b with
  | none =>
    if router : net.reader b = none then
      have ⟨copies, routes⟩ := (inv.stored b _ (List.head_mem full)).routes router
      ⟨_, .choose copies first owes (fun _ => routes) (absurd router)⟩
    else ⟨_, .choose [] first owes (absurd · router) (by simp [Hardware.Answers])⟩
  | some [] => ⟨_, .leave owes⟩
  | some ((c, q) :: _) =>
    have ahead := inv.owed b _ owes c q List.mem_cons_self
    if empty : s.packets c = [] then
      ⟨_, .copy owes (by simpa [Hardware.HasRoom, empty] using Nat.le_trans ahead.1.2.1 (hw.fits c))⟩
    else
      have := (inv.listed empty).2
      have := ahead.2
      inv.progress c empty
termination_by O.top - O.rank b

/-- For each buffer: twice its packets, less one if the first has chosen its copies; and the copies that it owes. -/
private def work (s : State net) : net.Buffer × Bool → Nat
  | (b, false) => 2 * (s.packets b).length - if (s.owed b).isSome then 1 else 0
  | (b, true) => ((s.owed b).getD []).length

private def counters (O : Order net hw.isGroup) : List (net.Buffer × Bool) :=
  O.buffers.flatMap fun b => [(b, false), (b, true)]

private def priority (O : Order net hw.isGroup) (counter : net.Buffer × Bool) : Nat :=
  2 * O.rank counter.1 + if counter.2 then 1 else 0

private theorem Invariant.falls (inv : Invariant O s) (step : Step hw s t) :
    Falls (counters O) (priority O) (work t) (work s) := by
  have listed : ∀ b kind, s.packets b ≠ [] → (b, kind) ∈ counters O := fun b kind full =>
    List.mem_flatMap.mpr ⟨b, (inv.listed full).1, by cases kind <;> simp⟩
  cases step with
  | @choose b _ _ first idle _ _ =>
    have mem := List.mem_of_mem_head? first
    have := List.length_pos_of_mem mem
    refine ⟨(b, false), listed _ _ (List.ne_nil_of_mem mem), ?_, fun (x, kind) => ?_⟩
    · simp [work, update, idle]; omega
    · cases kind <;> simp only [work, priority, update] <;> grind
  | @copy b c q _ owes _ =>
    have := (inv.owed b _ owes c q List.mem_cons_self).2
    refine ⟨(b, true), listed _ _ (inv.front b _ owes), by simp [work, update, owes], fun (x, kind) => ?_⟩
    cases kind <;> simp only [work, priority, update] <;> grind
  | @leave b owes =>
    have full := inv.front b _ owes
    have := List.length_pos_iff.mpr full
    refine ⟨(b, false), listed _ _ full, ?_, fun (x, kind) => ?_⟩
    · simp [work, update, owes]; omega
    · cases kind <;> simp only [work, priority, update] <;> grind

private theorem Invariant.mustEmpty (inv : Invariant O s) : MustEmpty hw s := by
  generalize same : work s = left
  induction left using (Falls.wf (counters O) (priority O)).induction generalizing s with | _ left ih
  refine .intro ?_ fun t step => ih _ (same ▸ inv.falls step) (inv.step step) rfl
  by_cases empty : ∀ b, s.packets b = []
  · exact .inl empty
  · exact .inr ((not_forall.mp empty).elim inv.progress)

theorem Order.delivers (O : Order net hw.isGroup) : Delivers hw := fun _ reachable =>
  have inv := reachable.invariant O
  ⟨inv.mustEmpty, fun b _ reader p stored h mem =>
    or_iff_not_imp_left.mpr (O.arrives ((inv.stored b p stored).2.2 h mem) reader)⟩

end Boomgate.Multicast
