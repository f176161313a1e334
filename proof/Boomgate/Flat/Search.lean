import Boomgate.Flat.Walk

/-!
# Finding the ranks

Nothing here is trusted. A buffer ranks at twice its place in the order. That leaves room for each send queue just
above the last receive queue that can wait for it.
-/

namespace Boomgate.Flat

/-- The ranks of an order, which must list every buffer once. -/
def Design.ranksOf (d : Design) (order : Array Nat) : Except String (Array Nat) := do
  let count := d.laneCount + if d.hasQueues then d.terminals.size * d.lanes else 0
  if order.size ≠ count then throw s!"the order lists {order.size} buffers, but there are {count}"
  let mut ranks := Array.replicate count 0
  let mut rank := 0
  for buffer in order do
    rank := rank + 2
    match ranks[buffer]? with
    | none => throw s!"the order names buffer {buffer}, which does not exist"
    | some 0 => ranks := ranks.setIfInBounds buffer rank
    | some _ => throw s!"the order names buffer {buffer} twice"
  return ranks

/--
For each batch, the highest mark with which one of its causes arrives, or 0 if none does.

If the rule holds, then from every level a packet can go on to a receive queue that ranks higher. So that mark depends
only on the queues that it can reach, and each sender of a header is followed just once, by the weakest rule.
-/
def Walker.findWaits (w : Walker) : Except String (Array Nat) := do
  let d := w.design
  if d.batches.isEmpty then return #[]
  let weakest := { w with method := .drain }
  let mut waits := Array.replicate d.batches.size 0
  let mut marks := Marks.blank d.laneCount
  let mut unwalked := d.headers.map (·.senders)
  let mut due := Array.range d.headers.size
  -- Each round but the last finds a new batch.
  for _ in [0:d.batches.size + 1] do
    let round := due
    due := #[]
    for header in round do
      let causes := d.headers[header]!.causes
      if causes.isEmpty then continue
      marks ← weakest.walk header (unwalked.getD header #[]) marks
      unwalked := unwalked.setIfInBounds header #[]
      let arrival := marks.arrival
      marks := marks.clear
      for number in causes do
        let some batch := d.batches[number]? | continue
        if waits[number]! = 0 ∧ arrival ≠ 0 then
          for effect in batch.headers do
            if unwalked[effect]?.any (·.isEmpty) then due := due.push effect
            unwalked := unwalked.modify effect (·.push (batch.sender, batch.sender))
        waits := waits.modify number (max arrival)
  return waits

/-- A send queue ranks with the highest mark that waits for a packet in it. -/
def Design.sendRanksOf (d : Design) (waits : Array Nat) : Std.HashMap Nat Nat := Id.run do
  let mut ranks := {}
  for batch in d.batches, wait in waits do
    let some terminal := d.terminals[batch.sender]? | continue
    for number in batch.headers do
      let some header := d.headers[number]? | continue
      let key := d.sendKey terminal.host header.sendQueue
      if ranks.getD key 0 < wait then ranks := ranks.insert key wait
  return ranks

end Boomgate.Flat
