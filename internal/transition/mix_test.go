package transition_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv/meshtest"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

func TestAMixOffersTheHopsOfBothOnce(t *testing.T) {
	before, after := meshtest.Ring(t), meshtest.Ring(t)
	after.SetPort(0, after.Fabric().Hosts()[2].Address, 2)
	mix := transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
	if err := mix.Check(); err != nil {
		t.Fatal(err)
	}
	d := route.DesignOf(mix)
	changed := meshtest.FirstPorts(d, 0, route.Header{Dest: 2})
	unchanged := meshtest.FirstPorts(d, 0, route.Header{Dest: 1})
	if !d.IsHashed() || !slices.Equal(changed, []fabric.Port{1, 2}) || !slices.Equal(unchanged, []fabric.Port{1}) {
		t.Errorf("the ports are %v and %v", changed, unchanged)
	}
}

// tagging puts a tag on every packet.
type tagging struct{ route.Routing }

func (tagging) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: dst, Tag: 1})
}

func TestAMixRefusesPacketsThatCannotPassFromOneRoutingToTheOther(t *testing.T) {
	plain := route.DesignOf(meshtest.Ring(t))
	withGroup := meshtest.Ring(t)
	withGroup.SetGroup(0, 100, []fabric.Port{1})
	answering := route.DesignOf(meshtest.Ring(t))
	answering.Messages = &route.Messages{Causes: func(buf []route.Batch, _ route.Header) []route.Batch { return buf }}
	for want, after := range map[string]route.Routing{
		"different networks": meshtest.Ring(t).On(meshtest.WithoutCable(t, plain.Fabric(), 0, 1)),
		"multicast tables":   withGroup,
		"under replies":      answering,
		"tags do not carry":  tagging{plain},
	} {
		err := transition.Mix{Before: plain, After: route.DesignOf(after)}.Check()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
