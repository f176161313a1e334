package verify

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/verify/check"
)

// upstream finds the states that can reach marked ones. It keeps its memory
// from one header to the next.
type upstream struct {
	head, link, from []int32 // lists of incoming moves, numbered from 1
	queue            []int32
}

// index prepares for spreading over j.
func (u *upstream) index(j *journeys) {
	u.head = resized(u.head, len(j.states))
	u.link, u.from = resized(u.link, len(j.moves)+1), resized(u.from, len(j.moves)+1)
	for s, here := range j.states {
		for m := here.first; m < here.end; m++ {
			to := j.moves[m]
			u.link[m+1], u.from[m+1], u.head[to] = u.head[to], int32(s), m+1
		}
	}
}

// spread sets toward[s] to a nearest marked state that s can reach, or to −1.
func (u *upstream) spread(toward []int32, marked func(s int32) bool) []int32 {
	toward, u.queue = resized(toward, len(u.head)), u.queue[:0]
	for s := range int32(len(toward)) {
		if toward[s] = -1; marked(s) {
			toward[s], u.queue = s, append(u.queue, s)
		}
	}
	for i := 0; i < len(u.queue); i++ {
		for m := u.head[u.queue[i]]; m != 0; m = u.link[m] {
			if s := u.from[m]; toward[s] < 0 {
				toward[s], u.queue = toward[u.queue[i]], append(u.queue, s)
			}
		}
	}
	return toward
}

// resized is a zeroed slice of n elements, in the memory of s if it fits.
func resized[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// delivery follows every header to see that it arrives, and counts link loads.
type delivery struct {
	x            *explorer
	up           upstream
	exit, doom   []int32
	waiting      []int32
	carried      []int64
	channelPaths []int64

	paths, undelivered int64
	wanders            bool // some packet may circle, though it can always still arrive
	faults             map[faultKey]*Fault
	firstLost          check.Packet
}

type faultKey struct {
	kind   FaultKind
	router fabric.RouterID
	dest   fabric.TerminalID
}

func newDelivery(x *explorer) *delivery {
	return &delivery{x: x, channelPaths: make([]int64, len(x.fabric.Channels())), faults: map[faultKey]*Fault{}}
}

// add counts a path as undelivered if any of its choices can lose the packet.
func (d *delivery) add(j *journeys) {
	d.up.index(j)
	d.exit = d.up.spread(d.exit, func(s int32) bool { return j.states[s].exits })
	d.doom = d.up.spread(d.doom, func(s int32) bool { return j.states[s].strays || d.exit[s] < 0 })
	d.carried = resized(d.carried, len(j.states))
	d.paths += int64(len(j.sources))
	for s := range int32(len(j.sources)) {
		if d.doom[s] < 0 {
			d.carried[s] = 1
		} else {
			d.lose(j, s)
		}
	}
	d.carry(j)
}

// carry pushes the path counts downstream, each state after all that feed it.
func (d *delivery) carry(j *journeys) {
	d.waiting = resized(d.waiting, len(j.states))
	for _, to := range j.moves {
		d.waiting[to]++
	}
	ready := d.up.queue[:0]
	for s := range int32(len(j.sources)) {
		ready = append(ready, s)
	}
	for i := 0; i < len(ready); i++ {
		s := ready[i]
		if b := j.states[s].buffer; b != noBuffer {
			if c := d.x.buffers.Hop(b).Channel; c != fabric.NoChannel {
				d.channelPaths[c] += d.carried[s]
			}
		}
		for _, to := range j.next(s) {
			d.carried[to] += d.carried[s]
			if d.waiting[to]--; d.waiting[to] == 0 {
				ready = append(ready, to)
			}
		}
	}
	d.up.queue, d.wanders = ready, d.wanders || len(ready) < len(j.states)
}

// lose follows a lost packet to the entry at fault.
func (d *delivery) lose(j *journeys, source int32) {
	s := d.doom[source]
	if d.undelivered++; d.undelivered == 1 {
		d.firstLost = j.packet(s)
	}
	// From here no way leads out, so any way ends at a dead end or in a loop.
	kind := ForwardingLoop
	for seen := map[int32]bool{}; !seen[s] && kind == ForwardingLoop; {
		switch seen[s] = true; {
		case j.states[s].strays:
			kind = WrongHost
		case len(j.next(s)) == 0:
			kind = BlackHole
		default:
			s = j.next(s)[0]
		}
	}
	if kind == ForwardingLoop {
		// The same state stands for the loop, wherever a packet enters it.
		for entry, at := s, j.next(s)[0]; at != entry; at = j.next(at)[0] {
			s = min(s, at)
		}
	}
	from, h, _, _ := d.x.departure(j, s)
	key := faultKey{kind, routerAfter(d.x.fabric, from), h.Dest}
	if d.faults[key] == nil {
		d.faults[key] = &Fault{Kind: kind, Entry: entryOf(d.x.fabric, key.router, key.dest), Source: terminalName(d.x.fabric, j.sources[source])}
	}
	d.faults[key].Paths++
}

// worstFaults lists the faults that lose most paths.
func (d *delivery) worstFaults() []Fault {
	keys := make([]faultKey, 0, len(d.faults))
	for key := range d.faults {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b faultKey) int {
		return cmp.Or(cmp.Compare(d.faults[b].Paths, d.faults[a].Paths), cmp.Compare(a.router, b.router), cmp.Compare(a.dest, b.dest), cmp.Compare(a.kind, b.kind))
	})
	var faults []Fault
	for _, key := range keys[:min(len(keys), MaxListed)] {
		faults = append(faults, *d.faults[key])
	}
	return faults
}
