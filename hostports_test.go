package boomgate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// randomPlanes writes a few islands of weighted cables, with one-way links from earlier to later ones,
// and hosts that have a link in and a link out, or several cables.
func randomPlanes(t *testing.T, random *rand.Rand) string {
	var dot strings.Builder
	var routers []string
	dot.WriteString("digraph {\n")
	for island := range 1 + random.IntN(3) {
		earlier := len(routers)
		size := 1 + random.IntN(6)
		for r := range size {
			routers = append(routers, fmt.Sprintf("r%d_%d", island, r))
			fmt.Fprintf(&dot, "r%d_%d\n", island, r)
			for range min(r, 1+random.IntN(2)) {
				fmt.Fprintf(&dot, "r%d_%d -> r%d_%d [dir=none, weight=%d]\n",
					island, r, island, random.IntN(r), 1+random.IntN(3))
			}
		}
		for range min(earlier, random.IntN(4)) {
			fmt.Fprintf(&dot, "%s -> r%d_%d\n", routers[random.IntN(earlier)], island, random.IntN(size))
		}
	}

	anyRouter := func() string { return routers[random.IntN(len(routers))] }
	for host := range 3 + random.IntN(3) {
		fmt.Fprintf(&dot, "h%d [type=host]\n", host)
		if random.IntN(3) == 0 {
			fmt.Fprintf(&dot, "h%d:out -> %s; %s -> h%d:in\n", host, routers[0], anyRouter(), host)
			continue
		}
		for range 2 + random.IntN(3) {
			fmt.Fprintf(&dot, "h%d -> %s [dir=none]\n", host, anyRouter())
		}
	}
	dot.WriteString("}\n")

	path := filepath.Join(t.TempDir(), "planes.dot")
	if err := os.WriteFile(path, []byte(dot.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// servesAllHosts reports whether each host can send to each other by some pair of ports, as carries tells.
func servesAllHosts(f *fabric.Fabric, carries func(src, dst fabric.Terminal) bool) bool {
	served := map[[2]string]bool{}
	for _, src := range f.Hosts() {
		for _, dst := range f.Hosts() {
			if src.Host != dst.Host {
				pair := [2]string{src.Host, dst.Host}
				served[pair] = served[pair] || src.Sends() && dst.Receives() && carries(src, dst)
			}
		}
	}
	for _, isServed := range served {
		if !isServed {
			return false
		}
	}
	return true
}

func hasPath(f *fabric.Fabric, src, dst fabric.Terminal) bool {
	reached := map[fabric.RouterID]bool{src.Router: true}
	for range f.Routers() {
		for _, c := range f.Channels() {
			reached[c.To] = reached[c.To] || reached[c.From]
		}
	}
	return reached[dst.Router]
}

// tablesDeliver follows the entries on what is left of their network.
func tablesDeliver(tables *route.Forwarding, left *fabric.Fabric, src, dst fabric.Terminal) bool {
	at := src.Router
	for range left.Routers() {
		channel, terminal := left.AtPort(at, tables.Port(at, dst.Address))
		if channel == fabric.NoChannel {
			return terminal == left.Same(dst)
		}
		at = left.Channels()[channel].To
	}
	return false
}

// slowly hides a routing's type, and with it the fast paths.
type slowly struct{ route.Routing }

// verifyBothWays verifies a design with and without its fast paths, and has the checker confirm the verdict.
func verifyBothWays(t *testing.T, design *route.Design) *verify.Result {
	t.Helper()
	fast, err := verify.Routing(t.Context(), design, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	slow, err := verify.Routing(t.Context(), design.WithRouting(slowly{Routing: design.Routing}), verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if fast.Verdict != slow.Verdict || fast.Paths != slow.Paths || fast.Undelivered != slow.Undelivered {
		t.Fatalf("the fast path says %q of %d paths, and the plain one %q of %d",
			fast.Reason, fast.Paths, slow.Reason, slow.Paths)
	}
	if fast.Certificate == nil {
		return fast
	}
	if err := check.Routing(t.Context(), fast.Certificate, design); err != nil {
		t.Fatal(err)
	}
	return fast
}

func TestRouteServesHostsByAnyPairOfPorts(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	verdicts := map[verify.Verdict]int{}
	for round := range 60 {
		path := randomPlanes(t, random)
		for _, name := range []string{"balanced", "updown", "shortest", "ecmp"} {
			opt := boomgate.RouteOptions{Reading: boomgate.ReadOptions{Routing: name}, Certificate: true}
			routes, err := boomgate.Route(t.Context(), []string{path}, opt)
			if err != nil {
				t.Fatalf("round %d, %s: %v", round, name, err)
			}
			verdicts[routes.Verdict]++
			f := routes.Design().Fabric()
			isConnected := servesAllHosts(f, func(src, dst fabric.Terminal) bool { return hasPath(f, src, dst) })
			mayDeadlock := name == "shortest" || name == "ecmp"
			if isConnected == (routes.Verdict == verify.Broken) || isConnected && !mayDeadlock && !routes.Holds() {
				t.Fatalf("round %d, %s: connected is %v, and the verdict %q", round, name, isConnected, routes.Reason)
			}
			if f.CutsOffHosts() == isConnected {
				t.Fatalf("round %d: CutsOffHosts is %v", round, isConnected)
			}

			verifyBothWays(t, routes.Design().Design)
			if routes.Holds() && round%4 == 0 {
				for _, names := range [][]string{{"routes.json"}, {"net.dot", "hops.csv"}, {"image.memh"}} {
					read := reverify(t, routes, names...)
					if !read.Holds() || read.Paths != routes.Paths || read.Dependencies != routes.Dependencies {
						t.Fatalf("round %d, %s: %v hold %d paths, not %d: %s",
							round, name, names, read.Paths, routes.Paths, read.Reason)
					}
				}
			}
		}
	}
	if verdicts[verify.DeadlockFree] < 50 || verdicts[verify.Broken] < 10 {
		t.Errorf("the networks are too alike: %v", verdicts)
	}
}

func TestFixedTablesServeHostsWhileSomePairOfPortsDelivers(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	verdicts := map[verify.Verdict]int{}
	for round := range 60 {
		routes, err := boomgate.Route(t.Context(), []string{randomPlanes(t, random)}, boomgate.RouteOptions{})
		if err != nil {
			t.Fatal(err)
		}
		whole := routes.Design().Design
		f := whole.Fabric()
		if !routes.Holds() || len(f.Channels()) == 0 {
			continue
		}
		tables := route.ForwardingOf(whole)

		for range 6 {
			damage := f.Cable(fabric.ChannelID(random.IntN(len(f.Channels()))))
			if random.IntN(2) == 0 {
				damage.Routers = []fabric.RouterID{fabric.RouterID(random.IntN(len(f.Routers())))}
			}
			left, err := f.Damaged(damage)
			if err != nil {
				t.Fatal(err)
			}
			isServed := servesAllHosts(left, func(src, dst fabric.Terminal) bool {
				return tablesDeliver(tables, left, src, dst)
			})

			for _, design := range []*route.Design{whole, whole.WithRouting(slowly{Routing: tables})} {
				carried, err := design.CarriedTo(left)
				if err != nil {
					t.Fatal(err)
				}
				result := verifyBothWays(t, carried)
				verdicts[result.Verdict]++
				if isServed == (result.Verdict == verify.Broken) {
					t.Fatalf("round %d, %v: served is %v, and the verdict %q", round, damage, isServed, result.Reason)
				}
			}
		}
	}
	if verdicts[verify.DeadlockFree] < 50 || verdicts[verify.Broken] < 50 {
		t.Errorf("the cases are too alike: %v", verdicts)
	}
}

func TestEvidenceIsTiedToTheWaysOfPorts(t *testing.T) {
	designWith := func(way fabric.Way) *route.Design {
		hosts := []fabric.Terminal{
			{Name: "a", Port: 0, Way: fabric.SendsOnly}, {Name: "b", Port: 1, Way: way}, {Name: "c", Port: 2},
		}
		f, err := fabric.New(make([]fabric.Router, 1), nil, hosts)
		if err != nil {
			t.Fatal(err)
		}
		tables := route.NewForwarding(f)
		for _, host := range f.Hosts() {
			tables.SetPort(0, host.Address, host.Port)
		}
		return route.DesignOf(tables)
	}

	// The checker walks from the first sender of a router, which is the same in both.
	proof := verifyBothWays(t, designWith(fabric.ReceivesOnly)).Certificate
	err := check.Routing(t.Context(), proof, designWith(fabric.BothWays))
	if !errors.Is(err, check.ErrRejected) {
		t.Errorf("the evidence holds for a host that sends too: %v", err)
	}
}
