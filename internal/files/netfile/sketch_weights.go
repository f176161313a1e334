package netfile

import (
	"math"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file turns the weights of a file into whole numbers, so that equally light paths come out exactly equal.

// statedWeight is a weight as a file has it. Without a text, it is 1.
type statedWeight struct {
	text string
	line int
	// omittedAt, unless 0, is a line that names the same direction of the cable without a weight.
	omittedAt int
}

// restated is w once a later line has named its direction again.
func (w statedWeight) restated(later statedWeight) statedWeight {
	switch {
	case later.text == "" && w.text != "":
		w.omittedAt = later.line
		return w
	case later.text != "" && w.text == "":
		later.omittedAt = w.line
	}
	return later
}

// weigh gives the channels their weights, unless those are all alike. Graphviz has other uses for the attribute,
// so an error is not the file's. It only rules out the routings that go by weights.
func (s *sketch) weigh(channels []fabric.Channel, stated []statedWeight) error {
	values := make([]float64, len(stated))
	for i, weight := range stated {
		value, err := s.parseWeight(weight)
		if err != nil {
			return err
		}
		values[i] = value
	}
	if !slices.ContainsFunc(values, func(value float64) bool { return value != values[0] }) {
		return nil
	}

	scale, isExact := wholeScale(values)
	if lightest := slices.Min(values); lightest*scale < 0.5 {
		return textio.Errorf(s.file, stated[slices.Index(values, lightest)].line,
			"the weight %v is too small to be added to others of up to %v, as nine digits are kept",
			lightest, slices.Max(values))
	}
	for i, value := range values {
		channels[i].Weight = uint32(math.Round(value * scale))
	}

	textio.Notef(s.from, "gives cables weights, which only the routings shortest and ecmp go by")
	if !isExact {
		textio.Notef(s.from, "has weights that are rounded to nine digits of the largest")
	}
	return nil
}

// The range of a weight, within which any two can be scaled without overflow.
const (
	leastWeight = 1e-100
	mostWeight  = 1e100
)

func (s *sketch) parseWeight(weight statedWeight) (float64, error) {
	if weight.text == "" {
		return 1, nil
	}
	value, err := strconv.ParseFloat(weight.text, 64)
	isInRange := value >= leastWeight && value <= mostWeight
	if err != nil || !isInRange {
		return 0, textio.Errorf(s.file, weight.line,
			"the lightest paths need weights that are numbers above 0, and this cable has %.40q", weight.text)
	}
	if weight.omittedAt != 0 && value != 1 {
		return 0, textio.Errorf(s.file, weight.omittedAt, "line %d gives this cable the weight %v, so "+
			"here it could have that or 1; state the weight in both places", weight.line, value)
	}
	return value, nil
}

// wholeScale is the least power of ten that makes all values whole, or else the greatest that keeps them in range.
func wholeScale(values []float64) (scale float64, isExact bool) {
	largest := slices.Max(values)
	power := 0
	for largest*math.Pow10(power) > fabric.MaxWeight {
		power--
	}
	for ; ; power++ {
		scale = math.Pow10(power)
		isExact = !slices.ContainsFunc(values, func(value float64) bool { return !isNearlyWhole(value * scale) })
		if isExact || largest*math.Pow10(power+1) > fabric.MaxWeight {
			return scale, isExact
		}
	}
}

// isNearlyWhole allows for decimal fractions having no exact binary form.
func isNearlyWhole(x float64) bool {
	const tolerance = 1e-14
	return math.Abs(x-math.Round(x)) <= x*tolerance
}
