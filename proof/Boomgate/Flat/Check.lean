import Boomgate.Flat.Search

/-! # The checks of `order`, `drain` and `escape` for a flat design -/

namespace Boomgate.Flat

/-- By header, the runs of terminals that send it. -/
abbrev Senders := Array (Array (Nat × Nat))

/-- Adds the sender of a batch to one of its headers, whose send queue must rank above what waits for it. -/
def Walker.addSender (w : Walker) (sender wait : Nat) (senders : Senders) (header : Nat) : Except String Senders :=
  if header < senders.size ∧ wait ≤ w.entryRank sender header then .ok (senders.modify header (·.push (sender, sender)))
  else .error s!"terminal {sender} cannot send header {header} in a batch"

/-- Who sends each header, unprompted or in a batch that something waits for. -/
def Walker.allSenders (w : Walker) (waits : Array Nat) : Except String Senders :=
  let addBatch (senders : Senders) (number : Nat) :=
    let batch := w.design.batches[number]!
    let wait := waits.getD number 0
    if wait = 0 then .ok senders else batch.headers.foldlM (w.addSender batch.sender wait) senders
  foldRange addBatch 0 waits.size (w.design.headers.map (·.senders))

/-- Walks one header, and confirms that `waits` allows for its arrival. It leaves the marks blank. -/
def Walker.checkHeader {size : Nat} (w : Walker) (waits : Array Nat) (senders : Senders) (m : Marks size)
    (header : Nat) : Except String (Marks size) := do
  let m ← w.walk header (senders.getD header #[]) m
  if w.design.headers[header]!.causes.all (m.arrival ≤ waits.getD · 0) then .ok m.clear
  else .error s!"header {header} causes a batch that does not come after it"

/-- The proved pass. It holds whatever the ranks and `waits` are. -/
def Walker.checkAll (w : Walker) (waits : Array Nat) : Except String Unit := do
  let senders ← w.allSenders waits
  let _ ← foldRange (w.checkHeader waits senders) 0 w.design.headers.size (.blank w.design.laneCount)

/-- Some header has a sender. Otherwise any order would do. -/
def Design.hasTraffic (d : Design) : Bool := d.headers.any (·.senders.any fun (first, last) => first ≤ last)

/-- Rejects a design that the method says nothing about, or whose routers are known to break its conditions. -/
def Design.suits (d : Design) (method : Forward) : Except String Unit := do
  if method ≠ .order && (d.hashed || d.steady) then
    throw "a packet that a hash routes does not choose again, so every hop must go forward"
  if method = .drain && d.onlyWormhole && d.headers.any (·.flits ≠ 1) then
    throw "the design's routers use wormhole flow control, and the argument needs that flow control is cut-through"
  if !d.hasTraffic then throw "no host sends to another, so there is nothing to prove"

def checkRule (method : Forward) (d : Design) (routing : Routing) (order : Array Nat) (opens : Opens) :
    Except String Unit := do
  d.suits method
  let ranks ← d.ranksOf order
  let w : Walker := { design := d, routing, opens, method, ranks, sendRanks := {} }
  let waits ← w.findWaits
  { w with sendRanks := d.sendRanksOf waits }.checkAll waits

/-- The check of a design without multicast. -/
def check (method : Forward) (d : Design) (routing : Routing) (order : Array Nat) (opens : Opens := fun _ _ _ => #[]) :
    Except String Unit :=
  if d.hasMulticast then .error "the design has multicast" else checkRule method d routing order opens

/-- `order` for a design with multicast, under cut-through. -/
def checkMulticast (d : Design) (routing : Routing) (order : Array Nat) : Except String Unit :=
  if d.onlyWormhole && d.hasLongMulticast then
    .error "the design's routers use wormhole flow control, and multicast needs that flow control is cut-through"
  else checkRule .order d routing order fun _ _ _ => #[]

def checkOrder (d : Design) (routing : Routing) (order : Array Nat) : Except String Unit :=
  check .order d routing order

def checkDrain (d : Design) (routing : Routing) (order : Array Nat) : Except String Unit :=
  check .drain d routing order

def checkEscape (d : Design) (routing : Routing) (order : Array Nat) : Except String Unit :=
  check .escape d routing order

end Boomgate.Flat
