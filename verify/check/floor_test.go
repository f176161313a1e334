package check_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// loaded is a network and its traffic. A floor speaks of any tables, so it has none, and loses every packet.
type loaded struct {
	channels string // in the order of their numbers
	wide     string // those that carry two flits
	hosts    string // the router of each
	lmc      uint8
	// headers, if set, says how many one host has for another, in place of one for each address.
	headers func(src, dst fabric.TerminalID) int
}

type unrouted struct {
	loaded
	fabric *fabric.Fabric
}

func (l loaded) build(t testing.TB) route.Routing {
	t.Helper()
	routers := make([]fabric.Router, slices.Max([]byte(l.channels+l.hosts))-'a'+1)
	nextPort := func(r fabric.RouterID) fabric.Port {
		routers[r].Ports++
		return routers[r].Ports
	}
	var channels []fabric.Channel
	for name := range strings.FieldsSeq(l.channels) {
		c := fabric.Channel{From: fabric.RouterID(name[0] - 'a'), To: fabric.RouterID(name[1] - 'a')}
		c.FromPort, c.ToPort = nextPort(c.From), nextPort(c.To)
		if strings.Contains(l.wide, name) {
			c.Width = 2
		}
		channels = append(channels, c)
	}
	var hosts []fabric.Terminal
	for i, letter := range l.hosts {
		at := fabric.RouterID(letter - 'a')
		address := fabric.Address((i + 1) << l.lmc)
		hosts = append(hosts, fabric.Terminal{Router: at, Port: nextPort(at), Address: address, LMC: l.lmc})
	}
	f, err := fabric.New(routers, channels, hosts)
	if err != nil {
		t.Fatal(err)
	}
	return unrouted{loaded: l, fabric: f}
}

func (r unrouted) Fabric() *fabric.Fabric { return r.fabric }
func (r unrouted) Lanes() int             { return 1 }

func (r unrouted) Next(buf []route.Hop, _ fabric.RouterID, _ route.Hop, _ route.Header) []route.Hop {
	return buf
}

func (r unrouted) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	count := 1 << r.lmc
	if r.headers != nil {
		count = r.headers(src, dst)
	}
	for tag := range int32(count) {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return buf
}

// checkFloor hangs a floor on the evidence that the first host cannot reach the last.
func checkFloor(t *testing.T, network loaded, floor check.Floor) error {
	t.Helper()
	r := network.build(t)
	c := offer{method: proofs.Lost, packets: []string{fmt.Sprintf("A>%c:", 'A'+len(network.hosts)-1)}}.certificate(t, r)
	c.Floor = &floor
	return check.Routing(t.Context(), c, r)
}

func TestAFloorIsNoHigherThanItsArgumentShows(t *testing.T) {
	const diamond = "ab ac bd cd"
	twoTags := func(_, _ fabric.TerminalID) int { return 2 }
	for _, c := range []struct {
		name    string
		network loaded
		floor   check.Floor // with the highest load that it shows
	}{
		{
			name:    "three hosts send to two over one port",
			network: loaded{channels: "ab", hosts: "aaabb"},
			floor:   check.Floor{Load: 6},
		},
		{
			name:    "one of two ports has two of three addresses",
			network: loaded{channels: diamond, hosts: "aaddd"},
			floor:   check.Floor{Load: 4},
		},
		{
			name:    "each of two ports has two of four addresses",
			network: loaded{channels: diamond, hosts: "aaadd", lmc: 1},
			floor:   check.Floor{Load: 6},
		},
		{
			name:    "the fullest port is not the last router's",
			network: loaded{channels: "ab ba bc", hosts: "aabc"},
			floor:   check.Floor{Load: 4},
		},
		{
			name:    "ports say nothing beside a wide channel",
			network: loaded{channels: diamond, wide: "ac", hosts: "aaddd"},
			floor:   check.Floor{Load: 0},
		},
		{
			name:    "the address with the fewest senders counts",
			network: loaded{channels: "ab", hosts: "aaabb", headers: allBut(1, 3)},
			floor:   check.Floor{Load: 4},
		},
		{
			name:    "an address without senders does not count",
			network: loaded{channels: "ab", hosts: "abbb", headers: allBut(0, 1)},
			floor:   check.Floor{Load: 2},
		},
		{
			name:    "a host with several tags for an address is no sure sender",
			network: loaded{channels: "ab", hosts: "aab", headers: twoTags},
			floor:   check.Floor{Load: 0},
		},
		{
			name:    "six paths cross a cut of two",
			network: loaded{channels: diamond, hosts: "aaddd"},
			floor:   check.Floor{Load: 3, Weights: []int64{1, 1, 0, 0}},
		},
		{
			name:    "three paths cross a cut of two",
			network: loaded{channels: diamond, hosts: "addd"},
			floor:   check.Floor{Load: 2, Weights: []int64{0, 0, 1, 1}},
		},
		{
			name:    "six paths cross a cut of three flits",
			network: loaded{channels: diamond, wide: "ac", hosts: "aaddd"},
			floor:   check.Floor{Load: 2, Weights: []int64{1, 1, 0, 0}},
		},
		{
			name:    "paths take the lighter way",
			network: loaded{channels: diamond, hosts: "aaaaaddddd"},
			floor:   check.Floor{Load: 8, Weights: []int64{1, 6, 2, 1}}, // 25 paths of weight 3, over 10
		},
		{
			name:    "paths go round the weights",
			network: loaded{channels: diamond, hosts: "aaddd"},
			floor:   check.Floor{Load: 0, Weights: []int64{1, 0, 1, 0}},
		},
		{
			name:    "nothing has weight",
			network: loaded{channels: diamond, hosts: "aaddd"},
			floor:   check.Floor{Load: 0, Weights: []int64{0, 0, 0, 0}},
		},
		{
			name:    "each address of a host has a path",
			network: loaded{channels: "ab", hosts: "aab", lmc: 2},
			floor:   check.Floor{Load: 8, Weights: []int64{1 << 20}},
		},
		{
			name:    "tags add no paths",
			network: loaded{channels: "ab", hosts: "aab", headers: twoTags},
			floor:   check.Floor{Load: 2, Weights: []int64{1}},
		},
		{
			name:    "a pair without traffic adds none",
			network: loaded{channels: "ab", hosts: "aaabb", headers: allBut(1, 3)},
			floor:   check.Floor{Load: 5, Weights: []int64{1}},
		},
		{
			name:    "listed traffic stands for the paths",
			network: loaded{channels: "ab bc", hosts: "ac"},
			floor: check.Floor{
				Load:    15,
				Weights: []int64{1, 1},
				Traffic: [][3]int64{{0, 2, 10}, {1, 2, 9}, {2, 0, 99}, {0, 1, 0}},
			},
		},
		{
			name:    "amounts are summed without overflow",
			network: loaded{channels: "ab", hosts: "ab"},
			floor: check.Floor{
				Load:    math.MaxInt64 - 1,
				Weights: []int64{1 << 20},
				Traffic: [][3]int64{{0, 1, math.MaxInt64 - 1}},
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantOutcome(t, checkFloor(t, c.network, c.floor), "")
			higher := c.floor
			higher.Load++
			want := fmt.Sprintf("the floor is said to be %d, and its argument shows only %d", higher.Load, c.floor.Load)
			wantOutcome(t, checkFloor(t, c.network, higher), want)
		})
	}
}

