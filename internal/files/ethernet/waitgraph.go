package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// waitGraph says what waits for what under a reading. It proves nothing: it only picks the reading for the verifier,
// and tells whether unfollowed traffic matters. The checker links it, so it shares no code with the verifier.
//
// Its vertices are the channels, then an arrival and a departure for each owner, and then the exits.
// Those stand between the channels, which keeps the edges few.
type waitGraph struct {
	*forwarding
	edges   map[edge]bool
	ownerAt map[fabric.Outlet]*owner

	// Flow after flow, the edges are mostly the same. These spare most of them the map.
	lastExit []int32  // by vertex: the exit that it was last found to wait for
	isTaken  [][]bool // by exit and way
}

type edge struct{ from, to int }

func newWaitGraph(f *forwarding) *waitGraph {
	g := &waitGraph{forwarding: f, edges: map[edge]bool{}, ownerAt: map[fabric.Outlet]*owner{}}
	g.lastExit = slices.Repeat([]int32{notNumbered}, g.exitVertex(0))
	for i := range f.exits.all {
		g.isTaken = append(g.isTaken, make([]bool, len(f.exits.all[i].ways)))
	}
	for _, o := range f.owners {
		g.ownerAt[o.outlet] = o
	}
	return g
}

func (c *Capture) vertexOut(d *device, port string) int { return int(c.channelAt(d.id, d.ports[port])) }

func (c *Capture) vertexIn(d *device, port string) int {
	far := d.cables[port]
	return c.vertexOut(far.device, far.port)
}

func (c *Capture) arrivalVertex(o *owner) int   { return len(c.Fabric.Channels()) + 2*o.number }
func (c *Capture) departureVertex(o *owner) int { return c.arrivalVertex(o) + 1 }
func (c *Capture) exitVertex(exit int32) int {
	return len(c.Fabric.Channels()) + 2*len(c.owners) + int(exit)
}

// addWait lets a channel or a departure wait for an exit.
func (g *waitGraph) addWait(vertex int, exit int32) {
	if g.lastExit[vertex] != exit {
		g.lastExit[vertex] = exit
		g.edges[edge{from: vertex, to: g.exitVertex(exit)}] = true
	}
}

// addWay is for the nth way that a flow takes from an entrance.
func (g *waitGraph) addWay(one *flow, entrance int32, nth int) {
	exit := one.choices[entrance].exit
	at := g.exits.all[exit].at
	w := g.exits.all[exit].ways[nth]

	var next int
	if w.to == arrived {
		next = g.arrivalVertex(g.ownerAt[fabric.Outlet{Router: at, Port: w.port}])
	} else {
		next = int(g.channelAt(at, w.port))
		g.addWait(next, one.choices[w.to].exit)
	}
	if !g.isTaken[exit][nth] {
		g.isTaken[exit][nth] = true
		g.edges[edge{from: g.exitVertex(exit), to: next}] = true
	}
}

// leadToCycles marks the vertices that have a path to one, or backwards from one. It peels off all others.
func (g *waitGraph) leadToCycles(backwards bool) []bool {
	vertices := g.exitVertex(int32(len(g.exits.all)))
	open := make([]int, vertices)
	feeders := make([][]int, vertices)
	for e := range g.edges {
		if backwards {
			e.from, e.to = e.to, e.from
		}
		open[e.from]++
		feeders[e.to] = append(feeders[e.to], e.from)
	}
	return peel(open, feeders)
}

// peel takes away the vertices without open edges, and with them an edge of each feeder. It marks those that are left.
func peel(open []int, feeders [][]int) (isLeft []bool) {
	isLeft = slices.Repeat([]bool{true}, len(open))
	var queue []int
	for v, edges := range open {
		if edges == 0 {
			queue = append(queue, v)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		isLeft[queue[0]] = false
		for _, feeder := range feeders[queue[0]] {
			open[feeder]--
			if open[feeder] == 0 {
				queue = append(queue, feeder)
			}
		}
	}
	return isLeft
}

func (g *waitGraph) isAcyclic() bool { return !slices.Contains(g.leadToCycles(false), true) }

// gapsThatCloseCycles adds the unfollowed waits to the graph, and lists the gaps of those on cycles or between them.
func (g *waitGraph) gapsThatCloseCycles(waits []unfollowed) []gap {
	if waits == nil {
		return nil
	}
	for _, u := range waits {
		g.edges[u.edge] = true
	}
	leadsToCycle := g.leadToCycles(false)
	comesFromCycle := g.leadToCycles(true)

	var gaps []gap
	for _, u := range waits {
		if comesFromCycle[u.from] && leadsToCycle[u.to] {
			gaps = append(gaps, u.gap)
		}
	}
	return gaps
}
