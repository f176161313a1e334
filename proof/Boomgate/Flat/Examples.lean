import Boomgate.Flat.Check

/-! # Small designs that each rule accepts and rejects -/

namespace Boomgate.Flat.Examples

/-- Which of `order`, `drain` and `escape` accept. -/
def accepting (d : Design) (routing : Routing) (order : Array Nat) : List Forward :=
  [.order, .drain, .escape].filter fun method => (check method d routing order).isOk

def why (result : Except String Unit) : String := match result with | .ok () => "" | .error text => text

def header (dest : Nat) (senders : Array (Nat × Nat)) : Header := { (default : Header) with dest, senders }

/-- A one-way ring in which all send to all. Port 0 of a router has its terminal, and port 1 the next router. -/
def ring (routers lanes : Nat) : Design where
  lanes
  channels := (Array.range routers).map fun r =>
    { source := r, sourcePort := 1, target := (r + 1) % routers, targetPort := 2 }
  terminals := (Array.range routers).map fun r => { router := r, port := 0, host := r }
  exits := (Array.range routers).map fun r => #[.terminal r, .channel r]
  headers := (Array.range routers).map (header · #[(0, routers - 1)])
  ways := #[]
  rules := #[]
  batches := #[]
  hashed := false
  steady := false
  onlyWormhole := false
  hasQueues := false
  multicasts := #[]

def withFlits (d : Design) (flits : Nat) : Design := { d with headers := d.headers.map ({ · with flits }) }

/-! ## Hops -/

def oneLane : Routing := fun dest router _ => if dest = router then #[0] else #[1]

/-- Of two lanes, a packet takes lane 1 once it need not pass router 0 again. -/
def dateline : Routing := fun dest router _ => if dest = router then #[0] else if router < dest then #[3] else #[2]

def datelineOrder := #[0, 2, 4, 1, 3, 5]

#guard accepting (ring 3 1) oneLane #[0, 1, 2] = []
#guard accepting (ring 3 2) dateline datelineOrder = [.order, .drain, .escape]
#guard accepting { ring 3 2 with hashed := true } dateline datelineOrder = [.order]
#guard why (checkOrder (ring 3 2) dateline #[0, 4, 2, 1, 3, 5]) =
  "a packet for terminal 0 (header 0) goes backwards in the order at router 2"

-- Only what a packet can reach counts.
#guard accepting { ring 3 1 with headers := #[header 0 #[(1, 2)], header 1 #[(0, 0)]] } oneLane #[0, 1, 2] =
  [.order, .drain, .escape]

/-- The dateline on two of three lanes, and the third at will. -/
def adaptive : Routing := fun dest router _ =>
  if dest = router then #[0] else if router < dest then #[5, 4] else #[5, 3]

def adaptiveOrder := #[2, 5, 8, 11] ++ #[0, 3, 6, 9] ++ #[1, 4, 7, 10]

#guard accepting (ring 4 3) adaptive adaptiveOrder = [.drain, .escape]
#guard accepting { ring 4 3 with onlyWormhole := true } adaptive adaptiveOrder = [.escape]
#guard accepting (withFlits { ring 4 3 with onlyWormhole := true } 1) adaptive adaptiveOrder = [.drain, .escape]

/-- Terminal 0 sends to 3. From lane 0 a packet may step back to lane 1, and must then stay on it. -/
def stepsBack : Routing := fun _ router input =>
  if router = 3 then #[0] else if router = 0 then #[2] else if input % 2 = 0 then #[2, 3] else #[3]

def line : Design := { ring 4 2 with headers := #[header 3 #[(0, 0)]] }

-- Buffer 5 comes before buffer 0, which a long packet may still hold.
#guard accepting line stepsBack #[3, 5, 0, 2, 4, 1, 6, 7] = [.drain]
#guard accepting (withFlits line 1) stepsBack #[3, 5, 0, 2, 4, 1, 6, 7] = [.drain, .escape]
#guard accepting line stepsBack #[3, 0, 5, 2, 4, 1, 6, 7] = [.drain, .escape]

/-! ## Lost packets and bad evidence -/

def lineOrder := Array.range 8

#guard why (checkDrain line (fun _ _ _ => #[99]) lineOrder) =
  "a packet for terminal 3 (header 0) is dropped at router 0"
#guard why (checkDrain line (fun _ router _ => if router = 3 then #[0] else #[2, 0]) lineOrder) =
  "a packet for terminal 3 (header 0) reaches the wrong host at router 0"
#guard why (checkOrder { line with terminals := line.terminals.map ({ · with host := 0 }) }
    (fun _ _ _ => #[0]) lineOrder) =
  "a packet for terminal 3 (header 0) reaches the wrong port of its host at router 0"
#guard why (checkOrder (ring 3 1) oneLane #[0, 1]) = "the order lists 2 buffers, but there are 3"
#guard why (checkOrder (ring 3 1) oneLane #[0, 1, 1]) = "the order names buffer 1 twice"
#guard why (checkOrder (ring 3 1) oneLane #[0, 1, 3]) = "the order names buffer 3, which does not exist"
#guard why (checkOrder { ring 3 1 with headers := #[header 0 #[]] } oneLane #[0, 1, 2]) =
  "no host sends to another, so there is nothing to prove"

/-! ## Hosts' queues -/

/-- Two hosts ask each other, by headers 0 and 1, and reply by headers 2 and 3 from the given send queue. -/
def requests (replyQueue : Nat) : Design :=
  { ring 2 2 with
    hasQueues := true
    headers := #[
      { header 0 #[(1, 1)] with causes := #[0] }, { header 1 #[(0, 0)] with causes := #[1] },
      { header 0 #[] with sendQueue := replyQueue }, { header 1 #[] with sendQueue := replyQueue }]
    batches := #[{ sender := 0, headers := #[3] }, { sender := 1, headers := #[2] }] }

def replyLane (lane : Nat) : Routing := fun number router _ =>
  #[(if number % 2 = router then 0 else 2) + if number < 2 then 0 else lane]

def classOrder := #[0, 2, 4, 6, 1, 3, 5, 7]

#guard accepting (requests 1) (replyLane 1) classOrder = [.order, .drain, .escape]
#guard accepting (requests 1) (replyLane 0) classOrder = []
-- A reply can wait behind a request in a shared send queue.
#guard accepting (requests 0) (replyLane 1) classOrder = []
-- A batch that no message causes does not count.
#guard accepting { requests 1 with batches := (requests 1).batches.push { sender := 0, headers := #[1] } }
  (replyLane 1) classOrder = [.order, .drain, .escape]
-- What a reply causes does.
#guard accepting { requests 1 with headers := (requests 1).headers.modify 2 ({ · with causes := #[0] }) }
  (replyLane 1) classOrder = []

end Boomgate.Flat.Examples
