package fabric_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

// randomPorts has a few cables and one-way links, and hosts with up to three ports of any way.
func randomPorts(t *testing.T, random *rand.Rand) *fabric.Fabric {
	routers := make([]fabric.Router, 2+random.IntN(6))
	used := make([]fabric.Port, len(routers))
	anyPort := func() (fabric.RouterID, fabric.Port) {
		r := random.IntN(len(routers))
		used[r]++
		return fabric.RouterID(r), used[r]
	}

	var channels []fabric.Channel
	for range random.IntN(8) {
		a, portOfA := anyPort()
		b, portOfB := anyPort()
		channels = append(channels, fabric.Channel{From: a, FromPort: portOfA, To: b, ToPort: portOfB})
		if random.IntN(2) == 0 {
			channels = append(channels, fabric.Channel{From: b, FromPort: portOfB, To: a, ToPort: portOfA})
		}
	}
	var terminals []fabric.Terminal
	for host := range 4 {
		for port := range 1 + random.IntN(3) {
			terminal := fabric.Terminal{Name: fmt.Sprint(host, "/", port), Host: fmt.Sprint(host)}
			terminal.Way = fabric.Way(random.IntN(3))
			terminal.Router, terminal.Port = anyPort()
			terminals = append(terminals, terminal)
		}
	}
	random.Shuffle(len(terminals), func(i, j int) { terminals[i], terminals[j] = terminals[j], terminals[i] })

	f, err := fabric.New(routers, channels, terminals)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// joinsByDefinition is Joins, worked out the slow way.
func joinsByDefinition(f *fabric.Fabric, src, dst fabric.Terminal) bool {
	carries := func(from, to fabric.Terminal) bool {
		reached := map[fabric.RouterID]bool{from.Router: true}
		for range f.Routers() {
			for _, c := range f.Channels() {
				reached[c.To] = reached[c.To] || reached[c.From]
			}
		}
		return from.Sends() && to.Receives() && reached[to.Router]
	}
	if src == dst || src.Host == dst.Host || carries(src, dst) {
		return src != dst && carries(src, dst)
	}
	for _, from := range f.Terminals() {
		for _, to := range f.Terminals() {
			if from.Host == src.Host && to.Host == dst.Host && carries(from, to) {
				return false
			}
		}
	}
	return src.Sends() && dst.Receives()
}

func TestJoinsFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		whole := randomPorts(t, random)
		damaged, err := whole.Damaged(fabric.Damage{Routers: []fabric.RouterID{0}})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range []*fabric.Fabric{whole, damaged} {
			for a, src := range f.Terminals() {
				ports := f.PortsOf(fabric.TerminalID(a))
				for b, dst := range f.Terminals() {
					want := joinsByDefinition(f, src, dst)
					if got := f.Joins(fabric.TerminalID(a), fabric.TerminalID(b)); got != want {
						t.Fatalf("round %d: Joins(%s, %s) = %v", round, src.Name, dst.Name, got)
					}
					if slices.Contains(ports, fabric.TerminalID(b)) != (src.Host == dst.Host) || !slices.IsSorted(ports) {
						t.Fatalf("round %d: the ports of %s are %v", round, src.Name, ports)
					}
				}
			}
		}
	}
}

func TestPlainHostsAreJoinedWithoutAPath(t *testing.T) {
	terminals := []fabric.Terminal{{Name: "a", Router: 0}, {Name: "b", Router: 1}}
	f, err := fabric.New(make([]fabric.Router, 2), nil, terminals)
	if err != nil {
		t.Fatal(err)
	}
	isAlone := slices.Equal(f.PortsOf(1), []fabric.TerminalID{1})
	if !f.HasPlainHosts() || !f.Joins(0, 1) || f.HostName(1) != "b" || !isAlone {
		t.Errorf("b is called %q and has the ports %v; joined: %v", f.HostName(1), f.PortsOf(1), f.Joins(0, 1))
	}
}
