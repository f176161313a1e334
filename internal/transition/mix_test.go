package transition_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

// ring has tables that send everything clockwise round three routers.
func ring(t *testing.T) *route.Forwarding {
	t.Helper()
	f, err := fabric.FullMesh(3, 1)
	if err != nil {
		t.Fatal(err)
	}
	tables := route.NewForwarding(f)
	for at := range fabric.RouterID(3) {
		for _, host := range f.Hosts() {
			port := fabric.Port((at + 1) % 3)
			if host.Router == at {
				port = host.Port
			}
			tables.SetPort(at, host.Address, port)
		}
	}
	return tables
}

// withoutCable is f less the cable between two routers.
func withoutCable(t *testing.T, f *fabric.Fabric, from fabric.RouterID, to fabric.Port) *fabric.Fabric {
	t.Helper()
	channel, _ := f.AtPort(from, to)
	part, err := f.Damaged(f.Cable(channel))
	if err != nil {
		t.Fatal(err)
	}
	return part
}

// ports lists where the packets of one host for another may leave their first router.
func ports(d *route.Design, src fabric.TerminalID, h route.Header) []fabric.Port {
	var all []fabric.Port
	for _, hop := range d.Next(nil, d.Fabric().Terminals()[src].Router, route.AtTerminal(src), h) {
		all = append(all, d.Fabric().Channels()[hop.Channel].FromPort)
	}
	return all
}

func TestAMixOffersTheHopsOfBothOnce(t *testing.T) {
	before, after := ring(t), ring(t)
	after.SetPort(0, after.Fabric().Hosts()[2].Address, 2)
	mix := transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
	if err := mix.Check(); err != nil {
		t.Fatal(err)
	}
	d := route.DesignOf(mix)
	changed := ports(d, 0, route.Header{Dest: 2})
	unchanged := ports(d, 0, route.Header{Dest: 1})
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
	plain := route.DesignOf(ring(t))
	withGroup := ring(t)
	withGroup.SetGroup(0, 100, []fabric.Port{1})
	answering := route.DesignOf(ring(t))
	answering.Messages = &route.Messages{}
	for want, after := range map[string]route.Routing{
		"different networks": ring(t).On(withoutCable(t, plain.Fabric(), 0, 1)),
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
