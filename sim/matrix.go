package sim

import (
	"errors"
	"fmt"
	"math"

	"github.com/boomgate/boomgate/internal/textio"
)

// Matrix is traffic spelt out. The source whose flows weigh most offers the
// whole load, and the others offer less in proportion.
type Matrix struct {
	// Routers says that the flows join routers and not terminals. Each terminal
	// of the one then sends to all terminals of the other.
	Routers bool
	Flows   []Flow

	file  string
	lines []int // by flow
	side  int   // of a square in a file, whose size says what it joins
}

// Flow joins two terminals or routers by their numbers in the mesh or the fabric.
type Flow struct {
	Src, Dst int
	Weight   float64
}

func (m *Matrix) targets(n *network) ([][]target, error) {
	spans, kind, err := m.places(n)
	if err != nil {
		return nil, err
	}
	totals := map[int]float64{}
	var heaviest float64
	for i, f := range m.Flows {
		for _, end := range []int{f.Src, f.Dst} {
			if _, ok := spans[end]; !ok {
				return nil, m.fault(i, "there is no %s %d that sends and receives", kind, end)
			}
		}
		if totals[f.Src] += f.Weight; !(f.Weight >= 0) || math.IsInf(totals[f.Src], 0) {
			return nil, m.fault(i, "the weight is %v", f.Weight)
		}
		heaviest = max(heaviest, totals[f.Src])
	}
	if heaviest == 0 {
		return nil, errors.New("the traffic matrix has no traffic")
	}
	clear(totals)
	targets := make([][]target, n.terminals())
	for _, f := range m.Flows {
		totals[f.Src] += f.Weight
		first := spans[f.Src].first
		targets[first] = append(targets[first], target{spans[f.Dst], uint64(totals[f.Src] / heaviest * wholeShare)})
	}
	for _, from := range spans {
		for i := range from.count {
			targets[from.first+i] = targets[from.first]
		}
	}
	return targets, nil
}

func (m *Matrix) fault(flow int, format string, args ...any) error {
	if flow < len(m.lines) {
		return textio.Errorf(m.file, m.lines[flow], format, args...)
	}
	return fmt.Errorf("flow %d of the traffic matrix: %w", flow, fmt.Errorf(format, args...))
}

// places maps the numbers that flows may use to terminals.
func (m *Matrix) places(n *network) (spans map[int]span, kind string, err error) {
	byRouter, hosts := m.Routers, int(n.hosts)
	if n.fabric == nil {
		hosts = int(n.routers * n.groups[0].count)
	}
	if m.side != 0 && m.side != hosts {
		if byRouter = true; m.side != int(n.routers) {
			return nil, "", textio.Errorf(m.file, 0, "the square has %d rows, but the network has %d terminals on %d routers", m.side, hosts, n.routers)
		}
	}
	spans = map[int]span{}
	if byRouter {
		for _, g := range n.groups {
			spans[int(n.routerOf[g.first])] = g
		}
		return spans, "router", nil
	}
	for t, id := range n.outside {
		spans[int(id)] = span{int32(t), 1}
	}
	return spans, "terminal", nil
}
