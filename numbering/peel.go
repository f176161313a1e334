package numbering

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// peel takes the routers out one at a time. Each sends some channels below all
// that remain and the others above, in the share that its allowance of illegal
// detours pays for.
func peel(n int) []int32 {
	ranks := slices.Repeat([]int32{mesh.Absent}, n*n)
	allowance := slices.Repeat([]int{(n - 1) * (n - 2) / 3}, n)
	left := make([]int, n)
	for i := range left {
		left[i] = i
	}
	for level := range n - 1 {
		price := max(1, len(left)-2)
		v := slices.MinFunc(left, func(a, b int) int {
			return cmp.Compare(offMultiple(allowance[a], price), offMultiple(allowance[b], price))
		})
		left = slices.DeleteFunc(left, func(r int) bool { return r == v })
		slices.SortStableFunc(left, func(a, b int) int { return cmp.Compare(allowance[a], allowance[b]) })
		low := len(left) - min(len(left), max(0, (allowance[v]+price/2)/price))
		for i, c := range left {
			ranks[c*n+v] = int32(3*n - 2*level)
			ranks[v*n+c] = int32(3*n - 2*level + 1)
			allowance[c] -= low
			if i < low {
				ranks[v*n+c] = int32(level)
				allowance[c]++
			}
		}
	}
	return ranks
}

func offMultiple(x, of int) int {
	rest := (x%of + of) % of
	return min(rest, of-rest)
}
