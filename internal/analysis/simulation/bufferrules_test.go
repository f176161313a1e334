package simulation

import (
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// Run does not verify a Scheme for each run, so this holds what it takes for known to the verifier.
func TestTheKnownBufferRulesOfSchemesAreThoseOfTheirProofs(t *testing.T) {
	for _, scheme := range []sim.Scheme{sim.Minimal, enum.Valiant, enum.UGAL, enum.TERA, enum.Unsafe} {
		for routers := 2; routers <= 17; routers++ {
			c := sim.Defaults()
			c.Scheme = scheme
			c.Routers = routers
			c.Terminals = 1
			c.Packet = 4
			c.FlowControl = route.Wormhole
			known, err := BufferRulesFor(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			design, err := c.Design()
			if err != nil {
				t.Fatal(err)
			}
			proved, err := provedRules(t.Context(), design, route.Wormhole)
			// In the smallest meshes TERA has no cycle, and keeps a rule that it does not need.
			needless := scheme == enum.TERA && routers <= 5 && known.onePacket
			if err != nil || known.onePacket != proved.onePacket && !needless {
				t.Errorf("%s on %d routers: known %+v, proved %+v, %v", scheme, routers, known, proved, err)
			}
		}
	}
}
