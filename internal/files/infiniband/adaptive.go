package infiniband

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// anyPort is tables that a switch may leave for any port that a rule allows. It may do
// so by a hash, or once for each packet, so nothing is made of a packet's choosing again.
type anyPort struct {
	tables *route.Forwarding
	whole  *fabric.Fabric
	ways   [][]uint64 // by the destination's router: a bit for each channel of the whole
}

// Adaptive widens tables by the rule "min-hop", or "up-down" from some roots. The ports are those of
// the network f before any damage, as the tables are: a switch avoids its own dead ports, and knows of no others.
func Adaptive(ctx context.Context, tables *route.Forwarding, f *fabric.Fabric, rule string, roots []fabric.RouterID) (*route.Design, error) {
	r := &anyPort{tables: tables, whole: f, ways: make([][]uint64, len(f.Routers()))}
	d := route.DesignOf(tables).WithRouting(r)
	d.Hashing = route.Hashed
	d.HasRows = false
	into := make([][]fabric.ChannelID, len(f.Routers()))
	for id, c := range f.Channels() {
		into[c.To] = append(into[c.To], fabric.ChannelID(id))
	}
	isUp := make([]int, len(f.Channels()))
	allowed := "any port on a shortest path"
	if rule == "up-down" {
		isUp = upward(f, roots)
		allowed = "any port on a shortest path that goes up and then down"
		d.Scope.Assume("up is %s, and between equals toward the lower GUID", map[bool]string{true: fmt.Sprintf("toward the switches of %s", option.Roots), false: "away from the switches that have hosts"}[roots != nil])
	}
	d.Scope.Covers += "; a packet may take its table's port, or " + allowed
	for _, t := range f.Terminals() {
		if r.ways[t.Router] == nil && ctx.Err() == nil {
			r.ways[t.Router] = waysTo(f, t.Router, into, isUp)
		}
	}
	return d, ctx.Err()
}

// upward is 1 for each channel that leads up, and 0 for the others.
func upward(f *fabric.Fabric, roots []fabric.RouterID) []int {
	starts, sign := slices.Clone(roots), 1
	for i := 0; roots == nil && i < len(f.Hosts()); i++ {
		starts = append(starts, f.Hosts()[i].Router)
		sign = -1
	}
	depth := slices.Repeat([]int{len(f.Routers())}, len(f.Routers()))
	for _, r := range starts {
		depth[r] = 0
	}
	for ; len(starts) > 0; starts = starts[1:] {
		for c, end := f.Out(starts[0]); c < end; c++ {
			if to := f.Channels()[c].To; depth[to] > depth[starts[0]]+1 {
				depth[to] = depth[starts[0]] + 1
				starts = append(starts, to)
			}
		}
	}
	isUp := make([]int, len(f.Channels()))
	for id, c := range f.Channels() {
		if cmp.Or(sign*(depth[c.To]-depth[c.From]), cmp.Compare(f.Routers()[c.To].GUID, f.Routers()[c.From].GUID)) < 0 {
			isUp[id] = 1
		}
	}
	return isUp
}

// waysTo marks the first channels of each router's shortest paths that never go up after going down.
func waysTo(f *fabric.Fabric, dst fabric.RouterID, into [][]fabric.ChannelID, isUp []int) []uint64 {
	// hops counts, for each router, those of a way that only goes down, and of one that starts upward.
	far := len(f.Routers())
	hops := slices.Repeat([][2]int{{far, far}}, len(f.Routers()))
	hops[dst][0] = 0
	for queue := [][2]int{{int(dst), 0}}; len(queue) > 0; queue = queue[1:] {
		at, onward := queue[0][0], queue[0][1]
		for _, c := range into[at] {
			if from, k := f.Channels()[c].From, isUp[c]; k >= onward && hops[from][k] == far {
				hops[from][k] = hops[at][onward] + 1
				queue = append(queue, [2]int{int(from), k})
			}
		}
	}
	ways := make([]uint64, len(f.Channels())/64+1)
	for id, c := range f.Channels() {
		if rest := slices.Min(hops[c.To][:1+isUp[id]]); rest+1 < far && rest+1 == slices.Min(hops[c.From][:]) {
			ways[id/64] |= 1 << (id % 64)
		}
	}
	return ways
}

func (r *anyPort) Fabric() *fabric.Fabric { return r.tables.Fabric() }
func (r *anyPort) Lanes() int             { return r.tables.Lanes() }

func (r *anyPort) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return r.tables.Headers(buf, src, dst)
}

func (r *anyPort) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	f, before := r.Fabric(), len(buf)
	buf = r.tables.Next(buf, at, from, h)
	if h.Dest == fabric.NoTerminal || len(buf) == before {
		return buf
	}
	ways := r.ways[f.Terminals()[h.Dest].Router]
	for c, end := f.Out(at); c < end; c++ {
		if was, _ := r.whole.AtPort(at, f.Channels()[c].FromPort); ways[was/64]>>(was%64)&1 == 0 || c == buf[before].Channel {
			continue
		}
		lane, kept := fabric.Lane(0), true
		if lanes := r.tables.LaneMap; lanes != nil {
			lane, kept = lanes.Lane(at, from.InPort(f), f.Channels()[c].FromPort, route.Level(h.Tag%route.Levels))
		}
		buf = append(buf, route.Over(c, lane))
		if !kept {
			return buf[:before]
		}
	}
	return buf
}
