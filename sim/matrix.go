package sim

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/boomgate/boomgate/internal/textio"
)

// Matrix is traffic spelt out. The source whose flows weigh most offers the
// whole load, and the others offer less in proportion.
type Matrix struct {
	// Routers says that the flows join routers and not terminals. Each terminal
	// of the one then sends to all terminals of the other.
	Routers bool
	Flows   []Flow
	// Names, if set, is what the ends of the Flows index: the words of a file, which are names or numbers.
	Names []string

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
	d, err := m.directory(n)
	if err != nil {
		return nil, err
	}
	spans, totals := map[int]span{}, map[int]float64{}
	var heaviest float64
	for i, f := range m.Flows {
		for _, end := range []int{f.Src, f.Dst} {
			word, known := strconv.Itoa(end), false
			if uint(end) < uint(len(m.Names)) {
				word = m.Names[end]
			}
			if spans[end], known = d.find(word); !known {
				return nil, m.fault(i, "there is no %s %.60s that sends and receives, or there are several", d.kind, word)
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

func (m *Matrix) directory(n *network) (*directory, error) {
	byRouter, hosts := m.Routers, int(n.hosts)
	if n.fabric == nil {
		hosts = int(n.routers * n.groups[0].count)
	}
	if m.side != 0 && m.side != hosts {
		if byRouter = true; m.side != int(n.routers) {
			return nil, textio.Errorf(m.file, 0, "the square has %d rows, but the network has %d terminals on %d routers", m.side, hosts, n.routers)
		}
	}
	words := m.Names
	if words == nil && m.file != "" {
		for _, f := range m.Flows {
			words = append(words, strconv.Itoa(f.Src), strconv.Itoa(f.Dst))
		}
	}
	return n.directory(byRouter, words), nil
}
