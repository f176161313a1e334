import Boomgate.Spec
import Boomgate.Bundle.Data

/-! # The network that a full mesh's table stands for -/

namespace Boomgate.Mesh

/-- The routing of a full mesh on one lane. Routers are numbered from 0. -/
structure Table where
  routers : Nat
  /-- The router has not failed. -/
  works : Nat → Bool
  /-- The channel from the first router to the second exists. -/
  linked : Nat → Nat → Bool
  /-- A packet may take the detour `src`→`via`→`dst`. -/
  legal : (src via dst : Nat) → Bool

structure Host where
  router : Nat
  /-- Its number among the hosts of that router. -/
  index : Nat
  deriving DecidableEq

inductive Buffer
  | send (host : Host)
  | channel (source target : Nat)
  | receive (host : Host)
  deriving DecidableEq

structure Header where
  source : Host
  dest : Host
  deriving DecidableEq

/-- The hop straight towards a host. There is none if it takes a channel that does not exist. -/
def Table.direct (t : Table) (router : Nat) (dest : Host) : List Buffer :=
  if router = dest.router then [.receive dest]
  else if t.linked router dest.router then [.channel router dest.router]
  else []

/-- The routers through which `src` may detour to `dst`. -/
def Table.vias (t : Table) (src dst : Nat) : List Nat :=
  if src = dst then [] else (List.range t.routers).filter (t.legal src · dst)

/-- Only its first router may send a packet on a detour. One that is sent down a dead channel gets no further. -/
def Table.next (t : Table) (h : Header) : Buffer → List Buffer
  | .send host => t.direct host.router h.dest ++ (t.vias host.router h.dest.router).map (.channel host.router)
  | .channel source target => if t.linked source target && t.works target then t.direct target h.dest else []
  | .receive _ => []

/-- The routers that have not failed. -/
@[inline] def Table.working (t : Table) : List Nat := (List.range t.routers).filter t.works

/-- Router `r` has `hosts r` hosts. Those of working routers all send to each other, in packets of any length. -/
def Table.network (t : Table) (hosts : Nat → Nat) : Network where
  Header := Header
  Buffer := Buffer
  Host := Host
  entry h := .send h.source
  next := t.next
  reader
    | .receive host => some host
    | _ => none
  dest h := h.dest
  sent h :=
    (h.source.router ∈ t.working ∧ h.source.index < hosts h.source.router) ∧
    (h.dest.router ∈ t.working ∧ h.dest.index < hosts h.dest.router)
  causes _ _ := False
  longest _ := none

/-- The number of legal detours from `src` to working routers. -/
def Table.detours (t : Table) (src : Nat) : Nat := (t.working.map fun dst => (t.vias src dst).length).sum

/-- RINR on a whole mesh. `rank a b` numbers the channel a→b, and a detour is legal if it climbs. -/
@[inline] def Table.ofRanks (routers : Nat) (rank : Nat → Nat → Nat) : Table where
  routers := routers
  works _ := true
  linked a b := a != b
  legal src via dst := src != via && via != dst && src != dst && rank src via < rank via dst

/-- The number that an array holds for the channel a→b. -/
@[inline] def atChannel (routers : Nat) (numbers : Array Nat) (a b : Nat) : Nat := numbers.getD (a * routers + b) 0

/-- A bundle's `ranks`: RINR without the channels of rank 0. -/
@[inline] def Design.tableOfRanks (d : Design) (ranks : Array Nat) : Table where
  routers := d.routers
  works r := !d.failed.contains r
  linked a b := a != b && atChannel d.routers ranks a b != 0
  legal src via dst :=
    atChannel d.routers ranks src via != 0 && (Table.ofRanks d.routers (atChannel d.routers ranks)).legal src via dst

/-- A bundle's `masks`. A router's word for itself marks the ports that have no channel. -/
@[inline] def Design.tableOfMasks (d : Design) (words : Memory) : Table where
  routers := d.routers
  works r := !d.failed.contains r
  linked a b := a != b && !words.bit (a * d.routers + a) b
  legal src via dst := src != dst && words.bit (src * d.routers + dst) via

def Design.table (d : Design) : Table :=
  match d.detours with
  | .ranks ranks => d.tableOfRanks ranks
  | .masks words => d.tableOfMasks words

end Boomgate.Mesh
