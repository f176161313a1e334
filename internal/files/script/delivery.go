package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file decides what becomes of a packet at the router of its destination.

// toDestination stands in an answer for the hop to the packet's own host, as the hosts of a router share their answers.
var toDestination = route.AtTerminal(fabric.NoTerminal)

// appendAnswer appends the hops of an answer, for a packet to dst.
func appendAnswer(buf, answer []route.Hop, dst fabric.TerminalID) []route.Hop {
	for _, hop := range answer {
		if hop == toDestination {
			hop = route.AtTerminal(dst)
		}
		buf = append(buf, hop)
	}
	return buf
}

// placeOf is packet.host. It is counted in the whole network, so that leaving out one host moves no other.
func (n *network) placeOf(host fabric.TerminalID) int32 {
	t := n.fabric.Terminals()[host]
	return int32(slices.Index(n.whole.Attached(t.Router), n.whole.Same(t)))
}

// alwaysDelivers reports whether there is nothing to ask the script at the destination.
func (r *run) alwaysDelivers() bool { return r.deliver == nil && len(r.circuits) == 0 }

// askDeliver gives the hops of the packet in hand at its destination's router, under the guess in hand.
func (r *run) askDeliver(at *router) ([]route.Hop, error) {
	r.guess.inDeliver = true
	answer, err := r.call(r.deliver, at, &r.packet)
	r.guess.inDeliver = false
	if err != nil {
		return nil, err
	}

	// A circuit's bit is 0 or 1. None is refused, since it is what a forgotten return gives.
	switch answer {
	case starlark.True, starlark.MakeInt(1):
		return []route.Hop{toDestination}, nil
	case starlark.False, starlark.MakeInt(0):
		return r.askRoute(at)
	}
	err = fmt.Errorf("deliver returns True or False, and not %s", brief(answer))
	return nil, lineError{line: firstLine(r.deliver), error: err}
}

// assumeDelivery is for a script with a circuit and without deliver. Logic outside the circuit may take the packet
// out, or the router may do as the circuit says. Those agree unless route has a hop, and then there is no verdict.
func (r *run) assumeDelivery(at *router) ([]route.Hop, error) {
	const assumed = "a router delivers every packet that has reached its destination"
	r.note(route.Caveat{Assumed: assumed + ", as the script has no function deliver to ask the circuit", OfFiles: true})

	passesOn := false
	err := r.underEveryGuess(func() error {
		hops, err := r.askRoute(at)
		passesOn = passesOn || len(hops) > 0
		return err
	})
	// Such a script need not expect the call, so only a limit that it has passed is a fault.
	if err != nil && r.watchdog.stopped.Load() {
		return nil, err
	}

	if passesOn && !r.doubtsDelivery {
		r.doubtsDelivery = true
		r.note(route.Caveat{
			Proof:   true,
			Assumed: "the hops of route do not count at the destination",
			Missing: "the script has a circuit and no function deliver, and route gives a hop " + r.describe(r.packet.question),
			Supply: "Define deliver(at, packet) by the circuit's output that ejects a packet, " +
				"or let it return True if other logic does that.",
		})
	}
	return []route.Hop{toDestination}, nil
}
