package ethernet

import (
	"math/big"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
)

func isDefault(p netip.Prefix) bool { return p.Bits() == 0 }

func isRoutable(p netip.Prefix) bool { return !isDefault(p) && p.Addr().IsGlobalUnicast() }

// isTiny reports whether a prefix has four addresses at most, and so room for little more than the ends of a link.
func isTiny(p netip.Prefix) bool { return p.Bits() >= p.Addr().BitLen()-2 }

func prefixOfOne(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

func addressCount(p netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(p.Addr().BitLen()-p.Bits()))
}

// boundaries are prefixes in order, each before those within it.
type boundaries []netip.Prefix

func boundariesOf(lists ...[]netip.Prefix) boundaries {
	all := slices.Concat(lists...)
	slices.SortFunc(all, netip.Prefix.Compare)
	return slices.Compact(all)
}

// regions cuts a prefix at the boundaries within it. Each region is named by a prefix, and has those of its
// addresses that no longer one takes. Empty regions are left out, and so is all of a boundary that is apart.
func (b boundaries) regions(outer netip.Prefix, isApart func(netip.Prefix) bool) []netip.Prefix {
	start, isBoundary := slices.BinarySearchFunc(b, outer, netip.Prefix.Compare)
	if isBoundary {
		start++
	}
	todo := b[start:]

	var regions []netip.Prefix
	var descend func(p netip.Prefix, counts bool)
	descend = func(p netip.Prefix, counts bool) {
		left := addressCount(p)
		for len(todo) > 0 && fib.Contains(p, todo[0]) {
			inner := todo[0]
			todo = todo[1:]
			left.Sub(left, addressCount(inner))
			descend(inner, counts && !isApart(inner))
		}
		if counts && left.Sign() > 0 {
			regions = append(regions, p)
		}
	}
	descend(outer, true)
	return regions
}

// around is the longest boundary that contains a prefix, or else the default of its family.
func (b boundaries) around(p netip.Prefix) netip.Prefix {
	for bits := p.Bits(); bits > 0; bits-- {
		outer := netip.PrefixFrom(p.Addr(), bits).Masked()
		if _, isBoundary := slices.BinarySearchFunc(b, outer, netip.Prefix.Compare); isBoundary {
			return outer
		}
	}
	return netip.PrefixFrom(p.Addr(), 0).Masked()
}

// hasWithin reports whether a prefix contains a longer boundary.
func (b boundaries) hasWithin(p netip.Prefix) bool {
	next, isBoundary := slices.BinarySearchFunc(b, p, netip.Prefix.Compare)
	if isBoundary {
		next++
	}
	return next < len(b) && fib.Contains(p, b[next])
}

// hasAround reports whether a boundary other than the default contains a prefix.
func (b boundaries) hasAround(p netip.Prefix) bool { return !isDefault(b.around(p)) }
