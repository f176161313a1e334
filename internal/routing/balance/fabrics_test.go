package balance_test

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func build(name string, hosts int) *fabric.Fabric {
	return testenv.Must(topology.Build(name, topology.Options{Hosts: hosts, Seed: 1})).Fabric
}

func judge(tables *route.Forwarding) *verify.Result {
	return testenv.Must(verify.Routing(context.Background(), tables, verify.Options{}))
}

func figuresOf(tables *route.Forwarding) balance.Figures {
	return testenv.Must(balance.Assess(context.Background(), tables, nil)).Figures
}

// oddFabric is connected, with parallel cables, cables back to the same router,
// routers without hosts, several addresses a host, and the routers' own endpoints.
func oddFabric(random *rand.Rand) *fabric.Fabric {
	routers := make([]fabric.Router, 1+random.IntN(12))
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	port := func(r int) fabric.Port {
		routers[r].Ports++
		return routers[r].Ports
	}
	join := func(a, b int) {
		c := fabric.Channel{From: fabric.RouterID(a), To: fabric.RouterID(b), FromPort: port(a), ToPort: port(b)}
		channels = append(channels, c, fabric.Channel{From: c.To, To: c.From, FromPort: c.ToPort, ToPort: c.FromPort})
	}
	for r := range routers {
		terminals = append(terminals, fabric.Terminal{Router: fabric.RouterID(r), Internal: true})
		if r > 0 {
			join(r, random.IntN(r))
		}
	}
	for range random.IntN(2 * len(routers)) {
		join(random.IntN(len(routers)), random.IntN(len(routers)))
	}
	for range 2 + random.IntN(2*len(routers)) {
		r := random.IntN(len(routers))
		terminals = append(terminals, fabric.Terminal{
			Router: fabric.RouterID(r),
			Port:   port(r),
			LMC:    uint8(random.IntN(2)),
		})
	}
	return testenv.Must(fabric.New(routers, channels, terminals))
}

// oneWay has a host on each router, and channels that go one way.
func oneWay(routers int, links [][2]int, width func() uint8) *fabric.Fabric {
	all := make([]fabric.Router, routers)
	port := func(r int) fabric.Port {
		all[r].Ports++
		return all[r].Ports
	}
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	for _, l := range links {
		channels = append(channels, fabric.Channel{
			From:     fabric.RouterID(l[0]),
			To:       fabric.RouterID(l[1]),
			FromPort: port(l[0]),
			ToPort:   port(l[1]),
			Width:    width(),
		})
	}
	for r := range routers {
		terminals = append(terminals, fabric.Terminal{Router: fabric.RouterID(r), Port: port(r)})
	}
	return testenv.Must(fabric.New(all, channels, terminals))
}

// routedByShortest keeps the lanes of the tables, and takes the lowest port that comes nearer.
func routedByShortest(f *fabric.Fabric, tables *route.Forwarding) *route.Forwarding {
	distances := geometry.Distances(f)
	for _, to := range f.Hosts() {
		hops := distances(to.Router)
		for _, c := range slices.Backward(f.Channels()) {
			if hops[c.To] < hops[c.From] {
				tables.SetPort(c.From, to.Address, c.FromPort)
			}
		}
	}
	return tables
}
