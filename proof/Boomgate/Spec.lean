/-!
# What "deadlock-free" means

This file defines a network of finite FIFO buffers, the steps that it can take, and what it means to be stuck.
It holds no proof. `Theorems.lean` says what is proved about it.

A flit on a wire counts as in the buffer ahead, and a freed slot can be used at once. Steps happen in any order,
so a slow wire or a late credit is just a step that is taken later. So is a link that another lane is using: lanes must
take turns on it flit by flit. Each queue of a host has a lane of its own to or from its router.
-/

namespace Boomgate

/-- A network, with its routing and its traffic. -/
structure Network where
  /-- All that routers read from a packet. -/
  Header : Type
  /-- A lane of a channel, or a send queue or a receive queue of a host. -/
  Buffer : Type
  Host : Type
  /-- The send queue by which a packet enters the network. -/
  entry : Header → Buffer
  /-- The buffers to which a packet may go from the one that it is in. With none, it stays there for ever. -/
  next : Header → Buffer → List Buffer
  /-- The host that empties a buffer, if that is a receive queue. -/
  reader : Buffer → Option Host
  dest : Header → Host
  /-- The packets that hosts may send at any time. -/
  sent : Header → Prop
  /-- `causes h k`: a host that receives `h` may have to send `k` before it can take any more from that queue. -/
  causes : Header → Header → Prop
  /-- The most flits that a packet may have. With `none`, it may have any number. -/
  longest : Header → Option Nat

/-- The routing can lead a packet with this header into this buffer. -/
inductive Network.Passes (net : Network) (h : net.Header) : net.Buffer → Prop
  | entry : Passes net h (net.entry h)
  | hop {b c} : Passes net h b → net.reader b = none → c ∈ net.next h b → Passes net h c

structure Packet (net : Network) where
  header : net.Header
  length : Nat
  /-- Whatever else a hash may read. -/
  payload : Nat

/-- Flit 0 is a packet's head, and flit `length - 1` its tail. -/
structure Flit (net : Network) where
  packet : Packet net
  index : Nat

/-- How the routers are built. The theorems hold for every choice, unless they say otherwise. -/
structure Hardware (net : Network) where
  /-- The flits that each buffer holds. -/
  size : net.Buffer → Nat
  size_pos : ∀ b, 0 < size b
  /-- Under cut-through a head enters a buffer only if the whole packet fits. Otherwise this is wormhole. -/
  cutThrough : Bool
  /-- If set, a head enters a buffer only when that is empty. -/
  onePacket : Bool
  /-- `tries p b c`: the router is willing to move `p` from `b` to `c`. A hash, say, tries just one of the hops. -/
  tries : Packet net → net.Buffer → net.Buffer → Prop
  tries_some : ∀ p b, net.next p.header b ≠ [] → ∃ c ∈ net.next p.header b, tries p b c

variable {net : Network}

/-- A blocked packet takes whichever of its hops comes free. -/
def Hardware.ChoosesAgain (hw : Hardware net) : Prop := ∀ p b c, hw.tries p b c

/-- A host may make a packet of any length that its header allows.
Under cut-through it is assumed to make none that is too long for a buffer where it can go. -/
def Hardware.Allows (hw : Hardware net) (p : Packet net) : Prop :=
  0 < p.length ∧
  (∀ most, net.longest p.header = some most → p.length ≤ most) ∧
  (hw.cutThrough → ∀ b, net.Passes p.header b → p.length ≤ hw.size b)

def Packet.flits (p : Packet net) : List (Flit net) := (List.range p.length).map (⟨p, ·⟩)

/-- Where a flit can be. Only buffers are finite: the other two are the memory of a host. -/
inductive Place (net : Network)
  | buffer (b : net.Buffer)
  /-- What a host has yet to write into this send queue of its own accord. -/
  | source (sendQueue : net.Buffer)
  /-- What it has yet to write into its send queues because of a message in this receive queue. -/
  | replies (receiveQueue : net.Buffer)

structure State (net : Network) where
  /-- Oldest first. -/
  flits : Place net → List (Flit net)
  /-- The buffer that a packet is passing into from here. It keeps that buffer from its head to its tail. -/
  link : Place net → Option net.Buffer

def State.initial : State net := { flits := fun _ => [], link := fun _ => none }

open Classical in
/-- `f`, but with the value `v` at `a`. -/
noncomputable def update {α β : Type} (f : α → β) (a : α) (v : β) : α → β := fun x => if x = a then v else f x

noncomputable def State.push (s : State net) (a : Place net) (more : List (Flit net)) : State net :=
  { s with flits := update s.flits a (s.flits a ++ more) }

