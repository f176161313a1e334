package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// kind is traffic with one routing, on the lanes of one class.
type kind struct {
	routing *route.Design
	class   int
}

// packet is a header of the routing of its kind, with what its arrival causes.
type packet struct {
	header route.Header
	kind   int32 // or unlisted
	effect int32 // a place in traffic.effects, or noEffect
}

const (
	unlisted = -1
	noEffect = -1
)

// traffic narrows the unicast traffic between hosts to what is listed, and gives each
// class its own copy of the lanes. A header's tag is the number of its packet. All
// other traffic passes on the lanes of the first class, under the complement of its tag.
//
// Certificates hold the tags, so the order in which packets are numbered must not change.
type traffic struct {
	first     *route.Design // of the first kind
	kinds     []kind
	classes   []string
	shared    bool // the classes add no lanes
	beside    bool // hosts also send what they would without the list
	byMessage bool // the kinds have different routings
	stated    route.Scope

	packets []packet
	numbers map[packet]int32
	sent    map[pair][]int32 // of a host's own accord

	// An effect lists the batches that a host must send before it can take a packet.
	// That is one reply, or the next messages of a chain.
	effects [][]int32
	batches []route.Batch
}

// pair is a source and a destination.
type pair = [2]fabric.TerminalID

func (fl *flowFile) newTraffic(kinds []kind) *traffic {
	return &traffic{
		first:   kinds[0].routing,
		kinds:   kinds,
		classes: fl.classes,
		shared:  fl.shared,
		beside:  fl.beside,
		numbers: map[packet]int32{},
		sent:    map[pair][]int32{},
	}
}

const noFlows = "no flow joins two different hosts, so nothing would be checked"

// describe states what a verdict covers. listed is "flows" or "messages".
func (t *traffic) describe(listed string, pairs int) {
	if t.beside {
		usual := cmp.Or(t.first.Scope.Covers, "every host to every other")
		t.stated = route.Scope{Covers: usual + "; and also the listed " + listed}
	} else {
		t.stated = route.Scope{
			Only:   "the listed " + listed,
			Covers: fmt.Sprintf("only the listed %s, between %s of hosts", listed, words.Count(pairs, "pair")),
		}
	}
	if len(t.classes) < 2 {
		return
	}

	classes := strings.Join(t.classes, ", ")
	if t.shared {
		t.stated.Assume("the classes (%s) count as one, as %s switches give a class no lanes of its own",
			classes, t.Fabric().Technology())
	} else {
		t.stated.Covers += fmt.Sprintf(", in classes that share no lane (%s)", classes)
	}
}

func (t *traffic) scope() route.Scope {
	under := t.first.Scope
	own := t.stated
	if t.shared && !t.beside && under.Covers != "" {
		own.Covers += ", out of " + under.Covers
	}
	return under.With(own)
}

// maxPackets allows a request and a reply for each flow.
const maxPackets = 2 * maxFlows

// number adds to list the packets of a kind that src can send to dst, and numbers those that are new.
func (t *traffic) number(list []int32, src, dst fabric.TerminalID, kind int, effect int32) ([]int32, error) {
	routing := t.kinds[kind].routing
	headers := routing.Headers(nil, src, dst)
	explainsIt := func(c route.Caveat) bool { return c.OmitsPaths }
	if len(headers) == 0 && !slices.ContainsFunc(routing.Scope.Caveats, explainsIt) {
		terminals := t.Fabric().Terminals()
		return nil, fmt.Errorf("the routing has no path from %q to %q", terminals[src].Name, terminals[dst].Name)
	}

	for _, h := range headers {
		p := packet{header: h, kind: int32(kind), effect: effect}
		number, known := t.numbers[p]
		if !known {
			number = int32(len(t.packets))
			t.numbers[p] = number
			t.packets = append(t.packets, p)
		}
		if !slices.Contains(list, number) {
			list = append(list, number)
		}
	}
	if len(t.packets) > maxPackets {
		return nil, errTooManyFlows
	}
	return list, nil
}

