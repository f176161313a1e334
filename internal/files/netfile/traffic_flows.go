package netfile

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file makes the traffic of a file of flows. Each class is a kind.

// noReply is the reply class of a flow that gets no answer.
const noReply = -1

// rowPairs yields each two different hosts that a row joins, with the row.
func (fl *flowFile) rowPairs(yield func(*flowRow, pair) bool) {
	for i := range fl.rows {
		row := &fl.rows[i]
		for _, src := range row.src {
			for _, dst := range row.dst {
				if src != dst && !yield(row, pair{src, dst}) {
					return
				}
			}
		}
	}
}

// listedPairs yields those of the flows and their replies, some perhaps twice.
func (fl *flowFile) listedPairs(yield func(pair) bool) {
	for row, ends := range fl.rowPairs {
		if !yield(ends) {
			return
		}
		if row.replyClass != noReply && !yield(pair{ends[1], ends[0]}) {
			return
		}
	}
}

func (fl *flowFile) plainFlows(ctx context.Context) (*route.Design, error) {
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

	all := flows{traffic: fl.newTraffic(kinds), effectOf: map[int32]int32{}}
	for row, ends := range fl.rowPairs {
		if err := all.add(row, ends[0], ends[1]); err != nil {
			return nil, textio.Errorf(fl.name, row.line, "%w", err)
		}
	}
	if len(all.sent) == 0 {
		return nil, fl.Errorf(noFlows)
	}
	all.describe("flows", len(all.sent))

	hasReplies := len(all.effects) > 0
	switch {
	case !hasReplies && fl.beside:
		return routing, nil // the flows add nothing
	case !hasReplies:
		return all.design(nil), nil
	}
	all.stated.Covers += ", with replies that depend on their requests"
	return all.design(&route.Messages{Causes: all.causes, OnlyReplies: true}), nil
}

// flows adds requests and their replies to the traffic.
type flows struct {
	*traffic
	effectOf map[int32]int32 // by the number of a reply: the effect that is just that packet
}

// add numbers a request for each reply that it may get.
func (f flows) add(row *flowRow, src, dst fabric.TerminalID) error {
	if row.replyClass == noReply {
		return f.addRequest(row, src, dst, noEffect)
	}

	replies, err := f.number(nil, dst, src, row.replyClass, noEffect)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		if err := f.addRequest(row, src, dst, f.replyEffect(reply)); err != nil {
			return err
		}
	}
	return nil
}

func (f flows) addRequest(row *flowRow, src, dst fabric.TerminalID, effect int32) error {
	ends := pair{src, dst}
	sent, err := f.number(f.sent[ends], src, dst, row.class, effect)
	if err != nil {
		return err
	}
	f.sent[ends] = sent
	return nil
}

// replyEffect finds or adds the effect that is one reply.
func (f flows) replyEffect(reply int32) int32 {
	if effect, known := f.effectOf[reply]; known {
		return effect
	}

	header := route.Header{Dest: f.packets[reply].header.Dest, Tag: reply}
	batch := int32(len(f.batches))
	f.batches = append(f.batches, route.Batch{Headers: []route.Header{header}})

	effect := int32(len(f.effects))
	f.effects = append(f.effects, []int32{batch})
	f.effectOf[reply] = effect
	return effect
}
