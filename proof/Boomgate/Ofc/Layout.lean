import Boomgate.Ofc.Spec
import Boomgate.Machine.Effects

/-!
# Flits, links and slots fit together as whole packets

The proof keeps books of its own beside the machine's state. In them a packet enters a buffer whole,
as soon as it gets the link.
-/

namespace Boomgate.Ofc

open Classical

variable {net : Network}

/-- A packet, and the second buffer if it is in the first one of an illegal detour. -/
abbrev Entry (net : Network) := Packet net × Option net.Buffer

structure Books (net : Network) where
  /-- The packets that have no link yet, oldest first. Nothing is struck off for a receive queue. -/
  waiting : Place net → List (Entry net)
  /-- The flits that have yet to leave a place by its link. -/
  leaving : Place net → List (Flit net)
  /-- Those that have yet to enter it. -/
  entering : Place net → List (Flit net)

namespace Books

def initial : Books net := { waiting := fun _ => [], leaving := fun _ => [], entering := fun _ => [] }

noncomputable def add (g : Books net) (a : Place net) (packets : List (Packet net)) : Books net :=
  { g with waiting := update g.waiting a (g.waiting a ++ packets.map (·, none)) }

noncomputable def connect (g : Books net) (a : Place net) (c : net.Buffer) (entry : Entry net) : Books net where
  waiting x := (if x = a then (g.waiting x).tail else g.waiting x) ++ if x = .buffer c then [entry] else []
  leaving := update g.leaving a entry.1.flits
  entering := update g.entering (.buffer c) entry.1.flits

noncomputable def move (g : Books net) (a : Place net) (c : net.Buffer) : Books net :=
  { g with leaving := update g.leaving a (g.leaving a).tail
           entering := update g.entering (.buffer c) (g.entering (.buffer c)).tail }

variable {g : Books net} {a x : Place net} {c : net.Buffer}

/-- A flit that moves is no longer due to leave. -/
theorem leaving_move : (g.move a c).leaving x = if x = a then (g.leaving a).tail else g.leaving x := rfl

/-- Nor is it due to enter. -/
theorem entering_move :
    (g.move a c).entering x = if x = .buffer c then (g.entering (.buffer c)).tail else g.entering x := rfl

end Books

/-- Flits leave this place by a link: it is no receive queue. -/
def Forwards : Place net → Prop
  | .buffer b => net.reader b = none
  | _ => True

def flitsOf (entries : List (Entry net)) : List (Flit net) := entries.flatMap (·.1.flits)

def secondsOf (entries : List (Entry net)) : List (Option net.Buffer) :=
  entries.flatMap fun entry => .replicate entry.1.length entry.2

@[simp] theorem length_flits (p : Packet net) : p.flits.length = p.length := by simp [Packet.flits]

/-- The last of these flits is a tail, and no other is. -/
def EndsInTail : List (Flit net) → Prop
  | [] => True
  | f :: rest => (f.index + 1 < f.packet.length ↔ rest ≠ []) ∧ EndsInTail rest

