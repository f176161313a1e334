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

	weakest := slices.Index(paths, slices.Min(paths))
	paths[weakest] = -barred / 2 // a gain that no assignment passes up
	return assign(ctx, paths, count)
}

// unassigned is the partner of a row or a column that has none yet.
const unassigned = -1

// assignment gives each row of a square matrix a column of its own, at the least total cost.
type assignment struct {
	n               int
	cost            []int32
	columnOf, rowOf []int
	price           []int64 // by column; with it, no edge of the search has a negative length

	// The search for one row's augmenting path.
	distance []int64 // by column
	cameFrom []int   // by column: a row
	columns  []int   // those that are not settled come first
}

// assign solves it by shortest augmenting paths, in O(n³).
func assign(ctx context.Context, cost []int32, n int) ([]int, error) {
	a := &assignment{
		n:        n,
		cost:     cost,
		columnOf: slices.Repeat([]int{unassigned}, n),
		rowOf:    slices.Repeat([]int{unassigned}, n),
		price:    make([]int64, n),
		distance: make([]int64, n),
		cameFrom: make([]int, n),
		columns:  make([]int, n),
	}
	for row := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		a.augment(a.nearestFreeColumn(row))
	}
	return a.columnOf, nil
}

// nearestFreeColumn is Dijkstra's search from a row that has no column. It brings the prices up to date.
func (a *assignment) nearestFreeColumn(row int) int {
	for c := range a.n {
		a.columns[c] = c
		a.distance[c] = math.MaxInt64
	}

	open := a.n
	offset := int64(0) // makes the row's costs distances
	for {
		nearest := a.relax(row, offset, a.columns[:open])
		open--
		a.columns[nearest], a.columns[open] = a.columns[open], a.columns[nearest]
		column := a.columns[open]

		row = a.rowOf[column]
		if row == unassigned {
			for _, c := range a.columns[open:] {
				a.price[c] += a.distance[c] - a.distance[column]
			}
			return column
		}
		offset = a.distance[column] - int64(a.cost[row*a.n+column]) + a.price[column]
	}
}

// relax shortens the distances of the open columns by way of a row, and gives
// the place of the nearest among them. Of equals it prefers one that is free.
func (a *assignment) relax(row int, offset int64, open []int) int {
	costs := a.cost[row*a.n:][:a.n]
	nearest := 0
	for i, c := range open {
		d := offset + int64(costs[c]) - a.price[c]
		if d < a.distance[c] {
			a.distance[c] = d
			a.cameFrom[c] = row
		}
		best := a.distance[open[nearest]]
		if a.distance[c] < best || a.distance[c] == best && a.rowOf[c] == unassigned {
			nearest = i
		}
	}
	return nearest
}

// augment moves each row on the path to a free column one column on.
func (a *assignment) augment(column int) {
	for column != unassigned {
		row := a.cameFrom[column]
		previous := a.columnOf[row]
		a.rowOf[column] = row
		a.columnOf[row] = column
		column = previous
	}
}
