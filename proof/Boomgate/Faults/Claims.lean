import Boomgate.Spec

/-!
# What the evidence of a fault shows

`lost` shows `Network.CanLose`, and `cycle` shows `Circle.Deadlocks`. This file holds no proof.
-/

namespace Boomgate

variable {net : Network}

/-- A hash that reads only the header. It gives each packet one of its hops. -/
structure Hash (net : Network) where
  pick : net.Header → net.Buffer → net.Buffer
  pick_mem : ∀ h b, net.next h b ≠ [] → pick h b ∈ net.next h b

/-- The routers try only the hop that the hash picks. This says nothing of sizes or of flow control. -/
def Hardware.Follows (hw : Hardware net) (hash : Hash net) : Prop :=
  ∀ p b c, hw.tries p b c ↔ c = hash.pick p.header b

/-- The network can get stuck, or misdeliver, while it holds nothing but packets with this header. -/
def Hardware.Loses (hw : Hardware net) (h : net.Header) : Prop :=
  ∃ s, Reachable hw s ∧ (∀ a, ∀ f ∈ s.flits a, f.packet.header = h) ∧ (Stuck hw s ∨ s.Misdelivers)

/-- The header is lost under some hash. It is also lost if routers may take any hop, unless the design is known
to have a `steady` hash. Both hold for all sizes and all flow control. -/
def Network.CanLose (net : Network) (steady : Bool) (h : net.Header) : Prop :=
  (∃ hash, ∀ hw : Hardware net, hw.Follows hash → hw.Loses h) ∧
  (steady = false → ∀ hw : Hardware net, hw.ChoosesAgain → hw.Loses h)

/-- Hosts send this header, or a packet that occurs can reach its destination and cause it. -/
inductive Network.Occurs (net : Network) : net.Header → Prop
  | sent {h} : net.sent h → Occurs net h
  | caused {h b k} : Occurs net h → net.Passes h b → net.reader b = some (net.dest h) → net.causes h k → Occurs net k

/-- A packet can get to buffer `b`, and wait there for `c`: its next hop, or the send queue of what it causes. -/
def Network.Waits (net : Network) (h : net.Header) (b c : net.Buffer) : Prop :=
  net.Occurs h ∧ net.Passes h b ∧
  (net.reader b = none → c ∈ net.next h b) ∧
  (net.reader b ≠ none → ∃ k, net.causes h k ∧ net.entry k = c)

/-- Some buffers, each with a packet of its own that waits for one of them.
Each packet can get to its buffer. It is not said that all can get there together. -/
structure Circle (net : Network) where
  buffers : List net.Buffer
  header : net.Buffer → net.Header
  ahead : net.Buffer → net.Buffer
  nonempty : buffers ≠ []
  waits : ∀ b ∈ buffers, net.Waits (header b) b (ahead b)
  closed : ∀ b ∈ buffers, ahead b ∈ buffers

/-- The buffer takes no further packet. -/
def Hardware.Full (hw : Hardware net) (s : State net) (b : net.Buffer) : Prop :=
  hw.size b ≤ s.used b ∨ (hw.onePacket ∧ 0 < s.used b)

def Flit.IsHead (f : Flit net) : Prop := f.index = 0 ∧ 0 < f.packet.length

/-- Each buffer of the circle is full, and no packet is half-way out of it. The circle's packet is at its front,
or in a receive queue the host owes a packet to the send queue ahead. The rest of the state may be anything. -/
def Circle.Fills (c : Circle net) (hw : Hardware net) (s : State net) : Prop :=
  ∀ b ∈ c.buffers, hw.Full s b ∧ s.link (.buffer b) = none ∧ s.link (.replies b) = none ∧
    (net.reader b = none → s.flits (.replies b) = [] ∧
      ∃ f, (s.flits (.buffer b)).head? = some f ∧ f.IsHead ∧ f.packet.header = c.header b) ∧
    (net.reader b ≠ none →
      ∃ f, (s.flits (.replies b)).head? = some f ∧ f.IsHead ∧ net.entry f.packet.header = c.ahead b)

/-- No buffer holds more than it may, and every packet has a length that is allowed. -/
def Hardware.Fits (hw : Hardware net) (s : State net) : Prop :=
  (∀ b, s.used b ≤ hw.size b ∧ (hw.onePacket → s.used b ≤ 1)) ∧ ∀ a, ∀ f ∈ s.flits a, hw.Allows f.packet

/-- Every state in which the packets fill the circle is stuck, and there is such a state. -/
def Circle.Jams (c : Circle net) (hw : Hardware net) : Prop :=
  (∀ s, c.Fills hw s → Stuck hw s) ∧ ∃ s, hw.Fits s ∧ c.Fills hw s

/-- The circle jams under some hash. Unless the design is `hashed`, it does so on any hardware of `Spec.lean`. -/
def Circle.Deadlocks (c : Circle net) (hashed : Bool) : Prop :=
  (∃ hash, ∀ hw : Hardware net, hw.Follows hash → c.Jams hw) ∧ (hashed = false → ∀ hw, c.Jams hw)

end Boomgate
