package ethernet

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/big"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/option"
)

// way is how every switch routes some addresses of a subnet.
type way struct {
	choices []choice // by switch
	// void marks the switches from which these packets go only where nothing is known. It is nil if none does.
	void []bool
}

// choice is the route that a switch takes: a place in its exits, and in Capture.prefixes.
type choice struct{ exit, prefix int32 }

const noRoute = -1

// holder is a switch with its exit for some prefix.
type holder struct{ device, exit int32 }

// decide finds the longest prefix of each switch, for each part of a subnet that some prefix sets apart.
func (c *Capture) decide(ctx context.Context) error {
	holders := make([][]holder, len(c.prefixes))
	for i, d := range c.devices {
		c.resolve(d)
		for prefix, exit := range d.bestRoutes() {
			holders[prefix] = append(holders[prefix], holder{device: int32(i), exit: exit})
		}
	}
	walk := &prefixWalk{
		Capture:  c,
		holders:  holders,
		subnetOf: map[netip.Prefix]*subnet{},
		isOwn:    map[netip.Prefix]bool{},
		todo:     slices.SortedFunc(slices.Values(c.prefixes), netip.Prefix.Compare),
		current:  slices.Repeat([]choice{{exit: noRoute, prefix: noRoute}}, len(c.devices)),
	}
	for _, s := range c.subnets {
		walk.subnetOf[s.prefix] = s
	}
	for _, d := range c.devices {
		for _, p := range d.own {
			walk.isOwn[p] = true
		}
	}
	for len(walk.todo) > 0 {
		if err := cmp.Or(walk.descend(nil), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// bestRoutes gives each prefix with the exit of its lowest metric. Routes with the same are equal next hops.
func (d *device) bestRoutes() iter.Seq2[int32, int32] {
	slices.SortStableFunc(d.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.metric, b.metric)) })
	return func(yield func(int32, int32) bool) {
		for i := 0; i < len(d.rows); {
			best, exit := d.rows[i], d.rows[i].group
			for i++; i < len(d.rows) && d.rows[i].prefix == best.prefix; i++ {
				// A route for only some packets leaves the others to the next, and has its say whatever its metric.
				if r := d.rows[i]; r.group != best.group && (r.metric == best.metric || d.groups[r.group].unsure != "") {
					exit, d.exits = int32(len(d.exits)), append(d.exits, d.exits[exit].with(d.exits[r.group]))
				}
			}
			if !yield(best.prefix, exit) {
				return
			}
		}
	}
}

// prefixWalk goes through all prefixes, each before those within it.
type prefixWalk struct {
	*Capture
	holders   [][]holder // by prefix
	subnetOf  map[netip.Prefix]*subnet
	isOwn     map[netip.Prefix]bool
	todo      []netip.Prefix
	current   []choice
	decisions int
}

func size(p netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(p.Addr().BitLen()-p.Bits()))
}

// descend takes the next prefix and all within it. They belong to the nearest subnet around them.
func (w *prefixWalk) descend(within *subnet) error {
	p := w.todo[0]
	number := w.numbers[p]
	w.todo = w.todo[1:]
	within = cmp.Or(w.subnetOf[p], within)
	before := make([]choice, len(w.holders[number]))
	for i, h := range w.holders[number] {
		before[i] = w.current[h.device]
		w.current[h.device] = choice{exit: h.exit, prefix: number}
	}
	left := size(p)
	for len(w.todo) > 0 && contains(p, w.todo[0]) {
		left.Sub(left, size(w.todo[0]))
		if err := w.descend(within); err != nil {
			return err
		}
	}
	if within != nil && left.Sign() > 0 && (!w.isOwn[p] || p == within.prefix) {
		if err := w.record(within); err != nil {
			return err
		}
	}
	for i, h := range w.holders[number] {
		w.current[h.device] = before[i]
	}
	return nil
}

// record adds the current choices to the ways of a subnet, unless it has one that does the same.
func (w *prefixWalk) record(s *subnet) error {
	choices := slices.Clone(w.current)
	for i, d := range w.devices {
		if at := choices[i].exit; at != noRoute && d.exits[at].local != nil {
			choices[i].exit = d.place(w.toward(d.exits[at], i, s))
		}
	}
	for _, known := range s.ways {
		if slices.EqualFunc(known.choices, choices, func(a, b choice) bool { return a.exit == b.exit }) {
			return nil
		}
	}
	w.decisions += len(choices)
	if w.decisions > maxDecision || len(s.ways) == maxWays {
		return fmt.Errorf("the subnets are routed in more ways than the limit of %d for each, or of %d for all times the switches; keep some with %s", maxWays, maxDecision, option.Subnets)
	}
	s.ways = append(s.ways, &way{choices: choices})
	return nil
}

const maxWays = 1 << 12

// place numbers an exit that has no local hops.
func (d *device) place(e exit) int32 {
	key := fmt.Sprint(e)
	at, known := d.settled[key]
	if !known {
		at = int32(len(d.exits))
		d.exits = append(d.exits, e)
		d.settled[key] = at
	}
	return at
}
