import Boomgate.Ofc.Designs
import Boomgate.Ofc.Lost
import Boomgate.Ofc.Taken

/-! # A triangle in which OFC takes an illegal detour, and gets stuck with one credit more on loan -/

namespace Boomgate.Ofc.Triangle

/-- Three routers with a host each. A channel ranks by its first router, so the detour 2→1→0 is illegal. -/
abbrev table : Mesh.Table := .ofRanks 3 fun a _ => a

abbrev net : Network := table.network fun _ => 1

def packet : Packet net := { header := ⟨⟨2, 0⟩, ⟨0, 0⟩⟩, length := 4, payload := 0 }

def leased (cap : Nat) : Plan :=
  { packet := 4, buffer := 8, cutThrough := true, cap := some cap, buffers := #[], reserved := #[] }

def reserved : Plan := { leased 0 with cap := none, reserved := #[(2, 1, 0, 4)] }

abbrev machine (plan : Plan) (options : Options Mesh.Buffer) : Machine net := table.machine _ plan options

/-- Its two hosts exist. -/
private theorem sent : net.sent packet.header := ⟨⟨by decide, Nat.one_pos⟩, by decide, Nat.one_pos⟩

/-- The ordinary routing never leads that packet into the channel 1→0. -/
theorem illegal : ¬ net.Passes packet.header (.channel 1 0) := by
  let direct : List Mesh.Buffer := [.send ⟨2, 0⟩, .channel 2 0, .receive ⟨0, 0⟩]
  have closed : ∀ b ∈ direct, ∀ c ∈ table.next ⟨⟨2, 0⟩, ⟨0, 0⟩⟩ b, c ∈ direct := by decide
  have stays {b : net.Buffer} (passes : net.Passes packet.header b) : direct.Mem b := by
    induction passes with
    | entry => exact .head _
    | hop _ _ hop ih => exact closed _ ih _ hop
  exact fun passes => absurd (stays passes) (show Mesh.Buffer.channel 1 0 ∉ direct by decide)

/-- Under static, dynamic and leased OFC it can get there, and the triangle is safe. -/
theorem takes_illegal_detour {plan : Plan} (kind : plan = reserved ∨ plan = leased 4) (options : Options Mesh.Buffer) :
    Safe (machine plan options) ∧
    ∃ s, Reachable (machine plan options) s ∧ ⟨packet, 0⟩ ∈ s.flits (.buffer (.channel 1 0)) := by
  have room : ∀ a < 3, ∀ b < 3, plan.HasRoom (a, b) := by
    unfold Plan.HasRoom
    rcases kind with rfl | rfl <;> decide
  refine ⟨rinr_safe _ _ _ _ _ fun a ha b hb _ => room a ha b hb, ?_⟩
  refine Machine.takes_detour (net := net) (p := packet) (first := .channel 2 1) (second := .channel 1 0)
    (hasRoom_table fun a ha b hb _ => room a ha b hb) sent ?_ rfl
    ⟨⟨2, 0⟩, 1, rfl, rfl, rfl, by decide⟩ ⟨nofun, nofun, nofun⟩ ?_
  · rcases kind with rfl | rfl <;> exact ⟨by decide, Nat.le_refl 4, nofun⟩
  · rcases kind with rfl | rfl
    · exact .inl (Nat.le_refl 4)
    · exact .inr ⟨rfl, Nat.le_refl 4⟩

/-- A cap of 5 leaves three credits for a packet of four flits. -/
theorem stuck_past_cap (options : Options Mesh.Buffer) :
    ∃ s, Reachable (machine (leased 5) options) s ∧ ¬ CanEmpty (machine (leased 5) options) s :=
  stuck_table (src := 2) (dst := 0) options (by decide) (by decide) (by decide) (by unfold Plan.HasRoom; decide)

end Boomgate.Ofc.Triangle
