package routelist

import (
	"bufio"
	"io"
	"strconv"

	"github.com/boomgate/boomgate/mesh"
)

// Table is what Write asks of a route.Table, whose package imports this one.
type Table interface {
	Spec() mesh.Spec
	Linked(a, b int) bool
	Failed(r int) bool
	Words() int
	ViaMasks(masks []uint64, src int)
}

// Write spells t out as a route list, without its OFC plan. It does not verify t.
func Write(w io.Writer, t Table) error {
	out := bufio.NewWriter(w)
	spec := t.Spec()
	routers := spec.Routers
	whole := spec.Whole()
	words := t.Words()
	if whole {
		out.WriteString("src,dst,via\n")
	} else {
		out.WriteString("src,dst,via,link\n")
	}
	names := make([]string, routers)
	for r := range names {
		names[r] = strconv.Itoa(r)
	}
	masks := make([]uint64, routers*words)
	var line []byte
	var via []int
	for src := range routers {
		t.ViaMasks(masks, src)
		for dst := range routers {
			if src == dst {
				continue
			}
			line = append(line[:0], names[src]+","+names[dst]+","...)
			via = members(via[:0], masks[dst*words:][:words])
			for i, m := range via {
				if i > 0 {
					line = append(line, ' ')
				}
				line = append(line, names[m]...)
			}
			if !whole {
				line = append(line, ","+linkWords[stateOf(t, src, dst)]...)
			}
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func stateOf(t Table, src, dst int) linkState {
	switch {
	case t.Failed(src):
		return sourceFailed
	case t.Linked(src, dst):
		return linkUp
	}
	return linkDown
}
