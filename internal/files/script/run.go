package script

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

// question is a packet at a router, for the destination in hand.
type question struct {
	at, cameFrom fabric.RouterID
	tag          int32
	lane         int32
}

// unread stands for a field that an answer does not depend on.
const unread = -1 << 31

func (q question) only(read fields) question {
	if read&laneField == 0 {
		q.lane = unread
	}
	if read&cameFromField == 0 {
		q.cameFrom = unread
	}
	if read&tagField == 0 {
		q.tag = unread
	}
	return q
}

// run asks a script about one kind of message, and remembers its answers for one router's hosts at a time.
type run struct {
	*interpreter
	routeJob
	senders map[fabric.TerminalID]map[fabric.TerminalID]bool // by destination, unless AllPairs
	packet  packet
	dst     *router
	answers map[question][]route.Hop
	reads   []fields // the sets that some answer has depended on
	tagsOf  map[fabric.RouterID][]int32
	tally
}

// tabulate spells the script out.
func (s *interpreter) tabulate(job routeJob) (*rules.Table, error) {
	defer s.watchdog.rest()
	r := &run{
		interpreter: s,
		routeJob:    job,
		packet:      packet{net: s.net, message: starlark.String(job.Message)},
		senders:     map[fabric.TerminalID]map[fabric.TerminalID]bool{},
		answers:     map[question][]route.Hop{},
		tagsOf:      map[fabric.RouterID][]int32{},
	}
	for _, pair := range job.Pairs {
		if r.senders[pair[1]] == nil {
			r.senders[pair[1]] = map[fabric.TerminalID]bool{}
		}
		r.senders[pair[1]][pair[0]] = true
	}
	if err := r.countStarts(); err != nil {
		return nil, err
	}
	s.watchdog.line.Store(int64(firstLine(s.route)))
	s.watchdog.allow(r.ownWork())
	s.watchdog.begin(r.starts)
	t, err := rules.Tabulate(context.Background(), r, job.AnyLanes > 0)
	if err != nil {
		return nil, err
	}
	r.noteGaps()
	if s.hashed || s.varies {
		t.Hashing = route.Hashed
	}
	t.Stated = s.scope
	return t, nil
}

// noteGaps withholds a proof if the script tells apart packets of which it has been shown only one kind.
func (r *run) noteGaps() {
	var read fields
	for _, some := range r.reads {
		read |= some
	}
	if read&tagField != 0 && r.tags == nil {
		r.note(route.Caveat{
			Proof:   true,
			Assumed: "packet.tag is always 0",
			Missing: "the script reads packet.tag, and has no function tags",
			Supply:  "Define tags(src, dst), which returns [0] if there is no other tag.",
		})
	}
	r.readsMessage = r.readsMessage || read&messageField != 0
	if read&messageField != 0 && r.Message == "" {
		r.note(route.Caveat{
			Proof:   true,
			Assumed: `packet.message is always ""`,
			Missing: "the script reads packet.message, and no file names messages",
			Supply:  "Give the file of messages too.",
		})
	}
	if r.varies {
		r.assume("each x in a circuit may be 0 or 1, so a packet may be held to any hop that some values give it")
	}
	if r.varies && r.chooses && !r.hashed {
		r.note(route.Caveat{
			Loop:    true,
			Assumed: "a blocked packet does not choose again",
			Missing: "an x in a circuit decides some hops, and no proof then rests on a packet's choice",
			Supply:  "Give each x that a packet can meet a value.",
		})
	}
}

func (r *run) Lanes() int { return max(r.lanes, r.AnyLanes) }

func (r *run) turnTo(dst fabric.TerminalID) {
	if to := r.net.routers[r.Fabric().Terminals()[dst].Router]; to != r.dst {
		r.dst = to
		clear(r.answers)
		clear(r.tagsOf)
	}
}

func (r *run) sends(src, dst fabric.TerminalID) bool {
	return int(max(src, dst)) < len(r.Fabric().Hosts()) && (r.AllPairs || r.senders[dst][src])
}

