package report

import "math"

// pictureWidth is that of a heat map or a histogram, as in page.html.
const pictureWidth = 400.0

// matrix has a value in some of its cells. It is drawn as a heat map, or as a histogram.
type matrix struct {
	rows, columns         int
	rowName, columnName   string
	rowLabel, columnLabel func(int) string // nil numbers them
	at                    func(row, column int) (float64, bool)
	// lowIsWorst makes merged cells show their lowest value, and not their highest: the worst must stay visible.
	lowIsWorst bool
}

func (m matrix) each(visit func(row, column int, value float64)) {
	for row := range m.rows {
		for column := range m.columns {
			if value, ok := m.at(row, column); ok {
				visit(row, column, value)
			}
		}
	}
}

// valueRange is what the values of a matrix span.
type valueRange struct {
	low, high float64
	fractions bool // some value is no whole number
}

func (r valueRange) isEmpty() bool { return r.low > r.high }

func (m matrix) valueRange() valueRange {
	r := valueRange{low: math.Inf(1), high: math.Inf(-1)}
	m.each(func(_, _ int, value float64) {
		r.low = min(r.low, value)
		r.high = max(r.high, value)
		if value != math.Trunc(value) {
			r.fractions = true
		}
	})
	return r
}

func divideUp(a, b int) int { return (a + b - 1) / b }
