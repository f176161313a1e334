package netfile

import (
	"cmp"
	"slices"
	"sort"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// match is what a row of next hops applies to.
type match struct {
	router fabric.RouterID
	dest   place
	in     int32 // a port, anyInput or anyHost
	lane   int8  // or anyLane
}

const (
	anyInput = -1
	anyHost  = -2
	anyLane  = -1
)

// output is a port and a lane, or else delivery to a host of this router.
type output struct {
	port  fabric.Port
	lane  int8 // or keepLane
	local bool
}

type nextHopRow struct {
	outputs []output
	line    int
}

// nextHops is the routing of a table of next hops.
type nextHops struct {
	fabric *fabric.Fabric
	rows   map[match]nextHopRow // while the file is read
	// byDest has the same rows afterwards. A packet's lookups stay within a few of them, and so in the cache.
	byDest  []destRows
	lanes   int
	byInput bool // some row depends on the input port or lane
	hashing route.Hashing
	scope   route.Scope
}

func (t *nextHops) Fabric() *fabric.Fabric { return t.fabric }
func (t *nextHops) Lanes() int             { return t.lanes }

func (t *nextHops) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, t.fabric, src, dst)
}

func (t *nextHops) Describe() route.Traits {
	return route.Traits{Hashing: t.hashing, Scope: t.scope, HasRows: true}
}

// destRows are the rows for one destination: by router, then input, with the row for any lane last.
type destRows struct {
	rows []indexedRow
	// first is where each router's rows start. It is nil if they are few, and then they are searched.
	first []int32
}

type indexedRow struct {
	router  fabric.RouterID
	in      int32
	lane    int8
	outputs []output
}

// indexOf gives everywhere, the routers and then the terminals their places in byDest.
func (t *nextHops) indexOf(p place) int {
	if p.isHost() {
		return 1 + len(t.fabric.Routers()) + int(p.terminal)
	}
	return 1 + int(p.router)
}

// index moves the rows into byDest.
func (t *nextHops) index() {
	routers := len(t.fabric.Routers())
	t.byDest = make([]destRows, 1+routers+len(t.fabric.Terminals()))
	counts := make([]int, len(t.byDest))
	for key := range t.rows {
		counts[t.indexOf(key.dest)]++
	}

	for key, row := range t.rows {
		i := t.indexOf(key.dest)
		d := &t.byDest[i]
		if d.rows == nil {
			d.rows = make([]indexedRow, 0, counts[i])
		}
		d.rows = append(d.rows, indexedRow{router: key.router, in: key.in, lane: key.lane, outputs: row.outputs})
	}
	t.rows = nil

	for i := range t.byDest {
		t.byDest[i].arrange(routers)
	}
}

// routersPerRow is how many routers there may be to each row for destRows.first to take no more memory than the rows.
const routersPerRow = 8

// arrange sorts the rows, and notes where each router's start.
func (d *destRows) arrange(routers int) {
	slices.SortFunc(d.rows, func(a, b indexedRow) int {
		if a.router != b.router {
			return cmp.Compare(a.router, b.router)
		}
		return cmp.Or(cmp.Compare(a.in, b.in), cmp.Compare(b.lane, a.lane))
	})
	if routersPerRow*len(d.rows) < routers {
		return
	}

	d.first = make([]int32, routers+1)
	for _, row := range d.rows {
		d.first[row.router+1]++
	}
	for r := range routers {
		d.first[r+1] += d.first[r]
	}
}

// at gives the rows of one router.
func (d *destRows) at(r fabric.RouterID) []indexedRow {
	if d.first != nil {
		return d.rows[d.first[r]:d.first[r+1]]
	}
	if d.rows == nil {
		return nil
	}
	byRouter := func(row indexedRow, r fabric.RouterID) int { return cmp.Compare(row.router, r) }
	first, _ := slices.BinarySearchFunc(d.rows, r, byRouter)
	end, _ := slices.BinarySearchFunc(d.rows, r+1, byRouter)
	return d.rows[first:end]
}

// rowFor finds, among one router's rows, that for an input and a lane, or else for any lane.
func rowFor(rows []indexedRow, in int32, lane int8) *indexedRow {
	i := sort.Search(len(rows), func(i int) bool { return rows[i].in >= in })
	for ; i < len(rows) && rows[i].in == in; i++ {
		if rows[i].lane == lane || rows[i].lane == anyLane {
			return &rows[i]
		}
	}
	return nil
}

