package infiniband

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/option"
)

// Options chooses the traffic, and supplies what the files do not state.
type Options struct {
	// SwitchLIDs makes the switches senders and receivers too.
	SwitchLIDs bool
	// Multicast tables count whenever they are given.
	// Multicast demands that there are some, and UnicastOnly leaves them out.
	Multicast, UnicastOnly bool
	// IgnoreAbsent accepts that ports named by the tables have left the topology.
	IgnoreAbsent bool
	// LMC is that of every host. SL is that of paths for which no file has one. Nil states nothing.
	LMC, SL, MulticastSL *int
	// SLToVL is the map of every port. A list shorter than 16 repeats.
	SLToVL []int
	// AdaptiveRouting is "", "off", or a rule of Adaptive.
	AdaptiveRouting string
	// AggregationHosts counts the aggregation nodes as hosts.
	AggregationHosts bool
}

func (opt Options) check() error {
	if opt.UnicastOnly && (opt.Multicast || opt.MulticastSL != nil) {
		return fmt.Errorf("%s leaves multicast out, so it takes no %s", option.UnicastOnly, option.MulticastSL)
	}
	if opt.SLToVL != nil && (len(opt.SLToVL) == 0 || len(opt.SLToVL) > limits.Levels) {
		return fmt.Errorf("%s takes 1 to %d lanes, not %d", option.SLToVL, limits.Levels, len(opt.SLToVL))
	}

	type bounded struct {
		name  option.Name
		value *int
		most  int
	}
	numbers := []bounded{
		{name: option.LMC, value: opt.LMC, most: maxLMC},
		{name: option.SL, value: opt.SL, most: limits.Levels - 1},
		{name: option.MulticastSL, value: opt.MulticastSL, most: limits.Levels - 1},
	}
	for _, lane := range opt.SLToVL {
		numbers = append(numbers, bounded{name: option.SLToVL, value: &lane, most: dropLane})
	}
	for _, n := range numbers {
		if n.value != nil && (*n.value < 0 || *n.value > n.most) {
			return fmt.Errorf("%s takes 0 to %d, not %d", n.name, n.most, *n.value)
		}
	}
	return nil
}
