package netfile

import (
	"cmp"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// linkKey is a link in one direction.
type linkKey struct {
	ends   [2]int
	ports  [2]fabric.Port
	labels [2]string
}

func (l link) keys() (forth, back linkKey) {
	return linkKey{ends: l.ends, ports: l.ports, labels: l.labels},
		linkKey{
			ends:   [2]int{l.ends[1], l.ends[0]},
			ports:  [2]fabric.Port{l.ports[1], l.ports[0]},
			labels: [2]string{l.labels[1], l.labels[0]},
		}
}

func (l link) hasPorts() bool {
	return (l.labels[0] != "" || l.ports[0] != fabric.NoPort) && (l.labels[1] != "" || l.ports[1] != fabric.NoPort)
}

// pairUp makes one cable of a link and a later one in the opposite direction: always for one-way links, and for
// cables too if a file may name each from both ends. Between the same two ports there is one cable, however often it is named.
func (s *sketch) pairUp(cablesToo bool) {
	single := map[linkKey][]int{}
	kept := s.links[:0]
	for _, l := range s.links {
		forth, back := l.keys()
		if same := single[forth]; l.hasPorts() && len(same) > 0 {
			s.merge(&kept[same[0]], l, 0)
			continue
		}
		if l.oneWay || cablesToo || l.hasPorts() {
			if earlier := single[back]; len(earlier) > 0 {
				s.merge(&kept[earlier[0]], l, 1)
				if !l.hasPorts() {
					single[back] = earlier[1:]
				}
				continue
			}
			single[forth] = append(single[forth], len(kept))
		}
		kept = append(kept, l)
	}
	s.links = kept
}

// merge adds a link that leaves by one end of a cable.
func (s *sketch) merge(cable *link, l link, end int) {
	if cable.oneWay && end == 1 {
		cable.latency[1], cable.width[1] = 0, 0
	} else if end == 0 && (l.latency[0] != cable.latency[0] || l.width[0] != cable.width[0]) {
		textio.Notef(s.from, "names a cable twice, with other latencies or widths; the later that is stated counts")
	}
	cable.oneWay = cable.oneWay && l.oneWay && end == 0
	cable.latency[end] = cmp.Or(l.latency[0], cable.latency[end])
	cable.width[end] = cmp.Or(l.width[0], cable.width[end])
}
