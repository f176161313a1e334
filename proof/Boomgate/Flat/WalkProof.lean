import Boomgate.Flat.Walk
import Boomgate.Flat.MarksProof

/-! # After a walk, the rule holds at every sender and at every marked lane, and their hops are marked -/

namespace Boomgate.Flat

variable {size : Nat} (w : Walker) (header : Nat)

/-- The mark of any buffer. Only lanes and the destination's receive queues can have one. -/
def Walker.mark (m : Marks size) : Buffer → Nat
  | .lane number => m.lanes[number]?.getD 0
  | .receive host lane =>
    if w.design.isFor header host ∧ lane < w.design.lanes then m.arrival else 0
  | _ => 0

/-- A packet at this level may take the hop into `c`, and the marks allow for that. -/
def Walker.Enters (level : Nat) (m : Marks size) (c : Buffer) : Prop :=
  (w.method = .order → level < w.rank c) ∧ max (w.rank c) (w.carried header level) < w.mark header m c

/-- It may take the illegal detour through these lanes. -/
def Walker.Opened (level : Nat) (m : Marks size) (lanes : Nat × Nat) : Prop :=
  (lanes.1 < size ∧ level < w.rank (.lane lanes.1)) ∧ w.Enters header level m (.lane lanes.2)

/-- The rule holds for a packet at this level with these hops and illegal detours. -/
def Walker.Obeys (level : Nat) (m : Marks size) (hops : List Buffer) (detours : List (Nat × Nat)) : Prop :=
  (w.design.isGroup header = false → ∃ c ∈ hops, level < w.rank c) ∧ (∀ c ∈ hops, w.Enters header level m c) ∧
  ∀ lanes ∈ detours, w.Opened header level m lanes

/-- The rule holds in a lane. Its hops are the same whatever the source. -/
def Walker.LaneObeys (number level : Nat) (m : Marks size) : Prop :=
  w.Obeys header level m (w.design.next w.routing ⟨0, header⟩ (.lane number))
    (w.design.detours w.opens ⟨0, header⟩ (.lane number))

/-- The rule holds in the send queue of a terminal. -/
def Walker.SourceObeys (source : Nat) (m : Marks size) : Prop :=
  source < w.design.terminals.size ∧
  w.Obeys header (w.entryRank source header) m (w.design.next w.routing ⟨source, header⟩ (.send 0 0))
    (w.design.detours w.opens ⟨source, header⟩ (.send 0 0))

def InRuns (runs : Array (Nat × Nat)) (source : Nat) : Prop := ∃ run ∈ runs, run.1 ≤ source ∧ source ≤ run.2

/-- The marks cover all that packets from these senders can reach, and the rule holds there. -/
structure Walker.Walked (senders : Array (Nat × Nat)) (m : Marks size) : Prop where
  sources : ∀ source, InRuns senders source → w.SourceObeys header source m
  lanes : m.Settled (w.LaneObeys header)

