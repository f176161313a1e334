package chart

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
)

// WriteSVG writes an <svg> element that needs no other file, and may stand within HTML.
func (f *Figure) WriteSVG(w io.Writer) error {
	l := f.layOut()
	c := svgCanvas{Writer: bufio.NewWriter(w)}
	fmt.Fprintf(c, `<svg width="%[1]spt" height="%[2]spt" viewBox="0 0 %[1]s %[2]s"`, tenths(l.width), tenths(l.height))
	fmt.Fprint(c, ` xmlns="http://www.w3.org/2000/svg"`)
	fmt.Fprintln(c, ` font-family="Arial,Liberation Sans,sans-serif" stroke-linejoin="round">`)
	l.draw(c)
	fmt.Fprintln(c, "</svg>")
	return c.Flush()
}

type svgCanvas struct{ *bufio.Writer }

// tenths spells a length to a tenth of a point, which is finer than anyone sees.
func tenths(x float64) string { return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) }

// path writes a path of several parts, unless it has none.
func (c svgCanvas) path(parts [][]xy, attributes string) {
	if len(parts) == 0 {
		return
	}
	c.WriteString(`<path d="`)
	for _, part := range parts {
		command := "M"
		for _, p := range part {
			c.WriteString(command + tenths(p.x) + " " + tenths(p.y))
			command = " "
		}
	}
	fmt.Fprintf(c, "\" %s/>\n", attributes)
}

func (c svgCanvas) stroke(p pen, lines ...[]xy) {
	attributes := fmt.Sprintf(`fill="none" stroke="#%06x" stroke-width="%g"`, p.colour, p.width)
	if p.dash > 0 {
		attributes += fmt.Sprintf(` stroke-dasharray="%g %g"`, p.dash, p.gap)
	}
	c.path(lines, attributes)
}

func (c svgCanvas) fill(ink colour, polygons ...[]xy) {
	c.path(polygons, fmt.Sprintf(`fill="#%06x"`, ink))
}

func (c svgCanvas) write(l label) {
	if l.upright {
		fmt.Fprintf(c, `<text transform="translate(%s %s) rotate(-90)"`, tenths(l.at.x+l.drop()), tenths(l.at.y))
	} else {
		fmt.Fprintf(c, `<text x="%s" y="%s"`, tenths(l.at.x), tenths(l.at.y+l.drop()))
	}
	fmt.Fprintf(c, ` font-size="%g"`, l.size)
	switch l.anchor {
	case middle:
		c.WriteString(` text-anchor="middle"`)
	case end:
		c.WriteString(` text-anchor="end"`)
	}
	c.WriteString(">")
	_ = xml.EscapeText(c, []byte(l.text)) // Flush reports any error
	c.WriteString("</text>\n")
}
