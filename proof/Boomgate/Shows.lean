import Boomgate.Faults.Claims
import Boomgate.Multicast.Spec
import Boomgate.Ofc.Plan

/-!
# What exit code 0 means

For each kind of design and each method, this is what `verified-check` has shown. It holds no proof.
-/

namespace Boomgate

/-- Each working router has at least `each` legal detours, on average over the other working routers. -/
def Mesh.Table.Keeps (t : Table) (each : Nat) : Prop :=
  ∀ src ∈ t.working, each * (t.working.length - 1) ≤ t.detours src

/-- Some host is on each working router. -/
def Mesh.Table.HasHosts (t : Table) (hosts : Nat → Nat) : Prop := ∀ router ∈ t.working, 0 < hosts router

/-- For a full mesh with any numbers of hosts. `each` is the bundle's claim about detours. -/
def Mesh.Table.Shows (t : Table) (each : Nat) : Method → Option Plan → Prop
  | .order, none => t.Keeps each ∧ ∀ hosts, ∀ hw : Hardware (t.network hosts), Delivers hw
  | .order, some plan => t.Keeps each ∧ ∀ hosts, plan.Safe (t.network hosts) (t.machine hosts plan)
  | .cycle, none =>
    ∀ hosts, t.HasHosts hosts → ∀ hw : Hardware (t.network hosts), hw.ChoosesAgain → ∃ s, Reachable hw s ∧ Stuck hw s
  | .lost, none => ∀ hosts, t.HasHosts hosts → ∀ hw : Hardware (t.network hosts), ¬ Safe hw
  | .lost, some plan =>
    ∀ hosts, t.HasHosts hosts → ∀ options,
      ∃ s, Ofc.Reachable (t.machine hosts plan options) s ∧ ¬ Ofc.CanEmpty (t.machine hosts plan options) s
  | _, _ => False

/-- For any other network, under the routing of the bundle or of an image. -/
def Flat.Design.Shows (d : Design) (routing : Routing) : Method → Option Plan → Prop
  | .order, none =>
    if d.hasMulticast then
      ∀ hw : Multicast.Hardware (d.network routing),
        hw.isGroup = (fun flow : Flow => d.isGroup flow.header = true) → Multicast.Delivers hw
    else ∀ hw : Hardware (d.network routing), Delivers hw
  | .order, some plan => d.hasMulticast = false ∧ plan.Safe (d.network routing) (d.machine routing d.opens plan)
  | .drain, none =>
    d.hasMulticast = false ∧ d.hashed = false ∧ ∀ hw : Hardware (d.network routing),
      hw.ChoosesAgain → (hw.cutThrough ∨ ∀ header ∈ d.headers, header.flits = 1) → Safe hw
  | .escape, none =>
    d.hasMulticast = false ∧ d.hashed = false ∧ ∀ hw : Hardware (d.network routing),
      hw.ChoosesAgain → (hw.cutThrough ∨ hw.onePacket) → Safe hw
  | .cycle, none =>
    ∃ circle : Circle (d.network routing),
      circle.Deadlocks d.hashed ∧ ∀ b ∈ circle.buffers, d.isGroup (circle.header b).header = false
  | .lost, none => ∃ flow : Flow, d.isGroup flow.header = false ∧ (d.network routing).CanLose d.steady flow
  | .lost, some plan => ∃ channel ∈ d.channels, ¬ plan.HasRoom (channel.source, channel.target)
  | _, _ => False

def Bundle.Shows (bundle : Bundle) : Prop :=
  match bundle.design with
  | .mesh d => d.table.Shows d.claimed bundle.evidence.method bundle.plan
  | .flat d => d.Shows d.routing bundle.evidence.method bundle.plan

end Boomgate
