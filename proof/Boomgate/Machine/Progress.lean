import Boomgate.Machine.Preserved
import Boomgate.Machine.Ranking

/-!
# Under a ranking, some flit can always move on

A blocked flit waits for a buffer whose occupant has a higher level, or is an earlier flit of the same packet.
Neither can go on for ever.
-/

namespace Boomgate

variable {net : Network} {R : Ranking net} {hw : Hardware net} {s : State net} {due : Due net}
variable {a : Place net} {f : Flit net} {b c : net.Buffer} {h : net.Header}

namespace Ranking

theorem reach_of_passes (start : R.reach h (net.entry h)) (passes : net.Passes h b) : R.reach h b := by
  induction passes with
  | entry => exact start
  | hop _ router hop ih => exact R.reach_next ih router hop

theorem reach_of_live (live : net.Live h) : R.reach h (net.entry h) := by
  induction live with
  | sent sent => exact R.reach_sent sent
  | caused _ passes reader causes ih => exact (R.caused (reach_of_passes ih passes) reader causes).1

theorem reach_of_visits (R : Ranking net) (visits : net.Visits h (.buffer b)) : R.reach h b :=
  reach_of_passes (reach_of_live visits.1) visits.2

/-- What a host owes for a receive queue goes to a send queue of a higher rank. -/
theorem rank_lt_entry (R : Ranking net) : net.Visits h (.replies b) → R.rank b < R.rank (net.entry h)
  | ⟨_, live, passes, reader, causes⟩ =>
    have reach := R.reach_of_visits ⟨live, passes⟩
    Nat.lt_of_le_of_lt (R.rank_le_level reach) (R.caused reach reader causes).2

/-- The conditions on the hardware under which a ranking is a proof. -/
inductive Suits (R : Ranking net) (hw : Hardware net) : Prop
  | order : R.AllForward → Suits R hw
  | cutThrough : hw.ChoosesAgain → hw.cutThrough → Suits R hw
  | oneFlit : hw.ChoosesAgain → (∀ h b, R.reach h b → net.longest h = some 1) → Suits R hw
  | escape : hw.ChoosesAgain → hw.onePacket → R.KeepsLevels → Suits R hw

theorem Suits.tries_forward (suits : R.Suits hw) {p : Packet net} (reach : R.reach p.header b)
    (router : net.reader b = none) : ∃ c, hw.Offers p c (.buffer b) ∧ R.level p.header b < R.rank c := by
  obtain ⟨c, hop, forward⟩ := R.forward reach router
  cases suits with
  | order all =>
    obtain ⟨d, hop, tries⟩ := hw.tries_some p b (List.ne_nil_of_mem hop)
    exact ⟨d, ⟨router, hop, tries⟩, all reach router hop⟩
  | cutThrough again | oneFlit again | escape again => exact ⟨c, ⟨router, hop, again p b c⟩, forward⟩

/-- How far a head has got. It is 0 in a host's memory. -/
def stage (R : Ranking net) (h : net.Header) : Place net → Nat
  | .buffer b => R.level h b + 1
  | _ => 0

end Ranking

/-- A step is possible that takes no head backwards. -/
inductive CanAdvance (R : Ranking net) (hw : Hardware net) (s : State net) : Prop
  | move {a : Place net} {f : Flit net} {c : net.Buffer} : Enabled hw s a f c →
      (f.index = 0 → R.stage f.packet.header a < R.stage f.packet.header (.buffer c)) → CanAdvance R hw s
  | read {b : net.Buffer} {f : Flit net} :
      (s.flits (.buffer b)).head? = some f → net.reader b ≠ none → s.flits (.replies b) = [] → CanAdvance R hw s

namespace Invariant

theorem advance_body (inv : Invariant hw s due) (front : (s.flits a).head? = some f) (link : s.link a = some c)
    (room : s.used c < hw.size c) : CanAdvance R hw s :=
  .move ⟨front, .inr ⟨link, room⟩⟩ fun head => absurd head (inv.front_linked front link).1

/-- If a packet has taken a buffer that is empty, one of its flits can move. -/
theorem advance_fed (inv : Invariant hw s due) (fed : s.Fed a) (link : s.link a = some c) (empty : s.used c = 0) :
    CanAdvance R hw s := by
  induction fed generalizing c with
  | here full => exact inv.advance_body (List.head?_eq_some_head full) link (empty ▸ hw.size_pos c)
  | @behind _ b behind _ ih =>
    by_cases full : s.flits (.buffer b) = []
    · obtain ⟨_, _, _, offers⟩ := inv.linked link
      exact ih behind (State.used_eq_zero.mpr ⟨full, inv.no_replies offers.1⟩)
    · exact inv.advance_body (List.head?_eq_some_head full) link (empty ▸ hw.size_pos c)

