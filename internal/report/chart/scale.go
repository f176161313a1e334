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

const (
	// least is the smallest value that an axis is fitted to. Anything below counts as 0.
	least = 1e-9
	// logPadding keeps the first and last points of a logarithmic axis off its ends.
	logPadding = 1.15

	// More ticks than these would crowd their labels.
	mostEvenTicks = 7
	mostLogTicks  = 9
	// widestFineRange is the ratio of an axis's ends up to which it has room for 2 and 5 between powers of ten.
	widestFineRange = 2000
)

// fit ends the axis at headroom times the largest value, unless it has a Max.
func (a Axis) fit(values []float64, headroom float64) scale {
	values = slices.DeleteFunc(values, func(v float64) bool { return v < least })
	slices.Sort(values)
	if len(values) == 0 {
		values = []float64{1}
	}
	high := values[len(values)-1] * headroom
	if a.Max > least {
		high = a.Max
	}
	if !a.Log {
		return scale{high: high, ticks: evenTicks(high)}
	}

	low := values[0] / logPadding
	high *= logPadding
	return scale{low: low, high: high, log: true, ticks: logTicks(slices.Compact(values), low, high)}
}

// share is how far along the axis a value lies: 0 at its start or below, and 1 at its end.
func (s scale) share(value float64) float64 {
	value = max(value, s.low)
	if s.log {
		return math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return value / s.high
}

// evenTicks have a step of 1, 2 or 5 times a power of ten.
func evenTicks(top float64) []float64 {
	step := math.Pow10(int(math.Floor(math.Log10(top))) - 1)
	for _, factor := range []float64{2, 2.5, 2, 2} { // to 2, 5, 10 and 20 times the first step
		if top/step >= mostEvenTicks {
			step *= factor
		}
	}

	var ticks []float64
	for k := 0.0; k*step <= top; k++ {
		ticks = append(ticks, k*step)
	}
	return ticks
}

// logTicks are the values themselves if they are few and whole, and else round ones.
func logTicks(values []float64, low, high float64) []float64 {
	ticks := values
	hasFractions := slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	if len(values) > mostLogTicks || hasFractions {
		ticks = roundLogTicks(low, high)
	}
	return slices.DeleteFunc(ticks, func(v float64) bool { return v < low || v > high })
}

func roundLogTicks(low, high float64) []float64 {
	var ticks []float64
	for exponent := int(math.Floor(math.Log10(low))); math.Pow10(exponent) < high; exponent++ {
		power := math.Pow10(exponent)
		ticks = append(ticks, power)
		if high < widestFineRange*low {
			ticks = append(ticks, 2*power, 5*power)
		}
	}
	return ticks
}

// spell writes a value without an exponent, to so many significant digits or to all before its decimal point.
func spell(value float64, digits int) string {
	if value >= math.Pow10(digits-1) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
