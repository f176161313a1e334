package sweep

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// row is a point with all that is said of its curve and its file, so that rows
// may be sorted freely and a missing one is noticed.
type row struct {
	curve       Curve
	point       Point
	ci          Figures
	saturation  Saturation
	sweep       string
	tasks, rows int
	format      string
	version     int
}

// optional is a number whose cell is blank where the row has none.
type optional struct {
	value   *float64
	present *bool
}

// fields lists the columns. hasCI and hasSaturation are read when writing, and set when reading.
func (r *row) fields(hasCI, hasSaturation *bool) []field {
	c, p := &r.curve, &r.point
	fields := append(c.fields(), p.counts()...)
	for i, f := range p.fields() {
		fields = append(fields, f, field{name: f.name + "_ci95", value: optional{value: r.ci.at(i), present: hasCI}})
	}
	return append(fields, field{name: "lanes_in_use", value: &p.Lanes},
		field{name: "saturation", value: optional{value: &r.saturation.Load, present: hasSaturation}}, field{name: "saturation_above", value: optional{value: &r.saturation.Above, present: hasSaturation}},
		field{name: "sweep", value: &r.sweep}, field{name: "tasks", value: &r.tasks}, field{name: "rows", value: &r.rows}, field{name: "format", value: &r.format}, field{name: "version", value: &r.version})
}

func csvColumns() (columns []textio.Column) {
	for _, f := range new(row).fields(nil, nil) {
		columns = append(columns, textio.Column{Names: []string{f.name}})
	}
	return columns
}

func (r *Results) points() (count int) {
	for _, c := range r.Curves {
		count += len(c.Points)
	}
	return count
}

// WriteCSV writes one row for each point, in a form that Read takes back.
func WriteCSV(w io.Writer, results *Results) error {
	out := csv.NewWriter(w)
	var cells []string
	for _, column := range csvColumns() {
		cells = append(cells, column.Names[0])
	}
	_ = out.Write(cells)
	r := row{
		sweep:   results.Sweep,
		tasks:   results.Tasks,
		rows:    results.points(),
		format:  formatName,
		version: formatVersion,
	}
	for _, r.curve = range results.Curves {
		for _, r.point = range r.curve.Points {
			hasCI := r.point.CI != nil
			hasSaturation := r.curve.Saturation != nil
			if hasCI {
				r.ci = *r.point.CI
			}
			if hasSaturation {
				r.saturation = *r.curve.Saturation
			}
			for i, f := range r.fields(&hasCI, &hasSaturation) {
				cells[i] = f.String()
			}
			_ = out.Write(cells)
		}
	}
	out.Flush()
	return out.Error()
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (f field) String() string {
	switch v := f.value.(type) {
	case *string:
		// An apostrophe keeps a spreadsheet from running a file's name as a formula.
		if strings.IndexAny(*v, "=+-@'") == 0 {
			return "'" + *v
		}
		return *v
	case *int:
		return strconv.Itoa(*v)
	case *bool:
		return strconv.FormatBool(*v)
	case *float64:
		return number(*v)
	case *[]float64:
		var words []string
		for _, x := range *v {
			words = append(words, number(x))
		}
		return strings.Join(words, " ")
	case optional:
		if *v.present {
			return number(*v.value)
		}
	}
	return ""
}

func (f field) parse(cell string) (err error) {
	switch v := f.value.(type) {
	case *string:
		*v = strings.TrimPrefix(cell, "'")
	case *int:
		*v, err = textio.Int(f.name, cell, 0, math.MaxInt32)
	case *bool:
		if *v, err = strconv.ParseBool(strings.ToLower(cell)); err != nil {
			return fmt.Errorf("%s is true or false, not %.40q", f.name, cell)
		}
	case *float64:
		*v, err = strconv.ParseFloat(cell, 64)
		if err != nil || !(*v >= 0 && *v < math.MaxInt64) {
			return fmt.Errorf("%s is a number of at least 0 with a decimal point, such as 0.25, not %.40q", f.name, cell)
		}
	case *[]float64:
		for word := range strings.FieldsSeq(cell) {
			*v = append(*v, 0)
			if err := (field{name: f.name, value: &(*v)[len(*v)-1]}).parse(word); err != nil {
				return err
			}
		}
	case optional:
		if cell != "" {
			*v.present = true
			return field{name: f.name, value: v.value}.parse(cell)
		}
	}
	return err
}

func readCSV(name string, text []byte) (*Results, error) {
	if err := refuseNewerCSV(name, text); err != nil {
		return nil, err
	}
	rows := textio.NewRows(name, bytes.NewReader(text), csvColumns()...)
	var results *Results
	var stated int
	for rows.Next() {
		r, err := parseRow(rows)
		if err == nil && results == nil {
			results = &Results{Sweep: r.sweep, Tasks: r.tasks}
			stated = r.rows
		}
		if err == nil && (r.sweep != results.Sweep || r.tasks != results.Tasks || r.rows != stated) {
			err = errors.New("the row is from another file than the first row; join shards with `boomgate sweep merge`")
		}
		if err == nil {
			err = results.admit(r.curve)
		}
		if err != nil {
			return nil, rows.Errorf("%w", err)
		}
	}
	switch {
	case rows.Err() != nil:
		return nil, rows.Err()
	case results == nil:
		return nil, rows.Errorf("the file has a header and no rows: it is cut off")
	case results.points() != stated || results.Done() > results.Tasks:
		return nil, rows.Errorf("the file says that it has %d rows of %d tasks, and has %d rows: it is cut off or edited", stated, results.Tasks, results.points())
	}
	return results, nil
}

// refuseNewerCSV looks at the end of the first row, since a newer version may
// have columns that would otherwise be refused first.
func refuseNewerCSV(name string, text []byte) error {
	_, rest, _ := bytes.Cut(text, []byte(formatName))
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	if version, err := strconv.Atoi(string(bytes.Trim(rest, `,;" `+"\t"))); err == nil {
		if err := textio.CheckVersion(formatName, version, formatVersion); err != nil {
			return textio.Errorf(name, 0, "%w", err)
		}
	}
	return nil
}

func parseRow(rows *textio.Rows) (*row, error) {
	r := new(row)
	var hasCI, hasSaturation bool
	for i, f := range r.fields(&hasCI, &hasSaturation) {
		if err := f.parse(rows.Field(i)); err != nil {
			return nil, err
		}
	}
	if !strings.EqualFold(r.format, formatName) {
		return nil, fmt.Errorf("the format is %.40q, where %q is needed", r.format, formatName)
	}
	if hasCI {
		r.point.CI = &r.ci
	}
	if hasSaturation {
		r.curve.Saturation = &r.saturation
	}
	r.curve.Points = []Point{r.point}
	return r, textio.CheckVersion(formatName, r.version, formatVersion)
}
