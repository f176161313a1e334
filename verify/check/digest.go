package check

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// A digest ties a certificate to what a routing means, not to the bytes of its files. No proof rests on it,
// since each is replayed against the routing. What goes into it is part of the certificate format.

// SealTable records t as the subject of c.
func (c *Certificate) SealTable(t *route.Table) {
	c.Subject = tableDigest(t)
	c.Ranks = ranksDigest(t)
}

// SealRouting records a routing as the subject of c.
func (c *Certificate) SealRouting(ctx context.Context, routing route.Routing) error {
	if table := route.TableOf(routing); table != nil {
		c.SealTable(table)
		return nil
	}

	subject, err := routingDigest(ctx, newWalker(route.DesignOf(routing)))
	if err != nil {
		return err
	}
	c.Subject = subject
	return nil
}

// subjectOf is the digest of the table if there is one, and else that of the walker's design.
func subjectOf(ctx context.Context, w *walker, table *route.Table) (string, error) {
	if table != nil {
		return tableDigest(table), nil
	}
	return routingDigest(ctx, w)
}

// These numbers announce the optional parts of a digest. They are negative, as no router, port or count is.
const (
	failedRouterMark = -1
	planMark         = -2
	leaseMark        = -3
	hashedMark       = -4
	lengthMark       = -5
	copiesMark       = -6
	queueMark        = -7
	portMark         = -16
)

// tableDigest covers the links of a table, its legal detours and its plan.
func tableDigest(t *route.Table) string {
	d := newDigest()
	n := t.Routers()
	d.add(n)

	onward := make([]uint64, t.Words())
	for from := range n {
		if t.Failed(from) {
			d.add(failedRouterMark, from)
		}
		for to := range n {
			if t.Linked(from, to) {
				t.Onward(onward, from, to)
				d.add(from*n + to)
				d.addWords(onward...)
			}
		}
	}

	if plan := t.Plan(); plan != nil {
		d.addPackets(plan)
		for from := range n {
			for to := range n {
				d.add(plan.BufferOf(from, to))
			}
		}
		d.addCredits(plan)
	}
	return d.finish()
}

// ranksDigest covers the numbering of a table. It is empty if there is none.
func ranksDigest(t *route.Table) string {
	if t.Numbering() == nil {
		return ""
	}
	d := newDigest()
	for _, rank := range t.Numbering().Ranks() {
		d.add(int(rank))
	}
	return d.finish()
}

// routingDigest covers the network, and every hop that a packet can take.
func routingDigest(ctx context.Context, w *walker) (string, error) {
	// Where a subnet manager runs is no part of the tables, and a file that they are written to does not say it.
	if tables := route.ForwardingOf(w.design); tables != nil && len(tables.Served()) > 0 {
		w = newWalker(route.DesignOf(tables.WithServed()))
	}

	d := newDigest()
	d.addChannels(w.design)
	d.addHosts(w.design)
	if w.design.IsHashed() {
		d.add(hashedMark)
	}

	walk := w.walkRoundTrips(func(p position, next []position) ([]position, error) {
		d.add(len(next), int(p.hop.Terminal))
		for _, q := range next {
			d.add(int(w.number(q)))
		}
		return next, nil
	})
	err := w.eachSentHeader(ctx, newAgenda(), func(starts []position) ([]position, error) {
		d.add(int(starts[0].header.Dest))
		d.addHandling(w.design, starts[0])
		return walk(starts)
	})
	return d.finish(), err
}

// addHandling covers what a packet has beyond the queue of its class and any length.
func (d *digest) addHandling(design *route.Design, start position) {
	messages := design.Messages
	if messages == nil || messages.HandlingOf == nil {
		return
	}
	if flits := messages.Flits(start.header); flits != 0 {
		d.add(lengthMark, flits)
	}
	handling := messages.Handling(start.header)
	if handling.IsMulticast {
		d.add(copiesMark)
	}
	if kind := messages.Kind(start.header); kind >= 0 && messages.Kinds[kind].Queue != "" {
		d.add(queueMark, handling.SendQueue)
	}
}

// addChannels covers the cables, and the plan for their buffers.
func (d *digest) addChannels(design *route.Design) {
	f := design.Fabric()
	d.add(len(f.Routers()), len(f.Channels()), design.Lanes())
	for _, c := range f.Channels() {
		d.add(int(c.From), int(c.FromPort), int(c.To), int(c.ToPort))
	}

	if plan := design.Plan; plan != nil {
		d.addPackets(plan)
		for from, to := range channelEnds(design) {
			d.add(plan.BufferOf(from, to))
		}
		d.addCredits(plan)
	}
}

// addHosts covers where each host is, and its ports where those say who sends to whom.
// It also covers the host's entries in any forwarding tables, since a walk misses those that no packet reaches.
func (d *digest) addHosts(design *route.Design) {
	f := design.Fabric()
	tables := route.ForwardingOf(design)
	for id, host := range f.Hosts() {
		d.add(int(host.Router), int(host.Port))
		if !f.JoinsAll() {
			d.add(portMark, int(host.Way), int(f.PortsOf(fabric.TerminalID(id))[0]))
		}
		if tables == nil {
			continue
		}
		for offset := range fabric.Address(host.Addresses()) {
			for at := range fabric.RouterID(len(f.Routers())) {
				d.add(int(tables.Port(at, host.Address+offset)))
			}
		}
	}
}

// addPackets opens the part about a plan. The sizes of its buffers follow, and then its credits.
func (d *digest) addPackets(plan *route.Plan) {
	d.add(planMark, plan.Packet)
	for _, letter := range plan.FlowControl {
		d.add(int(letter))
	}
}

func (d *digest) addCredits(plan *route.Plan) {
	for _, r := range plan.Reservations {
		if r.Credits > 0 {
			d.add(int(r.Src), int(r.Via), int(r.Dst), int(r.Credits))
		}
	}
	if plan.Leased() {
		d.add(leaseMark, plan.Lease.Cap)
	}
}

// digest is the SHA-256 of a series of numbers, each as 64 bits with the lowest byte first.
type digest struct {
	hash    hash.Hash
	pending []byte
}

// digestChunk is how many bytes are gathered for the hash, which is slow to take a few at a time.
const digestChunk = 1 << 14

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) add(values ...int) {
	for _, v := range values {
		d.addWords(uint64(v))
	}
}

func (d *digest) addWords(words ...uint64) {
	for _, word := range words {
		d.pending = binary.LittleEndian.AppendUint64(d.pending, word)
	}
	if len(d.pending) > digestChunk {
		d.flush()
	}
}

func (d *digest) flush() {
	d.hash.Write(d.pending)
	d.pending = d.pending[:0]
}

func (d *digest) finish() string {
	d.flush()
	return fmt.Sprintf("sha256:%x", d.hash.Sum(nil))
}
