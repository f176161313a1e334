// Package aiger reads and evaluates combinational circuits in the AIGER format, as Yosys writes them.
package aiger

import (
	"math/big"
	"slices"
)

// literal is twice the number of a wire, plus one for its inverse. Wire 0 is false.
type literal uint32

// Bus is the bits of a port, the lowest first.
type Bus []literal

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

// Gates counts them.
func (c *Circuit) Gates() int { return len(c.gates) }

// NewWires are low, but for the free inputs, which are unknown.
func (c *Circuit) NewWires() Wires {
	w := slices.Repeat(Wires{low}, c.wires)
	for _, l := range c.free {
		w[l/2] = unknown
	}
	return w
}

// Settle gives every gate its level, once the inputs have theirs.
func (c *Circuit) Settle(w Wires) {
	for _, g := range c.gates {
		a, b := w.level(g.a), w.level(g.b)
		w[g.out/2] = a&b&high | (a|b)&low
	}
}

func (w Wires) level(l literal) level {
	if l&1 != 0 {
		return inverse[w[l/2]]
	}
	return w[l/2]
}

// FreeInputOf finds a free input that keeps a bit of a settled output unknown.
func (c *Circuit) FreeInputOf(w Wires, output Bus) (input literal, found bool) {
	bit := slices.IndexFunc(output, func(l literal) bool { return w[l/2] == unknown })
	if bit < 0 {
		return 0, false
	}
	input = output[bit] &^ 1
	for _, g := range slices.Backward(c.gates) {
		switch {
		case g.out != input:
		case w[g.a/2] == unknown:
			input = g.a &^ 1
		default:
			input = g.b &^ 1
		}
	}
	return input, true
}

// SetBit drives one wire of an input.
func (w Wires) SetBit(input literal, isHigh bool) {
	w[input/2] = low
	if isHigh {
		w[input/2] = high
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
