package fabric

import (
	"fmt"
	"slices"
)

// MaxWeight is the most that a channel may weigh.
const MaxWeight = 1_000_000_000

// Length is the weight of c, or 1 if it has none.
func (c Channel) Length() uint32 { return max(1, c.Weight) }

// IsWeighted reports whether some channels weigh more than others.
func (f *Fabric) IsWeighted() bool {
	return slices.ContainsFunc(f.channels, func(c Channel) bool { return c.Length() != f.channels[0].Length() })
}

// WithWeightFault is f for a topology whose weights make no lengths, as those of a drawing need not.
func (f *Fabric) WithWeightFault(fault error) *Fabric {
	with := *f
	with.weightFault = fault
	return &with
}

// WeightFault is the error of WithWeightFault, or nil. A routing that goes by weights must return it.
func (f *Fabric) WeightFault() error { return f.weightFault }

func (f *Fabric) checkWeights() error {
	for _, c := range f.channels {
		if c.Weight > MaxWeight {
			return fmt.Errorf("the channel at port %d of router %q weighs %d; the most is %d",
				c.FromPort, f.routers[c.From].Name, c.Weight, MaxWeight)
		}
	}
	return nil
}
