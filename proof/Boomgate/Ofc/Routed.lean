import Boomgate.Ofc.Conditions
import Boomgate.Ofc.Layout

/-! # Packets keep to their routes, and each hop takes them to a higher level -/

namespace Boomgate.Ofc

open Classical

variable {net : Network}

/-- The level of a packet in a place. In the midst of an illegal detour, it counts as just below the second buffer. -/
def level (R : Ranking net) : Place net → Option net.Buffer → Nat
  | _, some second => 4 * R.rank second + 1
  | .source _, none => 0
  | .buffer b, none => 4 * R.rank b + 2
  | .replies b, none => 4 * R.rank b + 4

/-- A packet with this header may be in this place, with this second buffer. -/
def Belongs (R : Ranking net) (h : net.Header) : Place net → Option net.Buffer → Prop
  | .buffer b, none => R.reach h b
  | .buffer b, some second => R.reach h second ∧ b ∈ R.buffers ∧ net.reader b = none
  | .source queue, none => queue = net.entry h ∧ R.reach h queue
  | .replies b, none => R.reach h (net.entry h) ∧ b ∈ R.buffers ∧ R.rank b < R.rank (net.entry h)
  | _, some _ => False

def places (R : Ranking net) : List (Place net) := R.buffers.flatMap fun b => [.buffer b, .source b, .replies b]

/-- A packet at `a` may take the hop into `c`. It rises there, and `c` itself lies above it too. -/
def Climbs (R : Ranking net) (h : net.Header) (a : Place net) (c : net.Buffer) (second : Option net.Buffer) : Prop :=
  Belongs R h (.buffer c) second ∧ level R a none < level R (.buffer c) second ∧
  level R a none < level R (.buffer c) none

variable {m : Machine net} {R : Ranking net} {h : net.Header} {a : Place net} {b c : net.Buffer}
  {second : Option net.Buffer}

/-- Ranks are bounded wherever a packet can be. -/
theorem rank_lt_top (reach : R.reach h b) : R.rank b < R.top :=
  Nat.lt_of_le_of_lt (R.rank_le_level reach) (R.level_lt_top reach)

/-- A packet belongs only in listed places. -/
theorem Belongs.listed (belongs : Belongs R h a second) : a ∈ places R := by
  have := @R.listed
  cases a <;> cases second <;> simp_all [Belongs, places] <;> grind

/-- Its level is bounded. -/
theorem Belongs.level_lt (belongs : Belongs R h a second) : level R a second < 4 * R.top + 1 := by
  have := @rank_lt_top net R
  cases a <;> cases second <;> simp_all [Belongs, level] <;> grind

/-- It has a hop until it has arrived. -/
theorem Belongs.offers (belongs : Belongs R h a none) (forwards : Forwards a) : ∃ c, Offers h c a :=
  match a with
  | .buffer _ => have ⟨c, hop, _⟩ := R.forward belongs forwards; ⟨c, forwards, hop⟩
  | .source _ | .replies _ => ⟨_, rfl⟩

/-- A receive queue offers no hop. -/
theorem Offers.forwards (offers : Offers h c a) : Forwards a :=
  match a with
  | .buffer _ => offers.1
  | .source _ | .replies _ => trivial

/-- An ordinary hop climbs. -/
theorem Machine.Ordered.hop (ordered : m.Ordered R) (belongs : Belongs R h a none) (offers : Offers h c a) :
    Climbs R h a c none := by
  cases a with
  | buffer b =>
    have := ordered.hops belongs offers.1 offers.2
    have := R.rank_le_level belongs
    exact ⟨R.reach_next belongs offers.1 offers.2, by simp only [level]; omega⟩
  | _ => simp_all [Climbs, Belongs, Offers, level] <;> grind

/-- So does the start of an illegal detour. -/
theorem Machine.Ordered.detour {second : net.Buffer} (ordered : m.Ordered R) (reach : R.reach h b)
    (router : net.reader b = none) (opens : m.opens h b c second) : Climbs R h (.buffer b) c (some second) := by
  have ⟨_, _, belongs⟩ := ordered.detours reach router opens
  exact ⟨belongs, by simp only [level]; omega⟩

