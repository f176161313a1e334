package floogen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/traffic"
)

// This file holds a file of flows or messages to what the generated hardware has.

// narrowed is the AXI traffic on what is left of the network, between only the pairs of some flows.
func (n *Network) narrowed(flows *traffic.List, left *fabric.Fabric) (*traffic.List, error) {
	for i, flow := range flows.Rows {
		if flow.Class != "" || flow.HasReply {
			return nil, flows.ErrorAt(i, "beside %s every request has its response, and both have their planes; "+
				"leave out the columns class and reply", n.config.file)
		}
	}

	list := &traffic.List{File: flows.File, IsDamaged: flows.IsDamaged}
	isUsed := make([]bool, len(flows.Rows))
	isAsked := map[string]bool{} // by response
	for _, row := range n.axi(left).Rows {
		switch {
		case row.Multicast:
			row.Src = sendersToAll(flows, row)
			if row.Src != nil {
				list.Rows = append(list.Rows, row)
			}
		case row.Dst != nil:
			for i, flow := range flows.Rows {
				request := row
				request.Line = flow.Line
				request.Src = common(flow.Src, row.Src)
				request.Dst = common(flow.Dst, row.Dst)
				if joinsTwoHosts(request) {
					list.Rows = append(list.Rows, request)
					isUsed[i] = true
					isAsked[row.Causes[0]] = true
				}
			}
		case isAsked[row.Message]:
			list.Rows = append(list.Rows, row)
		}
	}

	if i := slices.Index(isUsed, false); i >= 0 && !flows.IsDamaged {
		return nil, flows.ErrorAt(i, "in %s no manager under src shares a bus with another subordinate under dst; "+
			"list only requests, as their responses are added", n.config.file)
	}
	return list, nil
}

func joinsTwoHosts(row traffic.Row) bool {
	isToItself := len(row.Src) == 1 && slices.Equal(row.Src, row.Dst)
	return row.Src != nil && row.Dst != nil && !isToItself
}

// common lists the hosts among some that are in a sorted list too. It is nil if there are none.
func common(some, sorted []fabric.TerminalID) []fabric.TerminalID {
	var both []fabric.TerminalID
	for _, host := range some {
		if _, found := slices.BinarySearch(sorted, host); found {
			both = append(both, host)
		}
	}
	return both
}

// sendersToAll lists the sources of a multicast that the flows let talk to the whole of its group.
func sendersToAll(flows *traffic.List, multicast traffic.Row) []fabric.TerminalID {
	talks := map[traffic.Pair]bool{}
	for _, flow := range flows.Rows {
		members := common(flow.Dst, multicast.Dst)
		for _, src := range common(flow.Src, multicast.Src) {
			for _, dst := range members {
				talks[traffic.Pair{src, dst}] = true
			}
		}
	}

	var senders []fabric.TerminalID
	for _, src := range multicast.Src {
		isMissed := func(dst fabric.TerminalID) bool { return dst != src && !talks[traffic.Pair{src, dst}] }
		if !slices.ContainsFunc(multicast.Dst, isMissed) {
			senders = append(senders, src)
		}
	}
	return senders
}

// plane is a physical link of the hardware, and what a file of messages has put on it so far.
type plane struct {
	name  string
	lanes int

	classes []string
	classOn map[fabric.Lane]string
	// queue is the first that a row names, or "".
	queue string
}

func (c *config) planes() []*plane {
	var planes []*plane
	for _, ch := range c.channels() {
		if known := planeNamed(planes, ch.plane); known == nil {
			planes = append(planes, &plane{name: ch.plane, lanes: 1, classOn: map[fabric.Lane]string{}})
		} else if ch.class != "" {
			known.lanes++
		}
	}
	return planes
}

func planeNamed(planes []*plane, name string) *plane {
	for _, p := range planes {
		if p.name == name {
			return p
		}
	}
	return nil
}

// fitted is a list of messages with the hardware's send queues. It refuses one that needs anything more.
// Each lane of the hardware stands for so many of the routes'.
func (c *config) fitted(messages *traffic.List, routeLanes int) (*traffic.List, error) {
	planes := c.planes()
	for i, row := range messages.Rows {
		if err := c.addToPlane(row, planes, routeLanes); err != nil {
			return nil, messages.ErrorAt(i, "in %s %w", c.file, err)
		}
	}

	list := *messages
	list.Rows = slices.Clone(messages.Rows)
	for i, row := range list.Rows {
		p := planeNamed(planes, row.Plane)
		switch {
		case p.queue != "" && cmp.Or(row.Queue, row.Class, row.Plane) != p.queue:
			return nil, messages.ErrorAt(i, "in %s an endpoint has one way into the router on the plane %s, and "+
				"the queue %.40q would need another; give all messages of a plane one queue, or none",
				c.file, p.name, p.queue)
		case p.queue == "" && len(p.classes) > 1:
			list.Rows[i].Queue = p.name // the interface has one arbiter for both lanes
		}
	}
	return &list, nil
}

// addToPlane refuses a row that its plane cannot carry.
func (c *config) addToPlane(row traffic.Row, planes []*plane, routeLanes int) error {
	p := planeNamed(planes, row.Plane)
	if p == nil {
		var names []string
		for _, known := range planes {
			names = append(names, known.name)
		}
		return fmt.Errorf("the planes are %s; name one of those under plane for each message", strings.Join(names, ", "))
	}
	for _, ch := range c.channels() {
		if ch.message == strings.TrimSuffix(row.Message, multicastSuffix) && ch.plane != p.name {
			return fmt.Errorf("%s is on the plane %s; put it there, or rename it if it is another message",
				ch.message, ch.plane)
		}
	}
	if row.Multicast && c.routing.multicasts == nil {
		return fmt.Errorf("no router copies packets, so %s cannot be multicast", row.Message)
	}

	p.queue = cmp.Or(p.queue, row.Queue)
	return p.addClass(cmp.Or(row.Class, row.Plane), row.Lanes, routeLanes)
}

// addClass refuses even a further class that shares a lane, since each has queues of its own in the endpoints.
func (p *plane) addClass(class string, lanes []fabric.Lane, routeLanes int) error {
	if !slices.Contains(p.classes, class) {
		if len(p.classes) == p.lanes {
			return fmt.Errorf("the plane %s has no lane for the class %.40q, beside %s; give its messages the same class",
				p.name, class, strings.Join(p.classes, " and "))
		}
		p.classes = append(p.classes, class)
	}

	for _, lane := range lanes {
		if int(lane) >= p.lanes*routeLanes {
			return fmt.Errorf("the plane %s has no lane %d", p.name, lane)
		}
		if other, isTaken := p.classOn[lane]; isTaken && other != class {
			return fmt.Errorf("lane %d of the plane %s has one receive queue, so %.40q and %.40q must be one class",
				lane, p.name, other, class)
		}
		p.classOn[lane] = class
	}
	if len(lanes) > routeLanes {
		return fmt.Errorf("a message cannot choose among the lanes of the plane %s; give the class %.40q fewer",
			p.name, class)
	}
	return nil
}
