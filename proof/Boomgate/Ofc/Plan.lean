import Boomgate.Ofc.Spec
import Boomgate.Mesh.Table
import Boomgate.Flat.Network

/-! # The machine that a plan stands for, in a full mesh or a flat design -/

namespace Boomgate

/-- The size of the buffer behind the channel between two routers. -/
def Plan.bufferOf (plan : Plan) (ends : Nat × Nat) : Nat :=
  match plan.buffers.toList.reverse.find? fun line => (line.1, line.2.1) == ends with
  | some (_, _, flits) => flits
  | none => plan.buffer

/-- The credits that are reserved in that buffer, each as the source that owns it. -/
def Plan.reservedIn (plan : Plan) (ends : Nat × Nat) : List Nat :=
  plan.reserved.toList.flatMap fun (src, via, dst, credits) =>
    if (via, dst) = ends then List.replicate credits src else []

/-- That buffer holds its reserved credits, all that may be lent, and one ordinary packet. -/
def Plan.HasRoom (plan : Plan) (ends : Nat × Nat) : Prop :=
  (plan.reservedIn ends).length + plan.cap.getD 0 + plan.packet ≤ plan.bufferOf ends

/-- With packets of one flit, wormhole is cut-through. -/
def Plan.movesWhole (plan : Plan) : Bool := plan.cutThrough || plan.packet ≤ 1

/-- Some illegal detour can get credits. -/
def Plan.opensDetours (plan : Plan) : Bool := plan.cap.isSome || plan.reserved.any fun (_, _, _, credits) => 0 < credits

/-- What a plan leaves to the hardware. -/
structure Ofc.Options (Buffer : Type) where
  /-- Reserved credits follow the dynamic protocol, and not the static one. -/
  dynamic : Bool
  /-- The flits that a host's queue holds beyond one packet. -/
  extra : Buffer → Nat

/-- `ends` gives the routers of a buffer's channel, or `none` for a host's queue. Each lane has its own credits. -/
def Plan.machine (plan : Plan) (net : Network) (options : Ofc.Options net.Buffer)
    (ends : net.Buffer → Option (Nat × Nat)) (opens : net.Header → net.Buffer → net.Buffer → net.Buffer → Prop) :
    Ofc.Machine net where
  kind := if plan.cap.isSome then .leased else if options.dynamic then .dynamic else .static
  packet := plan.packet
  size b := (ends b).elim (plan.packet + options.extra b) plan.bufferOf
  sender b := (ends b).elim 0 (·.1)
  reserved b := (ends b).elim [] plan.reservedIn
  cap b := (ends b).elim 0 fun _ => plan.cap.getD 0
  opens := opens

/--
What the check of a plan proves. The machine with credits is cut-through, so it does not stand for a wormhole plan with
longer packets. Such a plan must open nothing, and the plain machine, which may be wormhole, then stands for it.
-/
def Plan.Safe (plan : Plan) (net : Network) (machine : Ofc.Options net.Buffer → Ofc.Machine net) : Prop :=
  if plan.movesWhole then ∀ options, Ofc.Safe (machine options)
  else plan.opensDetours = false ∧ ∀ hw : Hardware net, Delivers hw

namespace Mesh

def Table.ends (t : Table) : Buffer → Option (Nat × Nat)
  | .channel a b => if a < t.routers ∧ b < t.routers ∧ t.linked a b then some (a, b) else none
  | _ => none

/-- A packet's first router may send it over any two channels to its destination, if it holds the credits. -/
def Table.Opens (t : Table) (h : Header) (b first second : Buffer) : Prop :=
  ∃ host via, b = .send host ∧ first = .channel host.router via ∧ second = .channel via h.dest.router ∧
    via < t.routers ∧ t.linked host.router via ∧ t.linked via h.dest.router

def Table.machine (t : Table) (hosts : Nat → Nat) (plan : Plan) (options : Ofc.Options Buffer) :
    Ofc.Machine (t.network hosts) :=
  plan.machine (t.network hosts) options t.ends t.Opens

end Mesh

namespace Flat

def Design.ends (d : Design) : Buffer → Option (Nat × Nat)
  | .lane number => d.channels[number / d.lanes]?.map fun channel => (channel.source, channel.target)
  | _ => none

def Design.machine (d : Design) (routing : Routing) (opens : Opens) (plan : Plan) (options : Ofc.Options Buffer) :
    Ofc.Machine (d.network routing) :=
  plan.machine (d.network routing) options d.ends fun flow b first second =>
    ∃ lanes ∈ d.detours opens flow b, first = .lane lanes.1 ∧ second = .lane lanes.2

end Flat

end Boomgate
