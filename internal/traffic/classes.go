package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/route"
)

// class is a virtual network: some lanes of one plane, with a send queue and a receive queue in every host.
type class struct {
	name, plane string
	firstRow    int
	// stated are the lanes that the list gives it, on its plane.
	stated []fabric.Lane

	// lanes has the design's lane for each of its routing's, and ownLane the opposite.
	lanes   []fabric.Lane
	ownLane []fabric.Lane
	// receiveQueue is the lane of the hops that deliver its packets.
	receiveQueue fabric.Lane
	sendQueue    int
}

// layout puts the classes on the lanes of a design.
type layout struct {
	classes []class
	planes  []route.Plane // nil if the list names none
	lanes   int
	// countAsOne is set where the hardware has its lanes. The classes then all have the first one's lanes and queues.
	countAsOne bool
}

// layOut finds the classes of a list.
func layOut(list *List, network Network) (*layout, error) {
	f := network.Fabric()
	l := &layout{countAsOne: ClassesCountAsOne(f)}
	for i, row := range list.Rows {
		if l.countAsOne && (row.Lanes != nil || row.Plane != "" || row.Queue != "" || row.Multicast) {
			return nil, list.ErrorAt(i, "%s gives a message no lanes, plane, queue or multicast of its own", f.Technology())
		}
		if (row.Plane == "") != (list.Rows[0].Plane == "") {
			return nil, list.ErrorAt(i, "some rows name a plane and others none; name them all")
		}
		if err := l.add(row.Class, row, i); err != nil {
			return nil, list.ErrorAt(i, "%w", err)
		}
		if row.HasReply {
			if err := l.add(row.Reply, Row{}, i); err != nil {
				return nil, list.ErrorAt(i, "%w", err)
			}
		}
	}

	if l.countAsOne {
		l.lanes = network.Lanes()
		return l, nil
	}
	for _, plane := range l.planeNames() {
		if err := l.addPlane(list, plane, network); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// inTurn lays out so many classes, named by their numbers, each with lanes of its own.
func inTurn(classes, routingLanes int) *layout {
	l := new(layout)
	for number := range classes {
		c := class{name: strconv.Itoa(number), sendQueue: number}
		c.takeOwnLanes(l.lanes, routingLanes)
		l.classes = append(l.classes, c)
		l.lanes += routingLanes
	}
	return l
}

func className(name, plane string) string { return cmp.Or(name, plane, "0") }

func (l *layout) indexOf(name, plane string) int {
	name = className(name, plane)
	return slices.IndexFunc(l.classes, func(c class) bool { return c.name == name && c.plane == plane })
}

// numberOf is the class whose lanes and queues a row's class has.
func (l *layout) numberOf(name, plane string) int {
	if l.countAsOne {
		return 0
	}
	return l.indexOf(name, plane)
}

// add notes a class with the plane and the lanes of a row.
func (l *layout) add(name string, row Row, rowIndex int) error {
	if l.indexOf(name, row.Plane) < 0 {
		if len(l.classes) == fabric.MaxLanes {
			return fmt.Errorf("more than the limit of %d classes", fabric.MaxLanes)
		}
		added := class{name: className(name, row.Plane), plane: row.Plane, firstRow: rowIndex, sendQueue: len(l.classes)}
		l.classes = append(l.classes, added)
	}

	c := &l.classes[l.indexOf(name, row.Plane)]
	switch {
	case row.Lanes == nil:
	case c.stated == nil:
		c.stated = row.Lanes
	case !slices.Equal(c.stated, row.Lanes):
		return fmt.Errorf("an earlier row gives the class %.40q the lanes %s; a class has one set", c.name, listed(c.stated))
	}
	return nil
}

func (l *layout) planeNames() []string {
	var names []string
	for _, c := range l.classes {
		if !slices.Contains(names, c.plane) {
			names = append(names, c.plane)
		}
	}
	return names
}

// addPlane gives the classes of a plane the next lanes of the design.
func (l *layout) addPlane(list *List, plane string, network Network) error {
	var members []*class
	for i := range l.classes {
		if l.classes[i].plane == plane {
			members = append(members, &l.classes[i])
		}
	}

	first := l.lanes
	for place, c := range members {
		switch {
		case (c.stated == nil) != (members[0].stated == nil):
			return list.ErrorAt(c.firstRow, "some classes have their lanes listed and others not, "+
				"which would get lanes of their own; list them all")
		case c.stated == nil:
			c.takeOwnLanes(l.lanes, network.Lanes())
		case len(c.stated) < neededLanes(network):
			return list.ErrorAt(c.firstRow, "the routing needs %d lanes, and the class %.40q may use only %s",
				neededLanes(network), c.name, listed(c.stated))
		default:
			c.takeStatedLanes(first)
			c.receiveQueue = fabric.Lane(first + place)
		}

		l.lanes = max(l.lanes, int(slices.Max(c.lanes))+1, int(c.receiveQueue)+1)
		if l.lanes > fabric.MaxLanes {
			return list.ErrorAt(c.firstRow, "the classes so far need %d lanes, more than the limit of %d",
				l.lanes, fabric.MaxLanes)
		}
	}

	if plane != "" {
		l.planes = append(l.planes, route.Plane{Name: plane, Lanes: l.lanes - first})
	}
	return nil
}

// neededLanes leaves out those over which a named routing has only been spread.
func neededLanes(network Network) int {
	if r, isRouted := network.(routed); isRouted {
		return route.Unspread(r.design).Lanes()
	}
	return network.Lanes()
}

func (c *class) takeOwnLanes(first, count int) {
	for lane := range count {
		c.take(fabric.Lane(first + lane))
	}
	c.receiveQueue = fabric.Lane(first)
}

func (c *class) takeStatedLanes(firstOfPlane int) {
	for _, lane := range c.stated {
		c.take(fabric.Lane(firstOfPlane) + lane)
	}
}

func (c *class) take(lane fabric.Lane) {
	for len(c.ownLane) <= int(lane) {
		c.ownLane = append(c.ownLane, 0)
	}
	c.ownLane[lane] = fabric.Lane(len(c.lanes))
	c.lanes = append(c.lanes, lane)
}

// inward is a hop of the design as the class's routing knows it. A packet starts on that routing's lane 0.
func (c *class) inward(hop route.Hop) route.Hop {
	if hop.Channel != fabric.NoChannel && int(hop.Lane) < len(c.ownLane) {
		hop.Lane = c.ownLane[hop.Lane]
	} else {
		hop.Lane = 0
	}
	return hop
}

// noSuchLane stands for a lane that a faulty routing offers and does not have, so that the fault still shows.
const noSuchLane = ^fabric.Lane(0)

// outward is the opposite of inward.
func (c *class) outward(hop route.Hop) route.Hop {
	switch {
	case hop.Channel == fabric.NoChannel:
		hop.Lane = c.receiveQueue
	case int(hop.Lane) < len(c.lanes):
		hop.Lane = c.lanes[hop.Lane]
	default:
		hop.Lane = noSuchLane
	}
	return hop
}

// refuseQueueSlips refuses a queue whose name is like that of a class. It would be one of its own.
func (l *layout) refuseQueueSlips(list *List) error {
	var names []string
	for _, c := range l.classes {
		names = append(names, c.name)
	}
	for i, row := range list.Rows {
		first := slices.Index(names, row.Queue)
		if first >= 0 && slices.Contains(names[first+1:], row.Queue) {
			return list.ErrorAt(i, "several planes have a class %.40q, so that names no one queue", row.Queue)
		}
		if row.Queue == "" || first >= 0 {
			continue
		}
		if like, isAlike := suggest.FirstAlike(names, row.Queue); isAlike {
			return list.ErrorAt(i, "%.40q would be a queue of its own, and may be a slip for that of the class %.40q; "+
				"spell it so, or let the two names differ by more", row.Queue, like)
		}
	}
	return nil
}

// keepsLanes reports whether the lanes of the design are just those of the routing beneath.
func (l *layout) keepsLanes() bool {
	return l.countAsOne || len(l.classes) == 1 && l.classes[0].stated == nil
}

// describe adds the classes to what a verdict covers.
func (l *layout) describe(scope *route.Scope, technology fabric.Technology) {
	if len(l.classes) == 1 && l.keepsLanes() {
		return
	}
	var names []string
	statesLanes := false
	for _, c := range l.classes {
		names = append(names, c.describe())
		statesLanes = statesLanes || c.stated != nil
	}

	classes := strings.Join(names, ", ")
	switch {
	case l.countAsOne:
		scope.Assume("the classes (%s) count as one, as %s switches give a class no lanes of its own", classes, technology)
	case statesLanes:
		scope.Covers += fmt.Sprintf(", in classes with the listed lanes (%s)", classes)
		if l.hasSharedLanes() {
			scope.Assume("into and out of a host, a packet takes any lane of its class that comes free, " +
				"and under wormhole a shared lane holds one packet at a time")
		}
		if joined := l.joinedClasses(); joined != nil {
			scope.Assume("classes that can block all of each other's lanes into and out of a host share their queues (%s)",
				strings.Join(joined, ", "))
		}
	default:
		scope.Covers += fmt.Sprintf(", in classes that share no lane (%s)", classes)
	}
}

func (c *class) describe() string {
	text := c.name
	if c.name == c.plane {
		text = "plane " + c.plane
	} else if c.plane != "" {
		text += " in plane " + c.plane
	}
	if c.stated != nil {
		text += " on " + listed(c.stated)
	}
	return text
}

// listed writes lanes as a file does.
func listed(lanes []fabric.Lane) string {
	var words []string
	for _, lane := range lanes {
		words = append(words, strconv.Itoa(int(lane)))
	}
	return strings.Join(words, " ")
}
