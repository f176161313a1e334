package sweep

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	formatName    = "boomgate-sweep"
	formatVersion = 1
	maxFileBytes  = 384 << 20
)

func (c *Curve) fields() []field {
	return []field{
		{name: "curve", value: &c.Index}, {name: "routing", value: &c.Routing}, {name: "ofc", value: (*string)(&c.OFC)}, {name: "detour", value: (*string)(&c.Detour)},
		{name: "flow_control", value: (*string)(&c.FlowControl)}, {name: "traffic", value: &c.Traffic}, {name: "routers", value: &c.Routers}, {name: "terminals", value: &c.Terminals},
		{name: "packet", value: &c.Packet}, {name: "buffer", value: &c.Buffer}, {name: "link_latency", value: &c.LinkLatency}, {name: "warmup", value: &c.Warmup}, {name: "cycles", value: &c.Cycles},
	}
}

// counts are the fields of a point that come before its figures.
func (p *Point) counts() []field {
	return []field{{name: "load", value: &p.Load}, {name: "probe", value: &p.Probe}, {name: "seeds", value: &p.Seeds}, {name: "saturated", value: &p.Saturated}, {name: "deadlocked", value: &p.Deadlocked}, {name: "lossy", value: &p.Lossy}}
}

// MarshalJSON makes a whole file, with its format and version.
func (r *Results) MarshalJSON() ([]byte, error) {
	type plain Results
	return json.Marshal(struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		Done    int    `json:"done"`
		*plain
	}{
		Format:  formatName,
		Version: formatVersion,
		Done:    r.Done(),
		plain:   (*plain)(r),
	})
}

// WriteJSON writes results in a form that Read takes back.
func WriteJSON(w io.Writer, r *Results) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(r)
}

// Is reports whether head, the decoded start of a file, is that of a sweep's results.
func Is(head []byte) bool {
	return textio.FormatOf(head) == formatName || textio.HasHeader(head, csvColumns()...)
}

