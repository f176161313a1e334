import Boomgate.Ofc.Credits
import Boomgate.Ofc.Layout

/-! # The credits that packets carry are exactly those of the illegal detours under way -/

namespace Boomgate.Ofc

open Classical

variable {net : Network}

/-- The values of `f` add up to `n`. -/
def Total {α : Type} (f : α → Nat) (n : Nat) : Prop := ∃ l : List α, (∀ a, l.count a = f a) ∧ l.length = n

/-- A change of one value changes the total by as much. -/
theorem Total.change {α : Type} {f g : α → Nat} {n : Nat} (total : Total f n) (a : α)
    (others : ∀ x, x ≠ a → g x = f x) :
    ∃ k, n = k + f a ∧ Total g (k + g a) := by
  obtain ⟨l, counts, rfl⟩ := total
  refine ⟨(l.filter (· ≠ a)).length, ?_, l.filter (· ≠ a) ++ .replicate (g a) a, fun x => ?_, by simp⟩
  · rw [← counts]; clear counts; induction l <;> grind
  · by_cases same : x = a
    · simp [same, List.count_eq_zero]
    · simp [List.count_filter, List.count_replicate, same, Ne.symm same, counts, others]

abbrev Choices (net : Network) := Place net → Option (net.Buffer × Option net.Buffer)

/-- The credits of the packet at the front of `a`, if it has chosen the illegal detour through `b` and `c`. -/
noncomputable def claim (chosen : Choices net) (g : Books net) (b c : net.Buffer) (a : Place net) : Nat :=
  if chosen a = some (b, some c) then (g.waiting a).head?.elim 0 (·.1.length) else 0

/-- The credits of the packets that are in the midst of that detour. -/
noncomputable def midway (g : Books net) (b c : net.Buffer) : Nat := (secondsOf (g.waiting (.buffer b))).count (some c)

def Carried (m : Machine net) (tokens : net.Buffer → List (Token net)) (chosen : Choices net) (g : Books net) : Prop :=
  ∀ src b c, ∃ claims, Total (claim chosen g b c) claims ∧
    (tokens c).count (.advance src (.carried b)) = if src = m.sender b then claims + midway g b c else 0

