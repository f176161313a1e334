package netfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// kind is traffic with one routing, on the lanes of one class.
type kind struct {
	routing *route.Design
	class   int
}

// packet is a header of the routing of its kind.
type packet struct {
	header route.Header
	kind   int32
	// answer is the number of the packet's reply. In a protocol it is the host that sent it, if a cause needs that.
	answer int32
}

const noReply = -1

// flows narrows the unicast traffic between hosts to what is listed, and gives each
// class its own copy of the lanes. A header's tag is the number of its packet. All
// other traffic passes on the lanes of the first class, under the complement of its tag.
type flows struct {
	first     *route.Design // of the first kind
	kinds     []kind
	classes   []string
	shared    bool
	beside    bool // hosts also send what they would without the list
	byMessage bool // the kinds have different routings
	packets   []packet
	numbers   map[packet]int32
	sent      map[pair][]int32 // of a host's own accord
	what      route.Scope
}

type pair = [2]fabric.TerminalID

func (fl *flowFile) newFlows(kinds []kind) *flows {
	return &flows{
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

// eachPair blames a row for what visit returns.
func (fl *flowFile) eachPair(visit func(row *flowRow, src, dst fabric.TerminalID) error) error {
	for i, row := range fl.rows {
		for _, src := range row.src {
			for _, dst := range row.dst {
				if src == dst {
					continue
				}
				if err := visit(&fl.rows[i], src, dst); err != nil {
					return textio.Errorf(fl.name, row.line, "%w", err)
				}
			}
		}
	}
	return nil
}

// listedPairs yields those of the flows and their replies, some perhaps twice.
func (fl *flowFile) listedPairs(yield func(pair) bool) {
	enough := errors.New("no more are wanted")
	_ = fl.eachPair(func(row *flowRow, src, dst fabric.TerminalID) error {
		if !yield(pair{src, dst}) || row.replyClass != noReply && !yield(pair{dst, src}) {
			return enough
		}
		return nil
	})
}

func (fl *flowFile) plainFlows(ctx context.Context) (*route.Design, error) {
	replies := false
	listed := fl.listedPairs
	if fl.beside {
		listed = nil
	}
	routing, err := fl.network.Routing(ctx, "", listed)
	if err != nil {
		return nil, err
	}
	var kinds []kind
	for class := range fl.classes {
		kinds = append(kinds, kind{routing: routing, class: class})
	}
	all := fl.newFlows(kinds)
	err = fl.eachPair(func(row *flowRow, src, dst fabric.TerminalID) (err error) {
		answers := []int32{noReply}
		if row.replyClass != noReply {
			answers, err = all.number(nil, dst, src, row.replyClass, noReply)
			replies = true
		}
		for i := 0; err == nil && i < len(answers); i++ {
			all.sent[pair{src, dst}], err = all.number(all.sent[pair{src, dst}], src, dst, row.class, answers[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(all.sent) == 0 {
		return nil, fl.Errorf(noFlows)
	}
	all.describe("flows", len(all.sent))
	switch {
	case !replies && fl.beside:
		return routing, nil
	case !replies:
		return all.design(), nil
	}
	all.what.Covers += ", with replies that depend on their requests"
	answered := all.design()
	answered.Messages = &route.Messages{Causes: all.reply, OnlyReplies: true}
	return answered, nil
}

func (fl *flows) describe(listed string, pairs int) {
	fl.what = route.Scope{Only: "the listed " + listed, Covers: "only the listed " + listed + ", between " + words.Count(pairs, "pair") + " of hosts"}
	if fl.beside {
		fl.what = route.Scope{Covers: cmp.Or(fl.first.Scope.Covers, "every host to every other") + "; and also the listed " + listed}
	}
	if classes := strings.Join(fl.classes, ", "); len(fl.classes) > 1 && fl.shared {
		fl.what.Assume("the classes (%s) count as one, as %s switches give a class no lanes of its own", classes, fl.Fabric().Technology())
	} else if len(fl.classes) > 1 {
		fl.what.Covers += fmt.Sprintf(", in classes that share no lane (%s)", classes)
	}
}

func (fl *flows) scope() route.Scope {
	under := fl.first.Scope
	own := fl.what
	if fl.shared && !fl.beside && under.Covers != "" {
		own.Covers += ", out of " + under.Covers
	}
	return under.With(own)
}

// number adds to list the packets of a kind that src can send to dst.
func (fl *flows) number(list []int32, src, dst fabric.TerminalID, kind int, answer int32) ([]int32, error) {
	headers := fl.kinds[kind].routing.Headers(nil, src, dst)
	if terminals := fl.Fabric().Terminals(); len(headers) == 0 {
		return nil, fmt.Errorf("the routing has no path from %q to %q", terminals[src].Name, terminals[dst].Name)
	}
	for _, h := range headers {
		p := packet{header: h, kind: int32(kind), answer: answer}
		number, known := fl.numbers[p]
		if !known {
			number = int32(len(fl.packets))
			fl.numbers[p] = number
			fl.packets = append(fl.packets, p)
		}
		if !slices.Contains(list, number) {
			list = append(list, number)
		}
	}
	if len(fl.packets) > 2*maxFlows {
		return nil, errTooManyFlows
	}
	return list, nil
}

// design has the traits of the routing under the flows, for the flows' own headers.
func (fl *flows) design() *route.Design {
	d := fl.first.WithRouting(fl.marked())
	d.Selection = route.LeastOccupied // the others go by the headers of the routing beneath
	d.Scope = fl.scope()
	d.HasRows = false
	d.NameEntry = fl.nameEntry
	for _, k := range fl.kinds {
		d.Hashing = max(d.Hashing, k.routing.Hashing)
	}
	if d.Groups != nil {
		d.Groups = fl.groups
	}
	if d.Plan != nil {
		d.Opened = fl.opened
	}
	return d
}

func (fl *flows) Fabric() *fabric.Fabric { return fl.first.Fabric() }

func (fl *flows) Lanes() int {
	if fl.shared {
		return fl.first.Lanes()
	}
	return len(fl.classes) * fl.first.Lanes()
}

// passing complements the tags of the headers from buf[from] on.
func passing(buf []route.Header, from int) []route.Header {
	for i := from; i < len(buf); i++ {
		buf[i].Tag = ^buf[i].Tag
	}
	return buf
}

func (fl *flows) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if int(max(src, dst)) >= len(fl.Fabric().Hosts()) {
		return passing(fl.first.Headers(buf, src, dst), len(buf))
	}
	for _, number := range fl.sent[[2]fabric.TerminalID{src, dst}] {
		buf = append(buf, route.Header{Dest: dst, Tag: number})
	}
	if fl.beside {
		return passing(fl.first.Headers(buf, src, dst), len(buf))
	}
	return buf
}

func (fl *flows) groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	return passing(fl.first.Groups(buf, src), len(buf))
}

func (fl *flows) packet(h route.Header) packet {
	if h.Tag < 0 {
		return packet{header: route.Header{Dest: h.Dest, Tag: ^h.Tag}, kind: -1, answer: noReply}
	}
	return fl.packets[h.Tag]
}

// under gives the routing of a packet, its header there, and the first lane of its class.
func (fl *flows) under(h route.Header) (*route.Design, route.Header, fabric.Lane) {
	p := fl.packet(h)
	if p.kind < 0 {
		return fl.first, p.header, 0
	}
	return fl.kinds[p.kind].routing, p.header, fabric.Lane(fl.kinds[p.kind].class * fl.first.Lanes())
}

func (fl *flows) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	routing, h, first := fl.under(h)
	before := len(buf)
	from.Lane %= fabric.Lane(routing.Lanes())
	buf = routing.Next(buf, at, from, h)
	for i := before; i < len(buf); i++ {
		buf[i].Lane += first
	}
	return buf
}

func (fl *flows) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	routing, h, _ := fl.under(h)
	return routing.Explain(at, h)
}

func (fl *flows) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	under, h, first := fl.under(h)
	if under.Plan == nil {
		return buf
	}
	before := len(buf)
	from.Lane %= fabric.Lane(under.Lanes())
	buf = under.Opened(buf, at, from, h)
	for i := before; i < len(buf); i++ {
		buf[i][0].Lane += first
		buf[i][1].Lane += first
	}
	return buf
}

// marked is fl, with the design beneath it on show if that gives every packet its hops.
// It does not if classes add lanes, or if messages have routes of their own.
func (fl *flows) marked() route.Routing {
	if fl.Lanes() > fl.first.Lanes() || fl.byMessage {
		return fl
	}
	inWhole := func(h route.Header) route.Header { return fl.packet(h).header }
	return &narrowed.Routing{Routing: fl, Whole: fl.first, InWhole: inWhole}
}

// reply is [route.Messages.Causes] for flows of which some get a reply.
func (fl *flows) reply(buf []route.Batch, request route.Header) []route.Batch {
	reply := fl.packet(request).answer
	if reply == noReply {
		return buf
	}
	header := route.Header{Dest: fl.packets[reply].header.Dest, Tag: reply}
	return append(buf, route.Batch{Headers: []route.Header{header}})
}
