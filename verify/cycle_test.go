package verify

import (
	"strconv"
	"testing"

	"github.com/boomgate/boomgate/route"
)

func TestWithoutTheBlamedEntriesNoCycleIsLeft(t *testing.T) {
	const routers = 7
	dropped := map[[2]string]bool{}
	linked := func(a, b int) bool { return (a+1)%routers == b || (b+1)%routers == a }
	ring := newRelation(t, routers, 1, linked, func(at, dst int, _ route.Hop) []move {
		if dropped[[2]string{strconv.Itoa(at), strconv.Itoa(dst)}] {
			return nil
		}
		if (dst-at+routers)%routers <= routers/2 {
			return []move{{(at + 1) % routers, 0}}
		}
		return []move{{(at + routers - 1) % routers, 0}}
	})
	before := mustVerify(t, ring, "")
	for _, entry := range before.Fixes {
		dropped[[2]string{entry.Router, entry.Destination}] = true
	}
	if after := mustVerify(t, ring, ""); before.Tangles != 2 || before.FixCount != 4 || len(after.Cycle) != 0 {
		t.Errorf("%d tangles and %d entries; without those, a cycle of %d", before.Tangles, before.FixCount, len(after.Cycle))
	}
}
