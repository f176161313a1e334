package traffic

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Flows narrows a network's traffic to a list of requests and their replies.
func Flows(ctx context.Context, list *List, network Network) (*route.Design, error) {
	if len(list.Rows) == 0 {
		return nil, list.errNothingSent()
	}
	classes, err := layOut(list, network)
	if err != nil {
		return nil, err
	}
	all := &flows{list: list, fabric: network.Fabric(), effectOf: map[sentReply]int32{}}
	listed := all.listedPairs
	if list.Beside {
		listed = nil
	}
	beneath, err := network.Routing(ctx, "", listed)
	if err != nil {
		return nil, err
	}

	// Each class is a kind.
	var kinds []kind
	for class := range classes.classes {
		kinds = append(kinds, kind{routing: beneath, class: class, handling: route.Handling{SendQueue: class}})
	}
	all.routing, err = newRouting(list, classes, kinds)
	if err != nil {
		return nil, err
	}
	if err := all.addRows(); err != nil {
		return nil, err
	}
	all.describe("flows", len(all.sent))

	hasReplies := len(all.effects) > 0
	switch {
	case !hasReplies && list.Beside:
		return beneath, nil // the flows add nothing
	case !hasReplies:
		return all.design(nil), nil
	}
	all.stated.Covers += ", with replies that depend on their requests"
	return all.design(&route.Messages{OnlyReplies: true}), nil
}

// flows adds requests and their replies to a routing.
type flows struct {
	*routing
	list     *List
	fabric   *fabric.Fabric
	effectOf map[sentReply]int32 // the effect that is just that packet
}

// sentReply is the number of a reply, and its route.Batch.Port.
type sentReply struct {
	number int32
	port   int
}

// rowPairs yields each two different terminals of a row, with the row's place in the list.
func (f *flows) rowPairs(yield func(int, Pair) bool) {
	for i, row := range f.list.Rows {
		for _, src := range row.Src {
			for _, dst := range row.Dst {
				if src != dst && !yield(i, Pair{src, dst}) {
					return
				}
			}
		}
	}
}

// listedPairs yields those of the flows and their replies, some perhaps twice.
func (f *flows) listedPairs(yield func(Pair) bool) {
	for i, ends := range f.rowPairs {
		if !f.fabric.Joins(ends[0], ends[1]) {
			continue
		}
		if !yield(ends) {
			return
		}
		for _, back := range f.waysBack(&f.list.Rows[i], ends) {
			if !yield(back) {
				return
			}
		}
	}
}

// waysBack lists the pairs of ports between which a reply may go: those that the row names, or else any of its hosts'.
func (f *flows) waysBack(row *Row, request Pair) []Pair {
	src, dst := request[0], request[1]
	switch {
	case !row.HasReply:
		return nil
	case f.fabric.HasPlainHosts():
		return []Pair{{dst, src}}
	}
	named := joinedPairs(f.fabric, portsAmong(f.fabric, dst, row.Dst), portsAmong(f.fabric, src, row.Src))
	if named != nil {
		return named
	}
	return joinedPairs(f.fabric, f.fabric.PortsOf(dst), f.fabric.PortsOf(src))
}

func (f *flows) addRows() error {
	for i, ends := range f.rowPairs {
		if err := f.add(&f.list.Rows[i], ends[0], ends[1]); err != nil {
			return f.list.ErrorAt(i, "%w", err)
		}
	}
	if len(f.sent) == 0 {
		return f.list.errNothingSent()
	}
	return nil
}

// add numbers a request for each reply that it may get.
func (f *flows) add(row *Row, src, dst fabric.TerminalID) error {
	if !f.fabric.Joins(src, dst) {
		return checkJoined(f.fabric, src, dst, row.Src, row.Dst)
	}
	ways := f.waysBack(row, Pair{src, dst})
	if row.HasReply && ways == nil {
		if err := checkJoined(f.fabric, dst, src, f.fabric.PortsOf(dst), f.fabric.PortsOf(src)); err != nil {
			return err
		}
	}
	if ways == nil {
		return f.addRequest(row, src, dst, noEffect)
	}

	for _, back := range ways {
		replies, err := f.number(nil, back[0], back[1], f.numberOf(row.Reply, ""), noEffect)
		if err != nil {
			return err
		}
		for _, reply := range replies {
			effect := f.replyEffect(sentReply{number: reply, port: route.PortOf(f.fabric, back[0])})
			if err := f.addRequest(row, src, dst, effect); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *flows) addRequest(row *Row, src, dst fabric.TerminalID, effect int32) error {
	ends := Pair{src, dst}
	sent, err := f.number(f.sent[ends], src, dst, f.numberOf(row.Class, ""), effect)
	if err != nil {
		return err
	}
	f.sent[ends] = sent
	return nil
}

// replyEffect finds or adds the effect that is one reply.
func (f *flows) replyEffect(reply sentReply) int32 {
	if effect, known := f.effectOf[reply]; known {
		return effect
	}

	header := route.Header{Dest: f.packets[reply.number].header.Dest, Tag: reply.number}
	effect := int32(len(f.effects))
	f.effects = append(f.effects, []route.Batch{{Headers: []route.Header{header}, Port: reply.port}})
	f.effectOf[reply] = effect
	return effect
}
