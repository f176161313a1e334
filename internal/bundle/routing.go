package bundle

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file gives the design that the lines of a network stand for.

// CompareHeaders is the order of a bundle's headers. A tag is written as the 32 bits that it has.
func CompareHeaders(a, b route.Header) int {
	return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(uint32(a.Tag), uint32(b.Tag)))
}

// lastAtMost is the last entry whose key is at most this one.
func lastAtMost(entries []Entry, key uint32) (Entry, bool) {
	after := sort.Search(len(entries), func(i int) bool { return entries[i].Key > key })
	if after == 0 {
		return Entry{}, false
	}
	return entries[after-1], true
}

// WayFor is the number of the way that r gives an input.
func (r Rule) WayFor(input uint32) uint32 {
	if exception, isFound := lastAtMost(r.Exceptions, input); isFound && exception.Key == input {
		return exception.Value
	}
	return r.Way
}

func (h *Header) isSentBy(src fabric.TerminalID) bool {
	i := sort.Search(len(h.Senders), func(i int) bool { return h.Senders[i].Last >= src })
	return i < len(h.Senders) && h.Senders[i].First <= src
}

// Terminals lists those of some runs.
func Terminals(runs []Run) []fabric.TerminalID {
	var all []fabric.TerminalID
	for _, run := range runs {
		for t := run.First; t <= run.Last; t++ {
			all = append(all, t)
		}
	}
	return all
}

// routing is a Network as a check.Flat.
type routing struct {
	network *Network
	// firstHeader has, at dst+1, the number of the first header for dst or any later terminal.
	firstHeader []int
	traits      route.Traits
	batches     []route.Batch
}

func newRouting(n *Network) *routing {
	r := &routing{network: n, firstHeader: make([]int, len(n.Fabric.Terminals())+2)}
	for _, h := range n.Headers {
		r.firstHeader[h.Dest+2]++
	}
	for i := 1; i < len(r.firstHeader); i++ {
		r.firstHeader[i] += r.firstHeader[i-1]
	}

	r.traits = route.Traits{Hashing: n.Hashing, OnlyWormhole: n.OnlyWormhole, Plan: n.Plan}
	if len(r.headersFor(fabric.NoTerminal)) > 0 {
		r.traits.Groups = func(buf []route.Header, src fabric.TerminalID) []route.Header {
			return r.Headers(buf, src, fabric.NoTerminal)
		}
	}
	if n.Plan != nil {
		r.traits.Opened = r.opened
	}
	if n.HasQueues {
		r.addMessages()
	}
	return r
}

func (r *routing) addMessages() {
	n := r.network
	for i, batch := range n.Batches {
		port := route.PortOf(n.Fabric, batch.Sender)
		r.batches = append(r.batches, route.Batch{Number: int32(i + 1), Headers: n.headersOf(batch), Port: port})
	}

	messages := &route.Messages{Causes: r.causes, HandlingOf: r.handlingOf}
	for _, copies := range n.Multicasts {
		packet := route.Multicast{Source: copies.Sender, Headers: n.headersOf(copies)}
		messages.Multicasts = append(messages.Multicasts, packet)
	}
	if !slices.ContainsFunc(n.Headers, func(h Header) bool { return h.Flits != 1 }) {
		messages.Longest = 1
	}
	r.traits.Messages = messages
}

func (n *Network) headersOf(batch Batch) []route.Header {
	headers := make([]route.Header, len(batch.Headers))
	for i, number := range batch.Headers {
		headers[i] = n.Headers[number].Header
	}
	return headers
}

func (r *routing) headersFor(dst fabric.TerminalID) []Header {
	if dst < fabric.NoTerminal || int(dst) >= len(r.network.Fabric.Terminals()) {
		return nil
	}
	return r.network.Headers[r.firstHeader[dst+1]:r.firstHeader[dst+2]]
}

// unlisted stands for a header that the network lacks. Nobody sends it, and every router drops it.
var unlisted Header

func (r *routing) find(h route.Header) *Header {
	headers := r.headersFor(h.Dest)
	i := sort.Search(len(headers), func(i int) bool { return uint32(headers[i].Tag) >= uint32(h.Tag) })
	if i == len(headers) || headers[i].Tag != h.Tag {
		return &unlisted
	}
	return &headers[i]
}

func (r *routing) Fabric() *fabric.Fabric { return r.network.Fabric }
func (r *routing) Lanes() int             { return r.network.Lanes }
func (r *routing) Describe() route.Traits { return r.traits }

func (r *routing) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	for _, h := range r.headersFor(dst) {
		if h.isSentBy(src) {
			buf = append(buf, h.Header)
		}
	}
	return buf
}

func (r *routing) Sends(src fabric.TerminalID, h route.Header) bool { return r.find(h).isSentBy(src) }

func (r *routing) SentTo(dst fabric.TerminalID) iter.Seq2[route.Header, []fabric.TerminalID] {
	return func(yield func(route.Header, []fabric.TerminalID) bool) {
		for _, h := range r.headersFor(dst) {
			if len(h.Senders) > 0 && !yield(h.Header, Terminals(h.Senders)) {
				return
			}
		}
	}
}

func (r *routing) way(at fabric.RouterID, from route.Hop, h route.Header) Way {
	n := r.network
	run, hasRule := lastAtMost(r.find(h).Routes, uint32(at))
	if !hasRule {
		return Way{}
	}
	input := uint32(from.InPort(n.Fabric))*uint32(n.Lanes) + uint32(from.Lane)
	return n.Ways[n.Rules[run.Value].WayFor(input)]
}

// hopBy reports false for a port without a cable.
func (r *routing) hopBy(at fabric.RouterID, output uint32) (route.Hop, bool) {
	lanes := uint32(r.network.Lanes)
	port := fabric.Port(min(output/lanes, uint32(fabric.NoPort)))
	channel, terminal := r.network.Fabric.AtPort(at, port)
	hop := route.Hop{Channel: channel, Terminal: terminal, Lane: fabric.Lane(output % lanes)}
	return hop, channel != fabric.NoChannel || terminal != fabric.NoTerminal
}

func (r *routing) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	for _, output := range r.way(at, from, h).Outputs {
		if hop, hasCable := r.hopBy(at, output); hasCable {
			buf = append(buf, hop)
		}
	}
	return buf
}

func (r *routing) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	for _, outputs := range r.way(at, from, h).Opens {
		first, _ := r.hopBy(at, outputs[0])
		if first.Channel == fabric.NoChannel {
			continue
		}
		second, _ := r.hopBy(first.Router(r.Fabric()), outputs[1])
		if second.Channel != fabric.NoChannel {
			buf = append(buf, [2]route.Hop{first, second})
		}
	}
	return buf
}

func (r *routing) causes(buf []route.Batch, h route.Header) []route.Batch {
	for _, number := range r.find(h).Causes {
		buf = append(buf, r.batches[number])
	}
	return buf
}

// handlingOf leaves out IsMulticast, which no argument reads.
func (r *routing) handlingOf(h route.Header) route.Handling {
	found := r.find(h)
	return route.Handling{SendQueue: found.SendQueue, MayOvertake: found.MayOvertake, Flits: found.Flits}
}
