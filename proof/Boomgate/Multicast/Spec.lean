import Boomgate.Spec

/-!
# Multicast under cut-through

Under cut-through a packet that has begun to move always finishes, so this machine moves whole packets. The packet at
the front of a buffer owes some copies, and keeps all its room until every one of them has been made. A unicast packet
owes one copy, and a message in a receive queue owes the packets that it causes.
-/

namespace Boomgate.Multicast

structure Packet (net : Network) where
  /-- One for each destination that this copy has yet to serve, or that of a group. -/
  headers : List net.Header
  length : Nat

structure Hardware (net : Network) where
  /-- For the header of a group, `next` lists no choice, but every buffer that gets a copy. -/
  isGroup : net.Header → Prop
  /-- The flits that each buffer holds. The longest packet fits in any of them. -/
  size : net.Buffer → Nat
  longest : Nat
  fits : ∀ b, longest ≤ size b

structure State (net : Network) where
  /-- Oldest first. -/
  packets : net.Buffer → List (Packet net)
  /-- The copies that the front packet still owes, each with its buffer. It is `none` until they have been chosen. -/
  owed : net.Buffer → Option (List (net.Buffer × Packet net))

variable {net : Network}

/-- A host may write packet `p` into send queue `c`. -/
def Hardware.Starts (hw : Hardware net) (c : net.Buffer) (p : Packet net) : Prop :=
  p.headers ≠ [] ∧ p.length ≤ hw.longest ∧ ∀ h ∈ p.headers, net.entry h = c

/-- A router sends each header along its own hops, and forgets none. Destinations may part, or stay together. -/
def Hardware.Routes (hw : Hardware net) (p : Packet net) (b : net.Buffer) (copies : List (net.Buffer × Packet net)) :
    Prop :=
  (∀ c q, (c, q) ∈ copies →
    q.headers ≠ [] ∧ q.length = p.length ∧ ∀ h ∈ q.headers, h ∈ p.headers ∧ c ∈ net.next h b) ∧
  (∀ h ∈ p.headers, hw.isGroup h → ∀ c ∈ net.next h b, ∃ q, (c, q) ∈ copies ∧ h ∈ q.headers) ∧
  (∀ h ∈ p.headers, ¬ hw.isGroup h → ∃ c q, (c, q) ∈ copies ∧ h ∈ q.headers)

/-- A host sends any packets that `p` causes. -/
def Hardware.Answers (hw : Hardware net) (p : Packet net) (copies : List (net.Buffer × Packet net)) : Prop :=
  ∀ c q, (c, q) ∈ copies → hw.Starts c q ∧ ∀ k ∈ q.headers, ∃ h ∈ p.headers, net.causes h k

def Hardware.HasRoom (hw : Hardware net) (s : State net) (c : net.Buffer) (p : Packet net) : Prop :=
  ((s.packets c).map (·.length)).sum + p.length ≤ hw.size c

inductive Step (hw : Hardware net) (s : State net) : State net → Prop
  /-- The copies are chosen once and for all, as by a hash. -/
  | choose {b p} (copies) :
      (s.packets b).head? = some p → s.owed b = none →
      (net.reader b = none → hw.Routes p b copies) → (net.reader b ≠ none → hw.Answers p copies) →
      Step hw s { s with owed := update s.owed b (some copies) }
  /-- They are made in the order that was chosen, each when its buffer has room. -/
  | copy {b c q rest} :
      s.owed b = some ((c, q) :: rest) → hw.HasRoom s c q →
      Step hw s { packets := update s.packets c (s.packets c ++ [q]), owed := update s.owed b (some rest) }
  | leave {b} :
      s.owed b = some [] →
      Step hw s { packets := update s.packets b (s.packets b).tail, owed := update s.owed b none }

inductive Reachable (hw : Hardware net) : State net → Prop
  | initial : Reachable hw { packets := fun _ => [], owed := fun _ => none }
  | send {s c} (p : Packet net) :
      Reachable hw s → (∀ h ∈ p.headers, net.sent h) → hw.Starts c p → hw.HasRoom s c p →
      Reachable hw { s with packets := update s.packets c (s.packets c ++ [p]) }
  | step {s t} : Reachable hw s → Step hw s t → Reachable hw t

/-- Every order of steps comes to an end, and the network is then empty. -/
inductive MustEmpty (hw : Hardware net) : State net → Prop
  | intro {s} : ((∀ b, s.packets b = []) ∨ ∃ t, Step hw s t) → (∀ t, Step hw s t → MustEmpty hw t) → MustEmpty hw s

/-- Once sources stop, the network empties. Only a group's packet reaches a host that its header does not name. -/
def Delivers (hw : Hardware net) : Prop :=
  ∀ s, Reachable hw s → MustEmpty hw s ∧
    ∀ b host, net.reader b = some host → ∀ p ∈ s.packets b, ∀ h ∈ p.headers, hw.isGroup h ∨ host = net.dest h

end Boomgate.Multicast
