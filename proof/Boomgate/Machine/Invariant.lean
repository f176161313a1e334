import Boomgate.Machine.Effects

/-!
# What holds in every reachable state

Nothing here depends on the routing being a good one. `Preserved.lean` shows that each step keeps it.
-/

namespace Boomgate

variable {net : Network}

/-- A header is sent, or is caused by one that is. -/
inductive Network.Live (net : Network) : net.Header → Prop
  | sent {h} : net.sent h → Live net h
  | caused {h b k} : Live net h → net.Passes h b → net.reader b ≠ none → net.causes h k → Live net k

/-- The places in which the flits of a header can be. -/
def Network.Visits (net : Network) (h : net.Header) : Place net → Prop
  | .buffer b => net.Live h ∧ net.Passes h b
  | .source queue => net.sent h ∧ queue = net.entry h
  | .replies b => ∃ cause, net.Live cause ∧ net.Passes cause b ∧ net.reader b ≠ none ∧ net.causes cause h

theorem Network.Visits.hop {hw : Hardware net} {p : Packet net} {a : Place net} {c : net.Buffer}
    (visits : net.Visits p.header a) (offers : hw.Offers p c a) : net.Visits p.header (.buffer c) :=
  match a, visits, offers with
  | .buffer _, ⟨live, passes⟩, ⟨router, hop, _⟩ => ⟨live, passes.hop router hop⟩
  | .source _, ⟨sent, _⟩, entry => ⟨.sent sent, entry ▸ .entry⟩
  | .replies _, ⟨_, live, passes, reader, causes⟩, entry => ⟨.caused live passes reader causes, entry ▸ .entry⟩

/-- For each place, the flits that are due if a packet is part of the way out, or in. -/
structure Due (net : Network) where
  leaving : Place net → Option (Flit net)
  entering : Place net → Option (Flit net)

/-- Buffer `c` holds only earlier flits of the same packet as `f`, and its host owes only what those cause. -/
def State.OnlyBefore (s : State net) (c : net.Buffer) (f : Flit net) : Prop :=
  (∀ g ∈ s.flits (.buffer c), g.packet = f.packet ∧ g.index < f.index) ∧
  ∀ g ∈ s.flits (.replies c), net.causes f.packet.header g.packet.header

/-- Buffer `c` has room for `f` and the rest of its packet. -/
def Hardware.FitsRest (hw : Hardware net) (s : State net) (c : net.Buffer) (f : Flit net) : Prop :=
  s.used c + (f.packet.length - f.index) ≤ hw.size c

