package route

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// WithoutVariants is d as hardware that sends none of the headers of [Traits.IsVariant].
// That is less traffic under the same hops, so a proof of d holds for it.
func (d *Design) WithoutVariants() *Design {
	if d.IsVariant == nil {
		return d
	}
	return d.WithRouting(usualHeaders{Routing: d.Routing, isVariant: d.IsVariant})
}

type usualHeaders struct {
	Routing
	isVariant func(Header) bool
}

func (u usualHeaders) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	all := u.Routing.Headers(buf, src, dst)
	usual := slices.DeleteFunc(all[len(buf):], u.isVariant)
	return all[:len(buf)+len(usual)]
}

// VariantsAsHash is d with no variant headers, in which a router may instead treat a packet as under any of their tags.
// It allows all that d does, and its packets can pass to a routing that reads no tag. It is for a routing
// without Messages, whose tags mean the same for every destination.
func (d *Design) VariantsAsHash(ctx context.Context) *Design {
	if d.IsVariant == nil {
		return d
	}
	tags := map[int32]bool{}
	for _, h := range d.Packets(ctx) {
		tags[h.Tag] = true
	}

	hashed := d.WithRouting(anyTag{Routing: d.WithoutVariants().Routing, tags: slices.Sorted(maps.Keys(tags))})
	hashed.Hashing = max(hashed.Hashing, Hashed)
	hashed.IsVariant = nil
	return hashed
}

type anyTag struct {
	Routing
	tags []int32
}

func (a anyTag) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	start := len(buf)
	for _, tag := range a.tags {
		for _, hop := range a.Routing.Next(nil, at, from, Header{Dest: h.Dest, Tag: tag}) {
			if !slices.Contains(buf[start:], hop) {
				buf = append(buf, hop)
			}
		}
	}
	return buf
}