/-- A flit whose buffer is empty can enter it, or else the packet that has taken that buffer can move. -/
theorem advance_into_empty (inv : Invariant hw s due) (front : (s.flits a).head? = some f)
    (offers : hw.Offers f.packet c a) (keeps : ∀ d, s.link a = some d → d = c) (empty : s.used c = 0)
    (forward : R.stage f.packet.header a ≤ R.rank c) : CanAdvance R hw s := by
  by_cases taken : ∃ y, s.link y = some c
  · obtain ⟨y, link⟩ := taken
    exact inv.advance_fed (inv.fed link) link empty
  obtain ⟨visits, allows, _⟩ := inv.front_placed front
  have there := visits.hop offers
  have unlinked : s.link a = none := by cases link : s.link a <;> grind
  have fits := fun whole => allows.2.2 whole c there.2
  have := hw.size_pos c
  have admits : hw.Admits s f.packet c := ⟨by grind, by grind, fun _ => empty⟩
  refine .move ⟨front, .inl ⟨unlinked, offers, admits⟩⟩ fun _ => ?_
  exact Nat.lt_succ_of_le (Nat.le_trans forward (R.rank_le_level (R.reach_of_visits there)))

/-- The same for a flit in a host's memory, which has no choice. -/
theorem advance_from_host (inv : Invariant hw s due) (front : (s.flits a).head? = some f) (host : ∀ b, a ≠ .buffer b)
    (clears : s.used (net.entry f.packet.header) ≠ 0 → CanAdvance R hw s) : CanAdvance R hw s := by
  have offers : ∀ c, hw.Offers f.packet c a ↔ c = net.entry f.packet.header := by
    cases a <;> simp_all [Hardware.Offers]
  by_cases empty : s.used (net.entry f.packet.header) = 0
  · refine inv.advance_into_empty front ((offers _).mpr rfl) (fun d link => ?_) empty ?_
    · exact (offers d).mp (inv.front_linked front link).2.2
    · cases a <;> simp_all [Ranking.stage]
  · exact clears empty

end Invariant

/-- Whenever a buffer that ranks above `k` is in use, a step is possible. -/
private def ClearsAbove (R : Ranking net) (hw : Hardware net) (s : State net) (k : Nat) : Prop :=
  ∀ c, k < R.rank c → s.used c ≠ 0 → CanAdvance R hw s

/-- A buffer is in use by packets of at least level `k`, and by flits before number `index`. -/
private structure Occupied (R : Ranking net) (s : State net) (k index : Nat) (b : net.Buffer) : Prop where
  used : s.used b ≠ 0
  front : ∀ f, (s.flits (.buffer b)).head? = some f → k ≤ R.level f.packet.header b ∧ f.index < index
  replies : ∀ f ∈ s.flits (.replies b), k < R.rank (net.entry f.packet.header)

/-- A flit behind a head waits only for a higher rank, or for the flits ahead of it. -/
private theorem blocked_body {k : Nat} (suits : R.Suits hw) (inv : Invariant hw s due)
    (front : (s.flits (.buffer b)).head? = some f) (link : s.link (.buffer b) = some c)
    (level : k ≤ R.level f.packet.header b) (full : hw.size c ≤ s.used c) :
    k < R.rank c ∨ Occupied R s k f.index c := by
  obtain ⟨visits, allows, index⟩ := inv.front_placed front
  obtain ⟨body, entering, router, hop, _⟩ := inv.front_linked front link
  have reach := R.reach_of_visits visits
  have long : net.longest f.packet.header ≠ some 1 := fun one => by have := allows.2.1 1 one; omega
  cases suits with
  | order all => exact .inl (Nat.lt_of_le_of_lt level (all reach router hop))
  | cutThrough _ whole => exact absurd (inv.reserved whole entering) (by unfold Hardware.FitsRest; omega)
  | oneFlit _ short => exact absurd (short _ _ reach) long
  | escape _ one keeps =>
    have ahead := Nat.le_trans level (keeps reach router hop long)
    obtain ⟨flits, replies⟩ := inv.alone one entering
    refine .inr ⟨by have := hw.size_pos c; omega, fun g front => ?_, fun g mem => ?_⟩
    · obtain ⟨same, earlier⟩ := flits g (List.mem_of_mem_head? front)
      exact ⟨same ▸ ahead, earlier⟩
    · obtain ⟨_, _, _, reader, _⟩ := (inv.placed mem).1
      exact Nat.lt_of_le_of_lt ahead (R.caused (R.reach_next reach router hop) reader (replies g mem)).2

