import Boomgate.Faults.Check
import Boomgate.Faults.Fill
import Boomgate.Faults.Loss

/-! # What `cycle` and `lost` show of a full mesh -/

namespace Boomgate.Faults
open Mesh

variable {t : Table} {hosts : Nat → Nat} {src via dst : Nat}

/-- Packets of a full mesh may have any length, and no host reads a send queue. -/
theorem table_ordinary : Ordinary (t.network hosts) := ⟨nofun, fun _ => rfl⟩

/-- A packet between the first hosts of two routers. -/
def between (src dst : Nat) : Mesh.Header :=
  { source := { router := src, index := 0 }, dest := { router := dst, index := 0 } }

/-- Working routers that have hosts send to each other. -/
theorem sent_between (manned : ∀ r ∈ t.working, 0 < hosts r) (source : src ∈ t.working) (dest : dst ∈ t.working) :
    (t.network hosts).sent (between src dst) := ⟨⟨source, manned _ source⟩, dest, manned _ dest⟩

/-- **If `lost` is accepted, the mesh gets stuck on any hardware**, as long as each working router has a host. -/
theorem checkTableLost_sound {pair} (ok : checkTableLost t pair = .ok ()) (manned : ∀ r ∈ t.working, 0 < hosts r)
    (hw : Hardware (t.network hosts)) : ¬ Safe hw := by
  obtain ⟨src, dst, source, dest, hopless⟩ : ∃ src dst, src ∈ t.working ∧ dst ∈ t.working ∧
      t.next (between src dst) (.send (between src dst).source) = [] := by
    match pair with
    | none => cases ok
    | some (src, dst) =>
      refine ⟨src, dst, ?_⟩
      simp only [Table.working, Table.next, Table.direct, between]
      grind [checkTableLost, List.isEmpty_iff]
  have gets : Gets (net := t.network hosts) (fun _ _ _ => False) _ _ := .sent (sent_between manned source dest)
  refine (loses_of_trap (trap := (· = _)) (gets.reachable table_ordinary fun _ _ _ => False.elim) rfl ?_ ?_).not_safe
  · rintro _ rfl c next
    exact absurd hopless (List.ne_nil_of_mem next)
  · rintro _ rfl ⟨⟩

def channelOf (t : Table) (number : Nat) : Mesh.Buffer := .channel (number / t.routers) (number % t.routers)

/-- A packet can take the first channel of a detour at once, and then has only the second. -/
theorem detour_sound {first second} (detour : isDetour t first second) :
    ∃ src dst, src ∈ t.working ∧ dst ∈ t.working ∧
      channelOf t first ∈ t.next (between src dst) (.send (between src dst).source) ∧
      t.next (between src dst) (channelOf t first) = [channelOf t second] := by
  refine ⟨first / t.routers, second % t.routers, ?_⟩
  simp only [isDetour, Bool.and_eq_true, decide_eq_true_eq] at detour
  simp [Table.working, Table.next, Table.direct, Table.vias, between, channelOf, detour]

/-- From each channel of an accepted cycle, a detour leads into another. -/
theorem checkTableCycle_detours {channels} (ok : checkTableCycle t channels = .ok ()) :
    channels.toList ≠ [] ∧ ∀ first ∈ channels.toList, ∃ second ∈ channels.toList, isDetour t first second := by
  simp only [checkTableCycle] at ok
  split at ok
  · cases ok
  split at ok
  · cases ok
  next some _ none =>
  refine ⟨by simpa using some, fun first mem => ?_⟩
  obtain ⟨i, within, rfl⟩ := Array.getElem_of_mem (Array.mem_toList_iff.1 mem)
  have wraps : (i + 1) % channels.size < channels.size := Nat.mod_lt _ (by omega)
  exact ⟨channels[(i + 1) % channels.size], by simp,
    by simpa [within, wraps] using List.find?_eq_none.1 none i (List.mem_range.2 within)⟩

/-- **If `cycle` is accepted, the mesh really gets stuck**, with any sizes and any flow control, as long as each
working router has a host and may take any legal detour. -/
theorem checkTableCycle_sound {channels} (ok : checkTableCycle t channels = .ok ())
    (manned : ∀ r ∈ t.working, 0 < hosts r) (hw : Hardware (t.network hosts)) (again : hw.ChoosesAgain) :
    ∃ s, Reachable hw s ∧ Stuck hw s := by
  have ⟨nonempty, detours⟩ := checkTableCycle_detours ok
  let buffers := channels.toList.map (channelOf t)
  let direct (h : Mesh.Header) (b : Mesh.Buffer) := Direct hw h b buffers ∧ (t.next h b).length ≤ 1
  have waits (b) (mem : b ∈ buffers) : ∃ h, direct h b ∧ ∃ x ∈ buffers, (t.network hosts).Waits h b x := by
    obtain ⟨first, listed, rfl⟩ := List.mem_map.1 mem
    obtain ⟨second, listed, detour⟩ := detours first listed
    obtain ⟨src, dst, source, dest, enters, only⟩ := detour_sound detour
    have sent := sent_between manned source dest
    have free : .send (between src dst).source ∉ buffers := by simp [buffers, channelOf]
    have next : channelOf t second ∈ t.next (between src dst) (channelOf t first) := by simp [only]
    exact ⟨between src dst, ⟨⟨sent, .inr ⟨free, rfl, enters, again _ _ _⟩⟩, by simp [only]⟩,
      channelOf t second, List.mem_map_of_mem listed, .sent sent, .hop .entry rfl enters, fun _ => next, absurd rfl⟩
  have some : buffers ≠ [] := mt List.map_eq_nil_iff.1 nonempty
  obtain ⟨c, same, direct⟩ := exists_circle (net := t.network hosts) (also := direct) some waits
  exact exists_stuck table_ordinary (HasNoChoice.keepsTo (fun b mem => (direct b mem).2) hw)
    (allDirect_of_forall fun b mem => same ▸ (direct b mem).1)

end Boomgate.Faults
