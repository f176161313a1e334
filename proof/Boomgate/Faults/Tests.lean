import Boomgate.Faults.Check
import Boomgate.Flat.Examples

/-! # Evidence that `cycle` and `lost` accept and reject -/

namespace Boomgate.Faults.Tests
open Flat Flat.Examples

def packet (source header : Nat) (path : Array Nat) (onward : Array (Nat × Nat) := #[]) : Witness :=
  { source, header, path, onward, hasSibling := false }

/-! ## Cycles of channels -/

def threePackets := #[packet 0 2 #[0], packet 1 0 #[1], packet 2 1 #[2]]

#guard why (checkCycle (ring 3 1) oneLane threePackets) = ""
#guard why (checkCycle (ring 3 1) oneLane #[]) = "there are no packets"
#guard why (checkCycle (ring 3 1) oneLane threePackets.pop) = "packet 1 is not held by the others"
#guard why (checkCycle (ring 3 1) oneLane (threePackets.push (packet 0 2 #[0]))) = "two packets lie in the same buffer"
#guard why (checkCycle (ring 3 1) oneLane #[packet 0 2 #[1]]) = "header 2 from terminal 0 cannot enter buffer 1"
#guard why (checkCycle (ring 3 1) oneLane #[packet 0 2 #[]]) = "the packet from terminal 0 lies in no buffer"
#guard why (checkCycle (ring 3 1) oneLane #[packet 0 9 #[0]]) = "terminal 0 sends no unicast packet with header 9"
#guard !(checkCycle (ring 3 1) oneLane (threePackets.map ({ · with hasSibling := true }))).isOk

def eitherLane : Routing := fun dest router _ => if dest = router then #[0] else #[2, 3]
def onLaneZero := #[packet 0 2 #[0], packet 1 0 #[2], packet 2 1 #[4]]

-- A packet that has a choice is held only if a hash makes it.
#guard why (checkCycle (ring 3 2) eitherLane onLaneZero) = "packet 0 is not held by the others"
#guard why (checkCycle { ring 3 2 with hashed := true } eitherLane onLaneZero) = ""

def withGroup : Flat.Design :=
  { ring 3 1 with headers := (ring 3 1).headers.push { header 0 #[(0, 2)] with dest := none } }

#guard !involvesGroup withGroup threePackets && (checkCycle withGroup oneLane threePackets).isOk
#guard involvesGroup withGroup #[packet 0 3 #[0]] && involvesGroup withGroup #[packet 0 2 #[0] #[(2, 3)]]

/-! ## Cycles through hosts' queues -/

/-- Two hosts. Headers 0 and 1 are requests for them, and 2 and 3 replies. Buffers 2 and 3 are receive queues. -/
def protocol (replyQueue : Nat) : Flat.Design :=
  { ring 2 1 with
    hasQueues := true
    headers := #[{ header 0 #[(1, 1)] with causes := #[0] }, { header 1 #[(0, 0)] with causes := #[1] },
      { header 0 #[] with sendQueue := replyQueue }, { header 1 #[] with sendQueue := replyQueue }]
    batches := #[{ sender := 0, headers := #[3] }, { sender := 1, headers := #[2] }] }

def byHost : Routing := fun header => oneLane (header % 2)

/-- Requests fill both channels and both receive queues, which wait to see these headers sent. -/
def waitingFor (atZero atOne : Nat) :=
  #[packet 0 1 #[0], packet 1 0 #[1], packet 1 0 #[1, 2] #[(0, atZero)], packet 0 1 #[0, 3] #[(1, atOne)]]

#guard why (checkCycle (protocol 0) byHost (waitingFor 3 2)) = ""
-- A reply waits behind a request only if they share a send queue.
#guard why (checkCycle (protocol 0) byHost (waitingFor 1 0)) = ""
#guard why (checkCycle (protocol 1) byHost (waitingFor 1 0)) = "buffer 2 does not wait for header 1 from terminal 0"
-- Nothing makes host 0 send header 2.
#guard why (checkCycle (protocol 0) byHost (waitingFor 2 2)) = "buffer 2 does not wait for header 2 from terminal 0"

/-! ## Lost packets -/

def dropsAtOne : Routing := fun dest router input => if router = 1 then #[] else oneLane dest router input
def mayLeaveEarly : Routing := fun _ _ _ => #[0, 1]
def neverLeaves : Routing := fun _ _ _ => #[1]
def mayGoRound : Routing := fun dest router _ => if dest = router then #[0, 1] else #[1]

#guard why (checkLost (ring 3 1) oneLane #[packet 0 2 #[0]]) = "header 2 from terminal 0 can reach its destination"
#guard why (checkLost (ring 3 1) dropsAtOne #[packet 0 2 #[0]]) = ""
#guard why (checkLost (ring 3 1) dropsAtOne threePackets) = "one lost packet is needed"
#guard why (checkLost (ring 3 1) mayLeaveEarly #[packet 0 2 #[0]]) = ""
#guard why (checkLost (ring 3 1) neverLeaves #[packet 0 2 #[]]) = ""

-- A packet that may go round is lost only if a steady hash has sent it round once.
#guard (checkLost { ring 3 1 with hashed := true, steady := true } mayGoRound #[packet 0 2 #[0, 1, 2, 0]]).isOk
#guard !(checkLost { ring 3 1 with hashed := true, steady := true } mayGoRound #[packet 0 2 #[0, 1, 2]]).isOk
#guard !(checkLost { ring 3 1 with hashed := true } mayGoRound #[packet 0 2 #[0, 1, 2, 0]]).isOk

def dropsReplies : Routing := fun header router input => if 2 ≤ header then #[] else byHost header router input

#guard (checkLost (protocol 0) dropsReplies #[packet 0 1 #[0, 3] #[(1, 2)]]).isOk
#guard !(checkLost (protocol 0) dropsReplies #[packet 0 1 #[0, 3]]).isOk

/-! ## Full meshes -/

def climbing := Mesh.Table.ofRanks 3 fun a b => 3 * a + b
def unrestricted : Mesh.Table := { climbing with legal := fun src via dst => src != via && via != dst }
def cut : Mesh.Table := { climbing with linked := fun a b => a != b && (a, b) != (0, 1) && (a, b) != (2, 1) }

#guard why (checkTableCycle unrestricted #[1, 5, 6]) = ""
#guard why (checkTableCycle unrestricted #[]) = "the cycle is empty"
#guard why (checkTableCycle unrestricted #[1, 3]) = "no legal detour takes buffer 1 and then buffer 3"
#guard why (checkTableCycle climbing #[1, 5, 6]) = "no legal detour takes buffer 6 and then buffer 1"

#guard why (checkTableLost cut (some (2, 1))) = ""
#guard why (checkTableLost cut (some (1, 2))) = "no packet from 1 to 2 lacks a route"
#guard why (checkTableLost cut (some (1, 3))) = "the table has no pair 1→3"

end Boomgate.Faults.Tests
