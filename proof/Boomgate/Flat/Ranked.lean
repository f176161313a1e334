import Boomgate.Flat.CheckProof
import Boomgate.Machine.Ranking
import Boomgate.Multicast.Safety
import Boomgate.Sums

/-! # The marks of a checked design make a `Ranking` -/

namespace Boomgate.Flat

def Design.entry (d : Design) (flow : Flow) : Buffer := .send (d.hostOf flow.source) d.headers[flow.header]!.sendQueue

/-- All buffers that a checked design can use. -/
def Design.buffers (d : Design) : List Buffer :=
  (List.range d.laneCount).map .lane ++
  (List.range d.headers.size).flatMap fun header =>
    (List.range d.terminals.size).map (d.entry ⟨·, header⟩) ++
    (d.hostOf (d.destOf header) :: List.range d.terminals.size).flatMap fun host =>
      (List.range d.lanes).map (.receive host)

/-- Something that is above `f` on all of a list. -/
def above {α : Type} (items : List α) (f : α → Nat) : Nat := (items.map f).sum + 1

/-- `above` is above. -/
theorem lt_above {α : Type} {items : List α} {a : α} (f : α → Nat) (listed : a ∈ items) : f a < above items f :=
  Nat.lt_succ_of_le (le_sum f listed)

namespace Walker.Checked

variable {w : Walker} (C : w.Checked)

/-- A flow can be in its send queue, and in the buffers that its header has marked. -/
def Reach (flow : Flow) (b : Buffer) : Prop :=
  C.senders.Has flow ∧ (b = w.design.entry flow ∨ w.rank b < w.mark flow.header (C.marks flow.header) b)

def level (header : Nat) : Buffer → Nat
  | .send host queue => w.rank (.send host queue)
  | b => w.mark header (C.marks header) b - 1

variable {C} {flow : Flow} {b c : Buffer}

/-- A marked buffer has the level below its mark. -/
theorem level_of_marked {header n} (marked : n < w.mark header (C.marks header) b) : n ≤ C.level header b := by
  cases b <;> grind [level, mark]

/-- A flow is in its send queue, in a marked lane, or in a receive queue of its destination. -/
theorem Reach.cases (reach : C.Reach flow b) :
    b = w.design.entry flow ∨
    (∃ i : Fin w.design.laneCount, b = .lane i ∧ (C.marks flow.header).lanes[i] ≠ 0) ∨
    ∃ host, ∃ lane < w.design.lanes, b = .receive host lane ∧ w.design.isFor flow.header host ∧
      C.level flow.header b < (C.marks flow.header).arrival := by
  refine reach.2.imp_right fun marked => ?_
  cases b with
  | lane number => exact .inl ⟨⟨number, by grind [mark]⟩, rfl, by grind [mark]⟩
  | receive host lane => exact .inr ⟨host, lane, by grind [mark, level]⟩
  | _ => simp [mark] at marked

/-- The rule holds wherever a flow can be, short of a receive queue. -/
theorem Reach.obeys (reach : C.Reach flow b) (inside : (w.design.network w.routing).reader b = none) :
    w.Obeys flow.header (C.level flow.header b) (C.marks flow.header) (w.design.next w.routing flow b)
      (w.design.detours w.opens flow b) := by
  have walked := C.walked reach.1
  obtain rfl | ⟨i, rfl, marked⟩ | ⟨_, _, _, rfl, _⟩ := reach.cases
  · exact (walked.sources flow.source reach.1).2
  · have : C.level flow.header (.lane i) = (C.marks flow.header).lanes[i] - 1 := by simp [level, mark]
    exact this ▸ walked.lanes.holds i marked
  · cases inside

/-- A flow can only be in a buffer of the list. -/
theorem Reach.listed (reach : C.Reach flow b) : b ∈ w.design.buffers := by
  have header := C.exist reach.1
  have source := ((C.walked reach.1).sources flow.source reach.1).1
  simp only [Design.buffers, List.mem_append, List.mem_map, List.mem_flatMap, List.mem_range]
  obtain rfl | ⟨i, rfl, _⟩ | ⟨host, lane, exists_, rfl, isFor, _⟩ := reach.cases
  · exact .inr ⟨_, header, .inl ⟨_, source, rfl⟩⟩
  · exact .inl ⟨i, i.2, rfl⟩
  · exact .inr ⟨_, header, .inr ⟨host, by grind [Design.isFor], _, exists_, rfl⟩⟩

/-- Every hop leads to where the flow can be. -/
theorem Reach.next (reach : C.Reach flow b) (inside : (w.design.network w.routing).reader b = none)
    (hop : c ∈ w.design.next w.routing flow b) : C.Reach flow c :=
  ⟨reach.1, .inr (Nat.lt_of_le_of_lt (Nat.le_max_left ..) ((reach.obeys inside).2.1 _ hop).2)⟩

theorem Reach.rank_le_level (reach : C.Reach flow b) : w.rank b ≤ C.level flow.header b :=
  reach.2.elim (fun entry => entry ▸ Nat.le_refl _) level_of_marked

