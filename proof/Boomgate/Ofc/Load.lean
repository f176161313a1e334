import Boomgate.Ofc.Routed
import Boomgate.Ofc.Carried
import Boomgate.Machine.Descent

/-! # The work that is left in a network falls with each obligatory step -/

namespace Boomgate.Ofc

open Classical

variable {net : Network}

inductive Counter (net : Network)
  | waiting (a : Place net) (second : Option net.Buffer)
  | unread (b : net.Buffer)
  | leaving (a : Place net)
  | undecided (a : Place net)
  | returning (b : net.Buffer)

noncomputable def load (R : Ranking net) (s : State net) (g : Books net) : Counter net → Nat
  | .waiting a second => ((g.waiting a).map (·.2)).count second
  | .unread b => if net.reader b = none then 0 else (s.slots b).length
  | .leaving a => (g.leaving a).length
  | .undecided a => if s.chosen a = none then 1 else 0
  | .returning b => if b ∈ R.buffers then (s.tokens b).count .returning else 0

def priority (R : Ranking net) : Counter net → Nat
  | .waiting a second => level R a second
  | .unread b => 4 * R.rank b + 3
  | .leaving _ => 4 * R.top + 1
  | .undecided _ => 4 * R.top + 2
  | .returning _ => 4 * R.top + 3

def counters (R : Ranking net) : List (Counter net) :=
  ((places R).flatMap fun a => [.leaving a, .undecided a, .waiting a none] ++ R.buffers.map (.waiting a <| some ·)) ++
  R.buffers.flatMap fun b => [.unread b, .returning b]

/-- There is less work left in `t`, with its books, than in `s`. -/
def Lighter (R : Ranking net) (t : State net) (g' : Books net) (s : State net) (g : Books net) : Prop :=
  Falls (counters R) (priority R) (load R t g') (load R s g)

variable {R : Ranking net} {s t : State net} {g : Books net} {a : Place net} {b c : net.Buffer} {p : Packet net}
  {tokens : net.Buffer → List (Token net)} {second : Option net.Buffer}

namespace Lighter

/-- A choice leaves one place fewer undecided. -/
theorem choose (listed : a ∈ places R) (undecided : s.chosen a = none) :
    Lighter R ({ s with tokens }.choose a c second) g s g := by
  refine ⟨.undecided a, by simpa [counters], by simp [load, State.choose, update_apply, undecided], fun j => ?_⟩
  cases j <;> simp [load, priority, State.choose, update_apply]
  grind

/-- With a link, a packet waits at a higher level. -/
theorem connect {was : Option net.Buffer} {rest : List (Entry net)} {paid : List (Slot net)}
    (first : g.waiting a = (p, was) :: rest) (belongs : Belongs R p.header a was)
    (rises : level R a was < level R (.buffer c) second) (above : level R a was < level R (.buffer c) none) :
    Lighter R ({ s with tokens }.connect a c paid) (g.connect a c (p, second)) s g := by
  have low := belongs.level_lt
  refine ⟨.waiting a was, ?_, ?_, fun j => ?_⟩
  · have := belongs.listed
    cases was with
    | none => simpa [counters]
    | some x => cases a <;> simp only [Belongs] at belongs; simp [counters, this, R.listed belongs.1]
  · simp only [load, Books.connect]; grind
  · cases j with
    | waiting x other => simp only [load, priority, Books.connect]; grind
    | unread x =>
      rw [show level R (.buffer c) none = 4 * R.rank c + 2 from rfl] at above
      simp only [load, priority, State.connect, update_apply]
      grind
    | _ => simp only [priority]; omega

/-- A flit that moves leaves one fewer for its link. -/
theorem move {flits : Boomgate.State net} (listed : a ∈ places R) (going : g.leaving a ≠ []) :
    Lighter R { s.free a with toState := flits } (g.move a c) s g := by
  have := List.length_pos_iff.mpr going
  refine ⟨.leaving a, by simpa [counters], by simp [load, Books.leaving_move]; omega, fun j => ?_⟩
  cases j <;> simp [load, priority, Books.move, update_apply, State.slots_free] <;> grind

/-- What a flit causes lies above its receive queue. -/
theorem read {flits : Boomgate.State net} {packets : List (Packet net)} (reach : R.reach p.header b)
    (reader : net.reader b ≠ none) (there : s.slots b ≠ []) :
    Lighter R { s.free (.buffer b) with toState := flits } (g.add (.replies b) packets) s g := by
  have := List.length_pos_iff.mpr there
  have := rank_lt_top reach
  refine ⟨.unread b, by simp [counters, R.listed reach], by simp [load, reader, State.slots_free]; omega, fun j => ?_⟩
  cases j with
  | waiting x other =>
    simp only [load, priority, Books.add, update_apply]
    split
    next same => subst same; cases other <;> simp [level, List.count_eq_zero.mpr]
    next => simp
  | unread x => simp only [load, State.slots_free]; grind
  | _ => simp only [priority]; omega

/-- A credit that gets back leaves one fewer on its way. -/
theorem credit (listed : c ∈ R.buffers) (credit : Credit c s t) : Lighter R t g s g := by
  have counts := credit.2.count_token .returning
  obtain ⟨tokens, rfl⟩ := credit.2.eq
  refine ⟨.returning c, by simpa [counters], by have := counts c; simp only [load]; grind, fun j _ => ?_⟩
  cases j with
  | returning x => have := counts x; simp only [load]; grind
  | _ => exact Nat.le_refl _

end Lighter

end Boomgate.Ofc
