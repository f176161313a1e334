import Boomgate.Ofc.Spec
import Boomgate.Machine.Ranking

/-! # The two conditions under which a machine with credits is safe -/

namespace Boomgate.Ofc

variable {net : Network}

/-- Every buffer holds its reserved credits, all that may be lent, and one ordinary packet. -/
def Machine.HasRoom (m : Machine net) : Prop := ∀ b, (m.reserved b).length + m.cap b + m.packet ≤ m.size b

/--
Every ordinary hop goes forward. Both buffers of an illegal detour rank above the one that the packet is in, in either
order, and the packet goes on from the second.
-/
structure Machine.Ordered (m : Machine net) (R : Ranking net) : Prop where
  hops : R.AllForward
  detours : ∀ {h b first second}, R.reach h b → net.reader b = none → m.opens h b first second →
    R.rank b < R.rank first ∧ R.rank b < R.rank second ∧ R.reach h second ∧ first ∈ R.buffers ∧ net.reader first = none

end Boomgate.Ofc
