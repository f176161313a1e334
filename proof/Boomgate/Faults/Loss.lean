import Boomgate.Faults.Hash
import Boomgate.Faults.Moves

/-! # A packet that is alone in the network, and cannot arrive -/

namespace Boomgate.Faults

variable {net : Network} {hw : Hardware net} {h : net.Header} {b : net.Buffer} {trap : net.Buffer → Prop}

/-- A network that loses a packet is not safe. -/
theorem _root_.Boomgate.Hardware.Loses.not_safe (loses : hw.Loses h) : ¬ Safe hw := fun safe =>
  have ⟨s, reached, _, fault⟩ := loses
  fault.elim (safe s reached).1 (safe s reached).2

/-- The state with one flit, in this buffer. -/
noncomputable def alone (h : net.Header) (b : net.Buffer) : State net := State.initial.push (.buffer b) [unit h]

/-- It holds that flit and no other. -/
theorem mem_alone {a f} : f ∈ (alone h b).flits a ↔ a = .buffer b ∧ f = unit h := by
  simp only [alone, State.push, State.initial, update]
  grind

/-- A packet can get to a buffer while nothing else is in the network. -/
theorem Gets.reachable {hops : Hops net} (gets : Gets hops h b) (ordinary : Ordinary net)
    (tried : ∀ p b c, hops p.header b c → hw.tries p b c) : Reachable hw (alone h b) := by
  have rest : AtRest (State.initial : State net) := fun _ => rfl
  have room (c) : ¬ hw.Full .initial c := not_full_of_unused rfl
  induction gets with
  | sent sent => exact reach_entry ordinary .initial rest sent rfl (room _)
  | @hop h b c _ unread next allowed ih =>
    by_cases same : b = c
    · exact same ▸ ih
    · exact reach_hop ih rest rfl ⟨unread, next, tried _ _ _ allowed⟩ (room _) (by simp [same])
  | @caused h k b _ read causes ih =>
    have apart : b ≠ net.entry k := fun same => read (same ▸ ordinary.entry_unread k)
    exact reach_hop (reach_reply ordinary ih read causes rfl rfl) rest rfl rfl (room _) (by simp [apart])

/-- A flit that is alone can only take a hop, or be read. -/
theorem step_alone {t} (step : Step hw (alone h b) t) :
    net.reader b ≠ none ∨ ∃ c ∈ net.next h b, hw.tries (unit h).packet b c ∧ t = alone h c := by
  cases step with
  | head front _ offered =>
    obtain ⟨rfl, rfl⟩ := mem_alone.1 (List.mem_of_head? front)
    exact .inr ⟨_, offered.2.1, offered.2.2, move_unit (fun _ => rfl) rfl⟩
  | body _ linked => cases linked
  | read _ front read =>
    cases (mem_alone.1 (List.mem_of_head? front)).1
    exact .inl read

/-- A packet is lost if it gets among buffers that it cannot leave, and its own host reads none of them. -/
theorem loses_of_trap (reached : Reachable hw (alone h b)) (inside : trap b)
    (closed : ∀ b, trap b → ∀ c ∈ net.next h b, hw.tries (unit h).packet b c → trap c)
    (foreign : ∀ b, trap b → net.reader b ≠ some (net.dest h)) : hw.Loses h := by
  have only (b a f) (mem : f ∈ (alone h b).flits a) : f.packet.header = h := (mem_alone.1 mem).2 ▸ rfl
  by_cases empties : CanEmpty hw (alone h b)
  case neg => exact ⟨_, reached, only b, .inl empties⟩
  generalize state : alone h b = s at empties
  induction empties generalizing b with
  | done empty =>
    have : unit h ∈ (alone h b).flits (.buffer b) := mem_alone.2 ⟨rfl, rfl⟩
    simp [state, empty _] at this
  | step step _ ih =>
    subst state
    rcases step_alone step with read | ⟨c, next, tried, rfl⟩
    · obtain ⟨host, read⟩ := Option.ne_none_iff_exists'.1 read
      refine ⟨_, reached, only b, .inr ⟨b, unit h, host, mem_alone.2 ⟨rfl, rfl⟩, read, ?_⟩⟩
      exact fun right => foreign b inside (read.trans (congrArg some right))
    · exact ih (reached.step step) (closed b inside c next tried) rfl

/-- A packet can be lost if it can get to where no way leads to its destination. -/
theorem canLose_of_trap {steady} (ordinary : Ordinary net) (occurs : net.Occurs h) (passes : net.Passes h b)
    (inside : trap b) (closed : ∀ b, trap b → ∀ c ∈ net.next h b, trap c)
    (foreign : ∀ b, trap b → net.reader b ≠ some (net.dest h)) : net.CanLose steady h := by
  have loses {hw} (reached : Reachable hw (alone h b)) : hw.Loses h :=
    loses_of_trap reached inside (fun b inside c next _ => closed b inside c next) foreign
  have gets := gets_of_passes occurs passes
  obtain ⟨hash, hashed⟩ := gets.by_hash
  exact ⟨⟨hash, fun hw follows => loses (hashed.reachable ordinary fun p b c => (follows p b c).2)⟩,
    fun _ hw again => loses (gets.reachable ordinary fun p b c _ => again p b c)⟩

/-- A steady hash can keep a packet for ever among buffers from each of which it has a hop to another. -/
theorem canLose_of_loop (ordinary : Ordinary net) (occurs : net.Occurs h) (passes : net.Passes h b) (inside : trap b)
    (loop : ∀ b, trap b → net.reader b = none ∧ ∃ c ∈ net.next h b, trap c) : net.CanLose true h := by
  obtain ⟨old, gets⟩ := (gets_of_passes occurs passes).by_hash
  obtain ⟨hash, prefers⟩ := exists_preferring old fun k x y => (k = h ∧ trap x) ∧ trap y
  have ⟨start, inside, gets⟩ : ∃ start, trap start ∧ Gets (picks hash) h start := by
    rcases gets.until_change fun k x => (prefers k x).2.imp_right And.left with same | ⟨_, c, ⟨rfl, early⟩, cut⟩
    · exact ⟨b, inside, same⟩
    · exact ⟨c, early, cut⟩
  refine ⟨⟨hash, fun hw follows => ?_⟩, nofun⟩
  refine loses_of_trap (gets.reachable ordinary fun p b c => (follows p b c).2) inside ?_ ?_
  · intro x inside y _ tried
    obtain ⟨c, next, stays⟩ := (loop x inside).2
    exact (follows _ _ _).1 tried ▸ ((prefers h x).1 ⟨c, next, ⟨rfl, inside⟩, stays⟩).2
  · intro x inside
    simp [(loop x inside).1]

/-- What `CanLose` claims is not vacuous: with any sizes and any flow control, some hardware is not safe. -/
theorem _root_.Boomgate.Network.CanLose.not_safe {steady} (loses : net.CanLose steady h) (model : Hardware net) :
    ∃ hw : Hardware net,
      ¬ Safe hw ∧ hw.size = model.size ∧ hw.cutThrough = model.cutThrough ∧ hw.onePacket = model.onePacket :=
  have ⟨hash, loses⟩ := loses.1
  (exists_follows hash model).imp fun hw built => ⟨(loses hw built.1).not_safe, built.2⟩

end Boomgate.Faults
