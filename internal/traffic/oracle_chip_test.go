package traffic_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// hostSet has a bit for each host.
type hostSet uint8

func (s hostSet) all(yield func(int) bool) {
	for host := range 8 {
		if s>>host&1 == 1 && !yield(host) {
			return
		}
	}
}

func only(host int) hostSet { return 1 << host }

// chip is a tiny network with a protocol, in terms that owe nothing to the code under test.
type chip struct {
	links    [][2]int // one-way, and with one shortest path between any two routers
	hosts    []host
	messages []message
	lanes    [][]int // by class; nil if each has one of its own
}

// host sends into one router and receives from one, which may be the same.
type host struct{ sendsInto, receivesFrom int }

type message struct {
	src, dst  hostSet // dst is empty for the sender of the cause
	cause     int     // an earlier message, or unprompted
	class     int
	queue     int // from 1, or 0 for that of the class
	flits     int // or 0 for any
	sink      bool
	multicast bool // if the sender is among dst, it gets its own copy
}

const (
	unprompted = -1
	classes    = 3
)

func bothWays(cables ...[2]int) [][2]int {
	links := slices.Clone(cables)
	for _, c := range cables {
		links = append(links, [2]int{c[1], c[0]})
	}
	return links
}

var shapes = [][][2]int{
	bothWays([2]int{0, 1}),
	bothWays([2]int{0, 1}, [2]int{1, 2}),
	bothWays([2]int{0, 1}, [2]int{1, 2}),
	bothWays([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}),
	bothWays([2]int{0, 1}, [2]int{0, 2}, [2]int{0, 3}),
	bothWays([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 0}),
	{{0, 1}, {1, 2}, {2, 0}},
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// habits are the odds of each feature in a random chip.
type habits struct {
	multicast, caused, sharedLanes, splitHost float64
	// isPair keeps to two routers with a host each, where even a choice of lanes leaves few states.
	// Its messages take the classes in turn, so that they meet on the shared lanes alone.
	isPair bool
}

func randomChip(rng *rand.Rand, h habits) chip {
	c := chip{links: oneOf(rng, shapes...)}
	hosts := 3 + rng.IntN(2)
	if h.isPair {
		c.links = shapes[0]
		hosts = 2
	}
	routers := c.routers()
	for i := range hosts {
		at := i % routers
		placed := host{sendsInto: at, receivesFrom: at}
		if rng.Float64() < h.splitHost {
			placed.sendsInto = rng.IntN(routers)
		}
		c.hosts = append(c.hosts, placed)
	}
	if rng.Float64() < h.sharedLanes {
		for class := range classes {
			c.lanes = append(c.lanes, oneOf(rng, []int{class}, []int{0}, []int{class, classes}, []int{class, classes}))
		}
	}
	for i := range 2 + rng.IntN(3) {
		m := c.randomMessage(rng, h)
		if h.isPair {
			m.class = i % classes
		}
		c.messages = append(c.messages, m)
	}
	return c
}

func (c chip) routers() int {
	last := 0
	for _, link := range c.links {
		last = max(last, link[0])
	}
	return last + 1
}

// randomMessage sends nothing to the host that it comes from, but for the own copy of a multicast.
func (c chip) randomMessage(rng *rand.Rand, h habits) message {
	everyone := only(len(c.hosts)) - 1
	m := message{
		src:       only(rng.IntN(len(c.hosts))),
		cause:     unprompted,
		class:     oneOf(rng, 0, 0, 0, 1, 1, 2),
		queue:     oneOf(rng, 0, 0, 0, 0, 0, 1, 2),
		flits:     oneOf(rng, 0, 1, 2, 3),
		sink:      rng.IntN(6) == 0,
		multicast: rng.Float64() < h.multicast,
	}
	if len(c.messages) > 0 && rng.Float64() < h.caused {
		m.cause = rng.IntN(len(c.messages))
		m.src = c.receivers(m.cause)
		cause := c.messages[m.cause]
		if cause.src&cause.dst != 0 {
			return c.randomMessage(rng, habits{multicast: h.multicast}) // its answer would go to the host itself
		}
		if m.src == everyone || rng.IntN(2) == 0 {
			m.multicast = false
			return m
		}
	}

	others := everyone &^ m.src
	wanted := 1
	if m.multicast {
		wanted = min(2+rng.IntN(2), bits.OnesCount8(uint8(others)))
	}
	for bits.OnesCount8(uint8(m.dst)) < wanted {
		m.dst |= others & only(rng.IntN(len(c.hosts)))
	}
	if m.multicast && c.isPlain(m.src) && rng.IntN(4) == 0 {
		m.dst |= m.src
	}
	return m
}

// isPlain reports whether each of some hosts sends into the router from which it receives.
func (c chip) isPlain(hosts hostSet) bool {
	for host := range hosts.all {
		if c.hosts[host].sendsInto != c.hosts[host].receivesFrom {
			return false
		}
	}
	return true
}

func (c chip) receivers(message int) hostSet {
	m := c.messages[message]
	if m.dst == 0 {
		return c.messages[m.cause].src
	}
	return m.dst
}

func (c chip) effectsOf(cause int) []int {
	var effects []int
	for i, m := range c.messages {
		if m.cause == cause {
			effects = append(effects, i)
		}
	}
	return effects
}

func (c chip) lanesOf(class int) []int {
	if c.lanes == nil {
		return []int{class}
	}
	return c.lanes[class]
}

// linkToward is the first of the shortest path from one router to another.
func (c chip) linkToward(from, to int) int {
	reached := []int{to}
	for i := 0; ; i++ {
		for number, link := range c.links {
			if link[1] != reached[i] || slices.Contains(reached, link[0]) {
				continue
			}
			if link[0] == from {
				return number
			}
			reached = append(reached, link[0])
		}
	}
}

// hostName lists every set that the host is in, so that a pattern can name any set.
func (c chip) hostName(host int) string {
	name := fmt.Sprintf("h%d_", host)
	for set := range only(len(c.hosts)) {
		if set&only(host) != 0 {
			name += fmt.Sprintf("s%d_", set)
		}
	}
	return name
}

func (c chip) dot() string {
	var text strings.Builder
	text.WriteString("digraph {\n")
	for _, link := range c.links {
		fmt.Fprintf(&text, "r%d -> r%d\n", link[0], link[1])
	}
	for i, h := range c.hosts {
		const format = "%[1]s [type=host]; %[1]s -> r%[2]d; r%[3]d -> %[1]s\n"
		fmt.Fprintf(&text, format, c.hostName(i), h.sendsInto, h.receivesFrom)
	}
	return text.String() + "}\n"
}

func (c chip) csv() string {
	var text strings.Builder
	text.WriteString("message,src,dst,class,causes,queue,sink,multicast,flits,lanes\n")
	for i, m := range c.messages {
		var causes, lanes, queue, flits string
		dst := "sender"
		for _, effect := range c.effectsOf(i) {
			causes += fmt.Sprint(" m", effect)
		}
		if c.lanes != nil {
			lanes = strings.Trim(fmt.Sprint(c.lanes[m.class]), "[]")
		}
		if m.queue > 0 {
			queue = fmt.Sprint("q", m.queue)
		}
		if m.flits > 0 {
			flits = fmt.Sprint(m.flits)
		}
		if m.dst != 0 {
			dst = fmt.Sprintf("*_s%d_*", m.dst)
		}
		multicast := fmt.Sprint(m.multicast)
		if m.src&m.dst != 0 {
			multicast = "loopback"
		}
		fmt.Fprintf(&text, "m%d,*_s%d_*,%s,c%d,%s,%s,%t,%s,%s,%s\n",
			i, m.src, dst, m.class, causes, queue, m.sink, multicast, flits, lanes)
	}
	return text.String()
}
