package check_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// These tests spell networks out in letters. The routers are a, b, c and so on, and their hosts A, B, C.
// The buffer "ab" is lane 0 of the channel a→b, and "ab1" is lane 1. Where hosts have queues, "B" names that of B.

// design is what a piece of evidence is about.
type design interface {
	build(t testing.TB) route.Routing
}

// sketch is a routing given by the ways that its packets go. The network has the channels that these name.
//
//	A>C: ab bc C        A sends to C over ab and bc
//	A>C#1: ab|ab1 bc C  with tag 1, and a choice of lanes for the first hop
//	A>C: ab             the packet is dropped after ab, unless another way goes on from there
//	>C: ab bc C         how packets for C would go on from ab, with nobody to send them
//	A>*: ab B|bc        a multicast, which b copies to B and into bc
//	A>D: ab bc+cd D     after ab, OFC opens the illegal detour over bc and cd
type sketch struct {
	ways []string
	// spare names more buffers, which no way needs.
	spare          string
	hashed, steady bool
	plan           *route.Plan
	caveats        []route.Caveat
	technology     fabric.Technology
}

func ways(all ...string) sketch { return sketch{ways: all} }

func (s sketch) and(more ...string) sketch {
	s.ways = slices.Concat(s.ways, more)
	return s
}

func (s sketch) withSpare(buffers string) sketch {
	s.spare = buffers
	return s
}

func (s sketch) withHash() sketch {
	s.hashed = true
	return s
}

func (s sketch) withSteadyHash() sketch {
	s.hashed = true
	s.steady = true
	return s
}

func (s sketch) withPlan(plan route.Plan) sketch {
	s.plan = &plan
	return s
}

func (s sketch) withCaveats(caveats ...route.Caveat) sketch {
	s.caveats = caveats
	return s
}

func (s sketch) on(technology fabric.Technology) sketch {
	s.technology = technology
	return s
}

// The sketches that several topics share.
var (
	line = ways("A>C: ab bc C")
	// Each packet of the triangle waits for the next.
	triangle = ways("A>C: ab bc C", "B>A: bc ca A", "C>B: ca ab B")
	// In escapable, one of them may step aside.
	escapable = triangle.and("C>B: ca ab1 B")
	// In knotted, that way can be full too.
	knotted = escapable.and("A>C: ab1 bc C")
	// The square is blocked by four short packets, or by two long ones.
	square = ways("A>D: ab bc cd D", "C>B: cd da ab B")
	// A packet that turns back needs ab again, where its own tail may lie.
	turningBack = line.and("A>C: ab ba ab")
	// The groups wait for each other as the triangle's packets do, though each has a second copy that is free.
	groups = ways("A>*#1: ab B|bc", "B>*#2: bc C|ca", "C>*#3: ca A|ab")
)

// sketched is the routing of a sketch.
type sketched struct {
	sketch
	fabric *fabric.Fabric
	lanes  int
	// sent is by source and destination, so that it panics as real routings do on a terminal that they lack.
	sent    [][][]route.Header
	groups  map[fabric.TerminalID][]route.Header
	next    map[situation][]route.Hop
	detours map[situation][][2]route.Hop
}

type situation struct {
	header route.Header
	from   route.Hop
	sent   bool // from is the sender's link, and not the receiver's
}

func (s sketch) build(t testing.TB) route.Routing {
	t.Helper()
	r := &sketched{
		sketch:  s,
		groups:  map[fabric.TerminalID][]route.Header{},
		next:    map[situation][]route.Hop{},
		detours: map[situation][][2]route.Hop{},
	}
	r.layOut(t)
	for _, way := range s.ways {
		r.add(t, way)
	}
	return r
}

func (r *sketched) layOut(t testing.TB) {
	t.Helper()
	text := strings.Join(r.ways, " ") + " " + r.spare
	routers, linked := 2, map[[2]int]bool{}
	r.lanes = 1
	isSeparator := func(letter rune) bool { return strings.ContainsRune(" |+>:#", letter) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		switch {
		case word[0] >= 'a':
			from, to := int(word[0]-'a'), int(word[1]-'a')
			linked[[2]int{from, to}] = true
			routers = max(routers, from+1, to+1)
			r.lanes = max(r.lanes, int(laneOf(word[2:]))+1)
		case word[0] >= 'A':
			routers = max(routers, int(hostOf(word))+1)
		}
	}
	f, err := fabric.PartialMesh(routers, 1, func(a, b int) bool { return linked[[2]int{a, b}] })
	if err != nil {
		t.Fatal(err)
	}
	r.fabric = f.WithTechnology(r.technology)
	for range routers {
		r.sent = append(r.sent, make([][]route.Header, routers))
	}
}

