package leantest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// drawn routes round a ring with chords. It keeps to a dateline, but for the stray hops that it draws.
type drawn struct {
	ring  *fabric.Fabric
	lanes int
	seed  uint64
	// adds and replaces are the chances that a packet gets a stray hop beside its own, or in its place.
	adds, replaces float64
}

// The ports of a router. Port 0 has its host.
const (
	onward = iota + 1
	fromBehind
	chord
	fromChord
)

func randomRouting(t *testing.T, r *rand.Rand) *boomgate.Verification {
	size := fabric.RouterID(3 + r.IntN(3))
	var routers []fabric.Router
	var channels []fabric.Channel
	var hosts []fabric.Terminal
	for at := range size {
		routers = append(routers, fabric.Router{Name: fmt.Sprint("r", at)})
		hosts = append(hosts, fabric.Terminal{Name: fmt.Sprint("h", at), Router: at})
		channels = append(channels, fabric.Channel{From: at, FromPort: onward, To: (at + 1) % size, ToPort: fromBehind})
		if r.IntN(2) == 0 {
			far := (at + 2) % size
			channels = append(channels, fabric.Channel{From: at, FromPort: chord, To: far, ToPort: fromChord})
		}
	}

	design := route.DesignOf(drawn{
		ring:     testenv.Must(fabric.New(routers, channels, hosts)),
		lanes:    oneOf(r, 1, 2, 3, 3),
		seed:     r.Uint64(),
		adds:     oneOf(r, 0, 0.1, 0.3, 0.8),
		replaces: oneOf(r, 0, 0, 0.1),
	})
	design.Hashing = oneOf(r, route.NoHash, route.NoHash, route.NoHash, route.Hashed, route.SteadilyHashed)
	return verified(t, boomgate.DesignOf(design), oneOf(r, "", route.CutThrough, route.Wormhole))
}

func (d drawn) Fabric() *fabric.Fabric { return d.ring }

func (d drawn) Lanes() int { return d.lanes }

func (d drawn) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, d.ring, src, dst)
}

func (d drawn) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	goal := d.ring.Terminals()[h.Dest].Router
	if at == goal {
		return append(buf, route.AtTerminal(h.Dest))
	}
	channel, _ := d.ring.AtPort(at, onward)
	own := route.Over(channel, 0)
	if d.lanes > 1 && goal < at {
		own.Lane = 1
	}

	question := uint64(at)<<24 | uint64(from.InPort(d.ring))<<16 | uint64(from.Lane)<<8 | uint64(h.Dest)
	r := rand.New(rand.NewPCG(d.seed, question))
	if other, _ := d.ring.AtPort(at, chord); other != fabric.NoChannel && r.IntN(2) == 0 {
		channel = other
	}
	stray := route.Over(channel, fabric.Lane(max(r.IntN(d.lanes), r.IntN(d.lanes))))
	switch {
	case r.Float64() < d.replaces:
		return append(buf, oneOf(r, []route.Hop{stray}, []route.Hop{route.AtTerminal(fabric.TerminalID(at))}, nil)...)
	case r.Float64() < d.adds:
		return append(buf, slices.Compact([]route.Hop{own, stray})...)
	}
	return append(buf, own)
}
