package ethernet

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/option"
)

// ParsePrefix takes an address for a prefix of its own.
func ParsePrefix(text string) (netip.Prefix, error) {
	if strings.Contains(text, "/") {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			return prefix.Masked(), nil
		}
	} else if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	return netip.Prefix{}, fmt.Errorf("%.60q is no prefix, such as 172.16.0.0/16", text)
}

func isDefault(p netip.Prefix) bool { return p.Bits() == 0 }

func contains(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

func addressCount(p netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(p.Addr().BitLen()-p.Bits()))
}

// addressClass is those addresses of a subnet that every switch routes alike. Longer prefixes may make several.
type addressClass struct {
	choices []choice // by switch
	// endsUnknown marks the switches from which these packets go only where nothing is known.
	// It is nil if the class has no gap.
	endsUnknown []bool
}

// choice is the route that a switch takes: a place in its exits, and one in Capture.prefixes.
type choice struct{ exit, prefix int32 }

// noRoute is both of those where a switch has none.
const noRoute = -1

// holder is a switch with its exit for some prefix.
type holder struct{ device, exit int32 }

// matchPrefixes finds the classes of each subnet, and in each the longest matching prefix of every switch.
func (c *Capture) matchPrefixes(ctx context.Context) error {
	walk := &prefixWalk{
		Capture:         c,
		holders:         make([][]holder, len(c.prefixes)),
		subnetOf:        map[netip.Prefix]*subnet{},
		isSwitchAddress: map[netip.Prefix]bool{},
		todo:            slices.SortedFunc(slices.Values(c.prefixes), netip.Prefix.Compare),
		current:         slices.Repeat([]choice{{exit: noRoute, prefix: noRoute}}, len(c.devices)),
	}
	for _, s := range c.subnets {
		walk.subnetOf[s.prefix] = s
	}
	for i, d := range c.devices {
		c.findExits(d)
		for prefix, exit := range d.bestRoutes() {
			walk.holders[prefix] = append(walk.holders[prefix], holder{device: int32(i), exit: exit})
		}
		for _, address := range d.addresses {
			walk.isSwitchAddress[address] = true
		}
	}

	for len(walk.todo) > 0 {
		if err := walk.descend(nil); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// bestRoutes sorts the rows, and yields each prefix with its exit.
func (d *device) bestRoutes() iter.Seq2[int32, int32] {
	slices.SortStableFunc(d.rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.metric, b.metric))
	})
	return func(yield func(prefix, exit int32) bool) {
		for rows := d.rows; len(rows) > 0; {
			same := 1
			for same < len(rows) && rows[same].prefix == rows[0].prefix {
				same++
			}
			if !yield(rows[0].prefix, d.exitOfRows(rows[:same])) {
				return
			}
			rows = rows[same:]
		}
	}
}

// exitOfRows takes the routes of one prefix, the lowest metric first. Those with that metric are equal next hops.
func (d *device) exitOfRows(rows []row) int32 {
	best := rows[0]
	joined := best.group
	for _, r := range rows[1:] {
		// A route for only some packets leaves the others to the next, and has its say whatever its metric.
		counts := r.metric == best.metric || d.groups[r.group].unsure != ""
		if counts && r.group != best.group {
			joined = d.addExit(d.exits[joined].with(d.exits[r.group]))
		}
	}
	return joined
}

// prefixWalk goes through all prefixes, each before those within it.
type prefixWalk struct {
	*Capture
	holders         [][]holder // by prefix
	subnetOf        map[netip.Prefix]*subnet
	isSwitchAddress map[netip.Prefix]bool

	todo     []netip.Prefix
	current  []choice // by switch: its longest prefix around the one in hand
	recorded int      // the choices of all classes so far
}

// descend takes the next prefix and all within it. They belong to the nearest subnet around them, which may be nil.
func (w *prefixWalk) descend(around *subnet) error {
	prefix := w.todo[0]
	w.todo = w.todo[1:]
	number := w.numbers[prefix]
	nearest := cmp.Or(w.subnetOf[prefix], around)

	outer := make([]choice, len(w.holders[number]))
	for i, h := range w.holders[number] {
		outer[i] = w.current[h.device]
		w.current[h.device] = choice{exit: h.exit, prefix: number}
	}

	// The current choices hold for the addresses that no longer prefix takes.
	left := addressCount(prefix)
	for len(w.todo) > 0 && contains(prefix, w.todo[0]) {
		left.Sub(left, addressCount(w.todo[0]))
		if err := w.descend(nearest); err != nil {
			return err
		}
	}
	isOfServers := nearest != nil && (!w.isSwitchAddress[prefix] || prefix == nearest.prefix)
	if isOfServers && left.Sign() > 0 {
		if err := w.record(nearest); err != nil {
			return err
		}
	}

	for i, h := range w.holders[number] {
		w.current[h.device] = outer[i]
	}
	return nil
}

// record adds the current choices to the classes of a subnet, unless it has one that does the same.
func (w *prefixWalk) record(s *subnet) error {
	choices := slices.Clone(w.current)
	for i, d := range w.devices {
		if taken := choices[i].exit; taken != noRoute && d.exits[taken].local != nil {
			choices[i].exit = d.numberExit(w.exitToward(d.exits[taken], i, s))
		}
	}
	for _, known := range s.classes {
		if slices.EqualFunc(known.choices, choices, func(a, b choice) bool { return a.exit == b.exit }) {
			return nil
		}
	}

	w.recorded += len(choices)
	if w.recorded > maxChoices || len(s.classes) == maxClasses {
		return fmt.Errorf("the subnets are routed in more ways than the limit of %d for each, "+
			"or of %d for all times the switches; keep some with %s", maxClasses, maxChoices, option.Subnets)
	}
	s.classes = append(s.classes, &addressClass{choices: choices})
	return nil
}