private theorem Occupied.advance {k index : Nat} (suits : R.Suits hw) (inv : Invariant hw s due)
    (above : ClearsAbove R hw s k) (occupied : Occupied R s k index b) : CanAdvance R hw s := by
  induction index using Nat.strongRecOn generalizing b with | _ index ih
  by_cases owes : s.flits (.replies b) ≠ []
  · exact inv.advance_from_host (List.head?_eq_some_head owes) nofun (above _ (occupied.replies _ (List.head_mem owes)))
  have full : s.flits (.buffer b) ≠ [] := by grind [State.used_eq_zero, occupied.used]
  obtain ⟨f, front⟩ : ∃ f, _ = some f := ⟨_, List.head?_eq_some_head full⟩
  obtain ⟨level, earlier⟩ := occupied.front f front
  by_cases reader : net.reader b ≠ none
  · exact .read front reader (by simpa using owes)
  cases link : s.link (.buffer b) with
  | none =>
    have reach := R.reach_of_visits (inv.front_placed front).1
    obtain ⟨c, offers, forward⟩ := suits.tries_forward reach (by simpa using reader)
    by_cases empty : s.used c = 0
    · exact inv.advance_into_empty front offers (by simp [link]) empty forward
    · exact above c (by omega) empty
  | some c =>
    by_cases room : s.used c < hw.size c
    · exact inv.advance_body front link room
    rcases blocked_body suits inv front link level (by omega) with higher | ahead
    · exact above c higher (by have := hw.size_pos c; omega)
    · exact ih f.index earlier ahead

private theorem occupied_of_used (R : Ranking net) (inv : Invariant hw s due) (used : s.used b ≠ 0) :
    ∃ index, Occupied R s (R.rank b) index b := by
  refine ⟨((s.flits (.buffer b)).head?.map (·.index + 1)).getD 0, used, fun f front => ?_, fun f mem => ?_⟩
  · exact ⟨R.rank_le_level (R.reach_of_visits (inv.front_placed front).1), by simp [front]⟩
  · exact R.rank_lt_entry (inv.placed mem).1

private theorem rank_lt_top (R : Ranking net) (inv : Invariant hw s due) (used : s.used b ≠ 0) : R.rank b < R.top := by
  have bound : ∀ {h}, net.Visits h (.buffer b) → R.rank b < R.top := fun visits =>
    have reach := R.reach_of_visits visits
    Nat.lt_of_le_of_lt (R.rank_le_level reach) (R.level_lt_top reach)
  by_cases empty : s.flits (.buffer b) = []
  · obtain ⟨f, mem⟩ := List.exists_mem_of_ne_nil (s.flits (.replies b)) (by grind [State.used_eq_zero])
    obtain ⟨_, live, passes, _⟩ := (inv.placed mem).1
    exact bound ⟨live, passes⟩
  · exact bound (inv.placed (List.head_mem empty)).1

private theorem advance_of_used (suits : R.Suits hw) (inv : Invariant hw s due) (b : net.Buffer) (used : s.used b ≠ 0) :
    CanAdvance R hw s :=
  have := rank_lt_top R inv used
  have ⟨_, occupied⟩ := occupied_of_used R inv used
  occupied.advance suits inv fun c _ used => advance_of_used suits inv c used
termination_by R.top - R.rank b

/-- Unless the network is empty, it can advance. -/
theorem Invariant.progress (inv : Invariant hw s due) (suits : R.Suits hw) (full : ¬ s.Empty) : CanAdvance R hw s := by
  obtain ⟨a, full⟩ := Classical.not_forall.mp full
  by_cases host : ∀ b, a ≠ .buffer b
  · exact inv.advance_from_host (List.head?_eq_some_head full) host (advance_of_used suits inv _)
  · obtain ⟨b, same⟩ := Classical.not_forall.mp host
    exact advance_of_used suits inv b (by grind [State.used_eq_zero])

end Boomgate
