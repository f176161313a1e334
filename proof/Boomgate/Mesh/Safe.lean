import Boomgate.Machine.Safety
import Boomgate.Mesh.OrderSound
import Boomgate.Mesh.Rinr

/-! # Tables that deliver every packet, with any hosts and on any hardware -/

namespace Boomgate.Mesh

variable {t : Table} {order : Array Nat} {hosts : Nat → Nat}

theorem Table.Ordered.delivers {place : Nat → Nat → Nat} (ordered : t.Ordered place)
    (hw : Hardware (t.network hosts)) : Delivers hw :=
  (ordered.ranking hosts).delivers (ordered.allForward hosts) hw

/-- RINR delivers on one lane, for every number of routers and every numbering. -/
theorem rinr_delivers (n : Nat) (rank : Nat → Nat → Nat) (hw : Hardware ((Table.ofRanks n rank).network hosts)) :
    Delivers hw :=
  (Table.ordered_ofRanks n rank).delivers hw

/-- A table whose order is accepted delivers. -/
theorem Table.delivers_of_checkOrder (ok : t.checkOrder order = .ok ()) (hw : Hardware (t.network hosts)) :
    Delivers hw :=
  have ⟨_, ordered⟩ := ordered_of_checkOrder ok
  ordered.delivers hw

theorem Design.delivers_of_checkOrder {d : Design} (ok : d.checkOrder order = .ok ())
    (hw : Hardware (d.table.network hosts)) : Delivers hw :=
  Table.delivers_of_checkOrder (d.checkOrder_eq ▸ ok) hw

/-- No table whose order is accepted gives each of N working routers more than ⌊2(N−2)/3⌋ whole detours on average. -/
theorem Table.each_le_of_checkOrder (ok : t.checkOrder order = .ok ()) (two : 2 ≤ t.working.length) {each : Nat}
    (all : ∀ src ∈ t.working, each * (t.working.length - 1) ≤ t.detours src) :
    each ≤ 2 * (t.working.length - 2) / 3 :=
  have ⟨_, ordered⟩ := ordered_of_checkOrder ok
  ordered.average_le two all

end Boomgate.Mesh
