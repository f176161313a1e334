package ethernet

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
)

// waitGraph says what waits for what under a reading. It proves nothing: it only picks the reading for the verifier,
// and tells whether unfollowed traffic matters. Its vertices are the channels, then an arrival and a departure for each
// owner, and then the exits. Those stand between the channels, which keeps the edges few.
type waitGraph struct {
	*forwarding
	graph   *cdg.Sparse
	ownerAt map[fabric.Outlet]*owner
	// lastExit has by vertex the exit that it was last found to wait for. Flow after flow, that is mostly the same.
	lastExit []int32
}

func newWaitGraph(f *forwarding) *waitGraph {
	g := &waitGraph{forwarding: f, ownerAt: map[fabric.Outlet]*owner{}}
	g.graph = cdg.NewSparse(g.exitVertex(int32(len(f.exits.all))))
	g.lastExit = make([]int32, g.exitVertex(0))
	for v := range g.lastExit {
		g.lastExit[v] = notNumbered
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
		g.graph.Add(vertex, g.exitVertex(exit))
	}
}

// addWay is for one that a flow takes from an entrance.
func (g *waitGraph) addWay(one *flow, entrance int32, w way) {
	exit := one.choices[entrance].exit
	at := g.exits.all[exit].at
	if w.to == arrived {
		g.graph.Add(g.exitVertex(exit), g.arrivalVertex(g.ownerAt[fabric.Outlet{Router: at, Port: w.port}]))
		return
	}
	channel := int(g.channelAt(at, w.port))
	g.graph.Add(g.exitVertex(exit), channel)
	g.addWait(channel, one.choices[w.to].exit)
}

func (g *waitGraph) isAcyclic() bool {
	_, isAcyclic, _ := cdg.Sort(context.Background(), g.graph) // it takes far less time than the walk did
	return isAcyclic
}

// gapsThatCloseCycles adds the unfollowed waits to the graph, and lists the gaps of those that then lie on a cycle.
func (g *waitGraph) gapsThatCloseCycles(waits []unfollowed) []gap {
	if waits == nil {
		return nil
	}
	for _, u := range waits {
		g.graph.Add(u.from, u.to)
	}
	tangles, _ := cdg.Tangles(context.Background(), g.graph)
	tangleOf := map[int]int{}
	for number, vertices := range tangles {
		for _, v := range vertices {
			tangleOf[int(v)] = number + 1
		}
	}

	var gaps []gap
	for _, u := range waits {
		if tangleOf[u.from] != 0 && tangleOf[u.from] == tangleOf[u.to] {
			gaps = append(gaps, u.gap)
		}
	}
	return gaps
}
