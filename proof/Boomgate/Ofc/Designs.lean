import Boomgate.Ofc.Budget
import Boomgate.Mesh.OrderSound
import Boomgate.Mesh.Rinr
import Boomgate.Flat.Ranked

/-! # OFC is safe in every numbered full mesh, and in every table and flat design that the checks accept -/

namespace Boomgate.Ofc

open Mesh (Table)

variable {t : Table} {plan : Plan} {order : Array Nat}

/-- A detour starts in a send queue, which ranks below all channels. So it may take any two of them. -/
theorem ordered_table {place : Nat → Nat → Nat} {hosts : Nat → Nat} {m : Machine (t.network hosts)}
    (ordered : t.Ordered place) (opens : m.opens = t.Opens) : m.Ordered (ordered.ranking hosts) where
  hops := ordered.allForward hosts
  detours := by
    rw [opens]
    rintro h _ _ _ ⟨sent, here⟩ _ ⟨host, via, rfl, rfl, rfl, inRange, _, linked⟩
    obtain rfl : host = h.source := here
    have source := (Table.mem_working.mp sent.1.1).1
    have dest := (Table.mem_working.mp sent.2.1).1
    refine ⟨Nat.succ_pos _, Nat.succ_pos _, ⟨sent, inRange, dest, linked, .inl rfl⟩, ?_, rfl⟩
    exact List.mem_flatMap.mpr ⟨_, List.mem_range.mpr source,
      List.mem_append_left _ (List.mem_map_of_mem (List.mem_range.mpr inRange))⟩

/-- A table's machine has room if each of its channels has. -/
theorem hasRoom_table {hosts : Nat → Nat} {options : Options Mesh.Buffer}
    (room : ∀ a < t.routers, ∀ b < t.routers, t.linked a b → plan.HasRoom (a, b)) :
    (t.machine hosts plan options).HasRoom :=
  hasRoom_machine fun (b : Mesh.Buffer) _ _ => by cases b <;> grind [Table.ends]

/-- Static, dynamic and leased OFC are safe for every N and every numbering, if each channel has room for a packet. -/
theorem rinr_safe (n : Nat) (rank : Nat → Nat → Nat) (hosts : Nat → Nat) (plan : Plan) (options : Options Mesh.Buffer)
    (room : ∀ a < n, ∀ b < n, a ≠ b → plan.HasRoom (a, b)) : Safe ((Table.ofRanks n rank).machine hosts plan options) :=
  Machine.safe (hasRoom_table fun a ha b hb linked => room a ha b hb (bne_iff_ne.mp linked))
    (ordered_table (Table.ordered_ofRanks n rank) rfl)

/-- A table that passes both checks is safe under that very plan. -/
theorem checkPlan_safe (isOrdered : t.checkOrder order = .ok ()) (ok : checkPlan t plan = .ok ()) (hosts : Nat → Nat) :
    plan.Safe (t.network hosts) (t.machine hosts plan) := by
  have ⟨_, ordered⟩ := Table.ordered_of_checkOrder isOrdered
  obtain ⟨⟨⟩, whole, room⟩ := bind_eq_ok.mp ok
  simp only [checkBelow_eq_ok, Nat.zero_le, true_imp_iff] at room
  refine safe_plan whole (fun _ => hasRoom_table fun a ha b hb linked => ?_) fun _ => ordered_table ordered rfl
  exact Budget.checkRoom_sound (by simpa [linked] using room a ha b hb)

/-- A walk that follows the illegal detours too orders the machine. -/
theorem ordered_flat {w : Flat.Walker} (checked : w.Checked) (method : w.method = .order)
    (plain : w.design.hasMulticast = false) (options : Options Flat.Buffer) :
    (w.design.machine w.routing w.opens plan options).Ordered (checked.ranking plain) where
  hops := checked.allForward method
  detours := by
    rintro flow b _ _ reach inside ⟨lanes, opens, rfl, rfl⟩
    have ⟨⟨inRange, first⟩, second, marked⟩ := (Flat.Walker.Checked.Reach.obeys reach inside).2.2 lanes opens
    have below := (checked.ranking plain).rank_le_level reach
    exact ⟨Nat.lt_of_le_of_lt below first, Nat.lt_of_le_of_lt below (second method),
      ⟨reach.1, .inr (Nat.lt_of_le_of_lt (Nat.le_max_left ..) marked)⟩,
      List.mem_append_left _ (List.mem_map_of_mem (List.mem_range.mpr inRange)), rfl⟩

/-- A flat design that passes is safe under that very plan, with the illegal detours that it opens. -/
theorem checkFlatOrder_safe {d : Flat.Design} {routing : Flat.Routing} {opens : Flat.Opens}
    (ok : checkFlatOrder d routing opens plan order = .ok ()) :
    plan.Safe (d.network routing) (d.machine routing opens plan) := by
  obtain ⟨⟨⟩, planned, walked⟩ := bind_eq_ok.mp ok
  obtain ⟨⟨⟩, whole, room⟩ := bind_eq_ok.mp planned
  simp only [checkBelow_eq_ok, Nat.zero_le, true_imp_iff] at room
  have ⟨plain, _, _, ⟨checked⟩⟩ := Flat.check_sound walked
  refine safe_plan whole (fun _ => hasRoom_machine fun (b : Flat.Buffer) pair ends => ?_)
    (ordered_flat checked rfl plain)
  cases b <;> simp only [Flat.Design.ends, Option.map_eq_some_iff, Array.getElem?_eq_some_iff, reduceCtorEq] at ends
  obtain ⟨_, ⟨inRange, rfl⟩, rfl⟩ := ends
  exact Budget.checkRoom_sound (by simpa only [getElem!_pos, inRange] using room _ inRange)

end Boomgate.Ofc