variable {w header} {m m' : Marks size} {router input level : Nat}

/-- Higher marks allow for as much. -/
theorem Walker.Enters.mono {c} (below : m.Below m') (enters : w.Enters header level m c) :
    w.Enters header level m' c := by
  refine ⟨enters.1, Nat.lt_of_lt_of_le enters.2 ?_⟩
  cases c with
  | lane number =>
    by_cases inRange : number < size
    · simpa [mark, inRange] using below.2 ⟨number, inRange⟩
    · simp [mark, inRange]
  | _ => have := below.1; grind [mark]

/-- Higher marks do not spoil the rule. -/
theorem Walker.Obeys.mono {hops detours} (below : m.Below m') (obeys : w.Obeys header level m hops detours) :
    w.Obeys header level m' hops detours :=
  ⟨obeys.1, fun c hop => (obeys.2.1 c hop).mono below,
    fun lanes opens => (obeys.2.2 lanes opens).imp_right (.mono below)⟩

/-- What `enter` confirms. -/
theorem Walker.enter_sound {c} (ok : w.enter header router level (w.carried header level) m c = .ok m') :
    m.Grows m' ∧ w.Enters header level m' c := by
  revert ok
  fun_cases enter w header router level (w.carried header level) m c <;> intro ok <;> cases ok
  · exact ⟨Marks.grows_raise ‹_›, by grind, by simp only [mark, Marks.raise]; grind⟩
  · exact ⟨.refl _, by grind, by simp only [mark]; grind⟩
  · exact ⟨Marks.grows_arrival _, by grind, by simp only [mark]; grind⟩

/-- What `enterDetour` confirms. -/
theorem Walker.enterDetour_sound :
    Achieves (w.enterDetour header router level) m.Grows fun lanes m => w.Opened header level m lanes := by
  intro s lanes t grown ok
  unfold enterDetour at ok
  split at ok
  · obtain ⟨grows, enters⟩ := enter_sound ok
    exact ⟨grown.trans grows, ⟨‹_›, enters⟩, fun _ => .imp_right (.mono grows.below)⟩
  · cases ok

/-- What `visit` confirms. -/
theorem Walker.visit_sound (ok : w.visit header router input level m = .ok m') :
    m.Grows m' ∧ w.Obeys header level m' (w.design.hops w.routing header router input)
      (w.design.detoursAt w.opens header router input) := by
  obtain ⟨marked, loop, ok⟩ := bind_eq_ok.mp ok
  have ⟨grows, enters⟩ := Achieves.array (invariant := m.Grows)
    (goal := fun output m => ∀ c, w.design.behind header router output = some c → w.Enters header level m c)
    (by
      intro s output t grown ok
      dsimp only at ok
      split at ok
      · cases ok; simp_all
      · obtain ⟨grows, enters⟩ := enter_sound ok
        exact ⟨grown.trans grows, by simp_all, fun _ before c hop => (before c hop).mono grows.below⟩)
    (.refl m) loop
  obtain ⟨_, detours, ok⟩ := bind_eq_ok.mp ok
  have ⟨further, opened⟩ := enterDetour_sound.list (.refl marked) detours
  dsimp only at ok
  split at ok
  next forward =>
    cases ok
    have keeps (c) : w.Enters header level marked c → w.Enters header level m' c := .mono further.below
    refine ⟨grows.trans further, ?_⟩
    simp only [Bool.or_eq_true, Array.any_eq_true', Option.any_eq_true, decide_eq_true_eq] at forward
    simp only [Obeys, Design.hops, List.mem_filterMap, Array.mem_toList_iff]
    grind
  next => split at ok <;> cases ok

/-- Higher marks do not spoil the rule at a source. -/
theorem Walker.SourceObeys.mono {source} (below : m.Below m') (obeys : w.SourceObeys header source m) :
    w.SourceObeys header source m' :=
  ⟨obeys.1, obeys.2.mono below⟩

/-- What the visits to one run of senders confirm. -/
theorem Walker.visitRun_sound {first count} (ok : foldRange (w.visitSource header) first count m = .ok m') :
    m.Grows m' ∧ ∀ source, first ≤ source → source < first + count → w.SourceObeys header source m' := by
  refine Achieves.range (invariant := m.Grows) (fun s source t grown ok => ?_) (.refl m) ok
  unfold visitSource at ok
  split at ok
  · obtain ⟨grows, obeys⟩ := visit_sound ok
    exact ⟨grown.trans grows, ⟨‹_›, obeys⟩, fun _ => .mono grows.below⟩
  · cases ok

/-- What `walk` confirms. -/
theorem Walker.walk_sound {senders} (blank : m.IsBlank) (ok : w.walk header senders m = .ok m') :
    w.Walked header senders m' := by
  obtain ⟨started, loop, ok⟩ := bind_eq_ok.mp ok
  have ⟨grows, sources⟩ := Achieves.array (invariant := m.Grows)
    (goal := fun (run : Nat × Nat) m => ∀ source, run.1 ≤ source → source ≤ run.2 → w.SourceObeys header source m)
    (by
      intro s run t grown ok
      obtain ⟨grows, obeys⟩ := visitRun_sound ok
      exact ⟨grown.trans grows, fun source low high => obeys source low (by omega),
        fun _ before source low high => (before source low high).mono grows.below⟩)
    (.refl m) loop
  have ⟨below, settled⟩ := Marks.settle_sound (good := w.LaneObeys header) Obeys.mono visit_sound
    (grows.tidy fun i => by have := blank i; grind)
    (fun i notDue marked => absurd ((grows.due i notDue).2.trans (blank i).1) marked) ok
  exact ⟨fun source ⟨run, listed, low, high⟩ => (sources run listed source low high).mono below, settled⟩

end Boomgate.Flat
