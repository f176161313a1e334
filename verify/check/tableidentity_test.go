package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// numberedPair has two routers, and so no detours under either of its two numberings.
func numberedPair(t *testing.T, there, back int32) *route.Table {
	t.Helper()
	numbering, err := mesh.NewNumbering(2, []int32{mesh.Absent, there, back, mesh.Absent})
	if err != nil {
		t.Fatal(err)
	}
	table, err := route.FromNumbering(numbering, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestACertificateIsTiedToItsTable(t *testing.T) {
	const another = "the certificate was made for another table"
	rising := numberedPair(t, 0, 1)
	falling := numberedPair(t, 1, 0)
	listed := fullMesh{routers: 2}.table(t)
	for _, c := range []struct {
		name            string
		sealed, offered *route.Table
		rejected        string
	}{
		{name: "the same numbering", sealed: rising, offered: rising},
		{name: "another numbering of the same routes", sealed: rising, offered: falling, rejected: another},
		{name: "the numbering spelt out", sealed: rising, offered: listed},
		{name: "a numbering of what was spelt out", sealed: listed, offered: rising},
		{
			name:     "a plan is added",
			sealed:   listed,
			offered:  fullMesh{routers: 2, plan: new(leasing(5))}.table(t),
			rejected: another,
		},
		{name: "a detour is added", sealed: climbing.table(t), offered: circling.table(t), rejected: another},
	} {
		t.Run(c.name, func(t *testing.T) {
			proof := &check.Certificate{Method: check.Order, Order: []route.Buffer{1, 2}}
			proof.SealTable(c.sealed)
			wantOutcome(t, check.Table(t.Context(), proof, c.offered), c.rejected)
			wantOutcome(t, check.Routing(t.Context(), proof, c.offered), c.rejected)
		})
	}
}

func TestRingsOfATableAreNumberedAsInAnyNetwork(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "bubble",
			design: circling,
			method: proofs.Bubble,
			order:  "ab bc ca ...",
			rings:  []string{"ab bc ca"},
		},
		{
			name:   "bubble-drain",
			design: circling,
			method: proofs.BubbleDrain,
			order:  "ab bc ca ...",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "bubble without the ring",
			design:   circling,
			method:   proofs.Bubble,
			order:    "ab bc ca ...",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:    "overlap",
			design:  fullMesh{routers: 4, detours: "abc bca cab abd bda dab"},
			method:  proofs.Overlap,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:  []string{"A>D: ab", "B>A: bd", "D>B: da"},
		},
	})
}

// unrecognised hides what kind of routing it holds.
type unrecognised struct{ route.Routing }

func TestEvidenceAboutARoutedMeshMayNumberItsBuffersInEitherWay(t *testing.T) {
	f, err := fabric.FullMesh(2, 1)
	if err != nil {
		t.Fatal(err)
	}
	shape := multimesh.Shape{Dimensions: []int{2}}
	routed, err := multimesh.New(f, shape, func(multimesh.Submesh) (*mesh.Numbering, error) {
		return numberedPair(t, 0, 1).Numbering(), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	asTable, asNetwork := []route.Buffer{1, 2}, []route.Buffer{0, 1}
	for _, c := range []struct {
		name     string
		sealed   route.Routing
		order    []route.Buffer
		rejected string
	}{
		{name: "as a table", sealed: routed, order: asTable},
		{name: "as a network", sealed: unrecognised{Routing: routed}, order: asNetwork},
		{
			name:     "sealed as a table only",
			sealed:   routed,
			order:    asNetwork,
			rejected: "the order names buffer 0, which does not exist",
		},
		{name: "sealed for another", sealed: line.build(t), order: asNetwork, rejected: anotherRouting},
	} {
		t.Run(c.name, func(t *testing.T) {
			proof := &check.Certificate{Method: check.Order, Order: c.order}
			if err := proof.SealRouting(t.Context(), c.sealed); err != nil {
				t.Fatal(err)
			}
			wantOutcome(t, check.Routing(t.Context(), proof, routed), c.rejected)
		})
	}
}
