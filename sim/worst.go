package sim

import (
	"context"
	"math"
	"slices"
)

// barred is a cost that no assignment pays if it can help it: more than all
// the paths of the largest mesh.
const barred = 1 << 24

// worstPermutation sends the table's weakest pair to each other, and pairs the
// other routers so that they have the fewest paths in all.
func (n *network) worstPermutation(ctx context.Context) ([]int, error) {
	all, err := n.table.Paths(ctx)
	if err != nil {
		return nil, err
	}
	count := len(n.groups)
	paths := make([]int32, count*count)
	for a, from := range n.groups {
		for b, to := range n.groups {
			paths[a*count+b] = int32(all[n.routerOf[to.first]*n.routers+n.routerOf[from.first]])
		}
		paths[a*count+a] = barred
	}
	paths[slices.Index(paths, slices.Min(paths))] = -barred / 2
	return assign(ctx, paths, count)
}

// assign gives each row of a square matrix a column of its own at the least
// total cost, by shortest augmenting paths in O(n³).
func assign(ctx context.Context, cost []int32, n int) ([]int, error) {
	const none = -1
	columnOf := slices.Repeat([]int{none}, n)
	rowOf := slices.Repeat([]int{none}, n)
	price := make([]int64, n)
	distance := make([]int64, n)
	cameFrom := make([]int, n)
	columns := make([]int, n)
	for start := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for c := range n {
			columns[c], distance[c] = c, math.MaxInt64
		}
		// columns[:open] are not settled. offset makes the row's costs distances.
		row := start
		open := n
		offset := int64(0)
		last := none
		for row != none {
			nearest := 0
			for i, c := range columns[:open] {
				if d := offset + int64(cost[row*n+c]) - price[c]; d < distance[c] {
					distance[c], cameFrom[c] = d, row
				}
				if best := distance[columns[nearest]]; distance[c] < best || distance[c] == best && rowOf[c] == none {
					nearest = i
				}
			}
			open--
			last = columns[nearest]
			columns[nearest] = columns[open]
			columns[open] = last
			row = rowOf[last]
			if row != none {
				offset = distance[last] - int64(cost[row*n+last]) + price[last]
			}
		}
		for _, c := range columns[open:] {
			price[c] += distance[c] - distance[last]
		}
		for last != none {
			row = cameFrom[last]
			rowOf[last] = row
			columnOf[row], last = last, columnOf[row]
		}
	}
	return columnOf, nil
}
