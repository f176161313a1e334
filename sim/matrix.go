package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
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

	file    string
	lines   []int    // by flow
	columns []string // the last line above a square, which may name its rows and columns
	side    int      // of a square in a file, whose size says what it joins
}

// Flow joins two terminals or routers by their numbers in the mesh or the fabric.
type Flow struct {
	Src, Dst int
	Weight   float64
}

// Each gives every flow as flows between terminals of f, and the notes that reading it against f has brought.
func (m *Matrix) Each(f *fabric.Fabric, visit func(src, dst fabric.TerminalID, weight float64)) (notes []string, err error) {
	n := new(network)
	if err := n.addFabric(f); err != nil {
		return nil, err
	}
	spans, _, err := m.resolve(n)
	for i := 0; err == nil && i < len(m.Flows); i++ {
		from := spans[m.Flows[i].Src]
		to := spans[m.Flows[i].Dst]
		for pair := range from.count * to.count {
			visit(n.outside[from.first+pair/to.count], n.outside[to.first+pair%to.count], m.Flows[i].Weight/float64(to.count))
		}
	}
	return n.notes, err
}

// resolve finds the terminals of the flows' ends, and what the heaviest source sends.
func (m *Matrix) resolve(n *network) (spans map[int]span, heaviest float64, err error) {
	d, err := m.directory(n)
	if err != nil {
		return nil, 0, err
	}
	spans, totals, named := map[int]span{}, map[int]float64{}, m.isNamedIn(d)
	for i, f := range m.Flows {
		for _, end := range []int{f.Src, f.Dst} {
			word, known := strconv.Itoa(end), false
			if uint(end) < uint(len(m.Names)) {
				word = m.Names[end]
			} else if named {
				word = m.columns[end]
			}
			spans[end], known = d.find(word)
			if !known {
				return nil, 0, m.fault(i, "there is no %s %.60s that sends and receives, or there are several", d.kind, word)
			}
		}
		totals[f.Src] += f.Weight
		if !(f.Weight >= 0) || math.IsInf(totals[f.Src], 0) {
			return nil, 0, m.fault(i, "the weight is %v", f.Weight)
		}
		heaviest = max(heaviest, totals[f.Src])
	}
	if heaviest == 0 {
		return nil, 0, errors.New("the traffic matrix has no traffic")
	}
	return spans, heaviest, nil
}

func (m *Matrix) targets(n *network) ([][]target, error) {
	spans, heaviest, err := m.resolve(n)
	if err != nil {
		return nil, err
	}
	targets := make([][]target, n.terminals())
	totals := map[int]float64{}
	for _, f := range m.Flows {
		totals[f.Src] += f.Weight
		first := spans[f.Src].first
		targets[first] = append(targets[first], target{span: spans[f.Dst], upTo: uint64(totals[f.Src] / heaviest * wholeShare)})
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
		byRouter = true
		if m.side != int(n.routers) {
			return nil, textio.Errorf(m.file, 0, "the square has %d rows, but the network has %d terminals on %d routers", m.side, hosts, n.routers)
		}
	}
	if d := n.directory(byRouter, []string{"by name"}); m.isNamedIn(d) {
		return d, nil
	}
	words := m.Names
	if words == nil && m.file != "" {
		for _, f := range m.Flows {
			words = append(words, strconv.Itoa(f.Src), strconv.Itoa(f.Dst))
		}
	}
	return n.directory(byRouter, words), nil
}

func (m *Matrix) isNamedIn(d *directory) bool {
	return m.side != 0 && len(m.columns) == m.side && !slices.ContainsFunc(m.columns, func(name string) bool { return d.byName[name].count == 0 })
}