variable {m : Machine net} {tokens tokens' : net.Buffer → List (Token net)} {chosen chosen' : Choices net}
  {g g' : Books net} {s t : State net} {a : Place net} {b c : net.Buffer} {p : Packet net}
  {old new : List (Token net)} {rest : List (Entry net)}

/-- What a trade does to the number of one token. -/
theorem Trade.count_token (trade : Trade c old new s t) (k : Token net) (b : net.Buffer) :
    (t.tokens b).count k + (if b = c then old.count k else 0) =
    (s.tokens b).count k + if b = c then new.count k else 0 :=
  trade.countP _ b

/-- A packet that gets a link leaves the midst of one detour, or enters that of another. -/
theorem midway_connect {was second : Option net.Buffer} {x y : net.Buffer} (first : g.waiting a = (p, was) :: rest) :
    midway (g.connect a c (p, second)) x y + (if .buffer x = a ∧ was = some y then p.length else 0) =
    midway g x y + if x = c ∧ second = some y then p.length else 0 := by
  simp only [midway, Books.connect, Place.buffer.injEq]
  by_cases .buffer x = a <;> by_cases x = c <;> simp_all [secondsOf, List.count_replicate] <;> omega

namespace Carried

/-- At first no credit is carried. -/
theorem initial : Carried m m.initial.tokens (fun _ => none) .initial := fun _ _ _ =>
  ⟨0, ⟨[], by simp [claim]⟩, by simp [Machine.initial, midway, Books.initial, secondsOf, List.count_eq_zero]⟩

/-- The claim of one place changes, and the tokens keep step. -/
theorem change (carried : Carried m tokens chosen g) (a : Place net)
    (others : ∀ b c x, x ≠ a → claim chosen' g' b c x = claim chosen g b c x)
    (balance : ∀ src b c,
      (tokens' c).count (.advance src (.carried b)) +
        (if src = m.sender b then claim chosen g b c a + midway g b c else 0) =
      (tokens c).count (.advance src (.carried b)) +
        if src = m.sender b then claim chosen' g' b c a + midway g' b c else 0) :
    Carried m tokens' chosen' g' := by
  intro src b c
  have ⟨_, total, count⟩ := carried src b c
  have ⟨_, _, total'⟩ := total.change a (others b c)
  exact ⟨_, total', by have := balance src b c; grind⟩

/-- Other tokens do not matter. -/
theorem same (carried : Carried m tokens chosen g)
    (same : ∀ src b c, (tokens' c).count (.advance src (.carried b)) = (tokens c).count (.advance src (.carried b))) :
    Carried m tokens' chosen g := fun src b c => same src b c ▸ carried src b c

/-- A trade that touches no carried credit. -/
theorem trade (carried : Carried m s.tokens chosen g) (trade : Trade c old new s t)
    (plain : ∀ src b, .advance src (.carried b) ∉ old ++ new) : Carried m t.tokens chosen g :=
  carried.same fun src b x => by
    have := trade.count_token (.advance src (.carried b)) x
    have := List.count_eq_zero.mpr (plain src b)
    grind

/-- A slot frees no carried credit. -/
theorem free (carried : Carried m s.tokens chosen g) (returns : ∀ b, ∀ slot ∈ s.slots b, slot.Returns) :
    Carried m (s.free a).tokens chosen g := by
  cases a with
  | buffer x =>
    refine carried.same fun src b c => ?_
    have : (((s.slots x).take 1).map (·.frees)).count (.advance src (.carried b)) = 0 := by
      refine List.count_eq_zero.mpr fun mem => ?_
      have ⟨slot, mem, frees⟩ := List.mem_map.mp mem
      simpa [Slot.Returns, frees] using returns x slot (List.mem_of_mem_take mem)
    simp only [State.free, update_apply]
    grind
  | _ => exact carried

/-- A new packet carries nothing. -/
theorem add (carried : Carried m tokens chosen g) (host : ∀ b, a ≠ .buffer b)
    (there : ∀ x, chosen x ≠ none → g.waiting x ≠ []) (packets : List (Packet net)) :
    Carried m tokens chosen (g.add a packets) := by
  have claims (b c x) : claim chosen (g.add a packets) b c x = claim chosen g b c x := by
    have := there x
    simp only [claim, Books.add, update_apply]
    cases waiting : g.waiting x <;> grind
  refine carried.change a (fun b c x _ => claims b c x) fun src b c => ?_
  rw [claims]
  simp [midway, Books.add, update_apply, (host b).symm]

/-- An ordinary hop claims nothing. -/
theorem choose (carried : Carried m tokens chosen g) (undecided : chosen a = none) :
    Carried m tokens (update chosen a (some (c, none))) g :=
  carried.change a (by simp +contextual [claim, update_apply]) (by simp [claim, update_apply, undecided])

/-- A packet that chooses an illegal detour claims the credits that it takes. -/
theorem detour (carried : Carried m s.tokens chosen g) (undecided : chosen a = none)
    (first : (g.waiting a).head? = some (p, none))
    (trade : Trade c (.replicate p.length (.advance (m.sender b) .held))
      (.replicate p.length (.advance (m.sender b) (.carried b))) s t) :
    Carried m t.tokens (update chosen a (some (b, some c))) g := by
  refine carried.change a (by simp +contextual [claim, update_apply]) fun src x y => ?_
  have := trade.count_token (.advance src (.carried x)) y
  simp [List.count_replicate] at this
  simp [claim, update_apply, undecided, first]
  grind

/-- The claims of other places stay as they are. -/
private theorem claim_connect {entry : Entry net} {x : Place net} {y z : net.Buffer}
    (there : ∀ x, chosen x ≠ none → g.waiting x ≠ []) (other : x ≠ a) :
    claim (update chosen a none) (g.connect a c entry) y z x = claim chosen g y z x := by
  have := there x
  simp only [claim, Books.connect, update_apply, other, if_false]
  cases waiting : g.waiting x <;> grind

/-- With its link, a claim turns into credits in the midst of the detour. -/
theorem start {second : Option net.Buffer} (carried : Carried m tokens chosen g)
    (there : ∀ x, chosen x ≠ none → g.waiting x ≠ []) (first : g.waiting a = (p, none) :: rest)
    (choice : chosen a = some (c, second)) : Carried m tokens (update chosen a none) (g.connect a c (p, second)) := by
  refine carried.change a (fun _ _ _ => claim_connect there) fun src x y => ?_
  have := midway_connect (c := c) (second := second) (x := x) (y := y) first
  simp [claim, update_apply, choice, first]
  grind

/-- A packet that passes spends just what it carries. -/
theorem pass (carried : Carried m s.tokens chosen g) (there : ∀ x, chosen x ≠ none → g.waiting x ≠ [])
    (first : g.waiting (.buffer b) = (p, some c) :: rest) (undecided : chosen (.buffer b) = none)
    (trade : Trade c (.replicate p.length (.advance (m.sender b) (.carried b)) ++ old) new s t)
    (plain : ∀ src b, .advance src (.carried b) ∉ old ++ new) :
    Carried m t.tokens (update chosen (.buffer b) none) (g.connect (.buffer b) c (p, none)) := by
  refine carried.change (.buffer b) (fun _ _ _ => claim_connect there) fun src x y => ?_
  have := midway_connect (c := c) (second := none) (x := x) (y := y) first
  have none := List.count_eq_zero.mpr (plain src x)
  have counts := trade.count_token (.advance src (.carried x)) y
  simp [List.count_replicate] at counts none
  simp [claim, update_apply, undecided]
  grind

/-- A packet in the midst of an illegal detour has its credits. -/
theorem enough (carried : Carried m tokens chosen g) (first : g.waiting (.buffer b) = (p, some c) :: rest) :
    p.length ≤ (tokens c).count (.advance (m.sender b) (.carried b)) := by
  have ⟨_, _, count⟩ := carried (m.sender b) b c
  simp [midway, first, secondsOf] at count
  omega

/-- With no such packet, no credit is carried. -/
theorem not_mem (carried : Carried m tokens chosen g) (undecided : ∀ a, chosen a = none) (nobody : midway g b c = 0)
    (src : Nat) : .advance src (.carried b) ∉ tokens c := by
  obtain ⟨_, ⟨l, counts, rfl⟩, count⟩ := carried src b c
  have : l = [] := List.eq_nil_iff_forall_not_mem.mpr (by simpa [claim, undecided, List.count_eq_zero] using counts)
  simpa [this, nobody, List.count_eq_zero] using count

end Carried

end Boomgate.Ofc
