import Boomgate.Mesh.Table

/-! # The count of a table's detours -/

namespace Boomgate.Mesh

/-- A working router with the fewest legal detours. -/
structure Weakest where
  router : Nat
  /-- Its legal detours to all the other working routers together. -/
  detours : Nat
  /-- How many routers work. -/
  working : Nat
  deriving DecidableEq

/-- Its detours to one destination, on average and rounded down. -/
def Weakest.average (w : Weakest) : Nat := w.detours / (w.working - 1)

/-- That is ⌊2(N−2)/3⌋ for N working routers, and no table that has an `order` does better. -/
def Weakest.meetsBound (w : Weakest) : Bool := w.average = 2 * (w.working - 2) / 3

/-- `t.detours src`, with the destination in the inner loop, which then reads ranks in the order of their addresses. -/
@[inline] def Table.countDetours (t : Table) (working : List Nat) (src : Nat) : Nat :=
  let others := (working.filter (· != src)).toArray
  (List.range t.routers).foldl (init := 0) fun count via =>
    others.foldl (init := count) fun count dst => if t.legal src via dst then count + 1 else count

/-- Each working router has at least `claimed` legal detours, on average over the other working routers. -/
@[inline] def Table.checkDetours (t : Table) (claimed : Nat) : Except String Weakest :=
  let working := t.working
  let counts := working.map fun src => (src, t.countDetours working src)
  match counts.minOn? (·.2) with
  | none => .ok { router := 0, detours := 0, working := 0 }
  | some (router, detours) =>
    let others := working.length - 1
    if claimed * others ≤ detours then .ok { router, detours, working := working.length }
    else .error s!"router {router} has {detours} legal detours to {others} routers, not {claimed} to each on average"

/-- `d.table.checkDetours d.claimed`, compiled for each kind of table. -/
def Design.checkDetours (d : Design) : Except String Weakest :=
  match d.detours with
  | .ranks ranks => (d.tableOfRanks ranks).checkDetours d.claimed
  | .masks words => (d.tableOfMasks words).checkDetours d.claimed

end Boomgate.Mesh
