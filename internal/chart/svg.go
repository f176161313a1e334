package chart

import (
	"io"
	"regexp"
	"strings"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

var (
	geometry     = regexp.MustCompile(` (d|x|y)="[^"]*"`)
	longDecimals = regexp.MustCompile(`(\.\d)\d+([^e\d]|$)`)
)

// WriteSVG writes an <svg> element that needs no other file, and may stand within HTML.
func (f *Figure) WriteSVG(w io.Writer) error {
	l := f.layOut()
	canvas := vgsvg.New(l.width, l.height)
	l.draw(draw.New(canvas))
	var raw strings.Builder
	if _, err := canvas.WriteTo(&raw); err != nil {
		return err
	}
	_, svg, _ := strings.Cut(raw.String(), "<svg")
	// No eye sees a hundredth of a point.
	svg = geometry.ReplaceAllStringFunc(svg, func(attribute string) string { return longDecimals.ReplaceAllString(attribute, "$1$2") })
	// Arial has the same widths, and most machines have one of the two.
	svg = strings.ReplaceAll(svg, "font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal", "font-family:Liberation Sans,Arial,sans-serif")
	_, err := io.WriteString(w, "<svg"+joinPaths(svg))
	return err
}

// joinPaths makes one path of neighbours in the same style, such as the marks of a line.
func joinPaths(svg string) string {
	var out strings.Builder
	var open string // what ends the path being joined
	for line := range strings.Lines(svg) {
		rest, isPath := strings.CutPrefix(line, `<path d="`)
		data, style, _ := strings.Cut(rest, `"`)
		if !isPath || `"`+style != open {
			out.WriteString(open)
			if open = ""; !isPath {
				out.WriteString(line)
				continue
			}
			out.WriteString(`<path d="`)
		}
		out.WriteString(data)
		open = `"` + style
	}
	return out.String() + open
}
