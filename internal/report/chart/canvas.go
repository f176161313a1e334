package chart

import (
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// xy is a place in typographic points, from the top left.
type xy struct{ x, y float64 }

// colour is 0xRRGGBB.
type colour uint32

const (
	black     colour = 0x000000
	white     colour = 0xffffff
	grey      colour = 0x787878
	lightGrey colour = 0xe6e6e6
)

type pen struct {
	colour    colour
	width     float64
	dash, gap float64 // 0 for a solid line
}

// anchor says which part of a text stands at its place.
type anchor int

const (
	start anchor = iota
	middle
	end
)

// label is black text, centred across its line on its place.
type label struct {
	text    string
	at      xy
	size    float64
	anchor  anchor
	upright bool // reads from the bottom up
}

// drop is how far the baseline lies below the middle of a line of text.
func (l label) drop() float64 { return 0.35 * l.size }

// canvas is all that a figure needs of SVG or PNG. A plotting library would do
// too, but its fonts would add to the memory of every command.
type canvas interface {
	stroke(p pen, lines ...[]xy)
	fill(c colour, polygons ...[]xy)
	write(l label)
}

func box(left, top, right, bottom float64) []xy {
	return []xy{{x: left, y: top}, {x: right, y: top}, {x: right, y: bottom}, {x: left, y: bottom}}
}

// typeface is parsed only when something is drawn.
var typeface = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		panic(err) // the font is part of the program
	}
	return f
})

// em is the size at which glyphs are measured, and then scaled.
const em fixed.Int26_6 = 1 << 11

// glyphOf finds a letter, or the font's mark for a missing one. Its advance is in ems.
func glyphOf(letter rune) (glyph sfnt.GlyphIndex, advance float64) {
	glyph, _ = typeface().GlyphIndex(nil, letter)
	width, _ := typeface().GlyphAdvance(nil, glyph, em, font.HintingNone)
	return glyph, float64(width) / float64(em)
}

func textWidth(text string, size float64) (width float64) {
	for _, letter := range text {
		_, advance := glyphOf(letter)
		width += advance
	}
	return width * size
}
