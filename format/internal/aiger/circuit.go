// Package aiger reads and evaluates combinational circuits in the AIGER format, as Yosys writes them.
package aiger

import "math/big"

// literal is twice the number of a wire, plus one for its inverse. Wire 0 is false.
type literal uint32

// Bus is the bits of a port, the lowest first.
type Bus []literal

type gate struct{ out, a, b literal }

// Circuit is a network of AND gates without loops.
type Circuit struct {
	Inputs, Outputs map[string]Bus

	wires int
	gates []gate // each after those that feed it
}

// Wires are the levels in a Circuit.
type Wires []uint8

// Gates counts them.
func (c *Circuit) Gates() int { return len(c.gates) }

// NewWires are all low.
func (c *Circuit) NewWires() Wires { return make(Wires, c.wires) }

// Settle gives every gate its level, once the inputs have theirs.
func (c *Circuit) Settle(w Wires) {
	for _, g := range c.gates {
		w[g.out/2] = w.level(g.a) & w.level(g.b)
	}
}

func (w Wires) level(l literal) uint8 { return w[l/2] ^ uint8(l&1) }

// Set drives an input.
func (w Wires) Set(bus Bus, value *big.Int) {
	for i, l := range bus {
		w[l/2] = uint8(value.Bit(i))
	}
}

// Get reads an output.
func (w Wires) Get(bus Bus) *big.Int {
	value := new(big.Int)
	for i, l := range bus {
		value.SetBit(value, i, uint(w.level(l)))
	}
	return value
}
