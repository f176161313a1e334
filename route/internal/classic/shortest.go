package classic

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/forwarding"
)

// equalCost is every shortest path, picked by a hash.
type equalCost struct {
	fabric    *fabric.Fabric
	distances [][]uint16 // by destination, then router
}

// ECMP is every shortest path, picked by a hash.
func ECMP(ctx context.Context, f *fabric.Fabric) (route.Routing, error) {
	if routers := len(f.Routers()); routers*f.Addresses() > forwarding.MaxEntries {
		return nil, fmt.Errorf("shortest paths from %d routers to %d addresses are more than the limit of %d", routers, f.Addresses(), forwarding.MaxEntries)
	}
	r, measure := &equalCost{f, make([][]uint16, len(f.Routers()))}, f.Distances()
	for _, t := range f.Terminals() {
		if r.distances[t.Router] == nil && ctx.Err() == nil {
			r.distances[t.Router] = measure(t.Router)
		}
	}
	return r, ctx.Err()
}

func (r *equalCost) Fabric() *fabric.Fabric { return r.fabric }
func (r *equalCost) Lanes() int             { return 1 }
func (r *equalCost) Hashed() bool           { return true }

func (r *equalCost) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.fabric, src, dst)
}

func (r *equalCost) Next(buf []route.Hop, at fabric.RouterID, _ route.Hop, h route.Header) []route.Hop {
	distance := r.distances[r.fabric.Terminals()[h.Dest].Router]
	if distance[at] == 0 {
		return append(buf, route.AtTerminal(h.Dest))
	}
	for c, end := r.fabric.Out(at); c < end; c++ {
		if distance[r.fabric.Channels()[c].To] == distance[at]-1 {
			buf = append(buf, route.Over(c, 0))
		}
	}
	return buf
}

func (r *equalCost) Ways(buf []fabric.ChannelID, dst fabric.RouterID) []fabric.ChannelID {
	distance, channels := r.distances[dst], r.fabric.Channels()
	for id := range channels {
		if c := &channels[id]; int(distance[c.To])+1 == int(distance[c.From]) {
			buf = append(buf, fabric.ChannelID(id))
		}
	}
	return buf
}

// Shortest is the tables that take, of the shortest paths, the one by the lowest port.
func Shortest(ctx context.Context, f *fabric.Fabric, internal bool) (route.Routing, error) {
	all, err := ECMP(ctx, f)
	if err != nil {
		return nil, err
	}
	tables := route.NewForwarding(f)
	tables.Internal = internal
	var hops []route.Hop
	for at := range fabric.RouterID(len(f.Routers())) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for dst, t := range f.Terminals() {
			if hops = all.Next(hops[:0], at, route.Hop{}, route.Header{Dest: fabric.TerminalID(dst)}); len(hops) == 0 {
				continue
			}
			port := t.Port
			if hops[0].Channel != fabric.NoChannel {
				port = f.Channels()[hops[0].Channel].FromPort
			}
			for offset := range fabric.Address(t.Addresses()) {
				tables.SetPort(at, t.Address+offset, port)
			}
		}
	}
	return tables, nil
}
