package flatten

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// direct takes the one channel to a packet's router in a full mesh, on either of two lanes.
type direct struct {
	network *fabric.Fabric
	// delivery gives the lane on which a packet is delivered, by the router that it came from.
	delivery func(from fabric.RouterID) fabric.Lane
}

func newDirect(routers int) direct {
	onLaneZero := func(fabric.RouterID) fabric.Lane { return 0 }
	return direct{network: testenv.Must(fabric.FullMesh(routers, 1)), delivery: onLaneZero}
}

func (d direct) Fabric() *fabric.Fabric { return d.network }
func (d direct) Lanes() int             { return 2 }

func (d direct) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, d.network, src, dst)
}

func (d direct) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if int(at) == int(h.Dest) {
		hop := route.AtTerminal(h.Dest)
		hop.Lane = d.delivery(d.network.Channels()[from.Channel].From)
		return append(buf, hop)
	}
	channel, _ := d.network.AtPort(at, fabric.Port(h.Dest))
	return append(buf, route.Over(channel, 0), route.Over(channel, 1))
}

var byExhaustion = &check.Certificate{Method: proofs.Exhaustion}

func TestADraftThatIsNotTheDesignNeverTakesItsName(t *testing.T) {
	design := route.DesignOf(newDirect(3))
	for want, spoil := range map[string]func(*bundle.Bundle){
		"":                  func(*bundle.Bundle) {},
		"the hops":          func(b *bundle.Bundle) { b.Network.Ways[0].Outputs = b.Network.Ways[0].Outputs[:1] },
		"terminal 2 sends":  func(b *bundle.Bundle) { b.Network.Headers[0].Senders[0].Last = 1 },
		"leaves out buffer": func(b *bundle.Bundle) { b.Evidence.Method = proofs.Order },
		"there is no rule":  func(b *bundle.Bundle) { b.Network.Rules = nil },
	} {
		b := testenv.Must(Bundle(t.Context(), design, byExhaustion))
		spoil(b)
		folder := t.TempDir()
		err := Save(t.Context(), filepath.Join(folder, "proof.bundle"), b, design)
		left := testenv.Must(os.ReadDir(folder))

		isRight := err == nil && len(left) == 1
		if want != "" {
			isRight = err != nil && strings.Contains(err.Error(), want) && len(left) == 0
		}
		if !isRight {
			t.Errorf("got %v and the files %v, want %q", err, left, want)
		}
	}
}

func TestAHeaderHasFewRunsAndSharesItsRules(t *testing.T) {
	const routers = 40
	n := testenv.Must(network(t.Context(), route.DesignOf(newDirect(routers))))
	if len(n.Ways) != routers+1 || len(n.Rules) != routers+1 {
		t.Errorf("there are %d ways and %d rules", len(n.Ways), len(n.Rules))
	}
	for _, h := range n.Headers {
		if len(h.Routes) > 3 || len(h.Senders) > 2 {
			t.Errorf("the header %v has the routes %v and the senders %v", h.Header, h.Routes, h.Senders)
		}
	}
}

func TestWhatABundleCannotHoldIsRefused(t *testing.T) {
	withGap := route.DesignOf(newDirect(3))
	withGap.Scope.Caveats = []route.Caveat{{Assumed: "it is off", Missing: "nothing says whether it is on"}}

	beyondItsLanes := newDirect(3)
	beyondItsLanes.delivery = func(fabric.RouterID) fabric.Lane { return 2 }

	bySource := newDirect(3)
	bySource.delivery = func(from fabric.RouterID) fabric.Lane { return fabric.Lane(from % 2) }
	withQueues := route.DesignOf(bySource)
	withQueues.Messages = &route.Messages{Causes: func(buf []route.Batch, _ route.Header) []route.Batch { return buf }}

	for want, design := range map[string]*route.Design{
		"nothing says whether it is on": withGap,
		"a hop that it does not have":   route.DesignOf(beyondItsLanes),
		"one send queue":                withQueues,
	} {
		if _, err := Bundle(t.Context(), design, byExhaustion); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheSendQueueOfGroupsBecomesTheFirst(t *testing.T) {
	headers := []bundle.Header{
		{Header: route.Header{Dest: fabric.NoTerminal}, SendQueue: 2},
		{Header: route.Header{Dest: 0}, SendQueue: 0},
		{Header: route.Header{Dest: 1}, SendQueue: 1},
		{Header: route.Header{Dest: 2}, SendQueue: 2},
	}
	giveGroupsQueueZero(headers)
	for i, want := range []int{0, 2, 1, 0} {
		if headers[i].SendQueue != want {
			t.Errorf("header %d has the send queue %d, not %d", i, headers[i].SendQueue, want)
		}
	}
}

func TestTheMasksOfAnyNumberingBecomeRanks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, routers := range slices.Repeat([]int{2, 3, 4, 7, 12, 66}, 8) {
		levels := 1 + random.IntN(routers*routers)>>random.IntN(8) // few levels force ties
		ranks := make([]int32, routers*routers)
		for i := range ranks {
			ranks[i] = int32(random.IntN(levels))
			if i/routers == i%routers || random.IntN(10) == 0 {
				ranks[i] = mesh.Absent
			}
		}
		numbered := testenv.Must(route.FromNumbering(testenv.Must(mesh.NewNumbering(routers, ranks)), nil))
		listed := testenv.Must(route.FromDetours(routers, nil, numbered.Linked, numbered.Via))

		found := withNumbering(listed)
		if found.Numbering() == nil || check.SameTable(found, numbered) != nil {
			t.Fatalf("no numbering was found for the ranks %v", ranks)
		}
	}
}

func TestMasksWithoutANumberingStay(t *testing.T) {
	clockwise := func(buf []int, src, dst int) []int {
		if dst == (src+2)%3 {
			return append(buf, (src+1)%3)
		}
		return buf
	}
	table := testenv.Must(route.FromDetours(3, nil, func(_, _ int) bool { return true }, clockwise))
	if withNumbering(table) != table {
		t.Error("a circle of detours has got a numbering")
	}
}
