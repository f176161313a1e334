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
	first, count := make([]opID, t.ranks), make([]opID, t.ranks)
	for id, o := range t.ops {
		if count[o.rank]++; count[o.rank] == 1 {
			first[o.rank] = opID(id)
		}
	}
	for rank := range t.ranks {
		fmt.Fprintf(out, "\nrank %d {\n", rank)
		t.writeBlock(out, first[rank], count[rank])
		fmt.Fprintln(out, "}")
	}
	return out.Flush()
}

// writeBlock puts the dependencies last, since LogGOPSim knows no label before its line.
func (t *Trace) writeBlock(out io.Writer, first, count opID) {
	for i := range count {
		fmt.Fprintf(out, "l%d: %v\n", i+1, t.ops[first+i])
	}
	for _, d := range t.deps[t.firstDep[first]:t.firstDep[first+count]] {
		verb := "requires"
		if d.onStart {
			verb = "irequires"
		}
		fmt.Fprintf(out, "l%d %s l%d\n", d.op-first+1, verb, d.on-first+1)
	}
}