// Read reads what WriteJSON or WriteCSV wrote.
func Read(name string, r io.Reader) (*Results, error) {
	text, err := textio.ReadAll(name, r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	head := text[:min(len(text), textio.HeadSize)]
	switch {
	case textio.FormatOf(head) != "":
		return readJSON(name, bytes.NewReader(text))
	case textio.HasHeader(head, textio.Column{Names: []string{"curve"}}, textio.Column{Names: []string{"sweep"}}):
		return readCSV(name, text)
	}
	return nil, textio.Errorf(name, 0, "these are not the results of a sweep, in JSON or in CSV")
}

func readJSON(name string, r io.Reader) (*Results, error) {
	o, err := textio.ReadObject(name, r, formatName, formatVersion)
	if err != nil {
		return nil, err
	}
	results := &Results{Curves: []Curve{}}
	done := 0
	if err := need(o, field{name: "sweep", value: &results.Sweep}, field{name: "tasks", value: &results.Tasks}, field{name: "done", value: &done}); err != nil {
		return nil, err
	}
	err = eachObject(o, "curves", func(item *textio.Object) error {
		c, err := readCurve(item)
		if err != nil {
			return err
		}
		if err := results.admit(c); err != nil {
			return item.Errorf("%w", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if results.Done() != done || done > results.Tasks {
		return nil, o.Errorf("the file says that %d of %d tasks are done, and holds the results of %d", done, results.Tasks, results.Done())
	}
	return results, nil
}

// need decodes keys that must be there, since a missing figure would pass for 0.
func need(o *textio.Object, fields ...field) error {
	for _, f := range fields {
		if err := o.Need(f.name, f.value); err != nil {
			return err
		}
	}
	return nil
}

// needWithin is need for the object under a key, if there is one.
func needWithin(o *textio.Object, key string, fields ...field) (present bool, err error) {
	v, present := o.Get(key)
	if !present {
		return false, nil
	}
	if o, err = v.Object(); err != nil {
		return false, err
	}
	return true, need(o, fields...)
}

func eachObject(o *textio.Object, key string, visit func(*textio.Object) error) error {
	list, err := o.Field(key)
	if err != nil {
		return err
	}
	return list.Each(func(_ int, item textio.Value) error {
		o, err := item.Object()
		if err != nil {
			return err
		}
		return visit(o)
	})
}

func readCurve(o *textio.Object) (c Curve, err error) {
	s := new(Saturation)
	searched, err := needWithin(o, "saturation", field{name: "load", value: &s.Load}, field{name: "above", value: &s.Above})
	if searched {
		c.Saturation = s
	}
	if err := cmp.Or(err, need(o, c.fields()...)); err != nil {
		return c, err
	}
	err = eachObject(o, "points", func(o *textio.Object) error {
		var p Point
		ci := new(Figures)
		hasCI, err := needWithin(o, "ci95", ci.fields()...)
		if hasCI {
			p.CI = ci
		}
		err = cmp.Or(err, need(o, p.counts()...), need(o, p.fields()...), o.Need("lanes_in_use", &p.Lanes))
		c.Points = append(c.Points, p)
		return err
	})
	return c, err
}

func keyword[S ~string](word S) S { return S(strings.ToLower(strings.TrimSpace(string(word)))) }

// admit is add for a piece of a curve that comes from a file.
func (r *Results) admit(c Curve) error {
	isLoad := func(x float64) bool { return x >= 0 && x <= 1 }
	c.OFC, c.Detour, c.FlowControl = keyword(c.OFC), keyword(c.Detour), keyword(c.FlowControl)
	switch s := c.Saturation; {
	case r.Tasks > MaxTasks || c.Index < 0 || c.Index >= r.Tasks:
		return fmt.Errorf("a sweep has at most %d tasks, and none of %d tasks has a curve %d", MaxTasks, r.Tasks, c.Index)
	case c.Routing == "" || c.OFC == "" || c.Detour == "" || c.Routers < 1 || min(c.Terminals, c.Packet-1, c.Buffer-1, c.LinkLatency-1, c.Warmup, c.Cycles) < 0:
		return fmt.Errorf("curve %d lacks its routing, ofc or detour, or has a size below its least", c.Index)
	case len(c.Points) == 0 || len(c.Points) > MaxTasks:
		return fmt.Errorf("curve %d has %d points", c.Index, len(c.Points))
	case s != nil && (!isLoad(s.Load) || !isLoad(s.Above) || s.Above <= s.Load && *s != Saturation{Load: 1}):
		return fmt.Errorf("no curve saturates between the loads %v and %v", s.Load, s.Above)
	}
	for i := range c.Points {
		if err := c.Points[i].check(); err != nil {
			return fmt.Errorf("curve %d at load %v: %w", c.Index, c.Points[i].Load, err)
		}
	}
	return r.add(c)
}

func (p *Point) check() error {
	values := slices.Clone(p.Lanes)
	for _, name := range FigureNames() {
		mean, ci, _ := p.Figure(name)
		values = append(values, mean, ci)
	}
	switch {
	case !(p.Load >= 0 && p.Load <= 1):
		return errors.New("a load is from 0 to 1")
	case p.Seeds < 1 || min(p.Saturated, p.Deadlocked, p.Lossy) < 0 || max(p.Saturated, p.Deadlocked, p.Lossy) > p.Seeds:
		return fmt.Errorf("the counts of runs do not fit %d seeds", p.Seeds)
	case (p.CI != nil) != (p.Seeds > 1):
		return errors.New("a point has confidence intervals exactly when it has several seeds")
	case len(p.Lanes) == 0:
		return errors.New("the point has no lanes")
	case slices.ContainsFunc(values, func(x float64) bool { return !(x >= 0 && x < math.MaxInt64) }):
		return errors.New("a figure is negative or too large")
	}
	return nil
}