/-- A whole packet ends in its tail. -/
theorem endsInTail_flits (p : Packet net) : EndsInTail p.flits := by
  have (count : Nat) : ∀ start, start + count = p.length → EndsInTail ((List.range' start count).map (⟨p, ·⟩)) := by
    induction count with
    | zero => exact fun _ _ => trivial
    | succ count ih => exact fun start _ => ⟨by simp; omega, ih (start + 1) (by omega)⟩
  simpa [Packet.flits, List.range_eq_range'] using this p.length 0 (by simp)

structure Layout (s : Boomgate.State net) (slots : net.Buffer → List (Slot net)) (g : Books net) : Prop where
  stream : ∀ a, Forwards a → s.flits a ++ g.entering a = g.leaving a ++ flitsOf (g.waiting a)
  paid : ∀ b, (slots b).length = (s.flits (.buffer b)).length + (g.entering (.buffer b)).length
  seconds : ∀ b, net.reader b = none →
    ((slots b).drop (g.leaving (.buffer b)).length).map (·.second) = secondsOf (g.waiting (.buffer b))
  last : ∀ b, net.reader b ≠ none → ∀ slot ∈ slots b, slot.second = none
  linked : ∀ a c, s.link a = some c →
    Forwards a ∧ g.leaving a ≠ [] ∧ g.entering (.buffer c) = g.leaving a ∧ EndsInTail (g.leaving a)
  unlinked : ∀ a, s.link a = none → g.leaving a = []
  writer : ∀ x, g.entering x ≠ [] → ∃ a c, x = .buffer c ∧ s.link a = some c
  one_writer : ∀ a a' c, s.link a = some c → s.link a' = some c → a = a'
  fed : ∀ a c, s.link a = some c → s.Fed a

variable {s : Boomgate.State net} {slots : net.Buffer → List (Slot net)} {g : Books net} {a : Place net}
  {b c : net.Buffer} {f : Flit net} {p : Packet net}

namespace Layout

/-- The empty network fits. -/
theorem initial : Layout (net := net) .initial (fun _ => []) .initial := by
  constructor <;> simp [Boomgate.State.initial, Books.initial, flitsOf, secondsOf]

/-- Nothing enters a place that has no link into it. -/
theorem not_entering (layout : Layout s slots g) (free : ∀ x c, a = .buffer c → s.link x ≠ some c) :
    g.entering a = [] := by
  have := layout.writer a
  grind

/-- A host makes packets. -/
theorem add (layout : Layout s slots g) (host : ∀ b, a ≠ .buffer b) (packets : List (Packet net)) :
    Layout (s.push a (packets.flatMap Packet.flits)) slots (g.add a packets) :=
  { layout with
    stream x forwards := by
      have := layout.stream x forwards
      have := layout.not_entering (a := a) (by grind)
      by_cases x = a <;> simp_all [State.flits_push, Books.add, update_apply, flitsOf, List.flatMap_map]
    paid b := by simpa [State.flits_push, Books.add, (host b).symm] using layout.paid b
    seconds b := by simpa [Books.add, update_apply, (host b).symm] using layout.seconds b
    fed x c link := (layout.fed x c link).push }

/-- A host reads a flit. -/
theorem read (layout : Layout s slots g) (reader : net.reader b ≠ none) (front : (s.flits (.buffer b)).head? = some f) :
    Layout (s.pop (.buffer b)) (update slots b (slots b).tail) g :=
  have unlinked : s.link (.buffer b) = none :=
    Option.eq_none_iff_forall_ne_some.mpr fun c link => reader (layout.linked _ c link).1
  { layout with
    stream x forwards := by have := layout.stream x forwards; grind [State.flits_pop, Forwards]
    paid x := by
      have := layout.paid x
      have := List.length_pos_of_mem (List.mem_of_mem_head? front)
      grind [State.flits_pop, update_apply]
    seconds x router := by have := layout.seconds x router; grind [update_apply]
    last x := by have := layout.last x; simp only [update_apply]; grind [List.mem_of_mem_tail]
    fed x c link := (layout.fed x c link).pop unlinked (by grind [State.link_pop]) }

/-- A packet gets a link. -/
theorem connect {frees : Token net} {was second : Option net.Buffer} {rest : List (Entry net)}
    (layout : Layout s slots g) (forwards : Forwards a) (here : s.flits a ≠ []) (unlinked : s.link a = none)
    (first : g.waiting a = (p, was) :: rest) (positive : 0 < p.length) (free : ∀ x, s.link x ≠ some c)
    (goesOn : second ≠ none → net.reader c = none) :
    Layout { s with link := update s.link a (some c) } (update slots c (slots c ++ .replicate p.length ⟨frees, second⟩))
      (g.connect a c (p, second)) := by
  have idle := layout.unlinked a unlinked
  have quiet := layout.not_entering (a := .buffer c) (by grind)
  have nonempty : p.flits ≠ [] := List.ne_nil_of_length_pos (by simpa)
  constructor
  case stream =>
    intro x forwards
    have := layout.stream x forwards
    simp only [Books.connect, update_apply]
    split <;> split <;> subst_vars <;> simp_all [flitsOf]
  case paid => intro b; have := layout.paid b; simp only [Books.connect, update_apply]; grind [length_flits]
  case seconds =>
    intro b router
    have old := layout.seconds b router
    have before : ((slots b).drop ((g.connect a c (p, second)).leaving (.buffer b)).length).map (·.second) =
        secondsOf (if .buffer b = a then (g.waiting (.buffer b)).tail else g.waiting (.buffer b)) := by
      by_cases same : .buffer b = a <;> simp_all [Books.connect, update_apply, secondsOf]
    have within : ((g.connect a c (p, second)).leaving (.buffer b)).length ≤ (slots b).length := by
      have := congrArg List.length (layout.stream (.buffer b) router)
      have := layout.paid b
      by_cases same : .buffer b = a <;> simp_all [Books.connect, update_apply, flitsOf]
    by_cases same : b = c
    · subst same
      simp only [update_apply, if_true, List.drop_append_of_le_length within, List.map_append, before]
      simp [Books.connect, secondsOf]
    · simpa [update_apply, same, Books.connect] using before
  case last => intro b; have := layout.last b; simp only [update_apply]; grind
  case linked => intro x d; have := layout.linked x d; simp only [Books.connect, update_apply]; grind [endsInTail_flits]
  case unlinked => intro x; have := layout.unlinked x; simp only [Books.connect, update_apply]; grind
  case writer =>
    intro x entering
    by_cases same : x = .buffer c
    · exact ⟨a, c, same, by simp [update_apply]⟩
    · have ⟨y, d, _, _⟩ := layout.writer x (by simpa [Books.connect, update_apply, same] using entering)
      exact ⟨y, d, by grind [update_apply]⟩
  case one_writer => intro x y d; have := layout.one_writer x y d; grind [update_apply]
  case fed =>
    intro x d link
    have fed : s.Fed x := if same : x = a then same ▸ .here here else layout.fed x d (by grind [update_apply])
    clear link
    induction fed with
    | here nonempty => exact .here nonempty
    | behind link _ ih => exact .behind (by grind [update_apply]) ih

/-- The flit at the front of a linked place is the next one for that link. -/
theorem front_linked (layout : Layout s slots g) (front : (s.flits a).head? = some f) (link : s.link a = some c) :
    ∃ rest, g.leaving a = f :: rest ∧ g.entering (.buffer c) = f :: rest := by
  have ⟨forwards, nonempty, same, _⟩ := layout.linked a c link
  have := congrArg List.head? (layout.stream a forwards)
  cases leaving : g.leaving a <;> grind

/-- A flit crosses a link. -/
theorem move (layout : Layout s slots g) (front : (s.flits a).head? = some f) (link : s.link a = some c) :
    Layout (s.move a f c) (fun b => if .buffer b = a then (slots b).tail else slots b) (g.move a c) := by
  have ⟨rest, leaving, entering⟩ := layout.front_linked front link
  have ⟨forwards, _, _, ends⟩ := layout.linked a c link
  rw [leaving, EndsInTail] at ends
  obtain ⟨behind, flits⟩ := List.head?_eq_some_iff.mp front
  have stream (x) (forwards : Forwards x) :
      (s.move a f c).flits x ++ (g.move a c).entering x = (g.move a c).leaving x ++ flitsOf (g.waiting x) := by
    have := layout.stream x forwards
    simp only [State.flits_move, State.flits_push, State.flits_pop, Books.move, update_apply]
    split <;> split <;> subst_vars <;> simp_all
  constructor
  case stream => exact stream
  case paid =>
    intro b
    have := layout.paid b
    simp only [State.flits_move, State.flits_push, State.flits_pop, Books.move, update_apply]
    grind
  case seconds =>
    intro b router
    have := layout.seconds b router
    by_cases same : .buffer b = a <;> simp_all [Books.move, update_apply]
  case last => intro b; have := layout.last b; grind [List.mem_of_mem_tail]
  case linked =>
    intro x d
    have := layout.linked x d
    have := layout.one_writer a x c link
    grind [State.link_move, Books.leaving_move, Books.entering_move]
  case unlinked => intro x; have := layout.unlinked x; grind [State.link_move, Books.leaving_move, Books.entering_move]
  case writer =>
    intro x coming
    have ⟨y, d, _, _⟩ := layout.writer x (by grind [Books.entering_move])
    exact ⟨y, d, by grind [State.link_move, Books.leaving_move, Books.entering_move]⟩
  case one_writer => intro x y d; have := layout.one_writer x y d; grind [State.link_move]
  case fed =>
    have others {x d} (linked : s.link x = some d) (other : x ≠ a) : (s.move a f c).Fed x :=
      (layout.fed x d linked).move (by grind) other
    intro x d linked
    by_cases same : x = a
    case neg => exact others (d := d) (by grind [State.link_move]) same
    subst same
    by_cases drained : (s.move x f c).flits x = []
    case neg => exact .here drained
    have more : rest ≠ [] := by grind [State.link_move]
    have coming : (g.move x c).entering x ≠ [] := by
      have due := stream x forwards
      rw [drained, List.nil_append] at due
      simp [due, Books.leaving_move, leaving, more]
    obtain ⟨y, e, rfl, feeds⟩ := layout.writer x (by grind [Books.entering_move])
    by_cases same : y = .buffer e
    · exact (show c = e by grind) ▸ State.fed_target
    · exact .behind (by grind [State.link_move]) (others feeds same)

end Layout

end Boomgate.Ofc
