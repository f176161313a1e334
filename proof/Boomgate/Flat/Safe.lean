import Boomgate.Flat.Ranked
import Boomgate.Machine.Safety

/-! # What it means that a flat design is accepted -/

namespace Boomgate.Flat

variable {d : Design} {routing : Routing} {order : Array Nat}

/-- `order` holds for any flow control, however packets choose, and every packet gets to its destination. -/
theorem checkOrder_delivers (ok : checkOrder d routing order = .ok ()) (hw : Hardware (d.network routing)) :
    Delivers hw :=
  have ⟨_, _, ⟨checked⟩⟩ := check_sound ok
  checked.ranking.delivers (checked.allForward rfl) hw

/-- `drain` holds if blocked packets choose again, under cut-through or if every packet has one flit. -/
theorem checkDrain_safe (ok : checkDrain d routing order = .ok ()) (hw : Hardware (d.network routing))
    (again : hw.ChoosesAgain) (whole : hw.cutThrough = true ∨ ∀ header ∈ d.headers, header.flits = 1) : Safe hw :=
  have ⟨_, _, ⟨checked⟩⟩ := check_sound ok
  checked.ranking.safe_of_drain again (whole.imp_right checked.oneFlit)

/-- `escape` holds if blocked packets choose again, under cut-through or if a buffer takes one packet at a time. -/
theorem checkEscape_safe (ok : checkEscape d routing order = .ok ()) (hw : Hardware (d.network routing))
    (again : hw.ChoosesAgain) (flow : hw.cutThrough = true ∨ hw.onePacket = true) : Safe hw :=
  have ⟨_, _, ⟨checked⟩⟩ := check_sound ok
  checked.ranking.safe_of_escape (checked.keepsLevels rfl) again flow

end Boomgate.Flat
