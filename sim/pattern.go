package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Pattern names synthetic traffic. Some take arguments behind colons, as in
// "shift:3". Only working routers with terminals are counted, in their order.
type Pattern string

const (
	// Uniform draws from all terminals, the sender included.
	Uniform Pattern = "uniform"
	// NextRouter draws from the terminals of the next router.
	NextRouter Pattern = "next-router"
	// Shift, as "shift:K", draws from the terminals K routers on.
	Shift Pattern = "shift"
	// Neighbor draws from the terminals of the router one step further in every dimension.
	Neighbor Pattern = "neighbor"
	// Tornado is Neighbor with ⌈k/2⌉−1 steps in a dimension of k routers.
	Tornado Pattern = "tornado"
	// NextGroup draws from the terminals of the next group of a Dragonfly.
	NextGroup Pattern = "next-group"
	// Shuffle rotates the bits of the terminal's number to the left.
	Shuffle Pattern = "shuffle"
	// Complement sends from terminal t of T to T−1−t.
	Complement Pattern = "complement"
	// Transpose lays the terminals out in a square, and swaps row and column.
	Transpose Pattern = "transpose"
	// BitReversal reverses the bits of the terminal's number.
	BitReversal Pattern = "bit-reversal"
	// Permutation pairs the terminals at random, by the seed.
	Permutation Pattern = "permutation"
	// RouterPermutation gives each router another to send to, by the seed.
	RouterPermutation Pattern = "router-permutation"
	// HotSpot, as "hotspot:SHARE:TERMINAL", sends that share of the packets (0.1
	// if not stated) to that terminal (the first), and the rest uniformly.
	HotSpot Pattern = "hotspot"
	// Worst is the permutation of routers that leaves a table the fewest paths:
	// its weakest pair, and the least total for the others. Under a Scheme it
	// is NextRouter.
	Worst Pattern = "worst"
)

// Patterns lists the patterns by name.
func Patterns() []Pattern {
	return []Pattern{Uniform, NextRouter, Shift, Complement, Transpose, BitReversal, Permutation, RouterPermutation, HotSpot, Worst, Neighbor, Tornado, NextGroup, Shuffle}
}

// parse takes any letter case, and underscores for hyphens as BookSim has them.
func (p Pattern) parse() (name Pattern, args []string, err error) {
	parts := strings.SplitN(string(cmp.Or(p, Uniform)), ":", 3)
	parts[0] = strings.ReplaceAll(strings.ToLower(parts[0]), "_", "-")
	name = Pattern(strings.Replace(parts[0], "neighbour", "neighbor", 1))
	args = parts[1:]
	switch {
	case !slices.Contains(Patterns(), name):
		return "", nil, fmt.Errorf("unknown traffic %q: use one of %v", p, Patterns())
	case name == Shift && len(args) != 1:
		return "", nil, errors.New("shift traffic needs a number of routers, as in shift:3")
	case name != HotSpot && name != Shift && len(args) > 0:
		return "", nil, fmt.Errorf("traffic %q has more arguments than %s takes", p, name)
	}
	return name, args, nil
}

// targets lists each terminal's destinations, among those that the design lets it send to.
func (n *network) targets(ctx context.Context, class Class, seed uint64) (targets [][]target, err error) {
	if class.Matrix != nil {
		targets, err = class.Matrix.targets(n)
	} else {
		targets, err = n.patternTargets(ctx, class.Traffic, seed)
	}
	if err != nil || n.listed == nil {
		return targets, err
	}
	return targets, n.keepListed(ctx, targets, class.Matrix == nil)
}

func (n *network) patternTargets(ctx context.Context, pattern Pattern, seed uint64) ([][]target, error) {
	name, args, err := pattern.parse()
	if err != nil {
		return nil, err
	}
	stream := newRandom(seed, patternStream)
	switch name {
	case Uniform:
		return n.fromAll(target{span: span{first: 0, count: n.hosts}, upTo: wholeShare}), nil
	case HotSpot:
		return n.hotSpot(args)
	case NextGroup:
		return n.nextGroup()
	case NextRouter, Shift, RouterPermutation, Worst, Neighbor, Tornado:
		to, err := n.permuteRouters(ctx, name, args, rand.New(&stream))
		if err != nil {
			return nil, err
		}
		targets := make([][]target, n.terminals())
		for g, from := range n.groups {
			shared := []target{{span: n.groups[to[g]], upTo: wholeShare}}
			for i := range from.count {
				targets[from.first+i] = shared
			}
		}
		return targets, nil
	}
	to, err := permuteTerminals(name, int(n.hosts), rand.New(&stream))
	if err != nil {
		return nil, err
	}
	targets := make([][]target, n.terminals())
	for t := range int(n.hosts) {
		targets[t] = []target{{span: span{first: int32(to(t)), count: 1}, upTo: wholeShare}}
	}
	return targets, nil
}

func (n *network) fromAll(shared ...target) [][]target {
	targets := make([][]target, n.terminals())
	for t := range n.hosts {
		targets[t] = shared
	}
	return targets
}

