package infiniband

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// anyPort is tables that a switch may leave for any port that a rule allows. It may pick
// by a hash or anew for each packet, so a proof cannot count on a blocked packet's choosing again.
type anyPort struct {
	tables  *route.Forwarding
	whole   *fabric.Fabric // the network before any damage
	allowed []channelSet   // by the destination's router
}

// channelSet has a bit for each channel of the whole network.
type channelSet []uint64

func (s channelSet) add(c fabric.ChannelID)      { s[c/64] |= 1 << (c % 64) }
func (s channelSet) has(c fabric.ChannelID) bool { return s[c/64]>>(c%64)&1 != 0 }

// Adaptive widens tables by the rule "min-hop", or "up-down" from some roots. The ports are those of
// the network f before any damage, as the tables are: a switch avoids its own dead ports, and knows of no others.
func Adaptive(
	ctx context.Context, tables *route.Forwarding, f *fabric.Fabric, rule string, roots []fabric.RouterID,
) (*route.Design, error) {
	r := &anyPort{tables: tables, whole: f, allowed: make([]channelSet, len(f.Routers()))}
	d := route.DesignOf(tables).WithRouting(r)
	d.Hashing = route.Hashed
	d.HasRows = false
	d.Scope.Covers += "; a packet may take its table's port, or any port on a shortest path"

	// Under min-hop every channel counts as leading down, so that no path is ruled out.
	paths := newUpDownPaths(f)
	if rule == "up-down" {
		paths.orient(roots)
		d.Scope.Covers += " that goes up and then down"
		d.Scope.Assume("up is %s, and between equals toward the lower GUID", upText(roots))
	}

	for _, t := range f.Terminals() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.allowed[t.Router] == nil {
			r.allowed[t.Router] = paths.firstChannelsTo(t.Router)
		}
	}
	return d, nil
}

func upText(roots []fabric.RouterID) string {
	if roots == nil {
		return "away from the switches that have hosts"
	}
	return fmt.Sprintf("toward the switches of %s", option.Roots)
}

func (r *anyPort) Fabric() *fabric.Fabric { return r.tables.Fabric() }
func (r *anyPort) Lanes() int             { return r.tables.Lanes() }

func (r *anyPort) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return r.tables.Headers(buf, src, dst)
}

// Next gives the table's hop, and then the other allowed ones.
// If the maps drop the packet on any of them, it gives none.
func (r *anyPort) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	before := len(buf)
	buf = r.tables.Next(buf, at, from, h)
	isMulticast := h.Dest == fabric.NoTerminal
	if isMulticast || len(buf) == before {
		return buf
	}

	f := r.Fabric()
	tabled := buf[before].Channel
	allowed := r.allowed[f.Terminals()[h.Dest].Router]
	for c, end := f.Out(at); c < end; c++ {
		port := f.Channels()[c].FromPort
		inWhole, _ := r.whole.AtPort(at, port)
		if c == tabled || !allowed.has(inWhole) {
			continue
		}
		lane, kept := r.laneTo(port, at, from, h)
		if !kept {
			return buf[:before]
		}
		buf = append(buf, route.Over(c, lane))
	}
	return buf
}

// laneTo is the lane on which a packet leaves by a port. It reports false if the maps drop it.
func (r *anyPort) laneTo(out fabric.Port, at fabric.RouterID, from route.Hop, h route.Header) (fabric.Lane, bool) {
	if r.tables.LaneMap == nil {
		return 0, true
	}
	return r.tables.LaneMap.Lane(at, from.InPort(r.Fabric()), out, route.Level(h.Tag%limits.Levels))
}
