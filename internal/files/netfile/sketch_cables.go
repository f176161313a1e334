package netfile

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// linkKey is a link in one direction.
type linkKey struct {
	ends   [2]int
	ports  [2]fabric.Port
	labels [2]string
}

func (l link) key() linkKey { return linkKey{ends: l.ends, ports: l.ports, labels: l.labels} }

func (k linkKey) reversed() linkKey {
	slices.Reverse(k.ends[:])
	slices.Reverse(k.ports[:])
	slices.Reverse(k.labels[:])
	return k
}

// hasPorts reports whether the file states the ports at both ends.
func (l link) hasPorts() bool {
	isStated := func(end int) bool { return l.labels[end] != "" || l.ports[end] != fabric.NoPort }
	return isStated(0) && isStated(1)
}

// pairUp makes one cable of a link and a later one in the opposite direction: always for one-way links, and for
// cables too if a file may name each from both ends.
// Between the same two ports there is one cable, however often it is named.
func (s *sketch) pairUp(cablesToo bool) {
	unpaired := map[linkKey][]int{} // places in kept
	kept := s.links[:0]
	for _, l := range s.links {
		forth := l.key()
		back := forth.reversed()
		mayPair := l.oneWay || cablesToo || l.hasPorts()
		switch {
		case !mayPair:
			kept = append(kept, l)
		case l.hasPorts() && len(unpaired[forth]) > 0:
			s.merge(&kept[unpaired[forth][0]], l, 0)
		case len(unpaired[back]) > 0:
			s.merge(&kept[unpaired[back][0]], l, 1)
			if !l.hasPorts() {
				unpaired[back] = unpaired[back][1:]
			}
		default:
			unpaired[forth] = append(unpaired[forth], len(kept))
			kept = append(kept, l)
		}
	}
	s.links = kept
}

// merge adds a link that leaves by one end of a cable.
func (s *sketch) merge(cable *link, l link, end int) {
	isNewDirection := cable.oneWay && end == 1
	if isNewDirection {
		// What the cable had for this direction was only a copy of the other's.
		cable.latency[1] = 0
		cable.width[1] = 0
	}
	differs := l.latency[0] != cable.latency[0] || l.width[0] != cable.width[0] || l.weight[0].text != cable.weight[0].text
	if end == 0 && differs {
		textio.Notef(s.from, "names a cable twice, with other latencies, widths or weights; the later that is stated counts")
	}

	cable.oneWay = cable.oneWay && l.oneWay && end == 0
	cable.latency[end] = cmp.Or(l.latency[0], cable.latency[end])
	cable.width[end] = cmp.Or(l.width[0], cable.width[end])
	if isNewDirection {
		cable.weight[end] = l.weight[0]
	} else {
		cable.weight[end] = cable.weight[end].restated(l.weight[0])
	}
}
