import Boomgate.Faults.Fill
import Boomgate.Machine.Safety

/-!
# The specification is not vacuous

Three small networks that do get stuck: a ring, a protocol whose classes share their queues, and a hashed routing.
-/

namespace Boomgate.Examples
open Faults

/-- Router `r` has one host, and one channel, which leads to router `r + 1`. -/
inductive Buffer
  | send (r : Fin 3)
  | channel (r : Fin 3)
  | receive (r : Fin 3)
  deriving DecidableEq

/-- A one-way ring of three routers without restrictions. A header is a source and a destination. -/
abbrev ring : Network where
  Header := Fin 3 × Fin 3
  Buffer := Buffer
  Host := Fin 3
  entry h := .send h.1
  next h
    | .send r => [if r = h.2 then .receive r else .channel r]
    | .channel r => [if r + 1 = h.2 then .receive (r + 1) else .channel (r + 1)]
    | .receive _ => []
  reader
    | .receive r => some r
    | _ => none
  dest h := h.2
  sent _ := True
  causes _ _ := False
  longest _ := none

def Buffer.router : Buffer → Fin 3
  | .send r | .channel r | .receive r => r

/-- A router that has just one hop for a packet tries it. -/
theorem tries_only {net : Network} (hw : Hardware net) {p b c} (only : net.next p.header b = [c]) : hw.tries p b c := by
  simpa [only] using hw.tries_some p b

/-- Each channel holds a packet from its own router that has one more channel to go. -/
def ringCircle : Circle ring where
  buffers := [.channel 0, .channel 1, .channel 2]
  header b := (b.router, b.router + 2)
  ahead b := .channel (b.router + 1)
  nonempty := nofun
  closed := by decide
  waits b mem := ⟨.sent trivial, .hop .entry rfl (by decide +revert), by decide +revert, by
    simp only [false_and, exists_false]; decide +revert⟩

/-- **The ring of three gets stuck** on any hardware: with any buffer sizes, under wormhole and under cut-through. -/
theorem ring_gets_stuck (hw : Hardware ring) : ∃ s, Reachable hw s ∧ Stuck hw s :=
  exists_stuck (c := ringCircle) ⟨nofun, fun _ => rfl⟩ (HasNoChoice.keepsTo (by unfold HasNoChoice; decide) hw) <|
    allDirect_of_forall fun b mem => ⟨trivial, .inr
      ⟨by decide +revert, rfl, by clear hw; decide +revert, tries_only hw (by clear hw; decide +revert)⟩⟩

theorem ring_not_safe (hw : Hardware ring) : ¬ Safe hw := not_safe_of_stuck (ring_gets_stuck hw)

/-- The ring, where a packet in a channel may also take an express link straight to its destination. -/
abbrev expressRing : Network :=
  { ring with
    next := fun h b => match b with
      | .channel _ => .receive h.2 :: ring.next h b
      | _ => ring.next h b }

def Buffer.stage : Buffer → Nat
  | .send _ => 0
  | .channel _ => 1
  | .receive _ => 2

/-- Every packet has a hop that goes forward, so `drain` and `escape` hold if blocked packets choose again. -/
def expressRanking : Ranking expressRing where
  reach h b := ring.reader b = none ∨ b = .receive h.2
  rank := Buffer.stage
  level _ := Buffer.stage
  buffers := (List.finRange 3).flatMap fun r => [.send r, .channel r, .receive r]
  top := 3
  listed {_ b} _ := by cases b <;> simp
  level_lt_top {_ b} _ := by cases b <;> simp [Buffer.stage]
  rank_le_level _ := Nat.le_refl _
  reach_sent _ := .inl rfl
  reach_next {h b c} _ _ next := by cases b <;> grind
  forward {h b} _ unread := by cases b <;> simp at unread ⊢ <;> grind [Buffer.stage]
  arrives {h b host} reach read := by grind
  caused _ _ := False.elim

/-- So the express ring is safe, if blocked packets choose again. -/
theorem express_safe (hw : Hardware expressRing) (again : hw.ChoosesAgain) (whole : hw.cutThrough) : Safe hw :=
  expressRanking.safe_of_drain again (.inl whole)

/-- The ring's circle is still there. -/
def expressCircle : Circle expressRing where
  buffers := ringCircle.buffers
  header := ringCircle.header
  ahead := ringCircle.ahead
  nonempty := nofun
  closed := by decide
  waits b mem := ⟨.sent trivial, .hop .entry rfl (by decide +revert), by decide +revert, by
    simp only [false_and, exists_false]; decide +revert⟩

/-- **A ranking is not enough under a hash.** The theorems of `drain` and `escape` do need `ChoosesAgain`. -/
theorem express_gets_stuck :
    ∃ hash, ∀ hw : Hardware expressRing, hw.Follows hash → ∃ s, Reachable hw s ∧ Stuck hw s :=
  (exists_keeping_hash expressCircle).imp fun _ keeps hw follows =>
    exists_stuck ⟨nofun, fun _ => rfl⟩ (keeps hw follows) <| allDirect_of_forall fun b mem => ⟨trivial, .inr
      ⟨by clear follows hw keeps; decide +revert, rfl, by clear follows hw keeps; decide +revert,
        tries_only hw (by clear follows hw keeps; decide +revert)⟩⟩

/-- Two hosts, joined back to back, each have one send queue and one receive queue. -/
inductive Queue
  | send (host : Bool)
  | receive (host : Bool)
  deriving DecidableEq

structure Message where
  source : Bool
  isRequest : Bool
  deriving DecidableEq

/-- Both hosts send requests, and answer each with a reply. The two classes share their queues. -/
abbrev sharedQueues : Network where
  Header := Message
  Buffer := Queue
  Host := Bool
  entry m := .send m.source
  next _
    | .send host => [.receive !host]
    | .receive _ => []
  reader
    | .send _ => none
    | .receive host => some host
  dest m := !m.source
  sent m := m.isRequest
  causes m reply := m.isRequest ∧ reply = { source := !m.source, isRequest := false }
  longest _ := some 1

/-- Requests fill all four queues, and neither host has room for its reply. -/
def queueCircle : Circle sharedQueues where
  buffers := [.send false, .send true, .receive false, .receive true]
  header
    | .send host => { source := host, isRequest := true }
    | .receive host => { source := !host, isRequest := true }
  ahead
    | .send host => .receive !host
    | .receive host => .send host
  nonempty := nofun
  closed := by decide
  waits
    | .send _, _ => ⟨.sent rfl, .entry, by simp, by simp⟩
    | .receive _, _ => ⟨.sent rfl, .hop .entry rfl (by simp), by simp, by simp⟩

/-- **Hosts' queues count.** The routes have no cycle, and yet the protocol gets stuck on any hardware. -/
theorem sharedQueues_get_stuck (hw : Hardware sharedQueues) : ∃ s, Reachable hw s ∧ Stuck hw s :=
  exists_stuck (c := queueCircle) ⟨nofun, fun _ => rfl⟩ (HasNoChoice.keepsTo (by unfold HasNoChoice; decide) hw)
    ⟨⟨rfl, .inl rfl⟩, ⟨rfl, .inl rfl⟩,
      ⟨rfl, .inr ⟨by decide, rfl, by decide, tries_only hw rfl⟩⟩,
      ⟨rfl, .inr ⟨by decide, rfl, by decide, tries_only hw rfl⟩⟩, trivial⟩

end Boomgate.Examples
