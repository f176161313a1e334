package verify

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// tangledTables sends each address along a random tree of a full mesh, in which some routers have no hosts.
func tangledTables(t *testing.T, random *rand.Rand) *route.Forwarding {
	const routers, withHosts, hostsEach = 24, 16, 20
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	all := make([]fabric.Router, routers)
	for r := range fabric.RouterID(routers) {
		all[r] = fabric.Router{Name: fmt.Sprint("r", r), Ports: routers + hostsEach}
		for to := range fabric.RouterID(routers) {
			if to != r {
				c := fabric.Channel{From: r, To: to, FromPort: fabric.Port(1 + to), ToPort: fabric.Port(1 + r)}
				channels = append(channels, c)
			}
		}
	}
	for i := range withHosts * hostsEach {
		terminals = append(terminals, fabric.Terminal{
			Name:    fmt.Sprint("h", i),
			Router:  fabric.RouterID(i % withHosts),
			Port:    fabric.Port(1 + routers + i/withHosts),
			Address: fabric.Address(1 + i),
		})
	}
	f, err := fabric.New(all, channels, terminals)
	if err != nil {
		t.Fatal(err)
	}

	tables := route.NewForwarding(f)
	for _, host := range f.Terminals() {
		tables.SetPort(host.Router, host.Address, host.Port)
		joined := []int{int(host.Router)}
		for _, r := range random.Perm(routers) {
			// A few entries are left out, as their trees are not made in bulk.
			if r != int(host.Router) && random.IntN(200) > 0 {
				next := joined[max(0, len(joined)-1-random.IntN(3))]
				tables.SetPort(fabric.RouterID(r), host.Address, fabric.Port(1+next))
			}
			if r != int(host.Router) {
				joined = append(joined, r)
			}
		}
	}
	return tables
}

func TestBulkTreesCountAsManyFixesAsGrownOnes(t *testing.T) {
	for seed := range uint64(5) {
		tables := tangledTables(t, rand.New(rand.NewPCG(seed, 0)))
		count := func(inBulk bool) int {
			s, err := scanForwarding(t.Context(), tables)
			if err != nil {
				t.Fatal(err)
			}
			if !inBulk {
				s.bulk = nil
			}
			fixes, err := s.findFixes(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return fixes.count
		}
		if got, want := count(true), count(false); got != want || want < maxListed*5/4 {
			t.Errorf("seed %d: %d entries in bulk, and %d tree by tree", seed, got, want)
		}
	}
}
