package flatten

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/route"
)

// kind is a header, and who sends it.
type kind struct {
	header route.Header
	// free may send it at any time. The runs may overlap, and are in no order.
	free []bundle.Run
	// caused send it while another packet waits for that.
	caused []fabric.TerminalID

	// Once it is seen to arrive, causes has the batches that it waits for.
	arrives bool
	causes  []uint32
}

func (k *kind) addFree(src fabric.TerminalID) {
	if last := len(k.free) - 1; last >= 0 && k.free[last].Last == src-1 {
		k.free[last].Last = src
	} else {
		k.free = append(k.free, bundle.Run{First: src, Last: src})
	}
}

// runs is the free senders in few runs, which rise.
func (k *kind) runs() []bundle.Run {
	slices.SortFunc(k.free, func(a, b bundle.Run) int { return cmp.Compare(a.First, b.First) })
	var runs []bundle.Run
	for _, run := range k.free {
		if last := len(runs) - 1; last >= 0 && run.First <= runs[last].Last+1 {
			runs[last].Last = max(runs[last].Last, run.Last)
		} else {
			runs = append(runs, run)
		}
	}
	return runs
}

// sources is all terminals that send it, in rising order.
func (k *kind) sources() []fabric.TerminalID {
	all := append(bundle.Terminals(k.free), k.caused...)
	slices.Sort(all)
	return slices.Compact(all)
}

// batch is packets that are caused together.
type batch struct {
	sender  fabric.TerminalID
	headers []route.Header
}

// traffic is the packets of a design: those that terminals send, and those that others cause.
type traffic struct {
	*walker
	kinds    []*kind // as they were found
	byHeader map[route.Header]*kind
	// batches has those that some packet waits for.
	batches []batch

	// due has sources from which a kind has yet to be followed.
	due []start
	// known has each batch by its content, with its number if a packet waits for it.
	known map[string]uint32
	// hinted finds most of those faster, by their route.Batch.Number.
	hinted map[hint]hintedBatch
}

type start struct {
	*kind
	sources []fabric.TerminalID
}

type hint struct {
	sender fabric.TerminalID
	number int32
}

type hintedBatch struct {
	route.Batch
	number uint32
}

func findTraffic(ctx context.Context, w *walker) (*traffic, error) {
	t := &traffic{
		walker:   w,
		byHeader: map[route.Header]*kind{},
		known:    map[string]uint32{},
		hinted:   map[hint]hintedBatch{},
	}
	for dst := fabric.NoTerminal; int(dst) < len(w.fabric.Terminals()); dst++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.addSentTo(dst)
	}
	if w.design.Messages == nil {
		return t, nil
	}

	for _, packet := range w.design.Messages.Multicasts {
		for _, h := range packet.Headers {
			t.kindOf(h) // its line names even a copy that is never sent
		}
	}
	for h := range w.design.Messages.OwnCopies {
		t.kindOf(h).addFree(h.Dest)
	}
	return t, t.addCaused(ctx)
}

func (t *traffic) kindOf(h route.Header) *kind {
	k := t.byHeader[h]
	if k == nil {
		k = &kind{header: h}
		t.byHeader[h] = k
		t.kinds = append(t.kinds, k)
	}
	return k
}

func (t *traffic) sortedKinds() []*kind {
	compare := func(a, b *kind) int { return bundle.CompareHeaders(a.header, b.header) }
	return slices.SortedFunc(slices.Values(t.kinds), compare)
}

// addSentTo adds what terminals send to dst, or to groups if dst is NoTerminal.
func (t *traffic) addSentTo(dst fabric.TerminalID) {
	if dst == fabric.NoTerminal && t.design.Groups == nil {
		return
	}
	var headers []route.Header
	for src := range fabric.TerminalID(len(t.fabric.Terminals())) {
		switch dst {
		case src:
			continue
		case fabric.NoTerminal:
			headers = t.design.Groups(headers[:0], src)
		default:
			headers = t.design.Headers(headers[:0], src, dst)
		}
		for _, h := range headers {
			t.kindOf(h).addFree(src)
		}
	}
}

// addCaused adds what each kind causes, if it can arrive.
func (t *traffic) addCaused(ctx context.Context) error {
	for _, k := range t.kinds {
		t.due = append(t.due, start{kind: k, sources: k.sources()})
	}
	for len(t.due) > 0 && ctx.Err() == nil {
		next := t.due[0]
		t.due = t.due[1:]
		if err := t.follow(next); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *traffic) follow(s start) error {
	if s.arrives || s.header.Dest == fabric.NoTerminal {
		return nil
	}
	delivers := func(hop route.Hop) bool { return hop.Channel == fabric.NoChannel && hop.Terminal == s.header.Dest }
	err := t.walk(s.header, s.sources, func(c *choice) {
		s.arrives = s.arrives || slices.ContainsFunc(c.hops, delivers)
	})
	if err != nil || !s.arrives {
		return err
	}

	for _, caused := range t.design.Messages.Causes(nil, s.header) {
		sender := caused.Sender(t.fabric, s.header.Dest)
		if sender == fabric.NoTerminal {
			return fmt.Errorf("the host of terminal %d has no port %d to send by", s.header.Dest, caused.Port)
		}
		if len(caused.Headers) == 0 {
			continue
		}
		number := t.numberOf(sender, caused)
		if !caused.Outside {
			s.causes = append(s.causes, number)
		}
	}
	return nil
}

// numberOf adds a batch if it is new. The number of one that waits outside the network means nothing.
func (t *traffic) numberOf(sender fabric.TerminalID, caused route.Batch) uint32 {
	hint := hint{sender: sender, number: caused.Number}
	if seen := t.hinted[hint]; caused.Repeats(seen.Batch) {
		return seen.number
	}

	content := fmt.Append(nil, sender, caused.Outside)
	for _, h := range caused.Headers {
		content = binary.LittleEndian.AppendUint32(content, uint32(h.Dest))
		content = binary.LittleEndian.AppendUint32(content, uint32(h.Tag))
	}
	number, isKnown := t.known[string(content)]
	if !isKnown {
		number = uint32(len(t.batches))
		t.known[string(content)] = number
		t.addBatch(sender, caused)
	}
	t.hinted[hint] = hintedBatch{Batch: caused, number: number}
	return number
}

func (t *traffic) addBatch(sender fabric.TerminalID, caused route.Batch) {
	if !caused.Outside {
		t.batches = append(t.batches, batch{sender: sender, headers: caused.Headers})
	}
	sources := []fabric.TerminalID{sender}
	for _, h := range caused.Headers {
		k := t.kindOf(h)
		if caused.Outside {
			k.addFree(sender)
		} else {
			k.caused = append(k.caused, sender)
		}
		if !k.arrives {
			t.due = append(t.due, start{kind: k, sources: sources})
		}
	}
}
