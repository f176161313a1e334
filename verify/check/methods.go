package check

import (
	"context"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// Method names the argument that a certificate makes. docs/proofs.md explains each.
// The methods "order", "drain", "escape", "branches", "exhaustion", "bubble" and "bubble-drain" prove freedom from
// deadlock. The methods "cycle", "overlap", "knot", "worms", "stall" and "lost" show a fault.
type Method string

// Order is the argument of Dally and Seitz: every hop that a packet may take leads later in the certificate's order.
const Order Method = proofs.Order

// Verdict is what a certificate of this method shows: "deadlock-free", "deadlock" or "broken".
// It is empty if there is no such method.
func (m Method) Verdict() string { return m.argument().verdict }

// Shows says in a clause what the checker has seen, once a certificate of this method holds.
func (m Method) Shows() string { return m.argument().shows }

// IsAboutRings reports whether the argument concerns the bubble rule. It then takes a table as any other network.
func (m Method) IsAboutRings() bool { return m.argument().aboutRings }

const (
	deadlockFree = "deadlock-free"
	deadlock     = "deadlock"
	broken       = "broken"
)

// argument is all that the checker knows about a Method.
type argument struct {
	verdict string
	// confirm replays the argument against any design.
	confirm confirmFunc
	// confirmTable replays it against a full-mesh table, if it applies to one.
	confirmTable func(context.Context, *Certificate, *route.Table) error
	// aboutRings is set if it concerns the rings of the bubble rule. Then confirm serves for tables too.
	aboutRings bool
	// assumes is what it takes for granted of the hardware.
	assumes []string
	shows   string
	// sinceVersion is the first version of the file format that has the method.
	sinceVersion int
}

type confirmFunc func(context.Context, *walker, *Certificate) error

// argument is the table of methods. A new one needs a name in internal/proofs, a case here,
// and a line in docs/proofs.md.
func (m Method) argument() argument {
	switch m {
	case proofs.Order:
		return argument{
			verdict:      deadlockFree,
			confirm:      atEveryPosition(order),
			confirmTable: tableOrder,
			shows:        "every path arrives, and every dependency points forward in the order",
			sinceVersion: 1,
		}
	case proofs.Drain:
		return argument{
			verdict:      deadlockFree,
			confirm:      atEveryPosition(drain),
			assumes:      []string{choosesAgain, cutThrough},
			shows:        "every path arrives, and the buffers drain in the order",
			sinceVersion: 1,
		}
	case proofs.Escape:
		return argument{
			verdict:      deadlockFree,
			confirm:      branches(atEveryPosition(escape)),
			assumes:      []string{choosesAgain, onePacket},
			shows:        "every path arrives, and the order meets Duato's escape condition",
			sinceVersion: 1,
		}
	case proofs.Branches:
		return argument{
			verdict:      deadlockFree,
			confirm:      branches(atEveryPosition(order)),
			shows:        "every path arrives, every dependency points forward, and no stalled branches form a circle",
			sinceVersion: 4,
		}
	case proofs.Exhaustion:
		return argument{
			verdict:      deadlockFree,
			confirm:      exhaustion,
			assumes:      []string{choosesAgain, onePacket, likeWormhole, equalBuffers},
			shows:        "every path arrives, and no worms that can get into place block each other",
			sinceVersion: 2,
		}
	case proofs.Bubble:
		return argument{
			verdict:      deadlockFree,
			confirm:      atEveryPosition(bubble),
			aboutRings:   true,
			assumes:      []string{bubbleRule, bubbleRoom},
			shows:        "every path arrives, and every dependency points forward in the order or round a ring",
			sinceVersion: 2,
		}
	case proofs.BubbleDrain:
		return argument{
			verdict:      deadlockFree,
			confirm:      atEveryPosition(bubbleDrain),
			aboutRings:   true,
			assumes:      []string{choosesAgain, bubbleRule, bubbleRoom},
			shows:        "every path arrives, and the buffers and rings drain in the order",
			sinceVersion: 2,
		}
	case proofs.Cycle:
		return argument{
			verdict:      deadlock,
			confirm:      cycle,
			confirmTable: tableCycle,
			shows:        "the channels of the cycle can wait for each other",
			sinceVersion: 1,
		}
	case proofs.Overlap:
		return argument{
			verdict:      deadlock,
			confirm:      overlap,
			aboutRings:   true,
			shows:        "the channels of the cycle can wait for each other, and no choice of rings protects every cycle",
			sinceVersion: 2,
		}
	case proofs.Knot:
		return argument{
			verdict:      deadlock,
			confirm:      knot,
			assumes:      []string{choosesAgain, shortPackets},
			shows:        "the packets can take their places, and then block each other",
			sinceVersion: 1,
		}
	case proofs.Worms:
		return argument{
			verdict:      deadlock,
			confirm:      worms,
			assumes:      []string{choosesAgain, longPackets},
			shows:        "the long packets can take their places, and then block each other",
			sinceVersion: 2,
		}
	case proofs.Stall:
		return argument{
			verdict:      deadlock,
			confirm:      stall,
			assumes:      []string{longCopies},
			shows:        "the packets and the branches of multicast packets can wait for each other",
			sinceVersion: 4,
		}
	case proofs.Lost:
		return argument{
			verdict:      broken,
			confirm:      lost,
			confirmTable: tableLost,
			shows:        "a packet cannot arrive",
			sinceVersion: 1,
		}
	}
	return argument{}
}
