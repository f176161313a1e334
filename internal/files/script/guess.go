package script

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// An x in Verilog is a free input of its circuit. Synthesis may give it either value, so route is called under each.

// maxGuesses bounds the calls for one packet at one router.
const maxGuesses = 1 << 12

// guess is a value for each free input that one call of route has needed, in the order in which it has.
type guess struct {
	values []bool
	used   int
}

// take gives the next value, which is false at first.
func (g *guess) take() bool {
	if g.used == len(g.values) {
		g.values = append(g.values, false)
	}
	g.used++
	return g.values[g.used-1]
}

// next is the guess that follows in a depth-first search, or nil after the last.
func (g *guess) next() *guess {
	last := len(g.values) - 1
	for last >= 0 && g.values[last] {
		last--
	}
	if last < 0 {
		return nil
	}
	return &guess{values: append(slices.Clone(g.values[:last]), true)}
}

// askUnderEveryGuess gives all the hops that some guess gives, or none if one drops the packet.
func (r *run) askUnderEveryGuess(at *router) ([]route.Hop, error) {
	defer func() { r.guess = nil }()

	var all []route.Hop
	drops := false
	guesses := 0
	for r.guess = new(guess); r.guess != nil; r.guess = r.guess.next() {
		guesses++
		if guesses > maxGuesses {
			return nil, fmt.Errorf("the hops depend on more than %d values of the circuits' x bits; "+
				"give some of those a value", maxGuesses)
		}
		hops, err := r.askRoute(at)
		if err != nil {
			return nil, err
		}

		drops = drops || len(hops) == 0
		r.chooses = r.chooses || len(hops) > 1
		if guesses == 1 {
			all = hops
			continue
		}
		joined := union(all, hops)
		if len(joined) != len(all) || len(joined) != len(hops) {
			r.varies = true
		}
		all = joined
	}

	if drops {
		return nil, nil
	}
	return all, nil
}

func union(hops, more []route.Hop) []route.Hop {
	for _, hop := range more {
		if !slices.Contains(hops, hop) {
			hops = append(slices.Clip(hops), hop)
		}
	}
	return hops
}
