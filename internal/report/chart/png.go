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
	mostPixels   = 1 << 26
)

// WritePNG writes the figure at two pixels a point.
func (f *Figure) WritePNG(w io.Writer) error {
	l := f.layOut()
	if l.width*l.height*pixelsAPoint*pixelsAPoint > mostPixels {
		return fmt.Errorf("the plot would have more than the limit of %d pixels; draw it as SVG", mostPixels)
	}
	c := &pngCanvas{image: image.NewRGBA(image.Rect(0, 0, int(l.width*pixelsAPoint), int(l.height*pixelsAPoint)))}
	l.draw(c)
	return png.Encode(w, c.image)
}

type pngCanvas struct {
	image  *image.RGBA
	raster vector.Rasterizer
}

// fill rasterises only the pixels round the polygons.
func (c *pngCanvas) fill(ink colour, polygons ...[]xy) {
	var area image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			x := int(p.x * pixelsAPoint)
			y := int(p.y * pixelsAPoint)
			area = area.Union(image.Rect(x-1, y-1, x+1, y+1))
		}
	}
	area = area.Intersect(c.image.Rect)
	if area.Empty() {
		return
	}
	c.raster.Reset(area.Dx(), area.Dy())
	for _, polygon := range polygons {
		next := c.raster.MoveTo
		for _, p := range polygon {
			next(float32(p.x*pixelsAPoint-float64(area.Min.X)), float32(p.y*pixelsAPoint-float64(area.Min.Y)))
			next = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	c.raster.Draw(c.image, area, image.NewUniform(color.RGBA{
		R: uint8(ink >> 16),
		G: uint8(ink >> 8),
		B: uint8(ink),
		A: 255,
	}), image.Point{})
}

// stroke fills a thin box for each straight piece, or for each dash of it.
func (c *pngCanvas) stroke(p pen, lines ...[]xy) {
	var boxes [][]xy
	for _, line := range lines {
		gone := 0.0 // along the line, which keeps the dashes in step
		for i := 1; i < len(line); i++ {
			a, b := line[i-1], line[i]
			length := math.Hypot(b.x-a.x, b.y-a.y)
			dx, dy := (b.x-a.x)/length, (b.y-a.y)/length
			at := func(along, across float64) xy {
				return xy{x: a.x + along*dx - across*dy, y: a.y + along*dy + across*dx}
			}
			dash, from := length, 0.0
			if p.dash > 0 {
				dash, from = p.dash, -math.Mod(gone, p.dash+p.gap)
			}
			for ; from < length; from += dash + p.gap {
				if first, last, half := max(from, 0), min(from+dash, length), p.width/2; first < last {
					boxes = append(boxes, []xy{at(first, -half), at(last, -half), at(last, half), at(first, half)})
				}
			}
			gone += length
		}
	}
	c.fill(p.colour, boxes...)
}

func (c *pngCanvas) write(l label) {
	var outlines [][]xy
	along := -textWidth(l.text, l.size) * float64(l.anchor) / 2
	place := func(p fixed.Point26_6) xy {
		x := along + l.size*float64(p.X)/float64(em)
		y := l.drop() + l.size*float64(p.Y)/float64(em)
		if l.upright {
			x, y = y, -x
		}
		return xy{x: l.at.x + x, y: l.at.y + y}
	}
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
		a := (*outline)[len(*outline)-1]
		b := place(s.Args[0])
		c := place(s.Args[1])
		for _, t := range []float64{0.25, 0.5, 0.75, 1} {
			*outline = append(*outline, between(between(a, b, t), between(b, c, t), t))
		}
	}
	return outlines
}
