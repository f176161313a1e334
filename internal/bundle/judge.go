package bundle

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func reject(format string, args ...any) error {
	return fmt.Errorf("%w: %s", check.ErrRejected, fmt.Sprintf(format, args...))
}

// Judge confirms that the evidence of a bundle, as Read gave it, holds for its design.
// Unless ctx ends, an error wraps check.ErrRejected.
func (b *Bundle) Judge(ctx context.Context) error {
	c := b.Certificate()
	if b.Network != nil {
		if c.Method == check.Order && b.Network.outgrowsPlan() {
			return reject("a header has more flits than the OFC plan allows")
		}
		return check.UnsealedFlat(ctx, c, newRouting(b.Network))
	}

	if err := check.UnsealedTable(ctx, c, b.Mesh.Table); err != nil || c.Method != check.Order {
		return err
	}
	if weakest := CountDetours(b.Mesh.Table); weakest.Guaranteed() < b.Mesh.Detours {
		return reject("router %d has %d legal detours to %d routers, which is less than the claim of %d for each",
			weakest.Router, weakest.Count, weakest.Destinations, b.Mesh.Detours)
	}
	return nil
}

func (n *Network) outgrowsPlan() bool {
	return n.Plan != nil && slices.ContainsFunc(n.Headers, func(h Header) bool { return h.Flits > n.Plan.Packet })
}

// Matches confirms that the flat design is that of a routing, wherever a packet can get to.
// Unless ctx ends, an error wraps check.ErrRejected.
func (b *Bundle) Matches(ctx context.Context, routing route.Routing) error {
	if b.Network != nil {
		return check.SameFlat(ctx, routing, newRouting(b.Network))
	}
	table := route.TableOf(routing)
	if table == nil {
		return reject("the designs differ, as only one is the table of a full mesh")
	}
	return check.SameTable(table, b.Mesh.Table)
}

// Assumptions lists what the files leave unsaid, and what the argument takes for granted of the hardware.
func (b *Bundle) Assumptions() []string {
	var design *route.Design
	if b.Network != nil {
		design = route.DesignOf(newRouting(b.Network))
	} else {
		design = route.DesignOf(b.Mesh.Table)
	}
	return slices.Concat(b.Assumes, b.Evidence.Method.Assumptions(design))
}

// Detours is the legal detours of the working router that has fewest.
type Detours struct {
	Router       int `json:"router"`
	Count        int `json:"count"`
	Destinations int `json:"destinations"`
}

// Guaranteed is the router's average over its destinations, rounded down.
func (d Detours) Guaranteed() int { return d.Count / d.Destinations }

// CountDetours finds the weakest working router of a table.
func CountDetours(t *route.Table) Detours {
	weakest := Detours{Router: -1, Destinations: -1}
	onward := make([]uint64, t.Words())
	for src := range t.Routers() {
		if t.Failed(src) {
			continue
		}
		weakest.Destinations++

		count := 0
		for via := range t.Routers() {
			if t.Linked(src, via) {
				t.Onward(onward, src, via)
				count += countBits(onward)
			}
		}
		if weakest.Router < 0 || count < weakest.Count {
			weakest.Router = src
			weakest.Count = count
		}
	}
	return weakest
}

func countBits(mask []uint64) (count int) {
	for _, word := range mask {
		count += bits.OnesCount64(word)
	}
	return count
}

// Certificate is the evidence as the checker takes it, without a digest.
func (b *Bundle) Certificate() *check.Certificate {
	e := b.Evidence
	c := &check.Certificate{Method: e.Method, Order: e.Order, Moves: e.Moves}
	if e.Method.IsAboutRings() {
		c.Rings = e.Rings
	}
	if b.Mesh != nil {
		if e.Pair != nil {
			c.Packets = []check.Packet{{Source: fabric.TerminalID(e.Pair[0]), Dest: fabric.TerminalID(e.Pair[1])}}
		}
		return c
	}

	c.Packets = b.Network.spellOut(e.Packets)
	c.Others = b.Network.spellOut(e.Others)
	return c
}

// noPort is the route.Batch.Port of a terminal that belongs to another host. The checker finds no sender there.
const noPort = -1

func (n *Network) spellOut(packets []Packet) []check.Packet {
	var all []check.Packet
	for _, p := range packets {
		h := n.Headers[p.Header].Header
		packet := check.Packet{Source: p.Sender, Dest: h.Dest, Tag: h.Tag, Path: p.Path, Holds: p.Holds}
		if p.Sibling != nil {
			packet.Sibling = &check.Sibling{Header: n.Headers[p.Sibling.Header].Header, Path: p.Sibling.Path}
		}
		for _, next := range p.Then {
			port := noPort
			if h.Dest != fabric.NoTerminal && n.Fabric.FirstPort(h.Dest) == n.Fabric.FirstPort(next.Sender) {
				port = route.PortOf(n.Fabric, next.Sender)
			}
			h = n.Headers[next.Header].Header
			packet.Then = append(packet.Then, check.Onward{Header: h, Port: port})
		}
		all = append(all, packet)
	}
	return all
}