func (n *network) hotSpot(args []string) ([][]target, error) {
	if len(args) == 0 {
		args = []string{"0.1"}
	}
	share, err := strconv.ParseFloat(args[0], 64)
	if err != nil || !(share >= 0 && share <= 1) {
		return nil, fmt.Errorf("a hot spot's share of the packets is from 0 to 1, not %q", args[0])
	}
	hot, known := span{first: 0, count: 1}, true
	if len(args) > 1 {
		hot, known = n.directory(false, args[1:]).find(args[1])
	}
	if !known || hot.first >= n.hosts {
		return nil, fmt.Errorf("a hot spot is the name or the number of a terminal that receives, not %q", args[1])
	}
	return n.fromAll(target{span: hot, upTo: uint64(share * wholeShare)}, target{span: span{first: 0, count: n.hosts}, upTo: wholeShare}), nil
}

// grid gives coordinates to the routers that have hosts. Where none are known they stand in one line.
func (n *network) grid() fabric.Grid {
	if n.hasGrid() {
		return n.fabric.Grid()
	}
	return fabric.Grid{Dimensions: []int{len(n.groups)}}
}

// hasGrid reports whether the routers that have hosts fill a grid.
func (n *network) hasGrid() bool {
	if n.fabric == nil {
		return false
	}
	g := n.fabric.Grid()
	return g.Dimensions != nil && g.Size() == len(n.groups) && (g.Places == nil || len(g.Places) == len(n.groups) && !slices.Contains(g.Places, fabric.NoPlace))
}

func (n *network) nextGroup() ([][]target, error) {
	grid := n.grid()
	if !grid.Grouped {
		return nil, errors.New("next-group traffic needs the groups of a Dragonfly or a Megafly")
	}
	targets := make([][]target, n.terminals())
	size := grid.Dimensions[1]
	for g, from := range n.groups {
		next := n.groups[(g/size+1)%grid.Dimensions[0]*size:][:size]
		shared := []target{{span: span{first: next[0].first, count: next[size-1].first + next[size-1].count - next[0].first}, upTo: wholeShare}}
		for i := range from.count {
			targets[from.first+i] = shared
		}
	}
	return targets, nil
}

// stepAlong moves every router along every dimension.
func (n *network) stepAlong(name Pattern) []int {
	grid := n.grid()
	to := make([]int, len(n.groups))
	if !n.mesh && !n.hasGrid() && !route.IsFullMesh(n.fabric) {
		n.notef("the network has no coordinates that its hosts fill, so %s traffic takes its routers to stand in one ring, in their order", name)
	}
	if name == Tornado && slices.Max(grid.Dimensions) <= 2 {
		n.notef("tornado traffic moves no step in a dimension of two routers, so no packet leaves its router")
	}
	groupAt := make([]int, len(to))
	for g := range to {
		groupAt[grid.Place(fabric.RouterID(g))] = g
	}
	for g := range to {
		from := grid.Place(fabric.RouterID(g))
		place := 0
		stride := 1
		for _, size := range slices.Backward(grid.Dimensions) {
			by := map[Pattern]int{Neighbor: 1, Tornado: (size+1)/2 - 1}[name]
			place = place + (from/stride+by)%size*stride
			stride = stride * size
		}
		to[g] = groupAt[place]
	}
	return to
}

// permuteRouters maps the groups of hosts onto each other.
func (n *network) permuteRouters(ctx context.Context, name Pattern, args []string, chance *rand.Rand) ([]int, error) {
	count, by := len(n.groups), 1
	order := make([]int, count)
	for g := range order {
		order[g] = g
	}
	switch {
	case name == Neighbor || name == Tornado:
		return n.stepAlong(name), nil
	case name == Worst && !n.mesh && !route.IsFullMesh(n.fabric):
		return nil, errors.New("the worst permutation is known only for a full mesh")
	case name == Worst && n.table != nil:
		return n.worstPermutation(ctx)
	case name == RouterPermutation:
		order = chance.Perm(count)
	case name == Shift:
		var err error
		if by, err = strconv.Atoi(args[0]); err != nil {
			return nil, fmt.Errorf("a shift is a whole number of routers, not %q", args[0])
		}
	}
	to := make([]int, count)
	for i, g := range order {
		to[g] = order[(i+by%count+count)%count]
	}
	return to, nil
}

func permuteTerminals(name Pattern, count int, chance *rand.Rand) (func(int) int, error) {
	switch name {
	case Complement:
		return func(t int) int { return count - 1 - t }, nil
	case Transpose:
		side := int(math.Sqrt(float64(count)))
		if side*side != count {
			return nil, fmt.Errorf("transpose traffic needs a square number of terminals, not %d", count)
		}
		return func(t int) int { return t%side*side + t/side }, nil
	case BitReversal, Shuffle:
		if count&(count-1) != 0 {
			return nil, fmt.Errorf("%s traffic needs a power of two of terminals, not %d", name, count)
		}
		if name == Shuffle {
			return func(t int) int { return 2*t%count + 2*t/count }, nil
		}
		return func(t int) int { return int(bits.Reverse32(uint32(t)) >> (32 - bits.Len(uint(count-1)))) }, nil
	}
	order := chance.Perm(count)
	return func(t int) int { return order[t] }, nil
}
