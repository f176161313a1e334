import Boomgate.Spec

/-! # Flits pass every place in whole packets, one packet after another -/

namespace Boomgate

variable {net : Network}

/-- The next flit of the same packet. -/
def Flit.after (f : Flit net) : Option (Flit net) :=
  if f.index + 1 < f.packet.length then some ⟨f.packet, f.index + 1⟩ else none

theorem Flit.after_eq_some {f g : Flit net} :
    f.after = some g ↔ f.index + 1 < f.packet.length ∧ g = ⟨f.packet, f.index + 1⟩ := by
  grind [Flit.after]

/-- A flit is the one that is due, or a head if none is. -/
def Flit.Follows (f : Flit net) : Option (Flit net) → Prop
  | none => f.index = 0
  | some due => f = due

/-- `Chain first flits last`: if `first` is due before these flits, each is in its turn, and then `last` is due. -/
def Chain : Option (Flit net) → List (Flit net) → Option (Flit net) → Prop
  | first, [], last => first = last
  | first, f :: rest, last => f.Follows first ∧ Chain f.after rest last

theorem Chain.append {first middle last : Option (Flit net)} {front back : List (Flit net)}
    (h : Chain first front middle) (k : Chain middle back last) : Chain first (front ++ back) last := by
  induction front generalizing first with
  | nil => exact h ▸ k
  | cons f rest ih => exact ⟨h.1, ih h.2⟩

theorem Chain.pop {first last : Option (Flit net)} {flits : List (Flit net)} {f : Flit net}
    (h : Chain first flits last) (front : flits.head? = some f) : f.Follows first ∧ Chain f.after flits.tail last := by
  cases flits with
  | nil => simp at front
  | cons g rest => cases front; exact h

private theorem chain_range (p : Packet net) (count start : Nat) (due : Option (Flit net))
    (total : start + (count + 1) = p.length) (follows : Flit.Follows ⟨p, start⟩ due) :
    Chain due ((List.range' start (count + 1)).map (⟨p, ·⟩)) none := by
  induction count generalizing start due with
  | zero => exact ⟨follows, by simp [Chain, Flit.after, ← total]⟩
  | succ count ih =>
    refine ⟨follows, ih (start + 1) _ (by omega) ?_⟩
    simp [Flit.after, Flit.Follows, show start + 1 < p.length by omega]

theorem Chain.packet (p : Packet net) : Chain none p.flits none := by
  unfold Packet.flits
  cases length : p.length with
  | zero => rfl
  | succ count => simpa [List.range_eq_range'] using chain_range p count 0 none (by omega) rfl

theorem Chain.packets (packets : List (Packet net)) : Chain none (packets.flatMap Packet.flits) none := by
  induction packets with
  | nil => rfl
  | cons p _ ih => exact (Chain.packet p).append ih

theorem Packet.mem_flits {p : Packet net} {f : Flit net} : f ∈ p.flits ↔ f.packet = p ∧ f.index < p.length := by
  cases f
  grind [Packet.flits]

end Boomgate
