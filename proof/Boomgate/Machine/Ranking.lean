import Boomgate.Spec

/-!
# Rankings

The methods `order`, `drain` and `escape` are one argument: a packet can always get to a buffer that ranks above all
that it holds. A checker has only to show that a `Ranking` exists. `Safety.lean` draws the conclusions.
-/

namespace Boomgate

structure Ranking (net : Network) where
  /-- Holds at least wherever a packet can be. -/
  reach : net.Header → net.Buffer → Prop
  rank : net.Buffer → Nat
  /-- The rank that a packet in a buffer has to get past. -/
  level : net.Header → net.Buffer → Nat
  /-- Packets use finitely many buffers, and levels. -/
  buffers : List net.Buffer
  top : Nat
  listed : ∀ {h b}, reach h b → b ∈ buffers
  level_lt_top : ∀ {h b}, reach h b → level h b < top
  rank_le_level : ∀ {h b}, reach h b → rank b ≤ level h b
  reach_sent : ∀ {h}, net.sent h → reach h (net.entry h)
  reach_next : ∀ {h b c}, reach h b → net.reader b = none → c ∈ net.next h b → reach h c
  forward : ∀ {h b}, reach h b → net.reader b = none → ∃ c ∈ net.next h b, level h b < rank c
  arrives : ∀ {h b host}, reach h b → net.reader b = some host → host = net.dest h
  caused : ∀ {h b k}, reach h b → net.reader b ≠ none → net.causes h k →
    reach k (net.entry k) ∧ level h b < rank (net.entry k)

variable {net : Network}

/-- The rule of `order`: every hop goes forward. -/
def Ranking.AllForward (R : Ranking net) : Prop :=
  ∀ {h b c}, R.reach h b → net.reader b = none → c ∈ net.next h b → R.level h b < R.rank c

/-- The rule of `escape`: a packet that may have several flits keeps its level as it moves. -/
def Ranking.KeepsLevels (R : Ranking net) : Prop :=
  ∀ {h b c}, R.reach h b → net.reader b = none → c ∈ net.next h b → net.longest h ≠ some 1 →
    R.level h b ≤ R.level h c

end Boomgate
