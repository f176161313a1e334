/-!
# The scratch space of a walk

A walk follows the packets of one header. It uses the marks of the walk before, so its work grows only with what it
reaches. A mark is one more than the highest level at which a packet has come to a buffer, or 0 if none has.
-/

namespace Boomgate.Flat

structure Marks (size : Nat) where
  /-- By channel×lanes+lane. -/
  lanes : Vector Nat size
  /-- One mark for all the receive queues of the destination. -/
  arrival : Nat
  /-- The lanes whose marks have risen since their hops were taken. -/
  due : Array (Fin size)
  isDue : Vector Bool size
  /-- The lanes that have a mark. -/
  seen : Array (Fin size)

variable {size : Nat}

def Marks.blank (size : Nat) : Marks size :=
  { lanes := .replicate size 0, arrival := 0, due := #[], isDue := .replicate size false, seen := #[] }

/-- Gives a lane a higher mark. -/
def Marks.raise (m : Marks size) (lane : Fin size) (mark : Nat) : Marks size :=
  let isNew := m.lanes[lane] == 0
  let wasDue := m.isDue[lane]
  { m with
    lanes := m.lanes.set lane mark
    due := if wasDue then m.due else m.due.push lane
    isDue := m.isDue.set lane true
    seen := if isNew then m.seen.push lane else m.seen }

/-- Takes off the last of the lanes that are due, which is `lane`. -/
def Marks.take (m : Marks size) (lane : Fin size) : Marks size :=
  { m with due := m.due.pop, isDue := m.isDue.set lane false }

/-- Shows `visit` each lane that is due, with its level, until none is. -/
@[specialize] def Marks.settle (visit : (lane level : Nat) → Marks size → Except String (Marks size)) :
    (fuel : Nat) → Marks size → Except String (Marks size)
  | 0, _ => .error "the levels of a packet do not settle"
  | fuel + 1, m =>
    match m.due.back? with
    | none => .ok m
    | some lane =>
      match visit lane (m.lanes[lane] - 1) (m.take lane) with
      | .ok next => settle visit fuel next
      | .error why => .error why

def Marks.clear (m : Marks size) : Marks size :=
  let lanes := m.seen.foldl (fun lanes (lane : Fin size) => lanes.set lane 0) m.lanes
  { m with lanes, arrival := 0, seen := #[] }

end Boomgate.Flat
