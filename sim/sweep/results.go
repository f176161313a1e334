package sweep

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/internal/option"
)

// Results are those of a sweep, or of a part of one.
type Results struct {
	Sweep  string  `json:"sweep"` // a digest of the Plan
	Tasks  int     `json:"tasks"` // of the whole Plan: its points, and its searches for saturation
	Curves []Curve `json:"curves"`
}

// Curve is what has been measured of one Case.
type Curve struct {
	Index int `json:"curve"` // in Plan.Cases
	Setting
	Saturation *Saturation `json:"saturation,omitempty"`
	Points     []Point     `json:"points"` // by rising load
}

// Saturation brackets the load beyond which the network, or one source router,
// falls behind under most seeds.
type Saturation struct {
	Load  float64 `json:"load"`  // the highest load found stable
	Above float64 `json:"above"` // the next one tried, which is not; 0 if even load 1 is stable
}

// Point is one load under all seeds.
type Point struct {
	Load  float64 `json:"load"`
	Probe bool    `json:"probe"` // added by the search for saturation

	// How many runs there were, and how many of them ended in each way.
	Seeds      int `json:"seeds"`
	Saturated  int `json:"saturated"`
	Deadlocked int `json:"deadlocked"`
	Lossy      int `json:"lossy"` // the routing dropped packets

	Figures // means over the seeds
	// CI holds the half-widths of the means' 95% confidence intervals. It is nil with one seed.
	CI *Figures `json:"ci95,omitempty"`
	// Lanes is each lane's mean credits in use on a channel.
	Lanes []float64 `json:"lanes_in_use"`
}

// Stable reports whether at least half of the runs kept up with the load.
func (p Point) Stable() bool { return 2*p.Saturated <= p.Seeds }

// Done counts the tasks whose results are here. The sweep is whole when it equals Tasks.
func (r *Results) Done() int {
	tasks := 0
	for _, c := range r.Curves {
		if c.Saturation != nil {
			tasks++
		}
		for _, p := range c.Points {
			if !p.Probe {
				tasks++
			}
		}
	}
	return tasks
}

// points counts those of all curves, probes included.
func (r *Results) points() int {
	count := 0
	for _, c := range r.Curves {
		count += len(c.Points)
	}
	return count
}

// Failures counts the runs that deadlocked, and those that lost packets.
func (r *Results) Failures() (deadlocked, lossy int) {
	for _, c := range r.Curves {
		for _, p := range c.Points {
			deadlocked += p.Deadlocked
			lossy += p.Lossy
		}
	}
	return deadlocked, lossy
}

// ErrOtherSweep is the error of mixing the results of two plans.
var ErrOtherSweep = fmt.Errorf("the results are of another sweep, with other %s or input files", option.Plural)

// Merge adds another part of the same sweep. Parts may overlap, but must then agree.
func (r *Results) Merge(part *Results) error {
	if part.Sweep != r.Sweep || part.Tasks != r.Tasks {
		return ErrOtherSweep
	}
	for _, c := range part.Curves {
		if err := r.add(c); err != nil {
			return err
		}
	}
	if r.Done() > r.Tasks {
		return fmt.Errorf("there are results of %d tasks, and the sweep has only %d", r.Done(), r.Tasks)
	}
	return nil
}

// findCurve gives the place in Curves that a curve has, or would have.
func (r *Results) findCurve(index int) (int, bool) {
	return slices.BinarySearchFunc(r.Curves, index, func(c Curve, index int) int {
		return cmp.Compare(c.Index, index)
	})
}

// findPoint is the same for Points.
func (c *Curve) findPoint(load float64) (int, bool) {
	return slices.BinarySearchFunc(c.Points, load, func(p Point, load float64) int {
		return cmp.Compare(p.Load, load)
	})
}

// At finds the point of a load.
func (c *Curve) At(load float64) (Point, bool) {
	if at, found := c.findPoint(load); found {
		return c.Points[at], true
	}
	return Point{}, false
}

// add joins some points of a curve, and perhaps its saturation, to what is known of it. The two must agree.
func (r *Results) add(piece Curve) error {
	at, found := r.findCurve(piece.Index)
	if !found {
		r.Curves = slices.Insert(r.Curves, at, Curve{Index: piece.Index, Setting: piece.Setting})
	}
	c := &r.Curves[at]

	const why = "a file was edited, or another version of the simulator made it"
	switch {
	case c.Setting != piece.Setting:
		return fmt.Errorf("curve %d has two settings: %s", c.Index, why)
	case c.Saturation != nil && piece.Saturation != nil && *c.Saturation != *piece.Saturation:
		return fmt.Errorf("curve %d has two saturation points: %s", c.Index, why)
	}
	if c.Saturation == nil {
		c.Saturation = piece.Saturation
	}

	for _, p := range piece.Points {
		at, found := c.findPoint(p.Load)
		if !found {
			c.Points = slices.Insert(c.Points, at, p)
		} else if !reflect.DeepEqual(c.Points[at], p) {
			return fmt.Errorf("curve %d has two different results at load %v: %s", c.Index, p.Load, why)
		}
	}
	return nil
}
