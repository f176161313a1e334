import Boomgate.Mesh.DetoursSound
import Boomgate.Mesh.Ranking

/-! # No table with an order has more than two thirds of all detours, since no triangle climbs all the way round -/

namespace Boomgate.Mesh

variable {t : Table} {place : Nat → Nat → Nat}

/-- A legal detour passes a working router that is neither of its ends. -/
theorem Table.Ordered.via_works (ordered : t.Ordered place) {src via dst : Nat} (sends : src ∈ t.working)
    (inRange : via < t.routers) (receives : dst ∈ t.working) (legal : t.legal src via dst) :
    t.works via ∧ src ≠ via ∧ via ≠ dst := by
  have hs := (mem_working.mp sends).1
  have hd := (mem_working.mp receives).1
  have ⟨first, second, _⟩ := ordered.forward hs inRange hd legal
  have ⟨leaves, _, works⟩ := ordered.ends hs inRange first
  exact ⟨works, leaves, (ordered.ends inRange hd second).1⟩

/-- All detours together are a sum over the triples of working routers. -/
theorem Table.Ordered.total_eq (ordered : t.Ordered place) : sumOver t.working t.detours =
    sumOverTriples t.working fun src via dst => (src != dst && t.legal src via dst).toNat := by
  refine sumOver_congr fun src sends => ?_
  rw [detours_eq_sumOver]
  refine (sumOver_filter (keep := t.works) fun via inRange failed => ?_).symm
  rw [sumOver_congr (g := fun _ => 0), sumOver_const, Nat.mul_zero]
  intro dst receives
  have := ordered.via_works sends (List.mem_range.mp inRange) receives
  grind

/-- N working routers have at most 2N(N−1)(N−2)/3 legal detours in all. -/
theorem Table.Ordered.total_le (ordered : t.Ordered place) :
    3 * (t.working.map t.detours).sum ≤ 2 * (t.working.length * (t.working.length - 1) * (t.working.length - 2)) := by
  have inRange {r} (working : r ∈ t.working) := (mem_working.mp working).1
  rw [← sumOver, ordered.total_eq]
  apply two_corners_of_three (List.nodup_range.filter _)
  · intro a ha b hb c hc
    have := ordered.via_works ha (inRange hb) hc
    clear inRange ha hb hc; grind
  · intro a ha b hb c hc
    simp only [Bool.and_eq_true]
    intro ⟨⟨_, abc⟩, ⟨_, bca⟩, ⟨_, cab⟩⟩
    have := ordered.forward (inRange ha) (inRange hb) (inRange hc) abc
    have := ordered.forward (inRange hb) (inRange hc) (inRange ha) bca
    have := ordered.forward (inRange hc) (inRange ha) (inRange hb) cab
    omega

/-- Some working router has at most 2(N−2)/3 detours to each of the N−1 others, on average. -/
theorem Table.Ordered.exists_le (ordered : t.Ordered place) (some : t.working ≠ []) :
    ∃ src ∈ t.working, 3 * t.detours src ≤ 2 * (t.working.length - 2) * (t.working.length - 1) := by
  refine ⟨t.working.minOn t.detours some, List.minOn_mem, ?_⟩
  have least : sumOver t.working (fun _ => t.detours (t.working.minOn t.detours some)) ≤ sumOver t.working t.detours :=
    sumOver_le fun _ => List.apply_minOn_le_of_mem
  rw [sumOver_const, sumOver] at least
  have total := Nat.le_trans (Nat.mul_le_mul_left 3 least) ordered.total_le
  apply Nat.le_of_mul_le_mul_left _ (List.length_pos_iff.mpr some)
  calc _ = _ := by ac_rfl
    _ ≤ _ := total
    _ = _ := by ac_rfl

/-- If each of N working routers has `each` detours on average, then `each` is at most ⌊2(N−2)/3⌋. -/
theorem Table.Ordered.average_le (ordered : t.Ordered place) (two : 2 ≤ t.working.length) {each : Nat}
    (all : ∀ src ∈ t.working, each * (t.working.length - 1) ≤ t.detours src) :
    each ≤ 2 * (t.working.length - 2) / 3 := by
  have ⟨src, working, few⟩ := ordered.exists_le (List.ne_nil_of_length_pos (by omega))
  have := Nat.le_trans (Nat.mul_le_mul_left 3 (all src working)) few
  rw [← Nat.mul_assoc] at this
  have := Nat.le_of_mul_le_mul_right this (by omega)
  omega

end Boomgate.Mesh
