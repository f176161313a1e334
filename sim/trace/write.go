package trace

import (
	"bufio"
	"fmt"
	"io"
)

// Write writes a trace in GOAL's text format, as LogGOPSim's txt2bin takes it.
func Write(w io.Writer, t *Trace) error {
	out := bufio.NewWriter(w)
	if t.synthetic != "" {
		fmt.Fprintln(out, syntheticMark+t.synthetic)
	}
	fmt.Fprintf(out, "num_ranks %d\n", t.ranks)

	// Each rank's operations stand together, but the ranks may be in any order.
	first := make([]opID, t.ranks)
	count := make([]opID, t.ranks)
	for id, o := range t.ops.All() {
		count[o.rank]++
		if count[o.rank] == 1 {
			first[o.rank] = id
		}
	}

	for rank := range t.ranks {
		fmt.Fprintf(out, "\nrank %d {\n", rank)
		if err := t.writeBlock(out, first[rank], count[rank]); err != nil {
			return err
		}
		fmt.Fprintln(out, "}")
	}
	return out.Flush()
}

// writeBlock puts the dependencies last, since LogGOPSim knows no label before its line.
func (t *Trace) writeBlock(out io.Writer, first, count opID) error {
	for i := range count {
		if _, err := fmt.Fprintf(out, "l%d: %v\n", i+1, t.ops.At(first+i)); err != nil {
			return err
		}
	}
	for i := range count {
		for d := range t.dependents(first + i) {
			verb := "requires"
			if d.onStart() {
				verb = "irequires"
			}
			if _, err := fmt.Fprintf(out, "l%d %s l%d\n", d.op()-first+1, verb, i+1); err != nil {
				return err
			}
		}
	}
	return nil
}
