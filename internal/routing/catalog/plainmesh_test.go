package catalog_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// The simulator runs the one, and the verifier proves the other.
func TestByRuleIsTheDesignThatBuildGives(t *testing.T) {
	for _, name := range catalog.RuleNames() {
		for _, routers := range []int{2, 3, 7, 10} {
			f := testenv.Must(fabric.FullMesh(routers, 2))
			built := testenv.Must(catalog.Build(t.Context(), name, catalog.Request{Fabric: f}))
			byRule := testenv.Must(catalog.ByRule(name, routers, 2))
			sameNetwork := reflect.DeepEqual(byRule.Fabric().Channels(), f.Channels()) &&
				reflect.DeepEqual(byRule.Fabric().Terminals(), f.Terminals())
			if !sameNetwork || byRule.Lanes() != built.Lanes() || byRule.Selection != built.Selection {
				t.Fatalf("%s on %d routers: the networks, lanes or selections differ", name, routers)
			}

			for src, h := range built.Packets(t.Context()) {
				if !slices.Equal(byRule.Headers(nil, src, h.Dest), []route.Header{h}) {
					t.Fatalf("%s on %d routers: the headers from %d to %d differ", name, routers, src, h.Dest)
				}
				compareOnward(t, byRule, built, route.AtTerminal(src), h)
			}
		}
	}
}

// compareOnward follows a packet along every way that it may take.
func compareOnward(t *testing.T, got, want *route.Design, from route.Hop, h route.Header) {
	at := from.Router(want.Fabric())
	hops := want.Next(nil, at, from, h)
	if other := got.Next(nil, at, from, h); !slices.Equal(other, hops) {
		t.Fatalf("after %+v, for %+v: got %+v, want %+v", from, h, other, hops)
	}
	for _, hop := range hops {
		if hop.Channel != fabric.NoChannel {
			compareOnward(t, got, want, hop, h)
		}
	}
}