/-- A flow that is no group's ends only at its destination. -/
theorem Reach.arrives {host : Nat} (reach : C.Reach flow b) (reads : (w.design.network w.routing).reader b = some host)
    (unicast : w.design.isGroup flow.header = false) : host = w.design.hostOf (w.design.destOf flow.header) := by
  obtain rfl | ⟨_, rfl, _⟩ | ⟨_, _, _, rfl, isFor, _⟩ := reach.cases <;> cases reads
  simpa [Design.isFor, unicast] using isFor

/-- What a flow causes can be in its send queue, which ranks higher. -/
theorem Reach.caused {effect : Flow} (reach : C.Reach flow b) (reads : (w.design.network w.routing).reader b ≠ none)
    (causes : (w.design.network w.routing).causes flow effect) :
    C.Reach effect (w.design.entry effect) ∧ C.level flow.header b < w.rank (w.design.entry effect) := by
  obtain rfl | ⟨_, rfl, _⟩ | ⟨_, _, _, _, _, below⟩ := reach.cases
  · exact absurd rfl reads
  · exact absurd rfl reads
  · have ⟨has, waits⟩ := C.caused reach.1 (Nat.ne_zero_of_lt below) causes
    exact ⟨⟨has, .inl rfl⟩, Nat.lt_of_lt_of_le below waits⟩

/-- Without multicast, no flow that occurs is a group's. -/
theorem Reach.unicast (reach : C.Reach flow b) (plain : w.design.hasMulticast = false) :
    w.design.isGroup flow.header = false := by
  have exists_ := C.exist reach.1
  simp only [Design.hasMulticast, Bool.or_eq_false_iff, Array.any_eq_false] at plain
  simpa only [Design.isGroup, getElem!_pos, exists_, Bool.not_eq_true] using plain.2 _ exists_

def ranking (C : w.Checked) (plain : w.design.hasMulticast = false) : Ranking (w.design.network w.routing) where
  reach := C.Reach
  rank := w.rank
  level flow := C.level flow.header
  buffers := w.design.buffers
  top := above (List.range w.design.headers.size) fun header => above w.design.buffers (C.level header)
  listed := Reach.listed
  level_lt_top reach := Nat.lt_trans (lt_above _ reach.listed)
    (lt_above (fun header => above w.design.buffers (C.level header)) (List.mem_range.mpr (C.exist reach.1)))
  rank_le_level := Reach.rank_le_level
  reach_sent sent := ⟨C.sent sent, .inl rfl⟩
  reach_next := Reach.next
  forward reach inside := (reach.obeys inside).1 (reach.unicast plain)
  arrives reach reads := reach.arrives reads (reach.unicast plain)
  caused := Reach.caused

/-- Under `order`, the marks also serve a design with multicast. -/
def order (C : w.Checked) (method : w.method = .order) :
    Multicast.Order (w.design.network w.routing) (w.design.isGroup ·.header) where
  reach := C.Reach
  rank := w.rank
  buffers := w.design.buffers
  top := above w.design.buffers w.rank
  listed reach := ⟨reach.listed, lt_above _ reach.listed⟩
  reach_sent sent := ⟨C.sent sent, .inl rfl⟩
  forward reach inside hop :=
    ⟨reach.next inside hop, Nat.lt_of_le_of_lt reach.rank_le_level (((reach.obeys inside).2.1 _ hop).1 method)⟩
  routed reach inside unicast :=
    ((reach.obeys inside).1 (Bool.eq_false_iff.mpr unicast)).elim fun _ hop => List.ne_nil_of_mem hop.1
  arrives reach reads unicast := reach.arrives reads (Bool.eq_false_iff.mpr unicast)
  caused reach reads causes := (reach.caused reads causes).imp_right (Nat.lt_of_le_of_lt reach.rank_le_level)

variable {plain : w.design.hasMulticast = false}

/-- Under `order`, every hop goes forward. -/
theorem allForward (C : w.Checked) (method : w.method = .order) : (C.ranking plain).AllForward :=
  fun reach inside hop => ((Reach.obeys reach inside).2.1 _ hop).1 method

/-- Under `escape`, a packet that may have several flits keeps its level. -/
theorem keepsLevels (C : w.Checked) (method : w.method = .escape) : (C.ranking plain).KeepsLevels := by
  intro (flow : Flow) b c reach inside hop long
  have several : w.design.headers[flow.header]!.flits ≠ 1 := fun one => long (by simp [Design.network, one])
  have marked := ((Reach.obeys reach inside).2.1 c hop).2
  rw [carried, if_pos ⟨method, several⟩] at marked
  exact level_of_marked (Nat.lt_of_le_of_lt (Nat.le_max_right ..) marked)

/-- If every header has one flit, so has every packet that can occur. -/
theorem oneFlit (C : w.Checked) (short : ∀ header ∈ w.design.headers, header.flits = 1) (flow : Flow) (b : Buffer)
    (reach : (C.ranking plain).reach flow b) : (w.design.network w.routing).longest flow = some 1 := by
  have exists_ := C.exist reach.1
  simp [Design.network, exists_, short _ (Array.getElem_mem exists_)]

end Boomgate.Flat.Walker.Checked