structure Invariant (hw : Hardware net) (s : State net) (due : Due net) : Prop where
  chain : ∀ a, Chain (due.leaving a) (s.flits a) (due.entering a)
  placed : ∀ {a f}, f ∈ s.flits a → net.Visits f.packet.header a ∧ hw.Allows f.packet ∧ f.index < f.packet.length
  leaving_body : ∀ {a f}, due.leaving a = some f → f.index ≠ 0
  linked : ∀ {a c}, s.link a = some c →
    ∃ f, due.leaving a = some f ∧ due.entering (.buffer c) = some f ∧ hw.Offers f.packet c a
  unlinked : ∀ {a}, s.link a = none → due.leaving a = none ∨ ∃ b, a = .buffer b ∧ net.reader b ≠ none
  writer : ∀ {x f}, due.entering x = some f → ∃ a c, x = .buffer c ∧ s.link a = some c
  one_writer : ∀ {a a' c}, s.link a = some c → s.link a' = some c → a = a'
  fed : ∀ {a c}, s.link a = some c → s.Fed a
  reserved : ∀ {c f}, hw.cutThrough → due.entering (.buffer c) = some f → hw.FitsRest s c f
  alone : ∀ {c f}, hw.onePacket → due.entering (.buffer c) = some f → s.OnlyBefore c f

/-- A step can move `f` from the front of `a` into `c`, as a head or behind one. -/
structure Enabled (hw : Hardware net) (s : State net) (a : Place net) (f : Flit net) (c : net.Buffer) : Prop where
  front : (s.flits a).head? = some f
  rule : s.link a = none ∧ hw.Offers f.packet c a ∧ hw.Admits s f.packet c ∨ s.link a = some c ∧ s.used c < hw.size c

variable {hw : Hardware net} {s : State net} {due : Due net} {a : Place net} {f : Flit net} {b c : net.Buffer}

theorem Enabled.step (move : Enabled hw s a f c) : Step hw s (s.move a f c) :=
  match move.rule with
  | .inl ⟨unlinked, offers, admits⟩ => .head move.front unlinked offers admits
  | .inr ⟨linked, room⟩ => .body move.front linked room

namespace Invariant

theorem front_placed (inv : Invariant hw s due) (front : (s.flits a).head? = some f) :
    net.Visits f.packet.header a ∧ hw.Allows f.packet ∧ f.index < f.packet.length :=
  inv.placed (List.mem_of_mem_head? front)

/-- The flit at the front of a linked place is the one that the link is for. -/
theorem front_linked (inv : Invariant hw s due) (front : (s.flits a).head? = some f) (link : s.link a = some c) :
    f.index ≠ 0 ∧ due.entering (.buffer c) = some f ∧ hw.Offers f.packet c a := by
  obtain ⟨g, leaving, entering, offers⟩ := inv.linked link
  have follows := ((inv.chain a).pop front).1
  rw [leaving] at follows
  cases follows
  exact ⟨inv.leaving_body leaving, entering, offers⟩

/-- A flit that is offered a hop and has no link is a head. -/
theorem front_unlinked (inv : Invariant hw s due) (front : (s.flits a).head? = some f) (link : s.link a = none)
    (offers : hw.Offers f.packet c a) : f.index = 0 := by
  rcases inv.unlinked link with idle | ⟨b, rfl, reader⟩
  · simpa [idle, Flit.Follows] using ((inv.chain a).pop front).1
  · exact absurd offers.1 reader

theorem receive_unlinked (inv : Invariant hw s due) (reader : net.reader b ≠ none) : s.link (.buffer b) = none := by
  cases link : s.link (.buffer b) with
  | none => rfl
  | some c =>
    obtain ⟨_, _, _, offers⟩ := inv.linked link
    exact absurd offers.1 reader

theorem no_replies (inv : Invariant hw s due) (router : net.reader b = none) : s.flits (.replies b) = [] := by
  refine List.eq_nil_iff_forall_not_mem.mpr fun f mem => ?_
  obtain ⟨_, _, _, reader, _⟩ := (inv.placed mem).1
  exact reader router

theorem not_entering (inv : Invariant hw s due) (free : ∀ y c, a = .buffer c → s.link y ≠ some c) :
    due.entering a = none := by
  cases entering : due.entering a with
  | none => rfl
  | some f =>
    obtain ⟨y, c, same, link⟩ := inv.writer entering
    exact absurd link (free y c same)

theorem offers (inv : Invariant hw s due) (move : Enabled hw s a f c) : hw.Offers f.packet c a :=
  match move.rule with
  | .inl ⟨_, offers, _⟩ => offers
  | .inr ⟨link, _⟩ => (inv.front_linked move.front link).2.2

/-- A flit that moves is the one that its buffer expects, and keeps the rules of flow control. -/
theorem expected (inv : Invariant hw s due) (move : Enabled hw s a f c) :
    f.Follows (due.entering (.buffer c)) ∧ (hw.cutThrough → hw.FitsRest s c f) ∧ (hw.onePacket → s.OnlyBefore c f) := by
  rcases move.rule with ⟨link, offers, free, room, empty⟩ | ⟨link, _⟩
  · have head := inv.front_unlinked move.front link offers
    refine ⟨?_, by grind [Hardware.FitsRest], by grind [State.OnlyBefore, State.used_eq_zero]⟩
    rwa [inv.not_entering (by grind)]
  · have entering := (inv.front_linked move.front link).2.1
    exact ⟨by rw [entering]; rfl, (inv.reserved · entering), (inv.alone · entering)⟩

end Invariant

end Boomgate
