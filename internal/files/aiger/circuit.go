// Package aiger reads and evaluates combinational circuits in the AIGER format, as Yosys writes them.
// [Read] gives a [Circuit]. To evaluate it, set the inputs in its [Wires], call Settle, and get the outputs.
package aiger

import (
	"math/big"
	"slices"
)

// literal is twice the number of a wire, plus one for its inverse. Wire 0 is false.
type literal uint32

func literalOf(wire int) literal { return literal(2 * wire) }

func (l literal) wire() int           { return int(l / 2) }
func (l literal) isInverted() bool    { return l&1 != 0 }
func (l literal) isConstant() bool    { return l.wire() == 0 }
func (l literal) uninverted() literal { return l &^ 1 }

// Bus is the bits of a port, the lowest first.
type Bus []literal

// gate drives out with a AND b.
type gate struct{ out, a, b literal }

// Circuit is a network of AND gates without loops.
type Circuit struct {
	Inputs, Outputs map[string]Bus

	free  Bus // the inputs without a name, as Yosys makes of each x
	wires int
	gates []gate // each after those that feed it
}

// Wires are the levels in a Circuit.
type Wires []level

// level has a bit for each value that a wire may have.
type level uint8

const (
	low level = 1 << iota
	high
	unknown = low | high
)

var inverse = [...]level{low: high, high: low, unknown: unknown}

// Gates is the number of AND gates.
func (c *Circuit) Gates() int { return len(c.gates) }

// NewWires gives wires that are all low, but for the free inputs, which are unknown.
func (c *Circuit) NewWires() Wires {
	w := slices.Repeat(Wires{low}, c.wires)
	for _, l := range c.free {
		w[l.wire()] = unknown
	}
	return w
}

// Settle gives every gate its level, once the inputs have theirs.
func (c *Circuit) Settle(w Wires) {
	for _, g := range c.gates {
		a, b := w.level(g.a), w.level(g.b)
		// The output may be high if both inputs may, and low if either may.
		w[g.out.wire()] = a&b&high | (a|b)&low
	}
}

func (w Wires) level(l literal) level {
	if l.isInverted() {
		return inverse[w[l.wire()]]
	}
	return w[l.wire()]
}

// FreeInputOf finds a free input that keeps a bit of a settled output unknown.
func (c *Circuit) FreeInputOf(w Wires, output Bus) (input literal, found bool) {
	bit := slices.IndexFunc(output, func(l literal) bool { return w[l.wire()] == unknown })
	if bit < 0 {
		return 0, false
	}
	// Follow unknown wires back from the output, until one comes from no gate.
	input = output[bit].uninverted()
	for _, g := range slices.Backward(c.gates) {
		switch {
		case g.out != input:
			continue
		case w[g.a.wire()] == unknown:
			input = g.a.uninverted()
		default:
			input = g.b.uninverted()
		}
	}
	return input, true
}

// SetBit drives one wire of an input.
func (w Wires) SetBit(input literal, isHigh bool) {
	w[input.wire()] = low
	if isHigh {
		w[input.wire()] = high
	}
}

// Set drives an input.
func (w Wires) Set(bus Bus, value *big.Int) {
	for i, l := range bus {
		w.SetBit(l, value.Bit(i) == 1)
	}
}

// Get reads an output that has no unknown bit.
func (w Wires) Get(bus Bus) *big.Int {
	value := new(big.Int)
	for i, l := range bus {
		if w.level(l) == high {
			value.SetBit(value, i, 1)
		}
	}
	return value
}
