import Boomgate.Ofc.Budget
import Boomgate.Ofc.Starved
import Boomgate.Mesh.Ranking

/-! # What it shows that a plan leaves some channel no room -/

namespace Boomgate.Ofc

open Mesh (Table)

variable {t : Table} {plan : Plan} {src dst : Nat} {hosts : Nat → Nat}

/-- A longest packet that picks the channel can wait for ever, while other sources keep their credits. -/
theorem stuck_table (options : Options Mesh.Buffer)
    (channel : src ∈ t.working ∧ dst ∈ t.working ∧ src ≠ dst ∧ t.linked src dst)
    (hasHosts : 0 < hosts src ∧ 0 < hosts dst) (positive : 0 < plan.packet) (lacks : ¬ plan.HasRoom (src, dst)) :
    ∃ s, Reachable (t.machine hosts plan options) s ∧ ¬ CanEmpty (t.machine hosts plan options) s := by
  have ⟨sends, receives, differ, linked⟩ := channel
  have ends : t.ends (.channel src dst) = some (src, dst) := by grind [Table.ends, Table.mem_working]
  have hop : .channel src dst ∈ t.next ⟨⟨src, 0⟩, ⟨dst, 0⟩⟩ (.send ⟨src, 0⟩) := by
    simp [Table.next, Table.direct, differ, linked]
  refine Machine.stuck_of_lacks_room (net := t.network hosts) (p := ⟨⟨⟨src, 0⟩, ⟨dst, 0⟩⟩, plan.packet, 0⟩)
    (c := .channel src dst) ⟨⟨sends, hasHosts.1⟩, receives, hasHosts.2⟩ ⟨positive, Nat.le_refl _, nofun⟩ ?_ ⟨rfl, hop⟩
    nofun ?_ ?_
  · show 0 + plan.packet ≤ plan.packet + _
    omega
  · cases cap : plan.cap <;> simp [Table.machine, Plan.machine, ends, cap]
  · simpa [Table.machine, Plan.machine, ends, Plan.HasRoom] using lacks

/-- If the check accepts `lost` for a pair of routers that have hosts, the machine with credits can get stuck. -/
theorem checkLacksRoom_stuck (ok : checkLacksRoom t plan src dst = .ok ()) (options : Options Mesh.Buffer)
    (hasHosts : 0 < hosts src ∧ 0 < hosts dst) (positive : 0 < plan.packet) :
    ∃ s, Reachable (t.machine hosts plan options) s ∧ ¬ CanEmpty (t.machine hosts plan options) s :=
  stuck_table options (by grind [checkLacksRoom]) hasHosts positive (by grind [checkLacksRoom, Budget.lack_eq_zero])

/-- In a flat design the check shows only that some channel lacks the room, and not that any packet takes it. -/
theorem checkFlatLacksRoom_sound {d : Flat.Design} (ok : checkFlatLacksRoom d plan = .ok ()) :
    ∃ channel ∈ d.channels, ¬ plan.HasRoom (channel.source, channel.target) := by
  simp only [checkFlatLacksRoom] at ok
  split at ok
  next lacks => simpa only [Array.any_eq_true', decide_eq_true_eq, ne_eq, Budget.lack_eq_zero] using lacks
  next => cases ok

end Boomgate.Ofc
