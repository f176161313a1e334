package fabric_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
)

func TestNewRefusesImpossibleWiring(t *testing.T) {
	type wiring struct {
		channels  []fabric.Channel
		terminals []fabric.Terminal
	}
	for name, tc := range map[string]struct {
		wiring
		want string
	}{
		"no such router": {wiring{channels: []fabric.Channel{{From: 0, To: 3}}}, "only 3 routers"},
		"two channels out": {
			wiring{channels: []fabric.Channel{{From: 0, To: 1}, {From: 0, To: 2}}},
			`port 0 of router "a" has two cables`,
		},
		"two channels in": {
			wiring{channels: []fabric.Channel{{From: 1, To: 0}, {From: 2, To: 0}}},
			`port 0 of router "a" has two cables`,
		},
		"in and out differ": {
			wiring{channels: []fabric.Channel{{From: 0, To: 1}, {From: 1, To: 2}}},
			`port 0 of router "b" has two cables`,
		},
		"host on a cable": {
			wiring{[]fabric.Channel{{From: 0, To: 1}}, []fabric.Terminal{{Router: 1}}},
			`port 0 of router "b" has two cables`,
		},
		"addresses overlap": {
			wiring{terminals: []fabric.Terminal{{Address: 4, LMC: 1}, {Router: 1, Address: 5}}},
			"both have address 5",
		},
		"address is missing": {wiring{terminals: []fabric.Terminal{{Address: 4}, {Router: 1}}}, "has address 0"},
	} {
		_, err := fabric.New([]fabric.Router{{Name: "a"}, {Name: "b"}, {Name: "c"}}, tc.channels, tc.terminals)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNewOrdersAndNumbersTheParts(t *testing.T) {
	f := testenv.Must(fabric.New(
		[]fabric.Router{{Name: "a"}, {Name: "b"}},
		[]fabric.Channel{{From: 1, FromPort: 1, To: 0, ToPort: 2}, {From: 0, FromPort: 2, To: 1, ToPort: 1, Width: 2}},
		[]fabric.Terminal{{Name: "own", Internal: true}, {Name: "x", Port: 1, LMC: 1}, {Name: "y", Router: 1}},
	))

	if first, end := f.Out(1); first != 1 || end != 2 || f.Reverse(0) != 1 || f.Routers()[0].Ports != 2 {
		t.Errorf("the channels are %v", f.Channels())
	}
	if !f.IsWide() || f.Channels()[0].Flits() != 2 || f.Channels()[1].Flits() != 1 {
		t.Errorf("the widths are wrong in %v", f.Channels())
	}
	if len(f.Hosts()) != 2 || !slices.Equal(f.Attached(0), []fabric.TerminalID{0, 2}) {
		t.Errorf("the terminals are %v", f.Terminals())
	}

	var owners []fabric.TerminalID
	for a := range fabric.Address(f.Addresses() + 1) {
		owners = append(owners, f.Owner(a))
	}
	const none = fabric.NoTerminal
	if !slices.Equal(owners, []fabric.TerminalID{none, none, 0, 0, 1, 2, none}) {
		t.Errorf("the addresses belong to %v", owners)
	}
	if channel, terminal := f.AtPort(0, 9); channel != fabric.NoChannel || terminal != none {
		t.Error("a port that the router lacks leads somewhere")
	}
}

func TestDirectNeedsOneChannelForEachPair(t *testing.T) {
	upward := testenv.Must(fabric.PartialMesh(2, 1, func(a, b int) bool { return a < b }))
	const none = fabric.NoChannel
	if got := upward.Direct(); !slices.Equal(got, []fabric.ChannelID{none, 0, none, none}) {
		t.Errorf("the direct channels are %v", got)
	}

	parallel := []fabric.Channel{{From: 0, To: 1}, {From: 0, FromPort: 1, To: 1, ToPort: 1}}
	if got := testenv.Must(fabric.New(make([]fabric.Router, 2), parallel, nil)).Direct(); got != nil {
		t.Errorf("parallel cables give %v", got)
	}
}

func TestAMeshPastTheLimitsIsRefused(t *testing.T) {
	for _, size := range [][2]int{{0, 1}, {4, -1}, {3000, 1}, {1 << 20, 1}, {1000, 1000}} {
		if _, err := fabric.FullMesh(size[0], size[1]); err == nil {
			t.Errorf("%d routers with %d terminals each were taken", size[0], size[1])
		}
	}
}

func TestShortName(t *testing.T) {
	for name, want := range map[string]string{"MF0;sw1:MQM8700/U1": "sw1", "MF0;sw1": "MF0;sw1", "a;b:c": "a;b:c"} {
		if got := (fabric.Router{Name: name}).ShortName(); got != want {
			t.Errorf("%q is shortened to %q", name, got)
		}
	}
}

// A ring of three routers, with a host on each.
func ExampleNew() {
	var routers []fabric.Router
	var channels []fabric.Channel
	var hosts []fabric.Terminal
	for r := range fabric.RouterID(3) {
		next := (r + 1) % 3
		routers = append(routers, fabric.Router{Name: fmt.Sprint("router", r)})
		hosts = append(hosts, fabric.Terminal{Name: fmt.Sprint("host", r), Router: r, Port: 0})
		channels = append(channels,
			fabric.Channel{From: r, FromPort: 1, To: next, ToPort: 2},
			fabric.Channel{From: next, FromPort: 2, To: r, ToPort: 1})
	}
	f, _ := fabric.New(routers, channels, hosts)

	channel, _ := f.AtPort(2, 1)
	fmt.Println("port 1 of router2 leads to", f.Routers()[f.Channels()[channel].To].Name)
	// Output: port 1 of router2 leads to router0
}

func ExampleFullMesh() {
	f, _ := fabric.FullMesh(4, 2)
	channel, _ := f.AtPort(1, 3)
	back := f.Channels()[f.Reverse(channel)]
	fmt.Println(len(f.Channels()), "channels,", len(f.Hosts()), "hosts;", back.From, "→", back.To)
	// Output: 12 channels, 8 hosts; 3 → 1
}
