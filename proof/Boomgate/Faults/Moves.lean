import Boomgate.Faults.Claims

/-! # Steering one packet of one flit through a network that is otherwise at rest -/

namespace Boomgate.Faults

variable {net : Network} {hw : Hardware net} {s : State net} {h k : net.Header} {a : Place net} {b c : net.Buffer}

/-- Every header allows a packet of one flit, and no send queue is a receive queue. -/
structure Ordinary (net : Network) : Prop where
  longest_pos : ∀ h, net.longest h ≠ some 0
  entry_unread : ∀ h, net.reader (net.entry h) = none

/-- A whole packet of one flit. -/
def unit (h : net.Header) : Flit net := { packet := { header := h, length := 1, payload := 0 }, index := 0 }

@[simp] theorem unit_header : (unit h).packet.header = h := rfl
@[simp] theorem unit_length : (unit h).packet.length = 1 := rfl
@[simp] theorem unit_flits : (unit h).packet.flits = [unit h] := rfl

/-- A packet of one flit fits everywhere. -/
theorem allows_unit (ordinary : Ordinary net) : hw.Allows (unit h).packet := by
  refine ⟨Nat.one_pos, fun most longest => ?_, fun _ b _ => hw.size_pos b⟩
  have := ordinary.longest_pos h
  rw [unit_header] at longest
  rw [unit_length]
  grind

/-- States are equal if they agree at every place. -/
theorem state_ext {s t : State net} (flits : ∀ a, s.flits a = t.flits a) (link : ∀ a, s.link a = t.link a) : s = t := by
  cases s; cases t
  congr 1 <;> funext a
  · exact flits a
  · exact link a

/-- No packet is half-way through a hop. -/
def AtRest (s : State net) : Prop := ∀ a, s.link a = none

/-- Moving the only flit of a place is the same as putting it where it goes. -/
theorem move_unit (rest : AtRest s) (empty : s.flits a = []) :
    (s.push a [unit h]).move a (unit h) c = s.push (.buffer c) [unit h] := by
  apply state_ext <;> intro x
  · simp only [State.move, State.push, State.pop, update]
    grind
  · simp [State.move, State.push, update, unit, rest x]

/-- The only flit of a place can take any hop that it is offered into a buffer with room. -/
theorem reach_hop (reached : Reachable hw (s.push a [unit h])) (rest : AtRest s) (empty : s.flits a = [])
    (offered : hw.Offers (unit h).packet c a) (room : ¬ hw.Full s c) (apart : a ≠ .buffer c ∧ a ≠ .replies c) :
    Reachable hw (s.push (.buffer c) [unit h]) := by
  rw [← move_unit rest empty]
  have used : (s.push a [unit h]).used c = s.used c := by
    simp [State.used, State.push, update, apart.1.symm, apart.2.symm]
  refine reached.step (.head (by simp [State.push, update, empty]) (rest a) offered ⟨fun x => ?_, ?_⟩)
  · simp [State.push, rest x]
  · simp only [used, unit_length, ite_self]
    grind [Hardware.Full]

/-- A host can write a packet that it sends into a send queue with room. -/
theorem reach_entry (ordinary : Ordinary net) (reached : Reachable hw s) (rest : AtRest s) (sent : net.sent h)
    (empty : s.flits (.source (net.entry h)) = []) (room : ¬ hw.Full s (net.entry h)) :
    Reachable hw (s.push (.buffer (net.entry h)) [unit h]) :=
  reach_hop (reached.send (unit h).packet sent (allows_unit ordinary)) rest empty rfl room (by simp)

/-- A host can read the only flit of a receive queue, and then owe a packet that it causes. -/
theorem reach_reply (ordinary : Ordinary net) (reached : Reachable hw (s.push (.buffer b) [unit h]))
    (read : net.reader b ≠ none) (causes : net.causes h k) (empty : s.flits (.buffer b) = [])
    (owesNothing : s.flits (.replies b) = []) : Reachable hw (s.push (.replies b) [unit k]) := by
  have step := Step.read (hw := hw) (s := s.push (.buffer b) [unit h]) (b := b) (f := unit h) [(unit k).packet]
    (by simp [State.push, update, empty]) read (by simp [State.push, update, owesNothing])
    (by simpa using ⟨causes, allows_unit ordinary⟩)
  have popped : (s.push (.buffer b) [unit h]).pop (.buffer b) = s := by
    refine state_ext (fun x => ?_) fun _ => rfl
    simp only [State.push, State.pop, update]
    grind
  simpa [popped] using reached.step step

/-- An empty buffer has room. -/
theorem not_full_of_unused (unused : s.used b = 0) : ¬ hw.Full s b := by
  have := hw.size_pos b
  grind [Hardware.Full]

end Boomgate.Faults
