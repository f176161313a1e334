import Boomgate.Faults.Jam

/-! # Filling a circle with packets of one flit -/

namespace Boomgate.Faults
open Classical

variable {net : Network} {hw : Hardware net} {c : Circle net} {slots : net.Buffer → Nat} {b : net.Buffer}

/-- What the packet in a receive queue of the circle causes. -/
noncomputable def owed (c : Circle net) (b : net.Buffer) : net.Header :=
  if some : ∃ k, net.causes (c.header b) k ∧ net.entry k = c.ahead b then some.choose else c.header b

/-- It is caused, and enters by the send queue ahead. -/
theorem owed_spec (mem : b ∈ c.buffers) (read : net.reader b ≠ none) :
    net.causes (c.header b) (owed c b) ∧ net.entry (owed c b) = c.ahead b := by
  have some := (c.waits b mem).2.2.2 read
  rw [owed, dif_pos some]
  exact some.choose_spec

/-- The circle's packets use so many slots of each buffer. The first in a receive queue has been read. -/
noncomputable def loaded (c : Circle net) (slots : net.Buffer → Nat) : State net where
  link _ := none
  flits
    | .source _ => []
    | .buffer b => List.replicate (if net.reader b = none then slots b else slots b - 1) (unit (c.header b))
    | .replies b => if net.reader b = none ∨ slots b = 0 then [] else [unit (owed c b)]

@[simp] theorem used_loaded : (loaded c slots).used b = slots b := by
  simp only [State.used, loaded]
  grind

/-- How many packets of one flit fill a buffer. -/
def capacity (hw : Hardware net) (b : net.Buffer) : Nat := if hw.onePacket then 1 else hw.size b

/-- The slots in use when just these buffers are full. -/
noncomputable def filling (hw : Hardware net) (full : List net.Buffer) (b : net.Buffer) : Nat :=
  if b ∈ full then capacity hw b else 0

/-- The state in which the circle is filled, and nothing else is in the network. -/
theorem fills_loaded : c.Fills hw (loaded c (filling hw c.buffers)) := by
  intro b mem
  have sized := hw.size_pos b
  have some : filling hw c.buffers b ≠ 0 := by grind [filling, capacity]
  refine ⟨?_, rfl, rfl, fun unread => ?_, fun read => ?_⟩
  · simp only [Hardware.Full, used_loaded]
    grind [filling, capacity]
  · exact ⟨by simp [loaded, unread], unit (c.header b), by simp [loaded, unread, List.head?_replicate, some],
      ⟨rfl, Nat.one_pos⟩, rfl⟩
  · exact ⟨unit (owed c b), by simp [loaded, read, some], ⟨rfl, Nat.one_pos⟩, (owed_spec mem read).2⟩

/-- That state is within the sizes of the buffers. -/
theorem fits_loaded (ordinary : Ordinary net) : hw.Fits (loaded c (filling hw c.buffers)) := by
  refine ⟨fun b => ?_, fun a f mem => ?_⟩
  · have := hw.size_pos b
    rw [used_loaded]
    grind [filling, capacity]
  · have ⟨h, same⟩ : ∃ h, f = unit h := by cases a <;> simp only [loaded] at mem <;> grind
    exact same ▸ allows_unit ordinary

/-- Any circle deadlocks, if a hash makes the choices that its packets have. -/
theorem deadlocks {hashed} (ordinary : Ordinary net) (forced : hashed = false → HasNoChoice c) :
    c.Deadlocks hashed := by
  have jams {hw} (keeps : KeepsTo hw c) : c.Jams hw :=
    ⟨fun _ => stuck_of_fills keeps, _, fits_loaded ordinary, fills_loaded⟩
  exact ⟨(exists_keeping_hash c).imp fun _ keeps hw follows => jams (keeps hw follows),
    fun plain hw => jams ((forced plain).keepsTo hw)⟩

/-- A host can send the packet for this buffer straight into it, while those in `full` are full. -/
def Direct (hw : Hardware net) (h : net.Header) (b : net.Buffer) (full : List net.Buffer) : Prop :=
  net.sent h ∧ (net.entry h = b ∨ net.entry h ∉ full ∧ hw.Offers (unit h).packet b (.buffer (net.entry h)))