structure Routed (m : Machine net) (R : Ranking net) (s : Boomgate.State net)
    (chosen : Place net → Option (net.Buffer × Option net.Buffer)) (g : Books net) : Prop where
  waiting : ∀ a p second, (p, second) ∈ g.waiting a → 0 < p.length ∧ p.length ≤ m.packet ∧ Belongs R p.header a second
  choice : ∀ a c second, chosen a = some (c, second) →
    Forwards a ∧ ∃ p, (g.waiting a).head? = some (p, none) ∧ Climbs R p.header a c second
  received : ∀ b f, net.reader b ≠ none → f ∈ s.flits (.buffer b) ∨ f ∈ g.entering (.buffer b) →
    R.reach f.packet.header b
  listed : ∀ a c, s.link a = some c → a ∈ places R

namespace Routed

variable {s : Boomgate.State net} {chosen : Place net → Option (net.Buffer × Option net.Buffer)} {g : Books net}
  {p : Packet net} {f : Flit net}

/-- The empty network keeps to the routes. -/
theorem initial : Routed m R .initial (fun _ => none) .initial := by
  constructor <;> simp [Boomgate.State.initial, Books.initial]

/-- A host makes packets. -/
theorem add (routed : Routed m R s chosen g) (host : ∀ b, a ≠ .buffer b) {packets : List (Packet net)}
    (fine : ∀ p ∈ packets, m.Allows p ∧ Belongs R p.header a none) :
    Routed m R (s.push a (packets.flatMap Packet.flits)) chosen (g.add a packets) :=
  { routed with
    waiting x p second := by
      have := routed.waiting x p second
      simp only [Books.add, update_apply]
      grind [Machine.Allows]
    choice x c second := by have := routed.choice x c second; simp only [Books.add, update_apply]; grind
    received b := by simpa [State.flits_push, Books.add, (host b).symm] using routed.received b }

/-- A host reads a flit. -/
theorem pop (routed : Routed m R s chosen g) : Routed m R (s.pop a) chosen g :=
  { routed with received b f reader mem := routed.received b f reader (mem.imp_left State.mem_of_mem_pop) }

/-- A packet chooses a hop. -/
theorem choose (routed : Routed m R s chosen g) (forwards : Forwards a) (first : (g.waiting a).head? = some (p, none))
    (climbs : Climbs R p.header a c second) : Routed m R s (update chosen a (some (c, second))) g :=
  { routed with choice x d other := by have := routed.choice x d other; simp only [update_apply]; grind }

/-- A packet gets a link. -/
theorem connect {was : Option net.Buffer} {rest : List (Entry net)} (routed : Routed m R s chosen g)
    (first : g.waiting a = (p, was) :: rest) (belongs : Belongs R p.header (.buffer c) second) :
    Routed m R { s with link := update s.link a (some c) } (update chosen a none) (g.connect a c (p, second)) := by
  have ⟨_, _, here⟩ := routed.waiting a p was (by simp [first])
  constructor
  case waiting => intro x q other; have := routed.waiting x q other; simp only [Books.connect]; grind
  case choice => intro x d other; have := routed.choice x d other; simp only [Books.connect, update_apply]; grind
  case received =>
    intro b f
    have := routed.received b f
    simp only [Books.connect, update_apply]
    cases second <;> grind [Packet.mem_flits, Belongs]
  case listed => intro x d; have := routed.listed x d; have := here.listed; simp only [update_apply]; grind

/-- A flit crosses a link. -/
theorem move (routed : Routed m R s chosen g) (link : s.link a = some c) (due : f ∈ g.entering (.buffer c)) :
    Routed m R (s.move a f c) chosen (g.move a c) :=
  { routed with
    received b other := by
      have := routed.received b other
      grind [State.mem_of_mem_move, Books.entering_move, List.mem_of_mem_tail]
    listed x d := by have := routed.listed x d; have := routed.listed a c link; grind [State.link_move] }

end Routed

end Boomgate.Ofc
