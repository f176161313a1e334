package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// mostBusiest is how many of the busiest channels are listed.
const mostBusiest = 10

// illustrated is a Page with the pictures of its verdict. It is what page.html is given.
type illustrated struct {
	Page
	Network *drawing

	// The load of each channel, if it is known.
	Loads      *heatMap
	LoadSpread *histogram

	// Of a full mesh: the legal detours of each pair.
	Pairs      *heatMap
	PairSpread *histogram

	// Of any other network.
	Hosts   int
	Busiest []channelLoad
}

type channelLoad struct {
	From, To string
	Port     fabric.Port
	Load     string
}

func illustrate(page Page) *illustrated {
	p := &illustrated{Page: page}
	if page.Result == nil {
		return p
	}
	if t := route.TableOf(page.Routing); t != nil {
		p.addMesh(t)
	} else {
		p.addFabric(page.Routing.Fabric())
	}
	return p
}

func (p *illustrated) addMesh(t *route.Table) {
	n := t.Routers()
	p.Network = drawMesh(t, p.Result)

	detours := matrix{
		rows:       n,
		columns:    n,
		rowName:    "source",
		columnName: "destination",
		lowIsWorst: true,
		at: func(src, dst int) (float64, bool) {
			isPair := src != dst && !t.Failed(src) && !t.Failed(dst)
			return float64(p.Result.PairDetours[src*n+dst]), isPair
		},
	}
	p.Pairs = detours.heatMap()
	p.PairSpread = detours.histogram("legal detours", "pairs")

	worth := p.Result.Worth
	if worth == nil {
		return
	}
	loads := matrix{
		rows:       n,
		columns:    n,
		rowName:    "from router",
		columnName: "to router",
		at: func(a, b int) (float64, bool) {
			return worth.ChannelLoads[a*n+b], t.Linked(a, b)
		},
	}
	p.Loads = loads.heatMap()
	p.LoadSpread = loads.histogram("load", "channels")
}

func (p *illustrated) addFabric(f *fabric.Fabric) {
	p.Network = drawFabric(f, p.Result)
	p.Hosts = len(f.Hosts())
	if p.Result.LinkLoads == nil || len(f.Channels()) == 0 {
		return
	}

	loads := pathsByPort(f, p.Result.ChannelPaths)
	p.Loads = loads.heatMap()
	p.LoadSpread = loads.histogram("paths", "channels")
	p.Busiest = busiestChannels(f, p.Result.ChannelPaths)
}

// pathsByPort has a row for each router, and a column for each port at which some router has a cable.
func pathsByPort(f *fabric.Fabric, paths []int64) matrix {
	cabled := map[fabric.Port]bool{}
	for _, c := range f.Channels() {
		cabled[c.FromPort] = true
	}
	ports := slices.Sorted(maps.Keys(cabled))

	return matrix{
		rows:        len(f.Routers()),
		columns:     len(ports),
		rowName:     "router",
		columnName:  "port",
		rowLabel:    func(r int) string { return f.Routers()[r].Name },
		columnLabel: func(i int) string { return fmt.Sprint(ports[i]) },
		at: func(r, i int) (float64, bool) {
			c, _ := f.AtPort(fabric.RouterID(r), ports[i])
			if c == fabric.NoChannel {
				return 0, false
			}
			return float64(paths[c]), true
		},
	}
}

func busiestChannels(f *fabric.Fabric, paths []int64) []channelLoad {
	order := make([]int, len(paths))
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(paths[b], paths[a]) })

	var busiest []channelLoad
	for _, id := range order[:min(len(order), mostBusiest)] {
		c := f.Channels()[id]
		busiest = append(busiest, channelLoad{
			From: f.Routers()[c.From].Name,
			To:   f.Routers()[c.To].Name,
			Port: c.FromPort,
			Load: number(paths[id]),
		})
	}
	return busiest
}
