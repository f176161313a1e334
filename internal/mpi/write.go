package mpi

import (
	"bufio"
	"fmt"
	"io"
)

// Write writes a trace in GOAL's text format, as LogGOPSim's txt2bin takes it.
func Write(w io.Writer, p *Program) error {
	out := bufio.NewWriter(w)
	if p.synthetic != "" {
		fmt.Fprintln(out, syntheticMark+p.synthetic)
	}
	fmt.Fprintf(out, "num_ranks %d\n", p.ranks)

	// Each rank's operations stand together, but the ranks may be in any order.
	first := make([]OpID, p.ranks)
	count := make([]OpID, p.ranks)
	for id, o := range p.ops.All() {
		count[o.Rank]++
		if count[o.Rank] == 1 {
			first[o.Rank] = id
		}
	}

	for rank := range p.ranks {
		fmt.Fprintf(out, "\nrank %d {\n", rank)
		if err := p.writeBlock(out, first[rank], count[rank]); err != nil {
			return err
		}
		fmt.Fprintln(out, "}")
	}
	return out.Flush()
}

// writeBlock puts the dependencies last, since LogGOPSim knows no label before its line.
func (p *Program) writeBlock(out io.Writer, first, count OpID) error {
	for i := range count {
		if _, err := fmt.Fprintf(out, "l%d: %v\n", i+1, p.ops.At(first+i)); err != nil {
			return err
		}
	}
	for i := range count {
		for d := range p.Dependents(first + i) {
			verb := "requires"
			if d.OnStart() {
				verb = "irequires"
			}
			if _, err := fmt.Fprintf(out, "l%d %s l%d\n", d.Op()-first+1, verb, i+1); err != nil {
				return err
			}
		}
	}
	return nil
}
