package check

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

const (
	choosesAgain = "a blocked packet chooses again, and takes any of its hops that comes free"
	onePacket    = "under wormhole flow control, a buffer holds flits of one packet at a time"
	wholeCopies  = "flow control is cut-through, so no copy of a multicast packet holds a link while another waits"
	bubbleRule   = "flow control is cut-through, and a packet enters a listed ring, from anywhere but the buffer before, only if there is room for two"
	bubbleRoom   = "every buffer of a ring holds at least two packets, and every packet takes the room of the longest"
)

var assumedBy = map[Method][]string{
	proofs.Knot:        {choosesAgain, "some packets are short enough to fit in one buffer"},
	proofs.Worms:       {choosesAgain, "flow control is wormhole, and packets can be as long as the buffers that they are shown to fill"},
	proofs.Drain:       {choosesAgain, "flow control is cut-through"},
	proofs.Escape:      {choosesAgain, onePacket},
	proofs.Exhaustion:  {choosesAgain, onePacket, "flow control is wormhole, or else keeps that rule too", "all buffers are of one size"},
	proofs.Bubble:      {bubbleRule, bubbleRoom},
	proofs.BubbleDrain: {choosesAgain, bubbleRule, bubbleRoom},
}

// OnePacket reports whether the argument needs a buffer to take a packet only when it is empty, under wormhole.
func (m Method) OnePacket() bool { return slices.Contains(assumedBy[m], onePacket) }

// Assumptions lists what an argument about r takes for granted of the hardware.
func (m Method) Assumptions(r *route.Design) (all []string) {
	switch {
	case r.Messages.AreChains():
		all = append(all, "a host has one receive queue for each class, takes a message out of it only as those that it causes enter the network, and does not queue those behind other messages")
	case r.Messages != nil:
		all = append(all, "a terminal has one receive queue for each class, takes a request out of it only as the reply enters the network, and does not queue replies behind its own requests")
	}
	if r.IsHashed() {
		all = append(all, "a hash may give a packet any of its hops, and a blocked packet does not choose again")
	}
	if m.Verdict() == Order.Verdict() && r.HasGroups() {
		all = append(all, wholeCopies)
	}
	if plan := r.Plan; plan != nil {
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
		if c.Proof && m.Verdict() == Order.Verdict() || c.Loop && m.Verdict() == Method(proofs.Cycle).Verdict() {
			return fmt.Errorf("%w for these files alone: %s", ErrRejected, c.Missing)
		}
	}
	return nil
}

// NeedsGroups reports whether one of the packets of c is multicast.
func (c *Certificate) NeedsGroups() bool {
	return slices.ContainsFunc(slices.Concat(c.Packets, c.Others), func(p Packet) bool { return p.Dest == fabric.NoTerminal })
}

// Within is that of the Method, for the gaps that concern the packets of c.
func (c *Certificate) Within(s route.Scope) error {
	if !c.NeedsGroups() {
		s.Caveats = slices.DeleteFunc(slices.Clone(s.Caveats), func(gap route.Caveat) bool { return gap.OfGroups })
	}
	return c.Method.Within(s)
}