/-- A flit that has entered a buffer of the circle takes one more slot, after it is read if it is the first. -/
theorem reach_settle (ordinary : Ordinary net) (mem : b ∈ c.buffers)
    (reached : Reachable hw ((loaded c slots).push (.buffer b) [unit (c.header b)])) :
    Reachable hw (loaded c (update slots b (slots b + 1))) := by
  have equal {s t : State net} (reached : Reachable hw s) (link : s.link = t.link)
      (flits : ∀ a, s.flits a = t.flits a) : Reachable hw t := state_ext flits (congrFun link) ▸ reached
  by_cases stays : net.reader b = none ∨ slots b ≠ 0
  · refine equal reached rfl fun a => ?_
    cases a <;> simp only [State.push, loaded, update, ← List.replicate_succ'] <;> grind
  · have ⟨read, first⟩ : net.reader b ≠ none ∧ slots b = 0 := by grind
    have replied := reach_reply ordinary reached read (owed_spec mem read).1
      (by simp [loaded, first]) (by simp [loaded, first])
    refine equal replied rfl fun a => ?_
    cases a <;> simp only [State.push, loaded, update] <;> grind

/-- One more buffer can be filled, a packet at a time. -/
theorem reach_fill {full} (ordinary : Ordinary net) (mem : b ∈ c.buffers) (direct : Direct hw (c.header b) b full)
    (reached : Reachable hw (loaded c (filling hw full))) : Reachable hw (loaded c (filling hw (b :: full))) := by
  by_cases done : b ∈ full
  · rwa [show filling hw (b :: full) = filling hw full by funext x; grind [filling]]
  suffices ∀ n ≤ capacity hw b, Reachable hw (loaded c (update (filling hw full) b n)) by
    rw [show filling hw (b :: full) = update (filling hw full) b (capacity hw b) by funext x; grind [filling, update]]
    exact this _ (Nat.le_refl _)
  intro n fits
  induction n with
  | zero => rwa [show update (filling hw full) b 0 = filling hw full by funext x; grind [filling, update]]
  | succ n ih =>
    generalize before : update (filling hw full) b n = slots at ih
    have counts (x) : slots x = if x = b then n else filling hw full x := by rw [← before, update]
    rw [show update (filling hw full) b (n + 1) = update slots b (slots b + 1) by funext x; grind [update]]
    have room : ¬ hw.Full (loaded c slots) b := by
      have := hw.size_pos b
      simp only [Hardware.Full, used_loaded]
      grind [update, capacity]
    have enter := reach_entry ordinary (ih (by omega)) (fun _ => rfl) direct.1 rfl
    apply reach_settle ordinary mem
    by_cases same : net.entry (c.header b) = b
    · rw [same] at enter
      exact enter room
    · have ⟨free, offered⟩ := direct.2.resolve_left same
      have unused : slots (net.entry (c.header b)) = 0 := by grind [update, filling]
      exact reach_hop (enter (not_full_of_unused (by simp [unused]))) (fun _ => rfl) (by simp [loaded, unused])
        offered room (by simp [same])

/-- Each of these buffers can be filled directly, after those that follow it in the list. -/
def AllDirect (hw : Hardware net) (header : net.Buffer → net.Header) : List net.Buffer → Prop
  | [] => True
  | b :: full => Direct hw (header b) b full ∧ AllDirect hw header full

/-- The order does not matter if no packet starts in one of the buffers. -/
theorem allDirect_of_forall {header : net.Buffer → net.Header} {buffers : List net.Buffer}
    (direct : ∀ b ∈ buffers, Direct hw (header b) b buffers) : AllDirect hw header buffers := by
  induction buffers with
  | nil => trivial
  | cons b full ih => exact ⟨by grind [Direct], ih (by grind [Direct])⟩

/-- The network can really get stuck, if hosts can send the circle's packets straight into their buffers. -/
theorem exists_stuck (ordinary : Ordinary net) (keeps : KeepsTo hw c) (direct : AllDirect hw c.header c.buffers) :
    ∃ s, Reachable hw s ∧ Stuck hw s := by
  suffices ∀ full ⊆ c.buffers, AllDirect hw c.header full → Reachable hw (loaded c (filling hw full)) from
    ⟨_, this _ (List.Subset.refl _) direct, stuck_of_fills keeps fills_loaded⟩
  intro full part direct
  induction full with
  | nil =>
    rw [show loaded c (filling hw []) = .initial from
      state_ext (fun a => by cases a <;> simp [loaded, filling, State.initial]) fun _ => rfl]
    exact .initial
  | cons b full ih =>
    have ⟨mem, part⟩ := List.cons_subset.1 part
    exact reach_fill ordinary mem direct.1 (ih part direct.2)

/-- A network that can get stuck is not safe. -/
theorem not_safe_of_stuck (stuck : ∃ s, Reachable hw s ∧ Stuck hw s) : ¬ Safe hw := fun safe =>
  have ⟨s, reached, stuck⟩ := stuck
  (safe s reached).1 stuck

end Boomgate.Faults
