package sweep

import (
	"math"
	"slices"
)

// stabilityTest measures a load, and reports whether the network keeps up with it.
type stabilityTest func(load float64) (bool, error)

// findSaturation bisects the sweep's own loads, which are measured anyway, and
// then the multiples of precision between the two that are left.
func findSaturation(loads []float64, precision float64, isStable stabilityTest) (*Saturation, error) {
	// Load 0 is stable without trying, and load 1 ends the list whether the sweep has it or not.
	own := slices.DeleteFunc(slices.Clone(loads), func(load float64) bool { return load == 0 || load == 1 })
	own = append(own, 1)

	s := new(Saturation)
	if err := s.bisect(own, isStable); err != nil {
		return nil, err
	}
	if err := s.bisect(s.multiplesWithin(precision), isStable); err != nil {
		return nil, err
	}
	return s, nil
}

// multiplesWithin lists the multiples of step that lie strictly within the bracket.
func (s *Saturation) multiplesWithin(step float64) []float64 {
	const scale = 1e9 // rounding to nine places makes 3×0.1 the same load as 0.3
	var loads []float64
	for k := 1.0; k*step < s.Above; k++ {
		load := math.Round(k*step*scale) / scale
		if load > s.Load && load < s.Above {
			loads = append(loads, load)
		}
	}
	return loads
}

// bisect narrows the bracket by rising loads that lie within it.
func (s *Saturation) bisect(loads []float64, isStable stabilityTest) error {
	for len(loads) > 0 {
		middle := len(loads) / 2
		stable, err := isStable(loads[middle])
		if err != nil {
			return err
		}
		if stable {
			s.Load = loads[middle]
			loads = loads[middle+1:]
		} else {
			s.Above = loads[middle]
			loads = loads[:middle]
		}
	}
	return nil
}
