package fabric

import (
	"math"
	"slices"
)

// Unreachable is the distance where no channels lead.
const Unreachable = math.MaxUint16

// Distances gives a function that counts the fewest channels from each router to dst.
func (f *Fabric) Distances() func(dst RouterID) []uint16 {
	upstream := make([][]RouterID, len(f.routers))
	for _, c := range f.channels {
		upstream[c.To] = append(upstream[c.To], c.From)
	}
	return func(dst RouterID) []uint16 {
		distance := slices.Repeat([]uint16{Unreachable}, len(upstream))
		distance[dst] = 0
		for queue := append(make([]RouterID, 0, len(upstream)), dst); len(queue) > 0; queue = queue[1:] {
			for _, from := range upstream[queue[0]] {
				if distance[from] == Unreachable {
					distance[from] = distance[queue[0]] + 1
					queue = append(queue, from)
				}
			}
		}
		return distance
	}
}
