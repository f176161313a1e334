import Boomgate.Sums

/-! # Sums over lists of routers -/

namespace Boomgate.Mesh

def sumOver (list : List Nat) (f : Nat → Nat) : Nat := (list.map f).sum

variable {list other : List Nat} {f g : Nat → Nat}

@[simp] theorem sumOver_nil : sumOver [] f = 0 := rfl

@[simp] theorem sumOver_cons {a : Nat} : sumOver (a :: list) f = f a + sumOver list f := rfl

@[simp] theorem sumOver_const {c : Nat} : sumOver list (fun _ => c) = list.length * c := by
  induction list <;> simp [*, Nat.add_mul, Nat.add_comm]

theorem sumOver_add : sumOver list (fun a => f a + g a) = sumOver list f + sumOver list g := by
  induction list <;> simp [*] <;> omega

theorem sumOver_le (each : ∀ a ∈ list, f a ≤ g a) : sumOver list f ≤ sumOver list g := sum_le_sum each

theorem sumOver_congr (each : ∀ a ∈ list, f a = g a) : sumOver list f = sumOver list g :=
  congrArg List.sum (List.map_congr_left each)

theorem sumOver_comm (f : Nat → Nat → Nat) :
    sumOver list (fun a => sumOver other (f a)) = sumOver other fun b => sumOver list (f · b) := by
  induction list <;> simp [*, sumOver_add]

/-- Terms of 0 may be left out. -/
theorem sumOver_filter {keep : Nat → Bool} (zero : ∀ a ∈ list, keep a = false → f a = 0) :
    sumOver (list.filter keep) f = sumOver list f := by
  induction list <;> grind [sumOver_nil, sumOver_cons]

theorem length_filter_eq_sumOver {keep : Nat → Bool} : (list.filter keep).length = sumOver list (keep · |>.toNat) := by
  induction list <;> grind [sumOver_nil, sumOver_cons]

theorem foldl_eq_sumOver {start : Nat} : list.foldl (fun sum a => sum + f a) start = start + sumOver list f := by
  induction list generalizing start <;> simp [*, Nat.add_assoc]

/-- A sum is bounded by its other terms if one is 0. -/
theorem sumOver_le_erase {a most : Nat} (mem : a ∈ list) (zero : f a = 0) (each : ∀ b ∈ list.erase a, f b ≤ most) :
    sumOver list f ≤ (list.length - 1) * most := by
  have same : sumOver list f = sumOver (a :: list.erase a) f := ((List.perm_cons_erase mem).map f).sum_nat
  simpa [same, zero, List.length_erase_of_mem mem] using sumOver_le each

/-- The sum over all triples of a list's members. -/
def sumOverTriples (list : List Nat) (f : Nat → Nat → Nat → Nat) : Nat :=
  sumOver list fun a => sumOver list fun b => sumOver list fun c => f a b c

theorem sumOverTriples_rotate (f : Nat → Nat → Nat → Nat) :
    sumOverTriples list (fun a b c => f b c a) = sumOverTriples list f := by
  unfold sumOverTriples
  rw [sumOver_comm]
  exact sumOver_congr fun b _ => sumOver_comm _

/-- Only N(N−1)(N−2) triples have three different members. -/
theorem sumOverTriples_le {f : Nat → Nat → Nat → Nat} {most : Nat}
    (zero : ∀ a ∈ list, ∀ b ∈ list, ∀ c ∈ list, a = b ∨ b = c ∨ c = a → f a b c = 0)
    (each : ∀ a ∈ list, ∀ b ∈ list, ∀ c ∈ list, f a b c ≤ most) (distinct : list.Nodup) :
    sumOverTriples list f ≤ list.length * ((list.length - 1) * ((list.length - 2) * most)) := by
  rw [← sumOver_const]
  refine sumOver_le fun a ha => sumOver_le_erase ha ?_ fun b hb => ?_
  · simp [sumOver_congr (g := fun _ => 0) fun c hc => zero a ha a ha c hc (.inl rfl)]
  · have inList := List.mem_of_mem_erase hb
    have withoutA : sumOver (list.erase a) (f a b) = sumOver list (f a b) := by
      rw [distinct.erase_eq_filter]
      exact sumOver_filter fun c hc same => zero a ha b inList c hc (by grind)
    have := sumOver_le_erase hb (zero a ha b inList b inList (by simp)) fun c hc =>
      each a ha b inList c (List.mem_of_mem_erase (List.mem_of_mem_erase hc))
    rwa [withoutA, List.length_erase_of_mem ha] at this

/-- If at most two corners of each directed triangle count, at most two thirds of all corners do. -/
theorem two_corners_of_three {corner : Nat → Nat → Nat → Bool} (distinct : list.Nodup)
    (proper : ∀ a ∈ list, ∀ b ∈ list, ∀ c ∈ list, corner a b c → a ≠ b ∧ b ≠ c ∧ c ≠ a)
    (notAll : ∀ a ∈ list, ∀ b ∈ list, ∀ c ∈ list, ¬ (corner a b c ∧ corner b c a ∧ corner c a b)) :
    3 * sumOverTriples list (corner · · · |>.toNat) ≤ 2 * (list.length * (list.length - 1) * (list.length - 2)) := by
  have once := sumOverTriples_rotate (list := list) fun a b c => (corner a b c).toNat
  have twice := sumOverTriples_rotate (list := list) fun a b c => (corner b c a).toNat
  have triangles := sumOverTriples_le (most := 2) (distinct := distinct)
    (f := fun a b c => (corner a b c).toNat + (corner b c a).toNat + (corner c a b).toNat)
    (fun a ha b hb c hc => by
      have := proper a ha b hb c hc; have := proper b hb c hc a ha; have := proper c hc a ha b hb
      clear proper notAll; grind)
    (fun a ha b hb c hc => by
      have := notAll a ha b hb c hc
      revert this
      cases corner a b c <;> cases corner b c a <;> cases corner c a b <;> decide)
  simp only [sumOverTriples, sumOver_add, ← Nat.mul_assoc] at once twice triangles
  simp only [sumOverTriples]
  omega

end Boomgate.Mesh
