package chart

import (
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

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

// textWidth is in points.
func textWidth(text string, size float64) float64 {
	width := 0.0
	for _, letter := range text {
		_, advance := glyphOf(letter)
		width += advance
	}
	return width * size
}
