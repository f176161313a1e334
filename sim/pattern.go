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
	// if not stated) to that terminal (0), and the rest uniformly.
	HotSpot Pattern = "hotspot"
	// Worst is the permutation of routers that leaves a table the fewest paths:
	// its weakest pair, and the least total for the others. Under a Scheme it
	// is NextRouter.
	Worst Pattern = "worst"
)

// Patterns lists the patterns by name.
func Patterns() []Pattern {
	return []Pattern{Uniform, NextRouter, Shift, Complement, Transpose, BitReversal, Permutation, RouterPermutation, HotSpot, Worst}
}

// parse takes any letter case, and underscores for hyphens as BookSim has them.
func (p Pattern) parse() (name Pattern, args []string, err error) {
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(string(cmp.Or(p, Uniform))), "_", "-"), ":")
	name, args = Pattern(parts[0]), parts[1:]
	switch {
	case !slices.Contains(Patterns(), name):
		return "", nil, fmt.Errorf("unknown traffic %q: use one of %v", p, Patterns())
	case name == Shift && len(args) != 1:
		return "", nil, errors.New("shift traffic needs a number of routers, as in shift:3")
	case name == HotSpot && len(args) > 2, name != HotSpot && name != Shift && len(args) > 0:
		return "", nil, fmt.Errorf("traffic %q has more arguments than %s takes", p, name)
	}
	return name, args, nil
}

// targets lists each terminal's destinations.
func (n *network) targets(ctx context.Context, class Class, seed uint64) ([][]target, error) {
	if class.Matrix != nil {
		return class.Matrix.targets(n)
	}
	name, args, err := class.Traffic.parse()
	if err != nil {
		return nil, err
	}
	stream := newRandom(seed, patternStream)
	switch name {
	case Uniform:
		return n.fromAll(target{span{0, n.hosts}, wholeShare}), nil
	case HotSpot:
		return n.hotSpot(args)
	case NextRouter, Shift, RouterPermutation, Worst:
		to, err := n.permuteRouters(ctx, name, args, rand.New(&stream))
		if err != nil {
			return nil, err
		}
		targets := make([][]target, n.terminals())
		for g, from := range n.groups {
			shared := []target{{n.groups[to[g]], wholeShare}}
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
		targets[t] = []target{{span{int32(to(t)), 1}, wholeShare}}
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
	args = append(args, []string{"0.1", "0"}[len(args):]...)
	share, err := strconv.ParseFloat(args[0], 64)
	if err != nil || !(share >= 0 && share <= 1) {
		return nil, fmt.Errorf("a hot spot's share of the packets is from 0 to 1, not %q", args[0])
	}
	hot, err := strconv.Atoi(args[1])
	if err != nil || hot < 0 || hot >= int(n.hosts) {
		return nil, fmt.Errorf("a hot spot is a terminal from 0 to %d, not %q", n.hosts-1, args[1])
	}
	return n.fromAll(target{span{int32(hot), 1}, uint64(share * wholeShare)}, target{span{0, n.hosts}, wholeShare}), nil
}

// permuteRouters maps the groups of hosts onto each other.
func (n *network) permuteRouters(ctx context.Context, name Pattern, args []string, chance *rand.Rand) ([]int, error) {
	count, by := len(n.groups), 1
	order := make([]int, count)
	for g := range order {
		order[g] = g
	}
	switch {
	case name == Worst && !n.mesh:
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
	case BitReversal:
		if count&(count-1) != 0 {
			return nil, fmt.Errorf("bit-reversal traffic needs a power of two of terminals, not %d", count)
		}
		return func(t int) int { return int(bits.Reverse32(uint32(t)) >> (32 - bits.Len(uint(count-1)))) }, nil
	}
	order := chance.Perm(count)
	return func(t int) int { return order[t] }, nil
}
