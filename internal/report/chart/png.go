package chart

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	pixelsAPoint = 2
	mostPixels   = 1 << 26 // which take 256 MiB
)

// WritePNG writes the figure at two pixels a point.
func (f *Figure) WritePNG(w io.Writer) error {
	l := f.layOut()
	if l.width*l.height*pixelsAPoint*pixelsAPoint > mostPixels {
		return fmt.Errorf("the plot would have more than the limit of %d pixels; draw it as SVG", mostPixels)
	}
	bounds := image.Rect(0, 0, int(l.width*pixelsAPoint), int(l.height*pixelsAPoint))
	c := &pngCanvas{image: image.NewRGBA(bounds)}
	l.draw(c)
	return png.Encode(w, c.image)
}

type pngCanvas struct {
	image  *image.RGBA
	raster vector.Rasterizer
}

// fill rasterises only the pixels round the polygons.
func (c *pngCanvas) fill(ink colour, polygons ...[]xy) {
	area := pixelsAround(polygons).Intersect(c.image.Rect)
	if area.Empty() {
		return
	}

	c.raster.Reset(area.Dx(), area.Dy())
	for _, polygon := range polygons {
		for i, p := range polygon {
			x := float32(p.x*pixelsAPoint - float64(area.Min.X))
			y := float32(p.y*pixelsAPoint - float64(area.Min.Y))
			if i == 0 {
				c.raster.MoveTo(x, y)
			} else {
				c.raster.LineTo(x, y)
			}
		}
		c.raster.ClosePath()
	}

	opaque := color.RGBA{R: uint8(ink >> 16), G: uint8(ink >> 8), B: uint8(ink), A: 255}
	c.raster.Draw(c.image, area, image.NewUniform(opaque), image.Point{})
}

func pixelsAround(polygons [][]xy) image.Rectangle {
	var area image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			x := int(p.x * pixelsAPoint)
			y := int(p.y * pixelsAPoint)
			area = area.Union(image.Rect(x-1, y-1, x+1, y+1))
		}
	}
	return area
}

// stroke fills a thin box for each straight piece, or for each dash of it.
func (c *pngCanvas) stroke(p pen, lines ...[]xy) {
	var boxes [][]xy
	for _, line := range lines {
		travelled := 0.0
		for i := 1; i < len(line); i++ {
			a, b := line[i-1], line[i]
			boxes = append(boxes, dashBoxes(p, a, b, travelled)...)
			travelled += math.Hypot(b.x-a.x, b.y-a.y)
		}
	}
	c.fill(p.colour, boxes...)
}

// dashBoxes outlines the dashes from a to b. The length of the line before a keeps them in step.
func dashBoxes(p pen, a, b xy, travelled float64) [][]xy {
	length := math.Hypot(b.x-a.x, b.y-a.y)
	dx := (b.x - a.x) / length
	dy := (b.y - a.y) / length
	at := func(along, across float64) xy {
		return xy{x: a.x + along*dx - across*dy, y: a.y + along*dy + across*dx}
	}

	dash := length // a solid line is one long dash
	from := 0.0
	if p.dash > 0 {
		dash = p.dash
		from = -math.Mod(travelled, p.dash+p.gap)
	}

	var boxes [][]xy
	half := p.width / 2
	for ; from < length; from += dash + p.gap {
		first := max(from, 0)
		last := min(from+dash, length)
		if first < last {
			boxes = append(boxes, []xy{at(first, -half), at(last, -half), at(last, half), at(first, half)})
		}
	}
	return boxes
}

func (c *pngCanvas) write(l label) {
	along := 0.0 // from the label's place to the next letter
	switch l.anchor {
	case middle:
		along = -textWidth(l.text, l.size) / 2
	case end:
		along = -textWidth(l.text, l.size)
	}
	place := func(p fixed.Point26_6) xy {
		x := along + l.size*float64(p.X)/float64(em)
		y := l.drop() + l.size*float64(p.Y)/float64(em)
		if l.upright {
			x, y = y, -x
		}
		return xy{x: l.at.x + x, y: l.at.y + y}
	}

	var outlines [][]xy
	for _, letter := range l.text {
		glyph, advance := glyphOf(letter)
		segments, _ := typeface().LoadGlyph(nil, glyph, em, nil) // one that fails stays blank
		outlines = appendGlyph(outlines, segments, place)
		along += advance * l.size
	}
	c.fill(black, outlines...)
}

// appendGlyph turns a TrueType glyph's lines and quadratic curves into polygons.
func appendGlyph(outlines [][]xy, segments sfnt.Segments, place func(fixed.Point26_6) xy) [][]xy {
	for _, s := range segments {
		if s.Op == sfnt.SegmentOpMoveTo {
			outlines = append(outlines, nil)
		}
		outline := &outlines[len(outlines)-1]
		if s.Op != sfnt.SegmentOpQuadTo {
			*outline = append(*outline, place(s.Args[0]))
			continue
		}

		// Four straight pieces are enough for a curve within a letter.
		from := (*outline)[len(*outline)-1]
		control := place(s.Args[0])
		to := place(s.Args[1])
		for _, t := range []float64{0.25, 0.5, 0.75, 1} {
			*outline = append(*outline, between(between(from, control, t), between(control, to, t), t))
		}
	}
	return outlines
}