func (r *run) Headers(buf []route.Header, src, dst fabric.TerminalID) ([]route.Header, error) {
	if !r.sends(src, dst) {
		return buf, nil
	}
	r.turnTo(dst)
	tags, err := r.tagsFrom(r.net.routers[r.Fabric().Terminals()[src].Router])
	for _, tag := range tags {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return buf, err
}

var untagged = []int32{0}

func (r *run) tagsFrom(from *router) (_ []int32, err error) {
	if r.tags == nil || from == r.dst {
		return untagged, nil
	}
	tags, known := r.tagsOf[from.id]
	if !known {
		if tags, err = r.askTags(from); err != nil {
			return nil, r.blame(err, r.tags, fmt.Sprintf("; in tags, from %v to %v", from, r.dst))
		}
		r.tagsOf[from.id] = tags
	}
	return tags, nil
}

func (r *run) askTags(from *router) (tags []int32, err error) {
	answer, err := r.call(r.tags, from, r.dst)
	if err != nil {
		return nil, err
	}
	list, ok := answer.(starlark.Sequence)
	if !ok || list.Len() > maxTags {
		return nil, fmt.Errorf("tags returns a list of up to %d integers, not %s", maxTags, brief(answer))
	}
	for item := range starlark.Elements(list) {
		tag, err := starlark.AsInt32(item)
		if err != nil || tag == unread {
			return nil, fmt.Errorf("a tag is an integer that fits 31 bits, not %s", brief(item))
		}
		tags = append(tags, int32(tag))
	}
	return slices.Compact(slices.Sorted(slices.Values(tags))), nil
}

// brief does not print a container, which may hold itself many times over.
func brief(v starlark.Value) string {
	if _, holdsOthers := v.(starlark.Iterable); holdsOthers {
		return "a " + v.Type()
	}
	return fmt.Sprintf("%.40s", v.String())
}

func (r *run) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) ([]route.Hop, error) {
	r.turnTo(h.Dest)
	if at == r.dst.id {
		return append(buf, route.AtTerminal(h.Dest)), nil
	}
	if err := r.count(at, from, h); err != nil {
		return nil, err
	}
	q := question{at: at, cameFrom: geometry.NoRouter, tag: h.Tag, lane: int32(from.Lane)}
	if from.Channel != fabric.NoChannel {
		q.cameFrom = r.Fabric().Channels()[from.Channel].From
	}
	for _, read := range r.reads {
		if hops, known := r.answers[q.only(read)]; known {
			return append(buf, hops...), nil
		}
	}
	r.packet.question, r.packet.read = q, 0
	hops, err := r.askUnderEveryGuess(r.net.routers[at])
	// Not every input can occur, so a script need not expect them all.
	if err != nil && (r.AnyLanes == 0 || r.watchdog.stopped.Load()) {
		return nil, r.blame(err, r.route, "; "+r.describe(q))
	}
	r.answers[q.only(r.packet.read)] = hops
	if !slices.Contains(r.reads, r.packet.read) {
		r.reads = append(r.reads, r.packet.read)
	}
	return append(buf, hops...), nil
}

func (r *run) describe(q question) string {
	what, way := "a packet", "from its source"
	if r.packet.message != "" {
		what = "the message " + r.packet.message.String()
	}
	if r.tags != nil {
		what += fmt.Sprintf(" with tag %d", q.tag)
	}
	if q.cameFrom != geometry.NoRouter {
		way = fmt.Sprintf("from %v on lane %d", r.net.routers[q.cameFrom], q.lane)
	}
	return fmt.Sprintf("at %v, for %s to %v that came %s", r.net.routers[q.at], what, r.dst, way)
}

func (r *run) askRoute(at *router) (hops []route.Hop, err error) {
	answer, err := r.call(r.route, at, r.dst, &r.packet)
	if err != nil {
		return nil, err
	}
	if one, ok := answer.(*hop); ok {
		answer = starlark.Tuple{one}
	}
	list, ok := answer.(starlark.Indexable)
	if _, isText := answer.(starlark.String); !ok || isText {
		return nil, fmt.Errorf("route returns a list of hops, which is empty to drop the packet, and not %s", brief(answer))
	}
	for i := range list.Len() {
		h, ok := list.Index(i).(*hop)
		if !ok {
			return nil, fmt.Errorf("route returns a list of hops, as in [hop(router)], and this one holds %s", brief(list.Index(i)))
		}
		c := r.channel(r.Fabric(), at, h.to)
		switch over := route.Over(c, fabric.Lane(h.lane)); {
		case c == fabric.NoChannel && r.channel(r.net.whole, at, h.to) != fabric.NoChannel:
			r.assume("a hop of the script over a failed cable is no choice, and a packet that has no other is lost")
		case c == fabric.NoChannel:
			return nil, lineError{line: h.line, error: fmt.Errorf("%v is no neighbour of %v", h.to, at)}
		case uint(h.lane) >= uint(r.lanes):
			return nil, lineError{line: h.line, error: fmt.Errorf("lane %d is out of range, as the script has lanes = %d", h.lane, r.lanes)}
		case !slices.Contains(hops, over):
			hops = append(hops, over)
		}
	}
	return hops, nil
}

func (r *run) channel(f *fabric.Fabric, from, to *router) fabric.ChannelID {
	found := fabric.NoChannel
	for c, end := f.Out(from.id); c < end; c++ {
		if f.Channels()[c].To != to.id {
			continue
		}
		if found != fabric.NoChannel {
			r.assume("where several cables join two routers, the script's hop takes the lowest port")
			break
		}
		found = c
	}
	return found
}
