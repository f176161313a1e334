package balance

import (
	"math"
	"slices"
)

// The phases of a search, in the order in which Balanced runs them. Their numbers
// trade load for time, and none bears on soundness. Changing one changes the seeded tables.

// adaptRanks lets routes and ranks adapt to each other. Routes may turn backward
// for a toll that rises from a quarter of a hop to some twenty, and after each batch the
// channels move so as to make the turns in use forward. A turn that stays
// backward gains weight, until it wins its place or its routes give it up.
func (s *search) adaptRanks() {
	const (
		rounds    = 48
		firstToll = hop / 4
		patience  = rounds / 8 // rounds before backward turns gain weight

		// A turn weighs its use times the sum of baseWeight and its bonus.
		baseWeight = 4
		mostBonus  = 1 << 16
	)
	waiting := slices.Clone(s.routed)
	s.random.Shuffle(len(waiting), func(a, b int) { waiting[a], waiting[b] = waiting[b], waiting[a] })
	batch := s.batchSize()
	bonus := make([]int32, s.turns)
	weight := make([]int64, s.turns)
	toll := int64(firstToll)

	for round := 0; round < rounds && s.ctx.Err() == nil; round++ {
		s.priceByLoad()
		s.reroute(waiting[:batch], func(i int) { s.routeCheapest(i, toll) })
		waiting = append(waiting[batch:], waiting[:batch]...)
		toll += toll / 10

		s.eachTurn(func(a, b int32, turn int) {
			staysBackward := round >= patience && s.use[turn] > 0 && !s.ranks.forward(a, b)
			if staysBackward {
				bonus[turn] = min(bonus[turn]+bonus[turn]/2+1, mostBonus)
			}
			weight[turn] = s.use[turn] * int64(baseWeight+bonus[turn])
		})
		s.sift(s.ranks, favouring(weight, s.spanning), s.random)
	}
}

// batchSize is how many targets adaptRanks routes in a round.
func (s *search) batchSize() int {
	const (
		usualBatches = 4       // that make up all targets
		largeBatches = 32      // on a large fabric
		leastWork    = 1 << 16 // channels looked at; a round this small costs next to nothing
	)
	targets := len(s.routed)
	if s.passSize() > largePass {
		return max(1, targets/largeBatches, mediumPass/s.channels())
	}
	cheap := min(targets, leastWork/max(1, s.channels()))
	return max(targets/usualBatches, cheap)
}

// removeBackwardTurns routes every target anew with forward turns only, which makes the forest sound.
func (s *search) removeBackwardTurns() {
	const (
		usualPasses = 3
		largePasses = 1
		doublings   = 6 // gentle prices, since the loads are still far from their end
	)
	shifter := s.newShifter(s.random)
	for range s.passes(usualPasses, largePasses) {
		s.priceByLoad()
		shifter.setTariffs(doublings, 0)
		for _, i := range s.routed {
			s.reroute([]int{i}, func(i int) { s.routeCheapest(i, forwardOnly) })
			shifter.shift(i)
		}
		s.keepIfBest()
		s.shakeRanks()
	}
}

// lowerPeakLoad takes load off the busiest channels, at ever steeper prices.
func (s *search) lowerPeakLoad() {
	const (
		usualPasses    = 8
		largePasses    = 3
		doublingsAPass = 8
	)
	shifter := s.newShifter(s.random)
	for pass := range s.passes(usualPasses, largePasses) {
		if s.done() {
			return
		}
		shifter.setTariffs(float64(doublingsAPass*(pass+1)), 0)
		s.shiftAll(shifter)
	}
}

// anneal goes after the last few paths on the busiest channels, until their load is down to goal.
// In each cycle the noise dies down and the prices grow steeper.
func (s *search) anneal(goal int64) {
	const (
		mostWork   = 3 << 25 // wires looked at
		cycle      = 150     // passes
		mostCycles = 6

		hotNoise      = 300 // in 4096ths: a way that is 7% dearer may be taken
		hotDoublings  = 16
		coldDoublings = 32
	)
	s.startFromBest()
	shifter := s.newShifter(s.random)
	workAPass := max(1, s.passSize()/int(s.lanes))
	passes := min(mostCycles*cycle, mostWork/workAPass)

	for pass := range passes {
		if s.done() || s.best.maxLoad() <= goal {
			return
		}
		// The heat falls from 1 to 0 in each cycle, and the last pass ends one.
		heat := float64((passes-1-pass)%cycle) / float64(min(cycle, passes))
		// The conversion stops some machines from fusing the product, which would round otherwise.
		doublings := coldDoublings - float64((coldDoublings-hotDoublings)*heat)
		shifter.setTariffs(doublings, int64(hotNoise*heat))
		s.shiftAll(shifter)
		shifter.penaliseAbove(s.best.maxLoad() - 1)
	}
}

// shortenPaths takes out the detours that the highest load does not need.
func (s *search) shortenPaths() {
	const (
		usualPasses = 8
		largePasses = 1
	)
	s.startFromBest()
	shifter := s.newShifter(s.random)
	shifter.setFlatTariffs()

	hopsBefore := int64(math.MaxInt64)
	for range s.passes(usualPasses, largePasses) {
		hops := sum(s.load)
		if hops >= hopsBefore {
			return
		}
		hopsBefore = hops
		s.shiftAll(shifter)
	}
}

// shiftAll improves every tree once.
func (s *search) shiftAll(shifter *shifter) {
	for _, i := range s.routed {
		if s.ctx.Err() == nil {
			shifter.shift(i)
		}
	}
	s.keepIfBest()
	s.shakeRanks()
}

// shakeRanks moves the channels at random, as far as the turns in use allow. That opens other turns.
func (s *search) shakeRanks() {
	if s.use == nil {
		return // the ranks are fixed
	}
	s.sift(s.ranks, favouring(slices.Clone(s.use), s.spanning), s.random)
}
