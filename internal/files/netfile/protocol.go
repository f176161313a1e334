package netfile

import (
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// protocol is flows whose kinds are the rows of a file of messages.
type protocol struct {
	*flows
	messages  []route.Message
	messageOf []int // by row
	batches   []route.Batch
	// effects lists, by packet, the batches that its receiver sends before it takes it.
	effects [][]int32
}

// arrival is a row's message at a host. It is from noReply if none of its causes goes back to the sender.
type arrival struct {
	row      int
	at, from fabric.TerminalID
}

// sending is a row's message from a host: to one of the row's destinations, or else back to the sender.
type sending struct {
	row         int
	src, sender fabric.TerminalID
}

func (p *protocol) design() *route.Design {
	d := p.flows.design()
	d.Messages = &route.Messages{Causes: p.causes, Kinds: p.messages, KindOf: p.kindOf}
	if !p.shared {
		d.Messages.WithClasses = p.withClasses
	}
	return d
}

func (p *protocol) kindOf(h route.Header) int {
	if row := p.packet(h).kind; row >= 0 {
		return p.messageOf[row]
	}
	return -1
}

func (p *protocol) effectsOf(h route.Header) []int32 {
	if h.Tag < 0 { // it is no message
		return nil
	}
	return p.effects[h.Tag]
}

func (p *protocol) causes(buf []route.Batch, h route.Header) []route.Batch {
	for _, batch := range p.effectsOf(h) {
		buf = append(buf, p.batches[batch])
	}
	return buf
}

func (p *protocol) withClasses(class []int) *route.Design {
	with, all := *p, *p.flows
	with.flows = &all
	with.messages = slices.Clone(p.messages)
	all.kinds = slices.Clone(p.kinds)
	all.classes = nil
	for c := range slices.Max(class) + 1 {
		all.classes = append(all.classes, strconv.Itoa(c))
	}
	for m := range with.messages {
		with.messages[m].Class = all.classes[class[m]]
	}
	for row := range all.kinds {
		all.kinds[row].class = class[p.messageOf[row]]
	}
	return with.design()
}
