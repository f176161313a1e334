package report

import (
	"fmt"
	"math"
	"slices"
)

const (
	mostBins     = 32
	roomForBins  = 6 // at least, so that a lone bar does not fill the picture
	mostBinTicks = 8
	// narrowestBin is the width below which values count as all the same.
	narrowestBin = 1e-3

	// Heights in the units of the SVG. Even one cell among a million gets a bar that can be seen.
	tallestBar  = 110
	shortestBar = 1.5
)

type histogram struct {
	Across, Counted string // what the axes show
	Most            int    // in one bin
	Bars            []bar
	Ticks           []mark
}

type bar struct {
	X, Width, Height float64
	Title            string
}

// histogram is nil for a matrix without values.
func (m matrix) histogram(across, counted string) *histogram {
	values := m.valueRange()
	if values.isEmpty() {
		return nil
	}
	bins, width := values.bins()
	counts := make([]int, bins)
	m.each(func(_, _ int, value float64) {
		bin := min(int((value-values.low)/width), bins-1)
		counts[bin]++
	})

	h := &histogram{Across: across, Counted: counted, Most: slices.Max(counts)}
	pitch := pictureWidth / float64(max(bins, roomForBins))
	binsATick := divideUp(bins, mostBinTicks)
	for bin, count := range counts {
		from := number(values.low + float64(bin)*width)
		if count > 0 {
			h.Bars = append(h.Bars, bar{
				X:      tenths(float64(bin) * pitch),
				Width:  tenths(pitch - 1),
				Height: tenths(max(shortestBar, tallestBar*float64(count)/float64(h.Most))),
				Title:  fmt.Sprintf("from %s: %s %s", from, number(count), counted),
			})
		}
		if bin%binsATick == 0 {
			h.Ticks = append(h.Ticks, mark{X: tenths((float64(bin) + 0.5) * pitch), Text: from})
		}
	}
	return h
}

// bins divides the range. Whole numbers get bins of a whole width, so that each bin has as many of them.
func (r valueRange) bins() (count int, width float64) {
	span := r.high - r.low
	width = span / mostBins
	if r.fractions && width >= narrowestBin {
		return mostBins, width
	}
	width = math.Ceil((span + 1) / mostBins)
	return int(span/width) + 1, width
}
