import Boomgate.Flat.Ranked
import Boomgate.Machine.Safety

/-! # What it means that a flat design is accepted -/

namespace Boomgate.Flat

variable {d : Design} {routing : Routing} {order : Array Nat}

/-- `order` holds for any flow control, however packets choose, and every packet gets to its destination. -/
theorem checkOrder_delivers (ok : checkOrder d routing order = .ok ()) (hw : Hardware (d.network routing)) :
    Delivers hw :=
  have ⟨plain, _, _, ⟨checked⟩⟩ := check_sound ok
  (checked.ranking plain).delivers (checked.allForward rfl) hw

/-- `drain` holds if blocked packets choose again, under cut-through or if every packet has one flit. -/
theorem checkDrain_safe (ok : checkDrain d routing order = .ok ()) (hw : Hardware (d.network routing))
    (again : hw.ChoosesAgain) (whole : hw.cutThrough = true ∨ ∀ header ∈ d.headers, header.flits = 1) : Safe hw :=
  have ⟨plain, _, _, ⟨checked⟩⟩ := check_sound ok
  (checked.ranking plain).safe_of_drain again (whole.imp_right checked.oneFlit)

/-- `escape` holds if blocked packets choose again, under cut-through or if a buffer takes one packet at a time. -/
theorem checkEscape_safe (ok : checkEscape d routing order = .ok ()) (hw : Hardware (d.network routing))
    (again : hw.ChoosesAgain) (flow : hw.cutThrough = true ∨ hw.onePacket = true) : Safe hw :=
  have ⟨plain, _, _, ⟨checked⟩⟩ := check_sound ok
  (checked.ranking plain).safe_of_escape (checked.keepsLevels rfl) again flow

/-- `order` also holds for multicast, under cut-through. -/
theorem checkMulticast_delivers (ok : checkMulticast d routing order = .ok ())
    (hw : Multicast.Hardware (d.network routing))
    (groups : hw.isGroup = fun flow : Flow => d.isGroup flow.header = true) : Multicast.Delivers hw := by
  unfold checkMulticast at ok
  split at ok
  · cases ok
  have ⟨_, _, ⟨checked⟩⟩ := checkRule_sound ok
  exact Multicast.Order.delivers (groups ▸ checked.order rfl)

end Boomgate.Flat
