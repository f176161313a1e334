package provoke

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/sendable"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// chains are the packets of a protocol's cycle, with all that must be sent to bring them about. The evidence leaves
// that out for a packet that comes from a sink's room, or that only stands ahead of another in a send queue.
type chains struct {
	starters []sendable.Packet // those that hosts send unprompted
	wanted   map[sendable.Packet]bool
}

func traceChains(ctx context.Context, design *route.Design, cycle []verify.Step) (*chains, error) {
	// A packet that has no cause here is sent unprompted.
	causeOf := map[sendable.Packet]*sendable.Packet{}
	err := sendable.Walk(ctx, design, func(p sendable.Packet, cause *sendable.Packet) {
		if _, known := causeOf[p]; !known {
			causeOf[p] = cause
		}
	})
	if err != nil {
		return nil, err
	}

	c := &chains{wanted: map[sendable.Packet]bool{}}
	for _, step := range cycle {
		for _, p := range packetsIn(design.Fabric(), step.Packet) {
			for link := &p; link != nil && !c.wanted[*link]; link = causeOf[*link] {
				c.wanted[*link] = true
				if causeOf[*link] == nil {
					c.starters = append(c.starters, *link)
				}
			}
		}
	}
	return c, nil
}

// packetsIn lists those that a piece of evidence names.
func packetsIn(f *fabric.Fabric, evidence check.Packet) []sendable.Packet {
	last := firstOf(evidence)
	packets := []sendable.Packet{last}
	for _, onward := range evidence.Then {
		last = sendable.Packet{Source: route.Batch{Port: onward.Port}.Sender(f, last.Dest), Header: onward.Header}
		packets = append(packets, last)
	}
	if evidence.Sibling != nil {
		packets = append(packets, sendable.Packet{Source: last.Source, Header: evidence.Sibling.Header})
	}
	return packets
}

// pinnedMessages lets a host choose a wanted packet wherever it may.
func (c *chains) pinnedMessages(design *route.Design) *route.Messages {
	pinned := *design.Messages
	pinned.WithClasses = nil
	pinned.Causes = func(buf []route.Batch, h route.Header) []route.Batch { return c.pinnedEffects(buf, design, h) }

	pinned.Multicasts = slices.Clone(pinned.Multicasts)
	for i, multicast := range pinned.Multicasts {
		hostOf := func(h route.Header) int { return int(design.Fabric().FirstPort(h.Dest)) }
		isSettled := map[int]bool{}
		c.markSettled(isSettled, multicast.Source, multicast.Headers, hostOf)
		pinned.Multicasts[i].Headers = c.keepWanted(isSettled, multicast.Source, multicast.Headers, hostOf)
	}
	return &pinned
}

func (c *chains) pinnedEffects(buf []route.Batch, design *route.Design, cause route.Header) []route.Batch {
	f := design.Fabric()
	before := len(buf)
	buf = design.Messages.Causes(buf, cause)
	batches := buf[before:]

	isSettled := map[int]bool{}
	for _, batch := range batches {
		c.markSettled(isSettled, batch.Sender(f, cause.Dest), batch.Headers, design.Messages.Kind)
	}
	if len(isSettled) == 0 {
		return buf
	}
	for i, batch := range batches {
		batches[i].Headers = c.keepWanted(isSettled, batch.Sender(f, cause.Dest), batch.Headers, design.Messages.Kind)
		batches[i].Number = 0
	}
	return buf
}

// choiceOf numbers the sets of headers among which a host picks one.
type choiceOf func(route.Header) int

// markSettled marks the choices that have a wanted packet among some headers.
func (c *chains) markSettled(isSettled map[int]bool, src fabric.TerminalID, headers []route.Header, choice choiceOf) {
	for _, h := range headers {
		if c.wanted[sendable.Packet{Source: src, Header: h}] {
			isSettled[choice(h)] = true
		}
	}
}

// keepWanted copies headers, without the unwanted ones of the choices that are settled.
func (c *chains) keepWanted(
	isSettled map[int]bool, src fabric.TerminalID, headers []route.Header, choice choiceOf,
) []route.Header {
	return slices.DeleteFunc(slices.Clone(headers), func(h route.Header) bool {
		return isSettled[choice(h)] && !c.wanted[sendable.Packet{Source: src, Header: h}]
	})
}
