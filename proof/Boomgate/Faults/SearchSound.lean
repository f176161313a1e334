import Boomgate.Faults.Moves
import Boomgate.Faults.Search

/-! # What the searches find is there -/

namespace Boomgate.Faults
open Flat Std

variable {d : Flat.Design} {routing : Routing} {flow : Flow} {b : Buffer}

/-- A flat design has no header of length 0, and no host reads a send queue. -/
theorem flat_ordinary : Ordinary (d.network routing) :=
  ⟨fun flow => by simp only [Design.network]; grind, fun _ => rfl⟩

/-- No host reads a buffer that has hops. -/
theorem unread_of_hop {c} (next : c ∈ d.next routing flow b) : (d.network routing).reader b = none := by
  cases b with
  | receive => cases next
  | _ => rfl

/-- A flow passes whatever is next to a buffer that it passes. -/
theorem passes_hop {c} (passes : (d.network routing).Passes flow b) (next : c ∈ d.next routing flow b) :
    (d.network routing).Passes flow c := passes.hop (unread_of_hop next) next

/-- The test is the network's `sent`. -/
theorem isSent_iff : isSent d flow ↔ (d.network routing).sent flow := by
  simp only [isSent, Design.network, Array.any_eq_true', Bool.and_eq_true, decide_eq_true_eq]

/-- The test says that the flow's own host reads the buffer. -/
theorem isDelivered_iff :
    isDelivered d flow b ↔ (d.network routing).reader b = some ((d.network routing).dest flow) := by
  cases b with
  | receive => exact decide_eq_true_iff.trans Option.some_inj.symm
  | _ => exact ⟨nofun, nofun⟩

/-- A header causes the flows of its batches. -/
theorem causes_of_batch {batch effect} (listed : batch ∈ d.headers[flow.header]!.causes)
    (mem : effect ∈ flowsOfBatch d batch) : (d.network routing).causes flow effect := by
  obtain ⟨header, named, rfl⟩ := List.mem_map.1 mem
  exact ⟨batch, listed, rfl, Array.mem_toList_iff.1 named⟩

section Frontier
variable {α : Type} [BEq α] [Hashable α] {good : α → Prop} {f : Frontier α}

/-- All that a search has found is good. -/
def Frontier.All (f : Frontier α) (good : α → Prop) : Prop := (∀ a ∈ f.found, good a) ∧ ∀ a ∈ f.todo, good a

theorem Frontier.all_empty : ({} : Frontier α).All good := by simp [Frontier.All]

theorem Frontier.All.add [LawfulBEq α] {a} (all : f.All good) (new : good a) : (f.add a).All good := by
  grind [Frontier.All, Frontier.add]

theorem Frontier.All.addAll [LawfulBEq α] {more : List α} (all : f.All good) (new : ∀ a ∈ more, good a) :
    (more.foldl Frontier.add f).All good :=
  List.foldlRecOn (motive := (Frontier.All · good)) more _ all fun _ all a mem => all.add (new a mem)

theorem Frontier.All.pop {found a todo} (all : Frontier.All (α := α) ⟨found, a :: todo⟩ good) :
    good a ∧ Frontier.All ⟨found, todo⟩ good :=
  ⟨all.2 a List.mem_cons_self, all.1, fun x mem => all.2 x (List.mem_cons_of_mem _ mem)⟩

end Frontier

/-- A flow passes all that is found from a buffer that it passes. -/
theorem passes_of_explore {start} (passes : (d.network routing).Passes flow start)
    (found : b ∈ explore d routing flow start) : (d.network routing).Passes flow b := by
  have go (fuel) (f : Frontier Buffer) (all : f.All ((d.network routing).Passes flow)) :
      b ∈ explore.go d routing flow fuel f → (d.network routing).Passes flow b := by
    fun_induction explore.go d routing flow fuel f with
    | case1 _ _ _ _ ih => exact ih (all.pop.2.addAll fun _ next => passes_hop all.pop.1 next)
    | case2 => exact all.1 b
  exact go _ _ (Frontier.all_empty.add passes) found

/-- All the flows of this batch occur. -/
def Fires (d : Flat.Design) (routing : Routing) (batch : Nat) : Prop :=
  ∀ flow ∈ flowsOfBatch d batch, (d.network routing).Occurs flow

/-- A flow that occurs adds only batches that are caused. -/
theorem visit_sound {c : Causes} (all : c.batches.All (Fires d routing)) (occurs : (d.network routing).Occurs flow) :
    (c.visit d routing flow).batches.All (Fires d routing) := by
  simp only [Causes.visit]
  split
  · exact all
  · have arrives : canArrive d routing flow := by grind
    obtain ⟨b, found, delivered⟩ := List.any_eq_true.1 arrives
    have passes := passes_of_explore (d := d) (routing := routing) .entry (HashSet.mem_toList.1 found)
    exact all.addAll fun batch listed effect mem =>
      occurs.caused passes (isDelivered_iff.1 delivered) (causes_of_batch (Array.mem_toList_iff.1 listed) mem)

/-- A fold keeps what each of its steps keeps. -/
theorem fold_sound {α} {items : List α} {step : Causes → α → Causes} {c : Causes} {good : Nat → Prop}
    (all : c.batches.All good) (keeps : ∀ c, c.batches.All good → ∀ a ∈ items, (step c a).batches.All good) :
    (items.foldl step c).batches.All good :=
  List.foldlRecOn (motive := fun c : Causes => c.batches.All good) items step all keeps

/-- So do the senders of a header. -/
theorem visitSenders_sound {c : Causes} {header} (all : c.batches.All (Fires d routing)) :
    (c.visitSenders d routing header).batches.All (Fires d routing) := by
  unfold Causes.visitSenders
  split
  · exact all
  refine fold_sound all fun c all run listed => ?_
  unfold Causes.visitSenders.visitRun
  split
  · exact all
  refine fold_sound all fun c all source within => visit_sound all (.sent ⟨run, Array.mem_toList_iff.1 listed, ?_⟩)
  have := List.mem_range'_1.1 within
  dsimp only
  omega

/-- A set of flows that all occur. -/
def AllOccur (d : Flat.Design) (routing : Routing) (flows : HashSet Flow) : Prop :=
  ∀ flow : Flow, flow ∈ flows → (d.network routing).Occurs flow

theorem allOccur_empty : AllOccur d routing ∅ := fun _ mem => absurd mem HashSet.not_mem_empty

/-- Every flow that the search finds does occur. -/
theorem causedFlows_sound : AllOccur d routing (causedFlows d routing) := by
  have go (fuel) (c : Causes) (caused) (all : c.batches.All (Fires d routing)) (known : AllOccur d routing caused) :
      AllOccur d routing (causedFlows.go d routing fuel c caused) := by
    fun_induction causedFlows.go d routing fuel c caused with
    | case1 _ _ _ _ _ _ flows ih =>
      have ⟨fires, rest⟩ := all.pop
      refine ih (fold_sound rest fun c all flow mem => visit_sound all (fires flow mem)) ?_
      refine List.foldlRecOn (motive := AllOccur d routing) flows _ known fun _ known new listed flow mem => ?_
      exact (HashSet.mem_insert.1 mem).elim (fun same => eq_of_beq same ▸ fires new listed) (known flow)
    | case2 => exact known
  exact go _ _ _ (fold_sound Frontier.all_empty fun _ all _ _ => visitSenders_sound all) allOccur_empty

end Boomgate.Faults
