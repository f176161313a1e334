package check

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

const choosesAgain = "a blocked packet chooses again, and takes any of its hops that comes free"

var assumedBy = map[Method][]string{
	Knot:   {choosesAgain, "some packets are short enough to fit in one buffer"},
	Drain:  {choosesAgain, "flow control is cut-through"},
	Escape: {choosesAgain, "under wormhole flow control, a buffer holds flits of one packet at a time"},
}

// Assumptions lists what an argument about r takes for granted of the hardware.
func (m Method) Assumptions(r route.Routing) (all []string) {
	if _, replies := r.(route.Protocol); replies {
		all = append(all, "a terminal has one receive queue for each class, takes a request out of it only as the reply enters the network, and does not queue replies behind its own requests")
	}
	if plan := route.PlanOf(r); plan != nil {
		all = append(all, fmt.Sprintf("flow control is %s, and no packet is longer than %s", plan.FlowControl, words.Count(plan.Packet, "flit")))
		if plan.Leased() {
			all = append(all, fmt.Sprintf("each lane has a buffer of %d flits%s, of which at most %d are on loan; no credit or message is lost",
				plan.Buffer, map[bool]string{true: " or as the plan lists"}[len(plan.Buffers) > 0], plan.Lease.Cap))
		}
	}
	return append(all, assumedBy[m]...)
}

// Within rejects an argument that a gap in s could overturn.
func (m Method) Within(s route.Scope) error {
	for _, c := range s.Caveats {
		if c.Proof && m.Verdict() == Order.Verdict() || c.Loop && m.Verdict() == Cycle.Verdict() {
			return fmt.Errorf("%w for these files alone: %s", ErrRejected, c.Missing)
		}
	}
	return nil
}
