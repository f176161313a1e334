package floogen

import (
	"math/big"
	"slices"
)

// Addresses choose a request's subordinate, and any manager may use any of them. So they change no verdict,
// as long as each belongs to one subordinate.

// addressRange is from start up to, not including, end. For an array it spans all elements.
type addressRange struct {
	place
	owner        string
	start, end   *big.Int
	isCollective bool
}

func readRange(item value, owner *endpointConfig) addressRange {
	m := item.mapping("start", "end", "base", "size", "en_collective", "desc", "rdl_name", "rdl_as_mem",
		"rdl_addrmap_grp", "rdl_params", "arr_idx", "arr_dim")
	for _, key := range []string{"arr_idx", "arr_dim"} {
		if v := m.get(key); v.isSet() {
			v.failf("%s in an address range is not modelled; give the range's own base", key)
		}
	}

	r := addressRange{place: m.place(), owner: owner.name, isCollective: m.get("en_collective").flag(false)}
	start, size := readExtent(m)
	if start.Sign() < 0 || size.Sign() <= 0 {
		m.failf("an address range starts at 0 or above, and ends after its start")
	}

	if owner.array != nil && owner.serves != nil {
		if !m.get("base").isSet() {
			m.failf("the address range of an array needs a base")
		}
		start = m.get("base").bigNumber()
		for _, count := range owner.array {
			size.Mul(size, big.NewInt(int64(count)))
		}
	}
	r.start = start
	r.end = new(big.Int).Add(start, size)
	return r
}

// readExtent takes the forms of a range in floogen's order.
func readExtent(m mapping) (start, size *big.Int) {
	has := func(key string) bool { return m.get(key).isSet() }
	number := func(key string) *big.Int { return m.get(key).bigNumber() }
	switch {
	case has("base") && has("size"):
		return number("base"), number("size")
	case has("start") && has("end"):
		size = new(big.Int).Sub(number("end"), number("start"))
		if has("size") && size.Cmp(number("size")) != 0 {
			m.failf("size is not the distance from start to end")
		}
		return number("start"), size
	case has("start") && has("size"):
		return number("start"), number("size")
	}
	m.failf("an address range has base and size, start and size, or start and end")
	return new(big.Int), new(big.Int)
}

func (c *config) refuseOverlaps() error {
	var all []addressRange
	for _, e := range c.endpoints {
		if e.serves != nil {
			all = append(all, e.ranges...)
		}
	}
	slices.SortStableFunc(all, func(a, b addressRange) int { return a.start.Cmp(b.start) })

	for i := 1; i < len(all); i++ {
		lower, upper := all[i-1], all[i]
		if lower.end.Cmp(upper.start) > 0 {
			return upper.errorf("the address %#x belongs to %s, and by line %d to %s too",
				upper.start, upper.owner, lower.line, lower.owner)
		}
	}
	return nil
}
