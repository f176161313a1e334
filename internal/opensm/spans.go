package opensm

import (
	"maps"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Span is all that decides a group's tree between the switches: those that have members,
// and for each whether it is a member itself.
type Span map[fabric.RouterID]bool

// GroupSpans has spans by multicast LID.
type GroupSpans map[fabric.Address]Span

// Spans finds those of the groups that cross a cable. Any port that leads to no switch
// counts as a member, since the tables may be older than the topology.
func Spans(trees *route.Forwarding) GroupSpans {
	spans := GroupSpans{}
	trees.EachGroup(func(r fabric.RouterID, lid fabric.Address, ports []fabric.Port) {
		for _, port := range ports {
			if c, _ := trees.Fabric().AtPort(r, port); c != fabric.NoChannel {
				continue
			}
			if spans[lid] == nil {
				spans[lid] = Span{}
			}
			spans[lid][r] = spans[lid][r] || port == 0
		}
	})
	maps.DeleteFunc(spans, func(_ fabric.Address, span Span) bool { return len(span) < 2 })
	return spans
}

// Has reports whether some group has that span.
func (spans GroupSpans) Has(wanted Span) bool {
	for _, span := range spans {
		if maps.Equal(span, wanted) {
			return true
		}
	}
	return false
}
