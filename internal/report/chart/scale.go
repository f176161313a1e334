package chart

import (
	"math"
	"slices"
	"strconv"
)

// scale is an axis that has been fitted to its values.
type scale struct {
	low, high float64
	log       bool
	ticks     []float64
}

// least is the smallest value that an axis is fitted to.
const least = 1e-9

// fit leaves room above the largest value.
func (a Axis) fit(values []float64, room float64) scale {
	values = slices.DeleteFunc(values, func(v float64) bool { return v < least })
	slices.Sort(values)
	if len(values) == 0 {
		values = []float64{1}
	}
	s := scale{high: values[len(values)-1] * room, log: a.Log}
	if a.Max > least {
		s.high = a.Max
	}
	s.ticks = evenTicks(s.high)
	if a.Log {
		s.low, s.high = values[0]/1.15, s.high*1.15
		s.ticks = logTicks(slices.Compact(values), s.low, s.high)
	}
	return s
}

// share is how far along the axis a value lies: 0 at its start or below, and 1 at its end.
func (s scale) share(value float64) float64 {
	value = max(value, s.low)
	if s.log {
		return math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return value / s.high
}

// evenTicks are at most seven, at a step of 1, 2 or 5 times a power of ten.
func evenTicks(top float64) (ticks []float64) {
	step := math.Pow10(int(math.Floor(math.Log10(top))) - 1)
	for _, factor := range []float64{2, 2.5, 2, 2} {
		if top/step >= 7 {
			step *= factor
		}
	}
	for k := 0.0; k*step <= top; k++ {
		ticks = append(ticks, k*step)
	}
	return ticks
}

// logTicks are the values themselves if they are few and whole, and else round ones.
func logTicks(values []float64, low, high float64) []float64 {
	if len(values) > 9 || slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		values = nil
		for power := int(math.Floor(math.Log10(low))); math.Pow10(power) < high; power++ {
			values = append(values, math.Pow10(power))
			if high < 2000*low {
				values = append(values, 2*math.Pow10(power), 5*math.Pow10(power))
			}
		}
	}
	return slices.DeleteFunc(values, func(v float64) bool { return v < low || v > high })
}

// spell writes a value without an exponent, to so many significant digits or to all before its decimal point.
func spell(value float64, digits int) string {
	if value >= math.Pow10(digits-1) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
