package chart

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

// label is one line of black text. The middle of its height lies at its place.
type label struct {
	text    string
	at      xy
	size    float64
	anchor  anchor
	upright bool // reads from the bottom up
}

// drop is how far the baseline lies below the middle of a line of text.
func (l label) drop() float64 {
	const halfACapital = 0.35 // ems
	return halfACapital * l.size
}

// canvas is all that a figure needs of SVG or PNG. A plotting library would do
// too, but its fonts would add to the memory of every command.
type canvas interface {
	stroke(p pen, lines ...[]xy)
	fill(c colour, polygons ...[]xy)
	write(l label)
}

// between is the place so far along the straight line from a to b, where 0 is a and 1 is b.
func between(a, b xy, share float64) xy {
	return xy{x: a.x + share*(b.x-a.x), y: a.y + share*(b.y-a.y)}
}

func box(left, top, right, bottom float64) []xy {
	return []xy{{x: left, y: top}, {x: right, y: top}, {x: right, y: bottom}, {x: left, y: bottom}}
}
