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

// A digest ties a certificate to what a routing means, not to the bytes of its
// files. The proofs do not rest on it: they are replayed against the routing.
// What goes into it is part of the certificate format.
type digest struct {
	hash    hash.Hash
	pending []byte
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) words(words ...uint64) {
	for _, w := range words {
		d.pending = binary.LittleEndian.AppendUint64(d.pending, w)
	}
	if len(d.pending) > 1<<14 {
		d.hash.Write(d.pending)
		d.pending = d.pending[:0]
	}
}

func (d *digest) add(values ...int) {
	for _, v := range values {
		d.words(uint64(v))
	}
}

func (d *digest) String() string {
	d.hash.Write(d.pending)
	return fmt.Sprintf("sha256:%x", d.hash.Sum(nil))
}

// SealTable records t as the subject of c.
func (c *Certificate) SealTable(t *route.Table) { c.Subject, c.Ranks = tableDigest(t), ranksDigest(t) }

// SealRouting records r as the subject of c.
func (c *Certificate) SealRouting(ctx context.Context, r route.Routing) (err error) {
	if t := route.TableOf(r); t != nil {
		c.SealTable(t)
		return nil
	}
	c.Subject, err = newWalker(route.DesignOf(r)).digest(ctx)
	return err
}

func tableDigest(t *route.Table) string {
	d := newDigest()
	mask := make([]uint64, t.Words())
	d.add(t.Routers())
	for a := range t.Routers() {
		if t.Failed(a) {
			d.add(-1, a)
		}
		for b := range t.Routers() {
			if t.Linked(a, b) {
				t.Onward(mask, a, b)
				d.add(a*t.Routers() + b)
				d.words(mask...)
			}
		}
	}
	if plan := t.Plan(); plan != nil {
		d.addPlan(plan, func() {
			for link := range t.Routers() * t.Routers() {
				d.add(plan.BufferOf(link/t.Routers(), link%t.Routers()))
			}
		})
	}
	return d.String()
}

func ranksDigest(t *route.Table) string {
	if t.Numbering() == nil {
		return ""
	}
	d := newDigest()
	for _, rank := range t.Numbering().Ranks() {
		d.add(int(rank))
	}
	return d.String()
}

// addWiring covers the cables, and the entries of forwarding tables that no
// packet reaches, which a survey would miss.
func (d *digest) addWiring(r *route.Design) {
	f := r.Fabric()
	d.add(len(f.Routers()), len(f.Channels()), r.Lanes())
	for _, c := range f.Channels() {
		d.add(int(c.From), int(c.FromPort), int(c.To), int(c.ToPort))
	}
	if plan := r.Plan; plan != nil {
		d.addPlan(plan, func() {
			for from, to := range channels(r) {
				d.add(plan.BufferOf(from, to))
			}
		})
	}
	tables := route.ForwardingOf(r)
	for _, host := range f.Hosts() {
		d.add(int(host.Router), int(host.Port))
		for offset := 0; tables != nil && offset < host.Addresses(); offset++ {
			for at := range f.Routers() {
				d.add(int(tables.Port(fabric.RouterID(at), host.Address+fabric.Address(offset))))
			}
		}
	}
}

// digest covers every hop that a packet can take. A reply is followed on from its request, as version 1 has it.
func (w *walker) digest(ctx context.Context) (string, error) {
	d := newDigest()
	d.addWiring(w.Design)
	if w.hashed {
		d.add(-4)
	}
	err := w.survey(ctx, func(starts []position) (queued []position) {
		d.add(int(starts[0].header.Dest))
		w.reach(starts, func(p position, next []position) {
			d.add(len(next), int(p.hop.Terminal))
			for _, q := range next {
				b, _ := w.buffer(q)
				d.add(int(b))
			}
			if p.arrived() && !w.replies {
				queued = append(queued, p)
			}
		})
		return queued
	})
	return d.String(), err
}
