package multimesh

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Leg is what a packet does next, short of its destination's router.
type Leg struct {
	// Axis is that of the mesh to cross, and Goal the place in it to reach. If Axis is
	// −1 the packet leaves its group by the channel Exit, which may have failed.
	Axis, Goal int
	Exit       fabric.ChannelID
	// Lane is that of every hop but the first of a detour within a mesh, which takes DetourLane.
	Lane, DetourLane fabric.Lane
	// Begun says that the packet has made a hop in this mesh, and must go straight on.
	Begun bool
	// Roams says that it may also leave by way of a third group: see Abroad.
	Roams bool
}

// Leg corrects the coordinates of a HyperX in order. In a Dragonfly a packet moves up
// a lane after each global hop. Within a lane it crosses one mesh and then leaves
// it, so no lane has a cycle.
func (r *Routing) Leg(at fabric.RouterID, from route.Hop, h route.Header) Leg {
	goal := r.fabric.Terminals()[h.Dest].Router
	came := at
	if from.Channel != fabric.NoChannel {
		came = r.fabric.Channels()[from.Channel].From
	}
	each := fabric.Lane(r.lanesEach())
	stage, roams := from.Lane/each, false
	if r.global != nil {
		if r.group(came) != r.group(at) {
			stage++
		}
		if stage == 0 && h.Tag > 0 {
			goal = fabric.RouterID(int(h.Tag-1) * r.shape.GroupSize)
		}
		roams = r.shape.GlobalDetours && stage == 0 && h.Tag == 0 && r.group(goal) != r.group(at)
	}
	leg := r.toward(at, goal)
	leg.DetourLane = stage * each
	leg.Lane = stage*each + each - 1
	leg.Roams = roams
	leg.Begun = leg.Axis >= 0 && came != at && r.axes[leg.Axis].at(came, 0) == r.axes[leg.Axis].at(at, 0)
	return leg
}

func (r *Routing) toward(at, goal fabric.RouterID) Leg {
	if r.global != nil && r.group(at) != r.group(goal) {
		exit := r.global.link(r.group(at), r.group(goal))
		if exit == fabric.NoChannel || r.fabric.Channels()[exit].From == at {
			return Leg{Axis: -1, Exit: exit}
		}
		goal = r.fabric.Channels()[exit].From
	}
	i := 0
	for r.axes[i].coordinate(at) == r.axes[i].coordinate(goal) {
		i++
	}
	return Leg{Axis: i, Goal: r.axes[i].coordinate(goal), Exit: fabric.NoChannel}
}

// Minimal is the first channel of the minimal path between two different routers. It is NoChannel if that has failed.
func (r *Routing) Minimal(at, goal fabric.RouterID) fabric.ChannelID {
	return r.direct(at, r.toward(at, goal))
}

func (r *Routing) direct(at fabric.RouterID, leg Leg) fabric.ChannelID {
	if leg.Axis < 0 {
		return leg.Exit
	}
	return r.axes[leg.Axis].link(at, leg.Goal)
}

// Abroad reports whether channel c leads to a third group, from which a packet for the router goal can go on.
func (r *Routing) Abroad(c fabric.ChannelID, goal fabric.RouterID) bool {
	channel := r.fabric.Channels()[c]
	third := r.group(channel.To)
	return third != r.group(channel.From) && r.global.link(third, r.group(goal)) != fabric.NoChannel
}

// detours shows visit both channels of each detour that a packet may start, or could under OFC.
func (r *Routing) detours(at fabric.RouterID, leg Leg, visit func(first, second fabric.ChannelID, legal bool)) {
	if leg.Axis < 0 || leg.Begun {
		return
	}
	a := &r.axes[leg.Axis]
	origin := a.at(at, 0)
	here := a.coordinate(at)
	numbering := a.numberings[at]
	for via, first := range a.links[int(at)*a.size:][:a.size] {
		second := a.link(origin+fabric.RouterID(via*a.stride), leg.Goal)
		if first != fabric.NoChannel && second != fabric.NoChannel {
			visit(first, second, numbering == nil || numbering.Legal(here, via, leg.Goal))
		}
	}
}

// Next implements route.Routing: the direct hop, the legal detours, and the ways abroad.
func (r *Routing) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	goal := r.fabric.Terminals()[h.Dest].Router
	if at == goal {
		return append(buf, route.AtTerminal(h.Dest))
	}
	leg := r.Leg(at, from, h)
	if direct := r.direct(at, leg); direct != fabric.NoChannel {
		buf = append(buf, route.Over(direct, leg.Lane))
	}
	r.detours(at, leg, func(first, _ fabric.ChannelID, legal bool) {
		if legal {
			buf = append(buf, route.Over(first, leg.DetourLane))
		}
	})
	for c, end := r.fabric.Out(at); leg.Roams && c < end; c++ {
		if r.Abroad(c, goal) {
			buf = append(buf, route.Over(c, leg.Lane))
		}
	}
	return buf
}

// opened is [route.Traits.Opened].
func (r *Routing) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	if r.plan == nil || at == r.fabric.Terminals()[h.Dest].Router {
		return buf
	}
	leg := r.Leg(at, from, h)
	r.detours(at, leg, func(first, second fabric.ChannelID, legal bool) {
		if c := r.fabric.Channels()[second]; !legal && r.plan.Opens(int(at), int(c.From), int(c.To)) {
			buf = append(buf, [2]route.Hop{route.Over(first, leg.Lane), route.Over(second, leg.Lane)})
		}
	})
	return buf
}
