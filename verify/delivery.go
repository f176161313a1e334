package verify

import (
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
	u.link = append(u.link[:0], 0)
	u.from = append(u.from[:0], 0)
	for s := range int32(len(j.states)) {
		for _, to := range j.next(s) {
			u.link = append(u.link, u.head[to])
			u.from = append(u.from, s)
			u.head[to] = int32(len(u.link) - 1)
		}
	}
}

// spread sets toward[s] to a nearest marked state that s can reach, or to −1.
func (u *upstream) spread(toward []int32, marked func(s int32) bool) []int32 {
	toward = resized(toward, len(u.head))
	u.queue = u.queue[:0]
	for s := range int32(len(toward)) {
		toward[s] = -1
		if marked(s) {
			toward[s], u.queue = s, append(u.queue, s)
		}
	}
	for i := 0; i < len(u.queue); i++ {
		for m := u.head[u.queue[i]]; m != 0; m = u.link[m] {
			if s := u.from[m]; toward[s] < 0 {
				toward[s] = toward[u.queue[i]]
				u.queue = append(u.queue, s)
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
	// ends is, by state, where a lost packet ends: in general, and if it circles under a hash.
	ends         [2][]ending
	walk         []int32
	carried      []int64
	channelPaths []int64

	paths, undelivered int64
	arrivals           int64 // counts replies too
	wanders            bool  // some packet may circle, though it can always still arrive
	faults             tallies
	dest               fabric.TerminalID // of the last header
	firstLost          check.Packet
}

// ending is the state at fault, and how. It has no kind until it is known.
type ending struct {
	kind   FaultKind
	state  int32
	walked bool
}

func newDelivery(x *explorer) *delivery {
	return &delivery{x: x, channelPaths: make([]int64, len(x.fabric.Channels()))}
}

// add counts a path as undelivered if any of its choices can lose the packet.
func (d *delivery) add(j *journeys, countsLoads bool) {
	// Destinations come one after another, unless packets cause others.
	if j.header.Dest != d.dest && d.x.routing.Messages == nil {
		d.faults.close()
	}
	d.dest = j.header.Dest
	sound := d.sort(j)
	if !sound {
		d.ends[0], d.ends[1] = resized(d.ends[0], len(j.states)), resized(d.ends[1], len(j.states))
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
			d.arrivals++
		} else {
			d.lose(j, s)
		}
	}
	for i := 0; countsLoads && i < len(d.order); i++ {
		paths := d.carried[d.order[i]]
		for _, to := range j.next(d.order[i]) {
			d.carried[j.states[to].like] += paths
			if d.x.cameBy[to].Channel != fabric.NoChannel {
				d.channelPaths[d.x.cameBy[to].Channel] += paths
			}
		}
	}
}

// findCircling is for steady hashes, which pick the same hop whenever a packet comes by, so that it never leaves a loop.
func (d *delivery) findCircling(j *journeys) {
	d.circling = resized(d.circling, len(j.states))
	if d.x.routing.Hashing != route.SteadilyHashed {
		return
	}
	var safe []int32
	for s := range int32(len(j.states)) {
		d.circling[s] = int32(len(j.next(s)))
		if d.circling[s] == 0 {
			safe = append(safe, s)
		}
	}
	for ; len(safe) > 0; safe = safe[1:] {
		for m := d.up.head[safe[0]]; m != 0; m = d.up.link[m] {
			d.circling[d.up.from[m]]--
			if d.circling[d.up.from[m]] == 0 {
				safe = append(safe, d.up.from[m])
			}
		}
	}
}

// sort puts one state of each kind in order, after all that feed it. It reports whether no packet can circle or be lost.
func (d *delivery) sort(j *journeys) (sound bool) {
	d.waiting = resized(d.waiting, len(j.states))
	d.order = d.order[:0]
	for _, to := range j.moves {
		d.waiting[j.states[to].like]++
	}
	kinds, sound := 0, true
	for s := range int32(len(j.states)) {
		if here := &j.states[s]; here.like == s {
			kinds = kinds + 1
			sound = sound && !here.strays && (here.exits || here.end > here.first)
			if d.waiting[s] == 0 {
				d.order = append(d.order, s)
			}
		}
	}
	for i := 0; i < len(d.order); i++ {
		for _, to := range j.next(d.order[i]) {
			like := j.states[to].like
			d.waiting[like]--
			if d.waiting[like] == 0 {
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
	end := d.follow(j, s, circles)
	d.faults.add(faultKey{
		kind:   end.kind,
		router: d.x.cameBy[end.state].Router(d.x.fabric),
		dest:   j.header.Dest,
	}, j.sources[source].terminal, j.header.Tag)
}

// follow starts where no way leads out, so that any way ends at a dead end or in a
// loop; or else where one leads round a loop. No state is walked through twice.
func (d *delivery) follow(j *journeys, s int32, circles bool) ending {
	onward := func(s int32) int32 {
		return j.next(s)[max(0, slices.IndexFunc(j.next(s), func(to int32) bool { return circles && d.circling[to] > 0 }))]
	}
	ends := d.ends[oneIf(circles)]
	for d.walk = d.walk[:0]; ends[s].kind == ""; {
		switch {
		case ends[s].walked:
			// The same state stands for the loop, wherever a packet enters it.
			ends[s] = ending{kind: ForwardingLoop, state: slices.Min(d.walk[slices.Index(d.walk, s):])}
		case j.states[s].strays && !circles:
			ends[s] = ending{kind: WrongHost, state: s}
		case len(j.next(s)) == 0:
			ends[s] = ending{kind: BlackHole, state: s}
		default:
			ends[s].walked = true
			d.walk = append(d.walk, s)
			s = onward(s)
			if circles && d.undelivered == 1 {
				d.firstLost.Path = append(d.firstLost.Path, j.states[s].buffer)
			}
		}
	}
	for _, at := range d.walk {
		ends[at] = ends[s]
	}
	return ends[s]
}

// A routing that has lost so many paths, which are most of them or at so many entries,
// is followed no further. The verdict is known, and the full count could take hours.
const enoughLost, enoughFaults = 1 << 24, 1 << 20

// maxOpenFaults bounds the memory of faults that cannot be closed on the way.
const maxOpenFaults = 1 << 22

func (d *delivery) hopeless() bool {
	return d.undelivered > enoughLost && (2*d.undelivered > d.paths || d.faults.count > enoughFaults) || len(d.faults.open) > maxOpenFaults
}
