package sim

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAssignmentAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		n := 1 + r.IntN(6)
		cost := make([]int32, n*n)
		for i := range cost {
			cost[i] = r.Int32N(9) - 2
		}
		var least func(row, taken int) int32
		least = func(row, taken int) int32 {
			if row == n {
				return 0
			}
			best := int32(math.MaxInt16)
			for c := range n {
				if taken>>c&1 == 0 {
					best = min(best, cost[row*n+c]+least(row+1, taken|1<<c))
				}
			}
			return best
		}
		total, taken := int32(0), 0
		for row, c := range must(assign(t.Context(), cost, n))(t) {
			total, taken = total+cost[row*n+c], taken|1<<c
		}
		if total != least(0, 0) || taken != 1<<n-1 {
			t.Fatalf("%v: total %d over columns %b, but the least is %d", cost, total, taken, least(0, 0))
		}
	}
}