func (r *sketched) add(t testing.TB, way string) {
	t.Helper()
	ends, steps, _ := strings.Cut(way, ":")
	source, dest, _ := strings.Cut(ends, ">")
	header := headerOf(dest)
	var here []situation
	if source != "" {
		src := hostOf(source)
		here = []situation{{header: header, from: route.AtTerminal(src), sent: true}}
		if header.Dest == fabric.NoTerminal {
			r.groups[src] = including(r.groups[src], header)
		} else {
			r.sent[src][header.Dest] = including(r.sent[src][header.Dest], header)
		}
	}
	for step := range strings.FieldsSeq(steps) {
		var after []situation
		for choice := range strings.SplitSeq(step, "|") {
			first, second, illegal := strings.Cut(choice, "+")
			hop := hopOf(t, r.fabric, cmp.Or(second, first))
			for _, before := range here {
				if illegal {
					r.detours[before] = append(r.detours[before], [2]route.Hop{hopOf(t, r.fabric, first), hop})
				} else {
					r.next[before] = including(r.next[before], hop)
				}
			}
			after = append(after, situation{header: header, from: hop})
		}
		here = after
	}
}

func including[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (r *sketched) Fabric() *fabric.Fabric { return r.fabric }
func (r *sketched) Lanes() int             { return r.lanes }

func (r *sketched) Describe() route.Traits {
	traits := route.Traits{Groups: r.Groups, Plan: r.plan, Scope: route.Scope{Caveats: r.caveats}}
	if r.plan != nil {
		traits.Opened = r.Opened
	}
	switch {
	case r.steady && r.hashed:
		traits.Hashing = route.SteadilyHashed
	case r.hashed:
		traits.Hashing = route.Hashed
	}
	return traits
}

func (r *sketched) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return append(buf, r.sent[src][dst]...)
}

func (r *sketched) Groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	return append(buf, r.groups[src]...)
}

func (r *sketched) Next(buf []route.Hop, _ fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	return append(buf, r.next[situation{header: h, from: from, sent: from.Channel == fabric.NoChannel}]...)
}

func (r *sketched) Opened(buf [][2]route.Hop, _ fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	return append(buf, r.detours[situation{header: h, from: from, sent: from.Channel == fabric.NoChannel}]...)
}

// hostOf reads a capital letter. "*" is no terminal, and "?" is a number below that.
func hostOf(name string) fabric.TerminalID {
	switch name[0] {
	case '*':
		return fabric.NoTerminal
	case '?':
		return fabric.NoTerminal - 1
	}
	return fabric.TerminalID(name[0] - 'A')
}

func laneOf(digits string) fabric.Lane {
	lane, _ := strconv.Atoi(digits)
	return fabric.Lane(lane)
}

// headerOf reads "C" or "C#1".
func headerOf(text string) route.Header {
	_, digits, _ := strings.Cut(text, "#")
	tag, _ := strconv.Atoi(digits)
	return route.Header{Dest: hostOf(text), Tag: int32(tag)}
}

func hopOf(t testing.TB, f *fabric.Fabric, name string) route.Hop {
	t.Helper()
	if name[0] < 'a' {
		return route.Hop{Channel: fabric.NoChannel, Terminal: hostOf(name), Lane: laneOf(name[1:])}
	}
	channel := slices.IndexFunc(f.Channels(), func(c fabric.Channel) bool {
		return c.From == fabric.RouterID(name[0]-'a') && c.To == fabric.RouterID(name[1]-'a')
	})
	if channel < 0 {
		t.Fatalf("there is no channel %s", name)
	}
	return route.Over(fabric.ChannelID(channel), laneOf(name[2:]))
}

// protocol is a file of flows or messages, on the cables a–b and b–c.
type protocol struct {
	traffic string
	// hops is a file of next hops, if they are not the shortest.
	hops string
	// wrap, if set, changes a routing of messages in a way that no file can.
	wrap func(*route.Design) route.Routing
}

const shortestHops = "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n"

func (p protocol) build(t testing.TB) route.Routing {
	t.Helper()
	contents, err := assemble.Loader{}.Load(t.Context(), []string{
		testenv.File(t, "line.edges", "a b\nb c\n"),
		testenv.File(t, "hops.csv", cmp.Or(p.hops, shortestHops)),
		testenv.File(t, "traffic.csv", p.traffic),
	})
	if err != nil {
		t.Fatal(err)
	}
	if p.wrap != nil {
		return p.wrap(contents.Routes)
	}
	return contents.Routes
}

const (
	flowsHeader    = "src,dst,class,reply\n"
	messagesHeader = "message,src,dst,class,causes\n"
)

var (
	oneAsks  = protocol{traffic: flowsHeader + "a,b,one,same\n"}
	bothAsk  = protocol{traffic: flowsHeader + "a,b,one,same\nb,a,one,same\n"}
	relayed  = protocol{traffic: messagesHeader + "ask,a,b,one,forward\nforward,b,c,one,answer\nanswer,c,a,one,\n"}
	bothTell = protocol{traffic: messagesHeader + "ask,a,b,one,answer\nask,b,a,one,answer\nanswer,*,sender,one,\n"}
)