noncomputable def State.pop (s : State net) (a : Place net) : State net :=
  { s with flits := update s.flits a (s.flits a).tail }

/-- Flit `f` leaves the front of `a` for the back of `c`. A tail gives up the link. -/
noncomputable def State.move (s : State net) (a : Place net) (f : Flit net) (c : net.Buffer) : State net :=
  { (s.pop a).push (.buffer c) [f] with
    link := update s.link a (if f.index + 1 < f.packet.length then some c else none) }

/-- The slots of a buffer that are in use. A flit keeps its slot until all that it has caused is sent. -/
def State.used (s : State net) (b : net.Buffer) : Nat :=
  (s.flits (.buffer b)).length + min 1 (s.flits (.replies b)).length

/-- The router, or the host, offers packet `p` the hop from a place into buffer `c`. -/
def Hardware.Offers (hw : Hardware net) (p : Packet net) (c : net.Buffer) : Place net → Prop
  | .buffer b => net.reader b = none ∧ c ∈ net.next p.header b ∧ hw.tries p b c
  | .source _ | .replies _ => c = net.entry p.header

/-- Buffer `c` can take the head of packet `p`: no other packet is passing into it, and it has room. -/
def Hardware.Admits (hw : Hardware net) (s : State net) (p : Packet net) (c : net.Buffer) : Prop :=
  (∀ a, s.link a ≠ some c) ∧
  s.used c + (if hw.cutThrough then p.length else 1) ≤ hw.size c ∧
  (hw.onePacket → s.used c = 0)

/-- One flit moves. It is always the one at the front of its place. -/
inductive Step (hw : Hardware net) (s : State net) : State net → Prop
  /-- A head takes a hop. -/
  | head {a f c} :
      (s.flits a).head? = some f → s.link a = none → hw.Offers f.packet c a → hw.Admits s f.packet c →
      Step hw s (s.move a f c)
  /-- Any other flit follows its head. -/
  | body {a f c} :
      (s.flits a).head? = some f → s.link a = some c → s.used c < hw.size c →
      Step hw s (s.move a f c)
  /-- A host that owes nothing for this receive queue reads a flit, and may then owe any packets that it causes. -/
  | read {b f} (caused : List (Packet net)) :
      (s.flits (.buffer b)).head? = some f → net.reader b ≠ none → s.flits (.replies b) = [] →
      (∀ p ∈ caused, net.causes f.packet.header p.header ∧ hw.Allows p) →
      Step hw s ((s.pop (.buffer b)).push (.replies b) (caused.flatMap Packet.flits))

/-- The states that an empty network can get into, with new packets and steps in any order. -/
inductive Reachable (hw : Hardware net) : State net → Prop
  | initial : Reachable hw .initial
  | send {s} (p : Packet net) :
      Reachable hw s → net.sent p.header → hw.Allows p → Reachable hw (s.push (.source (net.entry p.header)) p.flits)
  | step {s t} : Reachable hw s → Step hw s t → Reachable hw t

def State.Empty (s : State net) : Prop := ∀ a, s.flits a = []

/-- Some order of steps takes every flit out of the network. -/
inductive CanEmpty (hw : Hardware net) : State net → Prop
  | done {s} : s.Empty → CanEmpty hw s
  | step {s t} : Step hw s t → CanEmpty hw t → CanEmpty hw s

/-- No order of steps empties the network. A deadlock in one corner is enough, while all else still moves. -/
def Stuck (hw : Hardware net) (s : State net) : Prop := ¬ CanEmpty hw s

/-- A flit is in the receive queue of a host that it is not meant for. -/
def State.Misdelivers (s : State net) : Prop :=
  ∃ b f host, f ∈ s.flits (.buffer b) ∧ net.reader b = some host ∧ host ≠ net.dest f.packet.header

/-- **Deadlock-free.** No reachable state is stuck, and no flit reaches the wrong host. Packets may still circle. -/
def Safe (hw : Hardware net) : Prop := ∀ s, Reachable hw s → ¬ Stuck hw s ∧ ¬ s.Misdelivers

/-- Every order of steps comes to an end, and the network is then empty. -/
inductive MustEmpty (hw : Hardware net) : State net → Prop
  | intro {s} : (s.Empty ∨ ∃ t, Step hw s t) → (∀ t, Step hw s t → MustEmpty hw t) → MustEmpty hw s

/-- **Deadlock-free, and without livelock.** Once sources stop, every packet reaches its own destination. -/
def Delivers (hw : Hardware net) : Prop := Safe hw ∧ ∀ s, Reachable hw s → MustEmpty hw s

end Boomgate
