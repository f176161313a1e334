import Boomgate.Mesh.Ranking

/-! # What `checkOrder` proves -/

namespace Boomgate.Mesh

variable {t : Table} {order : Array Nat}

theorem Table.checkPair_sound {works : Nat → Bool} {src dst : Nat} (ok : t.checkPair works src dst = .ok ()) :
    (t.linked src dst → src ≠ dst ∧ works src ∧ works dst) ∧
    (src ≠ dst → works src → works dst → t.linked src dst ∨ t.vias src dst ≠ []) := by
  have search : t.vias src dst = [] → src ≠ dst → firstBelow t.routers (t.legal src · dst) = none := by
    simp only [List.eq_nil_iff_forall_not_mem, mem_vias, firstBelow_eq_none]
    grind
  grind [Table.checkPair]

theorem Table.checkListed_sound {place : Nat → Nat → Nat} {a b : Nat} (ok : t.checkListed place a b = .ok ()) :
    t.linked a b ↔ place a b ≠ 0 := by
  grind [Table.checkListed]

theorem Table.checkOnward_sound {place : Nat → Nat → Nat} {src via dst : Nat}
    (ok : t.checkOnward place src via = .ok ()) (inRange : dst < t.routers) (legal : t.legal src via dst) :
    place src via ≠ 0 ∧ place src via < place via dst := by
  simp only [Table.checkOnward] at ok
  split at ok
  next none => have := firstBelow_eq_none.mp none dst (Nat.zero_le _) inRange; grind
  next => split at ok <;> cases ok

theorem Table.ordered_of_checkOrder (ok : t.checkOrder order = .ok ()) : ∃ place, t.Ordered place := by
  simp only [Table.checkOrder, bind_eq_ok] at ok
  obtain ⟨⟨⟩, pairs, places, _, ⟨⟩, listed, onward⟩ := ok
  simp only [checkBelow_eq_ok, Nat.zero_le, true_imp_iff] at pairs listed onward
  have works {r} (inRange : r < t.routers) : ((Array.range t.routers).map t.works).getD r false = t.works r := by
    simp [inRange]
  refine ⟨atChannel t.routers places, ?ends, ?routes, ?forward⟩
  case ends =>
    intro a b ha hb
    simpa only [works ha, works hb] using (checkPair_sound (pairs a ha b hb)).1
  case routes =>
    simp only [mem_working]
    intro src dst ⟨hs, sends⟩ ⟨hd, receives⟩ differ
    exact (checkPair_sound (pairs src hs dst hd)).2 differ (works hs ▸ sends) (works hd ▸ receives)
  case forward =>
    intro src via dst hs hv hd legal
    have ⟨first, climbs⟩ := checkOnward_sound (onward src hs via hv) hd legal
    exact ⟨(checkListed_sound (listed src hs via hv)).mpr first,
      (checkListed_sound (listed via hv dst hd)).mpr (Nat.ne_zero_of_lt climbs), climbs⟩

theorem Design.checkOrder_eq (d : Design) : d.checkOrder order = d.table.checkOrder order := by
  unfold Design.checkOrder Design.table
  cases d.detours <;> rfl

end Boomgate.Mesh