// design has the traits of the routing beneath, for the traffic's own headers. messages may be nil.
func (t *traffic) design(messages *route.Messages) *route.Design {
	d := t.first.WithRouting(t.marked())
	d.Selection = route.LeastOccupied // the others go by the headers of the routing beneath
	d.Scope = t.scope()
	d.HasRows = false
	d.NameEntry = t.nameEntry
	for _, k := range t.kinds {
		d.Hashing = max(d.Hashing, k.routing.Hashing)
	}
	if messages != nil {
		d.Messages = messages
	}
	if d.Groups != nil {
		d.Groups = t.groups
	}
	if d.Plan != nil {
		d.Opened = t.opened
	}
	return d
}

func (t *traffic) Fabric() *fabric.Fabric { return t.first.Fabric() }

func (t *traffic) Lanes() int {
	if t.shared {
		return t.first.Lanes()
	}
	return len(t.classes) * t.first.Lanes()
}

// passing complements the tags of the headers from buf[from] on.
func passing(buf []route.Header, from int) []route.Header {
	for i := from; i < len(buf); i++ {
		buf[i].Tag = ^buf[i].Tag
	}
	return buf
}

func (t *traffic) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if int(max(src, dst)) >= len(t.Fabric().Hosts()) {
		return passing(t.first.Headers(buf, src, dst), len(buf))
	}
	for _, number := range t.sent[pair{src, dst}] {
		buf = append(buf, route.Header{Dest: dst, Tag: number})
	}
	if t.beside {
		return passing(t.first.Headers(buf, src, dst), len(buf))
	}
	return buf
}

func (t *traffic) groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	return passing(t.first.Groups(buf, src), len(buf))
}

func (t *traffic) packet(h route.Header) packet {
	if h.Tag < 0 {
		return packet{header: route.Header{Dest: h.Dest, Tag: ^h.Tag}, kind: unlisted, effect: noEffect}
	}
	return t.packets[h.Tag]
}

// under gives the routing of a packet, its header there, and the first lane of its class.
func (t *traffic) under(h route.Header) (*route.Design, route.Header, fabric.Lane) {
	p := t.packet(h)
	if p.kind == unlisted {
		return t.first, p.header, 0
	}
	k := t.kinds[p.kind]
	return k.routing, p.header, fabric.Lane(k.class * t.first.Lanes())
}

func (t *traffic) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	routing, header, firstLane := t.under(h)
	before := len(buf)
	from.Lane %= fabric.Lane(routing.Lanes())
	buf = routing.Next(buf, at, from, header)
	for i := before; i < len(buf); i++ {
		buf[i].Lane += firstLane
	}
	return buf
}

func (t *traffic) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	routing, header, _ := t.under(h)
	return routing.Explain(at, header)
}

func (t *traffic) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	routing, header, firstLane := t.under(h)
	if routing.Plan == nil {
		return buf
	}
	before := len(buf)
	from.Lane %= fabric.Lane(routing.Lanes())
	buf = routing.Opened(buf, at, from, header)
	for i := before; i < len(buf); i++ {
		buf[i][0].Lane += firstLane
		buf[i][1].Lane += firstLane
	}
	return buf
}

// marked is t, with the design beneath it on show if that gives every packet its hops.
// It does not if classes add lanes, or if messages have routes of their own.
func (t *traffic) marked() route.Routing {
	if t.Lanes() > t.first.Lanes() || t.byMessage {
		return t
	}
	inWhole := func(h route.Header) route.Header { return t.packet(h).header }
	return &narrowed.Routing{Routing: t, Whole: t.first, InWhole: inWhole}
}

// causes is [route.Messages.Causes], for replies and chains alike.
func (t *traffic) causes(buf []route.Batch, h route.Header) []route.Batch {
	effect := t.packet(h).effect
	if effect == noEffect {
		return buf
	}
	for _, batch := range t.effects[effect] {
		buf = append(buf, t.batches[batch])
	}
	return buf
}
