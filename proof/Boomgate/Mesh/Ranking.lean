import Boomgate.Machine.Ranking
import Boomgate.Mesh.Order

/-! # A table with an order has a ranking: send queues first, then the channels by place, and receive queues last -/

namespace Boomgate.Mesh

variable {t : Table} {place : Nat → Nat → Nat} {hosts : Nat → Nat}

theorem Table.mem_working {r : Nat} : r ∈ t.working ↔ r < t.routers ∧ t.works r := by
  simp [Table.working]

theorem Table.mem_vias {src via dst : Nat} :
    via ∈ t.vias src dst ↔ src ≠ dst ∧ via < t.routers ∧ t.legal src via dst := by
  unfold Table.vias
  split <;> simp [*]

/-- No channel has a later place. -/
def Table.lastPlace (t : Table) (place : Nat → Nat → Nat) : Nat :=
  ((List.range t.routers).flatMap fun a => (List.range t.routers).map (place a)).max?.getD 0

theorem Table.le_lastPlace {a b : Nat} (ha : a < t.routers) (hb : b < t.routers) : place a b ≤ t.lastPlace place := by
  apply List.le_max?_getD_of_mem
  simp only [List.mem_flatMap, List.mem_map, List.mem_range]
  exact ⟨a, ha, b, hb, rfl⟩

def Table.rank (t : Table) (place : Nat → Nat → Nat) : Buffer → Nat
  | .send _ => 0
  | .channel a b => place a b + 1
  | .receive _ => t.lastPlace place + 2

/-- Where a packet can be: in its own queues, on its last channel, or on one that comes before that. -/
def Table.OnRoute (t : Table) (place : Nat → Nat → Nat) (h : Header) : Buffer → Prop
  | .send host => host = h.source
  | .channel a b => a < t.routers ∧ b < t.routers ∧ t.linked a b ∧
    (b = h.dest.router ∨ t.linked b h.dest.router ∧ place a b < place b h.dest.router)
  | .receive host => host = h.dest

/-- Every hop keeps a packet on its route, and climbs. -/
theorem Table.Ordered.hop (ordered : t.Ordered place) {h : Header} {b c : Buffer} (sent : (t.network hosts).sent h)
    (here : t.OnRoute place h b) (hop : c ∈ t.next h b) : t.OnRoute place h c ∧ t.rank place b < t.rank place c := by
  have source := (mem_working.mp sent.1.1).1
  have dest := (mem_working.mp sent.2.1).1
  cases b with
  | receive host => simp [Table.next] at hop
  | send host =>
    obtain rfl : host = h.source := here
    simp only [Table.next, List.mem_append, List.mem_map, mem_vias] at hop
    rcases hop with hop | ⟨via, ⟨_, inRange, legal⟩, rfl⟩
    · grind [Table.direct, Table.OnRoute, Table.rank]
    · have := ordered.forward source inRange dest legal
      grind [Table.OnRoute, Table.rank]
  | channel a b =>
    have := le_lastPlace (place := place) here.1 here.2.1
    grind [Table.next, Table.direct, Table.OnRoute, Table.rank]

/-- A packet has a hop until it has arrived. -/
theorem Table.Ordered.next_ne_nil (ordered : t.Ordered place) {h : Header} {b : Buffer}
    (sent : (t.network hosts).sent h) (here : t.OnRoute place h b) (inside : (t.network hosts).reader b = none) :
    t.next h b ≠ [] := by
  cases b with
  | receive host => cases inside
  | send host =>
    have := ordered.routes sent.1.1 sent.2.1
    simp only [Table.next, ne_eq, List.append_eq_nil_iff, List.map_eq_nil_iff]
    grind [Table.direct, Table.OnRoute]
  | channel a b =>
    have := ordered.ends here.1 here.2.1 here.2.2.1
    grind [Table.next, Table.direct, Table.OnRoute]

/-- The queues of every host, and a channel for every pair of routers. -/
def Table.buffers (t : Table) (hosts : Nat → Nat) : List Buffer :=
  (List.range t.routers).flatMap fun r =>
    (List.range t.routers).map (.channel r) ++ (List.range (hosts r)).flatMap fun i => [.send ⟨r, i⟩, .receive ⟨r, i⟩]

theorem Table.OnRoute.mem_buffers {h : Header} {b : Buffer} (here : t.OnRoute place h b)
    (sent : (t.network hosts).sent h) : b ∈ t.buffers hosts := by
  simp only [Table.buffers, List.mem_flatMap, List.mem_append, List.mem_map, List.mem_range]
  cases b with
  | channel a b => exact ⟨a, here.1, .inl ⟨b, here.2.1, rfl⟩⟩
  | send host => exact ⟨_, (mem_working.mp sent.1.1).1, .inr ⟨_, sent.1.2, by cases here; simp⟩⟩
  | receive host => exact ⟨_, (mem_working.mp sent.2.1).1, .inr ⟨_, sent.2.2, by cases here; simp⟩⟩

theorem Table.OnRoute.rank_lt {h : Header} {b : Buffer} (here : t.OnRoute place h b) :
    t.rank place b < t.lastPlace place + 3 := by
  cases b with
  | channel a b => have := le_lastPlace (place := place) here.1 here.2.1; simp only [Table.rank]; omega
  | _ => simp [Table.rank]

def Table.Ordered.ranking (ordered : t.Ordered place) (hosts : Nat → Nat) : Ranking (t.network hosts) where
  reach h b := (t.network hosts).sent h ∧ t.OnRoute place h b
  rank := t.rank place
  level _ := t.rank place
  buffers := t.buffers hosts
  top := t.lastPlace place + 3
  listed reach := reach.2.mem_buffers reach.1
  level_lt_top reach := reach.2.rank_lt
  rank_le_level _ := Nat.le_refl _
  reach_sent sent := ⟨sent, rfl⟩
  reach_next reach _ hop := ⟨reach.1, (ordered.hop reach.1 reach.2 hop).1⟩
  forward reach inside :=
    have ⟨c, hop⟩ := List.exists_mem_of_ne_nil _ (ordered.next_ne_nil reach.1 reach.2 inside)
    ⟨c, hop, (ordered.hop reach.1 reach.2 hop).2⟩
  arrives {_ b _} reach read := by
    cases b <;> cases read
    exact reach.2
  caused _ _ causes := causes.elim

theorem Table.Ordered.allForward (ordered : t.Ordered place) (hosts : Nat → Nat) :
    (ordered.ranking hosts).AllForward :=
  fun reach _ hop => (ordered.hop reach.1 reach.2 hop).2

end Boomgate.Mesh
