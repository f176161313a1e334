package fib

import (
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

type prefixInTable struct {
	prefix netip.Prefix
	table  switchfile.Table
}

// findMissable finds the prefixes that have routes only for some sources, and longer prefixes within them.
// IPv6 may label such a node of its tree with one of the longer prefixes, and then misses it for other addresses.
// Whether it has depends on the order in which routes came and went.
func (f *FIB) findMissable() {
	f.isMissable = map[prefixInTable]bool{}
	var lengths []int
	for place, r := range f.sw.Routes {
		prefix := f.sw.Prefixes.All[r.Prefix]
		if !f.actionAt(int32(place)).From.IsValid() || prefix.Bits() == 0 {
			continue
		}
		// A route for any source would be the last.
		if _, end := f.routesAt(r.Prefix, r.Table); f.actionAt(end - 1).From.IsValid() {
			f.isMissable[prefixInTable{prefix: prefix, table: r.Table}] = false
			lengths = append(lengths, prefix.Bits())
		}
	}

	slices.Sort(lengths)
	for _, bits := range slices.Compact(lengths) {
		for _, r := range f.sw.Routes {
			inner := f.sw.Prefixes.All[r.Prefix]
			outer := prefixInTable{prefix: netip.PrefixFrom(inner.Addr(), bits).Masked(), table: r.Table}
			if _, isCandidate := f.isMissable[outer]; isCandidate && inner.Bits() > bits {
				f.isMissable[outer] = true
			}
		}
	}
}

// mayBeMissed reports whether a shorter prefix may win over a route. First is the best route for its prefix.
func (s *search) mayBeMissed(place, first int32) bool {
	if !s.actionAt(first).From.IsValid() {
		return false
	}
	// Beside routes for other sources, some kernels pass over the one for any source.
	if !s.actionAt(place).From.IsValid() {
		s.doubt("a route for other sources")
		return true
	}

	r := s.sw.Routes[place]
	if s.isMissable[prefixInTable{prefix: s.sw.Prefixes.All[r.Prefix], table: r.Table}] {
		s.doubt("a route for some sources around a longer one")
		return true
	}
	return false
}
