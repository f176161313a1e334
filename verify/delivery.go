package verify

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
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
	u.link, u.from = append(u.link[:0], 0), append(u.from[:0], 0)
	for s := range int32(len(j.states)) {
		for _, to := range j.next(s) {
			u.link, u.from = append(u.link, u.head[to]), append(u.from, s)
			u.head[to] = int32(len(u.link) - 1)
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
	x              *explorer
	up             upstream
	exit, doom     []int32
	circling       []int32 // by state: its moves that can lead round a loop, under a hash
	waiting, order []int32
	carried        []int64
	channelPaths   []int64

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
func (d *delivery) add(j *journeys, countsLoads bool) {
	sound := d.sort(j)
	if !sound {
		d.up.index(j)
		d.exit = d.up.spread(d.exit, func(s int32) bool { return j.states[s].exits })
		d.findCircling(j)
		d.doom = d.up.spread(d.doom, func(s int32) bool { return j.states[s].strays || d.exit[s] < 0 || d.circling[s] > 0 })
	}
	// A reply is part of its request's path.
	if j.chained || j.sources[0].cause == nil {
		d.paths += int64(len(j.sources))
	}
	d.carried = resized(d.carried, len(j.states))
	for s := range int32(len(j.sources)) {
		if sound || d.doom[s] < 0 {
			d.carried[j.states[s].like]++
		} else {
			d.lose(j, s)
		}
	}
	for i := 0; countsLoads && i < len(d.order); i++ {
		paths := d.carried[d.order[i]]
		for _, to := range j.next(d.order[i]) {
			if d.carried[j.states[to].like] += paths; d.x.cameBy[to].Channel != fabric.NoChannel {
				d.channelPaths[d.x.cameBy[to].Channel] += paths
			}
		}
	}
}

// findCircling is for steady hashes, which pick the same hop whenever a packet comes by, so that it never leaves a loop.
func (d *delivery) findCircling(j *journeys) {
	if d.circling = resized(d.circling, len(j.states)); !route.IsSteady(d.x.routing) {
		return
	}
	var safe []int32
	for s := range int32(len(j.states)) {
		if d.circling[s] = int32(len(j.next(s))); d.circling[s] == 0 {
			safe = append(safe, s)
		}
	}
	for ; len(safe) > 0; safe = safe[1:] {
		for m := d.up.head[safe[0]]; m != 0; m = d.up.link[m] {
			if d.circling[d.up.from[m]]--; d.circling[d.up.from[m]] == 0 {
				safe = append(safe, d.up.from[m])
			}
		}
	}
}

// sort puts one state of each kind in order, after all that feed it. It reports whether no packet can circle or be lost.
func (d *delivery) sort(j *journeys) (sound bool) {
	d.waiting, d.order = resized(d.waiting, len(j.states)), d.order[:0]
	for _, to := range j.moves {
		d.waiting[j.states[to].like]++
	}
	kinds, sound := 0, true
	for s := range int32(len(j.states)) {
		if here := &j.states[s]; here.like == s {
			if kinds, sound = kinds+1, sound && !here.strays && (here.exits || here.end > here.first); d.waiting[s] == 0 {
				d.order = append(d.order, s)
			}
		}
	}
	for i := 0; i < len(d.order); i++ {
		for _, to := range j.next(d.order[i]) {
			like := j.states[to].like
			if d.waiting[like]--; d.waiting[like] == 0 {
				d.order = append(d.order, like)
			}
		}
	}
	d.wanders = d.wanders || len(d.order) < kinds
	return sound && len(d.order) == kinds
}

// lose follows a lost packet to the entry at fault.
func (d *delivery) lose(j *journeys, source int32) {
	s := d.doom[source]
	d.undelivered++
	circles := d.circling[s] > 0 && d.exit[s] >= 0 && !j.states[s].strays
	if d.undelivered == 1 {
		d.firstLost = j.packet(s)
	}
	onward := func(s int32) int32 {
		return j.next(s)[max(0, slices.IndexFunc(j.next(s), func(to int32) bool { return circles && d.circling[to] > 0 }))]
	}
	// From here no way leads out, so any way ends at a dead end or in a loop; or else one leads round a loop.
	kind := ForwardingLoop
	for seen := map[int32]bool{}; !seen[s] && kind == ForwardingLoop; {
		switch seen[s] = true; {
		case j.states[s].strays && !circles:
			kind = WrongHost
		case len(j.next(s)) == 0:
			kind = BlackHole
		default:
			if s = onward(s); circles && d.undelivered == 1 {
				d.firstLost.Path = append(d.firstLost.Path, j.states[s].buffer)
			}
		}
	}
	if kind == ForwardingLoop {
		// The same state stands for the loop, wherever a packet enters it.
		for entry, at := s, onward(s); at != entry; at = onward(at) {
			s = min(s, at)
		}
	}
	key := faultKey{kind, route.RouterAfter(d.x.fabric, d.x.cameBy[s]), j.header.Dest}
	if d.faults[key] == nil {
		d.faults[key] = &Fault{Kind: kind, Entry: entryOf(d.x.fabric, key.router, key.dest), Source: terminalName(d.x.fabric, j.sources[source].terminal)}
		d.faults[key].Prefix, d.faults[key].Detail = route.Explain(d.x.routing, key.router, j.header)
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