// outputs finds the most specific row: by destination first, then input, then
// lane. The destination's own router delivers unless a row names the destination.
func (t *nextHops) outputs(at fabric.RouterID, from route.Hop, dst fabric.TerminalID) []output {
	inputs := []int32{anyInput}
	if t.byInput {
		port := int32(from.InPort(t.fabric))
		inputs = []int32{port, anyInput}
		if from.Channel == fabric.NoChannel {
			inputs = []int32{port, anyHost, anyInput}
		}
	}
	for _, dest := range placesOf(t.fabric, dst) {
		if dest == everywhere && t.fabric.Terminals()[dst].Router == at {
			return deliver
		}
		rows := t.byDest[t.indexOf(dest)].at(at)
		for i := 0; i < len(inputs) && len(rows) > 0; i++ {
			if row := rowFor(rows, inputs[i], int8(from.Lane)); row != nil {
				return row.outputs
			}
		}
	}
	return nil
}

var deliver = []output{{local: true}}

// portFor is where an output sends a packet for dst. "Local" at another router
// than the destination's hands the packet to the wrong host.
func (t *nextHops) portFor(at fabric.RouterID, out output, dst fabric.TerminalID) fabric.Port {
	terminals := t.fabric.Terminals()
	switch {
	case !out.local:
		return out.port
	case terminals[dst].Router == at:
		return terminals[dst].Port
	case len(t.fabric.Attached(at)) > 0:
		return terminals[t.fabric.Attached(at)[0]].Port
	}
	return fabric.NoPort
}

// Next drops a packet if any of its outputs has no cable, since it may take that one.
func (t *nextHops) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	before := len(buf)
	for _, out := range t.outputs(at, from, h.Dest) {
		channel, terminal := t.fabric.AtPort(at, t.portFor(at, out, h.Dest))
		switch {
		case terminal != fabric.NoTerminal:
			buf = append(buf, route.AtTerminal(terminal))
		case channel == fabric.NoChannel:
			return buf[:before]
		case out.lane == keepLane:
			buf = append(buf, route.Over(channel, from.Lane))
		default:
			buf = append(buf, route.Over(channel, fabric.Lane(out.lane)))
		}
	}
	return buf
}

// simplified is t as forwarding tables if that is all it is: those can be repaired and exported.
func (t *nextHops) simplified() *route.Design {
	t.index()
	isTooLarge := len(t.fabric.Routers())*t.fabric.Addresses() > maxEntries
	if t.byInput || t.lanes > 1 || isTooLarge || t.hasChoice() {
		return route.DesignOf(t)
	}

	tables := route.NewForwarding(t.fabric)
	tables.Stated = t.scope
	keeps, resets := t.laneHabits()
	tables.KeepsLane = keeps && !resets
	tables.EitherLane = keeps && resets
	for dst := range fabric.TerminalID(len(t.fabric.Hosts())) {
		t.fillEntries(tables, dst)
	}
	return route.DesignOf(tables)
}

// hasChoice reports whether some row has several outputs.
func (t *nextHops) hasChoice() bool {
	for _, d := range t.byDest {
		for _, row := range d.rows {
			if len(row.outputs) > 1 {
				return true
			}
		}
	}
	return false
}

// laneHabits reports whether some output keeps a packet's lane, and whether some sets it.
// On one lane that matters only to the packets of another routing, during a change.
func (t *nextHops) laneHabits() (keeps, resets bool) {
	for _, d := range t.byDest {
		for _, row := range d.rows {
			for _, out := range row.outputs {
				switch {
				case out.local:
				case out.lane == keepLane:
					keeps = true
				default:
					resets = true
				}
			}
		}
	}
	return keeps, resets
}

// fillEntries sets every router's port for one host.
func (t *nextHops) fillEntries(tables *route.Forwarding, dst fabric.TerminalID) {
	host := t.fabric.Terminals()[dst]
	set := func(at fabric.RouterID, outputs []output) {
		port := fabric.NoPort
		if len(outputs) > 0 {
			port = t.portFor(at, outputs[0], dst)
		}
		for offset := range fabric.Address(host.Addresses()) {
			tables.SetPort(at, host.Address+offset, port)
		}
	}

	// More specific rows overwrite the others, in the order that outputs keeps.
	places := placesOf(t.fabric, dst)
	for _, dest := range slices.Backward(places[:]) {
		for _, row := range t.byDest[t.indexOf(dest)].rows {
			set(row.router, row.outputs)
		}
		if dest == everywhere {
			set(host.Router, deliver)
		}
	}
}