// allBut has every host send to every other, but for one pair.
func allBut(silent, unaddressed fabric.TerminalID) func(src, dst fabric.TerminalID) int {
	return func(src, dst fabric.TerminalID) int {
		if src == silent && dst == unaddressed {
			return 0
		}
		return 1
	}
}

func TestAFloorFitsItsNetwork(t *testing.T) {
	const (
		badTraffic = "the floor's traffic names a router that does not exist, or is negative"
		badWeights = "the floor needs a weight of 0 to 1048576 for each of the 2 channels"
		badUnit    = "the floor's unit is negative, or it lists no traffic for a unit to weigh"
	)
	even := []int64{1, 1}
	for _, c := range []struct {
		name     string
		floor    check.Floor
		rejected string
	}{
		{name: "the first and last routers", floor: check.Floor{Weights: even, Traffic: [][3]int64{{0, 2, 0}, {2, 0, 0}}}},
		{
			name:     "a negative source",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{-1, 2, 1}}},
			rejected: badTraffic,
		},
		{
			name:     "a negative destination",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{0, -1, 1}}},
			rejected: badTraffic,
		},
		{
			name:     "a negative amount",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{0, 2, -1}}},
			rejected: badTraffic,
		},
		{
			name:     "a source past the last",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{3, 2, 1}}},
			rejected: badTraffic,
		},
		{
			name:     "a destination past the last",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{0, 3, 1}}},
			rejected: badTraffic,
		},
		{name: "a unit of traffic", floor: check.Floor{Weights: even, Traffic: [][3]int64{{0, 2, 1}}, Unit: 0.5}},
		{
			name:     "a negative unit",
			floor:    check.Floor{Weights: even, Traffic: [][3]int64{{0, 2, 1}}, Unit: -0.5},
			rejected: badUnit,
		},
		{name: "a unit without traffic", floor: check.Floor{Weights: even, Unit: 0.5}, rejected: badUnit},
		{name: "traffic without weights", floor: check.Floor{Traffic: [][3]int64{{0, 2, 1}}}, rejected: badWeights},
		{name: "a weight too few", floor: check.Floor{Weights: []int64{1}}, rejected: badWeights},
		{name: "a weight too many", floor: check.Floor{Weights: []int64{1, 1, 1}}, rejected: badWeights},
		{name: "a negative weight", floor: check.Floor{Weights: []int64{2, -1}}, rejected: badWeights},
		{name: "a weight past the limit", floor: check.Floor{Weights: []int64{1, 1<<20 + 1}}, rejected: badWeights},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantOutcome(t, checkFloor(t, loaded{channels: "ab bc", hosts: "ac"}, c.floor), c.rejected)
		})
	}
}

func TestATrueFloorDoesNotExcuseAFalseProof(t *testing.T) {
	r := line.build(t)
	c := offer{method: check.Order, order: "bc"}.certificate(t, r)
	c.Floor = &check.Floor{Load: 1}
	wantOutcome(t, check.Routing(t.Context(), c, r), "the order leaves out buffer 0")
}
