import Boomgate.Flat.Marks

/-! # When no lane is due, every marked lane has been visited at its last level -/

namespace Boomgate.Flat.Marks

variable {size : Nat} {m m' m'' : Marks size}

def Below (m m' : Marks size) : Prop := m.arrival ≤ m'.arrival ∧ ∀ i : Fin size, m.lanes[i] ≤ m'.lanes[i]

/-- The two lists miss nothing. -/
def Tidy (m : Marks size) : Prop := ∀ i : Fin size, (m.lanes[i] ≠ 0 → i ∈ m.seen) ∧ (m.isDue[i] → i ∈ m.due)

def IsBlank (m : Marks size) : Prop := ∀ i : Fin size, m.lanes[i] = 0 ∧ m.isDue[i] = false

/-- What a visit may do: raise marks, and make their lanes due. -/
structure Grows (m m' : Marks size) : Prop where
  below : m.Below m'
  due : ∀ i : Fin size, m'.isDue[i] = false → m.isDue[i] = false ∧ m'.lanes[i] = m.lanes[i]
  tidy : m.Tidy → m'.Tidy

/-- `Below` is transitive. -/
theorem Below.trans (first : m.Below m') (second : m'.Below m'') : m.Below m'' :=
  ⟨Nat.le_trans first.1 second.1, fun i => Nat.le_trans (first.2 i) (second.2 i)⟩

/-- A visit may change nothing. -/
theorem Grows.refl (m : Marks size) : m.Grows m := ⟨by simp [Below], by simp, id⟩

/-- Two visits are like one. -/
theorem Grows.trans (first : m.Grows m') (second : m'.Grows m'') : m.Grows m'' where
  below := first.below.trans second.below
  due i := by have := first.due i; have := second.due i; grind
  tidy := second.tidy ∘ first.tidy

/-- A visit may raise the mark of a lane. -/
theorem grows_raise {lane : Fin size} {mark : Nat} (higher : m.lanes[lane] < mark) : m.Grows (m.raise lane mark) where
  below := ⟨Nat.le_refl _, fun i => by simp only [raise]; grind⟩
  due i := by simp only [raise]; grind
  tidy tidy i := by have := tidy i; simp only [raise]; grind

/-- A visit may raise the mark of the receive queues. -/
theorem grows_arrival (mark : Nat) : m.Grows { m with arrival := max m.arrival mark } :=
  ⟨⟨Nat.le_max_left .., fun _ => Nat.le_refl _⟩, by simp, id⟩

/-- New marks are blank. -/
theorem isBlank_blank : (blank size).IsBlank := by simp [IsBlank, blank]

/-- A walk has ended, and `good` holds of each lane that it has reached, at its level. -/
structure Settled (good : (lane level : Nat) → Marks size → Prop) (m : Marks size) : Prop where
  tidy : m.Tidy
  done : ∀ i : Fin size, m.isDue[i] = false
  holds : ∀ i : Fin size, m.lanes[i] ≠ 0 → good i (m.lanes[i] - 1) m

variable {good : (lane level : Nat) → Marks size → Prop}

/-- Clearing the lanes that were seen clears all. -/
theorem Settled.isBlank_clear (settled : m.Settled good) : m.clear.IsBlank := by
  have cleared (seen : List (Fin size)) (lanes : Vector Nat size) (i : Fin size) (listed : lanes[i] ≠ 0 → i ∈ seen) :
      (seen.foldl (fun lanes (lane : Fin size) => lanes.set lane 0) lanes)[i] = 0 := by
    induction seen generalizing lanes with
    | nil => simpa using listed
    | cons lane rest ih => exact ih _ (by grind)
  intro i
  refine ⟨?_, settled.done i⟩
  simp only [clear, ← Array.foldl_toList]
  exact cleared _ _ i (by simpa using (settled.tidy i).1)

/-- Taking off the last lane that is due keeps the lists right. -/
theorem Tidy.take {lane : Fin size} (tidy : m.Tidy) (last : m.due.back? = some lane) : (m.take lane).Tidy := by
  obtain ⟨rest, split⟩ := Array.back?_eq_some_iff.mp last
  intro i
  have := tidy i
  simp only [Marks.take, split, Array.pop_push] at *
  grind

/-- `settle` ends with `good` at every marked lane, if each visit achieves that and higher marks do not spoil it. -/
theorem settle_sound {visit : (lane level : Nat) → Marks size → Except String (Marks size)} {fuel : Nat}
    (mono : ∀ {lane level m m'}, m.Below m' → good lane level m → good lane level m')
    (achieves : ∀ {lane level m m'}, visit lane level m = .ok m' → m.Grows m' ∧ good lane level m')
    (tidy : m.Tidy) (others : ∀ i : Fin size, m.isDue[i] = false → m.lanes[i] ≠ 0 → good i (m.lanes[i] - 1) m)
    (ok : m.settle visit fuel = .ok m') : m.Below m' ∧ m'.Settled good := by
  fun_induction settle visit fuel m with
  | case1 | case4 => cases ok
  | case2 fuel m empty =>
    cases ok
    have done (i : Fin size) : m'.isDue[i] = false := by have := (tidy i).2; simp_all
    exact ⟨(Grows.refl _).below, tidy, done, fun i => others i (done i)⟩
  | case3 fuel m lane last next visited ih =>
    obtain ⟨grows, here⟩ := achieves visited
    have below : m.Below next := grows.below
    refine (ih (grows.tidy (tidy.take last)) (fun i notDue marked => ?_) ok).imp_left below.trans
    obtain ⟨wasNotDue, same⟩ := grows.due i notDue
    rw [same] at marked ⊢
    by_cases taken : i = lane
    · exact taken ▸ here
    · exact mono below (others i (by simp only [take] at wasNotDue; grind) marked)

end Boomgate.Flat.Marks
