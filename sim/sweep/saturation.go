package sweep

import (
	"math"
	"slices"
)

// findSaturation bisects the sweep's own loads, which are measured anyway, and
// then the multiples of precision between the two that are left.
func findSaturation(loads []float64, precision float64, stable func(load float64) (bool, error)) (*Saturation, error) {
	s := new(Saturation)
	loads = slices.DeleteFunc(slices.Clone(loads), func(load float64) bool { return load == 0 || load == 1 })
	if err := s.narrow(append(loads, 1), stable); err != nil {
		return nil, err
	}
	var between []float64
	for k := 1.0; k*precision < s.Above; k++ {
		if load := math.Round(k*precision*1e9) / 1e9; load > s.Load && load < s.Above {
			between = append(between, load)
		}
	}
	return s, s.narrow(between, stable)
}

func (s *Saturation) narrow(loads []float64, stable func(load float64) (bool, error)) error {
	for len(loads) > 0 {
		middle := len(loads) / 2
		switch ok, err := stable(loads[middle]); {
		case err != nil:
			return err
		case ok:
			s.Load = loads[middle]
			loads = loads[middle+1:]
		default:
			s.Above = loads[middle]
			loads = loads[:middle]
		}
	}
	return nil
}
