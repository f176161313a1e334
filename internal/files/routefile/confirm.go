package routefile

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/route"
)

// This file reads back a routes file, and compares it with what was meant.

// Confirm refuses a routes file that does not state the unicast routes of meant.
func Confirm(name string, r io.Reader, meant *route.Design) error {
	read, err := Read(name, r)
	if err != nil {
		return err
	}
	if !SameCables(read.Fabric(), meant.Fabric()) || read.Fabric().Technology() != meant.Fabric().Technology() {
		return errors.New("the networks differ")
	}
	if !SamePlan(read.Plan, meant.Plan) {
		return errors.New("the OFC plans differ")
	}

	readForwarding := route.ForwardingOf(read)
	meantForwarding := route.ForwardingOf(meant)
	if readForwarding != nil && meantForwarding != nil {
		return sameEntries(readForwarding, meantForwarding)
	}
	readAsMeshes := multimesh.Of(read)
	meantAsMeshes := multimesh.Of(meant)
	if readAsMeshes != nil && meantAsMeshes != nil {
		return sameMeshes(readAsMeshes, meantAsMeshes)
	}
	return sameDecisions(read, meant, true)
}

// SameCables reports whether two networks have the same channels and terminals.
func SameCables(a, b *fabric.Fabric) bool {
	return slices.Equal(a.Terminals(), b.Terminals()) && slices.EqualFunc(a.Channels(), b.Channels(), sameChannel)
}

// sameChannel takes a width or a weight that is not stated for 1.
func sameChannel(a, b fabric.Channel) bool {
	a.Width = uint8(a.Flits())
	b.Width = uint8(b.Flits())
	a.Weight = a.Length()
	b.Weight = b.Length()
	return a == b
}

// SamePlan compares two OFC plans, either of which may be nil.
func SamePlan(a, b *route.Plan) bool {
	if a == nil || b == nil {
		return a == b
	}
	return SameLeases(a, b) && slices.Equal(a.Buffers, b.Buffers) && slices.Equal(a.Reservations, b.Reservations)
}

// SameLeases is SamePlan without what the plans say of single channels and detours.
func SameLeases(a, b *route.Plan) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Packet == b.Packet && a.Buffer == b.Buffer && a.FlowControl == b.FlowControl && a.Lease == b.Lease
}

func sameMeshes(read, meant *multimesh.Routing) error {
	if !reflect.DeepEqual(read.Shape(), meant.Shape()) || !slices.Equal(read.Ranks(), meant.Ranks()) {
		return errors.New("the meshes or their ranks differ")
	}
	return nil
}

func sameEntries(read, meant *route.Forwarding) error {
	f := meant.Fabric()
	laneOf := func(t *route.Forwarding, r fabric.RouterID, a fabric.Address) fabric.Lane {
		if lanes, ok := t.LaneMap.(route.AddressLanes); ok {
			return lanes[a]
		}
		return t.Lane(r, a)
	}
	for r := range fabric.RouterID(len(f.Routers())) {
		for a := range fabric.Address(f.Addresses()) {
			if read.Port(r, a) != meant.Port(r, a) || laneOf(read, r, a) != laneOf(meant, r, a) {
				return fmt.Errorf("the entries of %q for address %d differ", f.Routers()[r].Name, a)
			}
		}
	}
	return nil
}

// sameDecisions compares two routings whose networks are numbered alike.
// Unless keepsTags is set, read is asked with the tag 0, as its file has no tags.
func sameDecisions(read, meant *route.Design, keepsTags bool) error {
	var hops []route.Hop
	chooses := false
	senders, err := rules.EachDecision(meant, meant.HasRows, func(d rules.Decision) error {
		if !keepsTags {
			d.Header.Tag = 0
		}
		chooses = chooses || len(d.Hops) > 1
		hops = read.Next(hops[:0], d.At, d.From, d.Header)
		if !slices.Equal(hops, d.Hops) {
			return fmt.Errorf("the routes differ at %s", d.Describe(meant.Fabric()))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if chooses && read.IsHashed() != meant.IsHashed() {
		return errors.New("a hash picks among the hops in only one of them")
	}
	if table, ok := read.Routing.(*rules.Table); ok {
		return sameSenders(table, senders)
	}
	return nil
}

func sameSenders(read, meant *rules.Table) error {
	terminals := fabric.TerminalID(len(meant.Destinations))
	for dst := range terminals {
		for src := range terminals {
			if src != dst && !slices.Equal(read.Tags(src, dst), meant.Tags(src, dst)) {
				return fmt.Errorf("the tags from terminal %d to terminal %d differ", src, dst)
			}
		}
	}
	return nil
}
