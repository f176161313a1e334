package rules

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

const (
	testLanes = 2
	testTags  = 2
)

// arbitrary is a routing that depends on all that a routing may read: router, input, lane, destination and tag.
type arbitrary struct {
	fabric *fabric.Fabric
	seed   uint64
	// silent, unless it is NoTerminal, sends nothing.
	silent fabric.TerminalID
}

func newArbitrary(t *testing.T, seed uint64) arbitrary {
	t.Helper()
	f, err := fabric.FullMesh(4, 2)
	if err != nil {
		t.Fatal(err)
	}
	return arbitrary{fabric: f, seed: seed, silent: fabric.NoTerminal}
}

func (a arbitrary) Fabric() *fabric.Fabric { return a.fabric }
func (a arbitrary) Lanes() int             { return testLanes }

func (a arbitrary) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if src == a.silent {
		return buf
	}
	return append(buf, route.Header{Dest: dst, Tag: int32(src) % testTags})
}

func (a arbitrary) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if a.fabric.Terminals()[h.Dest].Router == at {
		return append(buf, route.AtTerminal(h.Dest))
	}
	key := uint64(at)<<32 | uint64(from.InPort(a.fabric))<<24 | uint64(from.Lane)<<16 | uint64(h.Dest)<<8 | uint64(h.Tag)
	rng := rand.New(rand.NewPCG(a.seed, key))
	first, end := a.fabric.Out(at)
	for c := first; c < end; c++ {
		if rng.IntN(4) == 0 {
			buf = append(buf, route.Over(c, fabric.Lane(rng.IntN(testLanes))))
		}
	}
	return buf
}

// eachQuestion visits every packet that r sends, at its source and on every lane of every channel.
func eachQuestion(r route.Routing, visit func(from route.Hop, h route.Header)) {
	terminals := fabric.TerminalID(len(r.Fabric().Terminals()))
	for src := range terminals {
		for dst := range terminals {
			if src == dst {
				continue
			}
			h := r.Headers(nil, src, dst)[0]
			visit(route.AtTerminal(src), h)
			for c := range fabric.ChannelID(len(r.Fabric().Channels())) {
				for lane := range fabric.Lane(r.Lanes()) {
					visit(route.Over(c, lane), h)
				}
			}
		}
	}
}

func TestRulesForEveryInputAnswerAsTheRoutingDoes(t *testing.T) {
	for seed := range uint64(10) {
		routing := newArbitrary(t, seed)
		table, err := OnLanes(route.DesignOf(routing), testLanes)
		if err != nil {
			t.Fatal(err)
		}
		eachQuestion(routing, func(from route.Hop, h route.Header) {
			at := from.Router(routing.fabric)
			got := table.Next(nil, at, from, h)
			want := routing.Next(nil, at, from, h)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, from %v with %v: %v, want %v", seed, from, h, got, want)
			}
		})
	}
}

func TestPartialRulesAnswerAsTheRoutingDoesWherePacketsCome(t *testing.T) {
	routing := newArbitrary(t, 1)
	design := route.DesignOf(routing)
	table, err := Of(design)
	if err != nil {
		t.Fatal(err)
	}
	if table.Describe().HasRows {
		t.Error("the table claims to hold for packets that it does not send")
	}

	decisions := 0
	_, err = EachDecision(design, false, func(d Decision) error {
		decisions++
		want := routing.Next(nil, d.At, d.From, d.Header)
		got := table.Next(nil, d.At, d.From, d.Header)
		if !slices.Equal(d.Hops, want) || !slices.Equal(got, want) {
			t.Errorf("%s: shown %v, stored %v, want %v", d.Describe(routing.fabric), d.Hops, got, want)
		}
		return nil
	})
	if err != nil || decisions == 0 {
		t.Errorf("%d decisions, %v", decisions, err)
	}
}

func TestATableKeepsItsHashAndNamesItsSilentPairs(t *testing.T) {
	routing := newArbitrary(t, 1)
	routing.silent = 3
	table, err := Of(&route.Design{Routing: routing, Traits: route.Traits{Hashing: route.SteadilyHashed}})
	if err != nil {
		t.Fatal(err)
	}
	traits := table.Describe()
	if traits.Hashing != route.Hashed || !traits.Scope.OmitsPairs() {
		t.Errorf("the traits are %+v", traits)
	}
}

func TestAnOutputThatLeadsNowhereDropsThePacket(t *testing.T) {
	f := newArbitrary(t, 1).fabric
	table := Table{Network: f}
	cabled := Output{int32(f.Channels()[0].FromPort), 0}
	if hops := table.Hops(nil, 0, 7, []Output{cabled}); len(hops) != 1 {
		t.Errorf("a cabled port gives %v", hops)
	}
	for _, nowhere := range []Output{{99, 0}, {Deliver, 0}} {
		if hops := table.Hops(nil, 0, 7, []Output{cabled, nowhere}); len(hops) != 0 {
			t.Errorf("with %v the hops are %v", nowhere, hops)
		}
	}
}
