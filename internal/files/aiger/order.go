package aiger

import (
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// checkDriven refuses a gate or an output that reads a wire which nothing drives.
func (r *reader) checkDriven() error {
	isUndriven := func(l literal) bool { return !l.isConstant() && r.definedOn[l.wire()] == 0 }
	for _, g := range r.circuit.gates {
		for _, l := range []literal{g.a, g.b} {
			if isUndriven(l) {
				return textio.Errorf(r.name, r.definedOn[g.out.wire()], "nothing drives literal %d", l)
			}
		}
	}
	if i := slices.IndexFunc(r.outputs, isUndriven); i >= 0 {
		return textio.Errorf(r.name, 0, "nothing drives output %d", i)
	}
	return nil
}

// sortGates puts each gate after those that feed it, which a text file need not do.
func (r *reader) sortGates() error {
	gates := r.circuit.gates
	feeds := make([][]int32, r.circuit.wires) // by wire: the gates that read it
	for i, g := range gates {
		feeds[g.a.wire()] = append(feeds[g.a.wire()], int32(i))
		feeds[g.b.wire()] = append(feeds[g.b.wire()], int32(i))
	}

	var sorted []gate
	awaited := slices.Repeat([]uint8{2}, len(gates)) // by gate: its inputs that are not yet settled
	settled := append([]literal{literalOf(0)}, r.inputs...)
	for next := 0; next < len(settled); next++ {
		for _, i := range feeds[settled[next].wire()] {
			awaited[i]--
			if awaited[i] == 0 {
				sorted = append(sorted, gates[i])
				settled = append(settled, gates[i].out)
			}
		}
	}

	for i, g := range gates {
		if awaited[i] > 0 {
			return textio.Errorf(r.name, r.definedOn[g.out.wire()], "this gate depends on a loop of gates")
		}
	}
	r.circuit.gates = sorted
	return nil
}
