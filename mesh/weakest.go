package mesh

import "math"

// Weakest names who has the fewest of something that pairs of routers have,
// such as legal detours. Of equals it names the first.
type Weakest struct {
	Src, Dst, OfPair int
	OfSource         int // the least sum over a source's destinations
}

// FindWeakest counts for every ordered pair of at least two working routers.
func FindWeakest(working []int, count func(src, dst int) int) Weakest {
	w := Weakest{OfPair: math.MaxInt, OfSource: math.MaxInt}
	for _, src := range working {
		total := 0
		for _, dst := range working {
			if dst == src {
				continue
			}
			has := count(src, dst)
			total += has
			if has < w.OfPair {
				w.Src = src
				w.Dst = dst
				w.OfPair = has
			}
		}
		w.OfSource = min(w.OfSource, total)
	}
	return w
}
