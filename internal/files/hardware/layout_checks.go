package hardware

import (
	"math/bits"
	"slices"
)

// The comment above a router's words has a check of its masks, and one of its share of the plan.
//
// The first is the XOR of the codes of all bits that are set. So after one flip it is off by that bit's code,
// which says where the bit is.

// A bit's code is its port, above that its destination, and above that a 1, so that no code is 0.
const (
	codePortBits = 12
	codeDstBits  = 11
)

func bitCode(dst, port int) uint32 {
	return uint32(1<<(codeDstBits+codePortBits) | dst<<codePortBits | port)
}

// bitOfCode undoes bitCode. It reports false for a number that is no code.
func bitOfCode(code uint32) (dst, port int, ok bool) {
	dst = int(code>>codePortBits) & lowBits(codeDstBits)
	port = int(code) & lowBits(codePortBits)
	return dst, port, code == bitCode(dst, port)
}

// placesWithBit has, for each bit of a number from 0 to 63, the places in a limb whose number has that bit.
var placesWithBit = [6]uint64{
	0xaaaaaaaaaaaaaaaa,
	0xcccccccccccccccc,
	0xf0f0f0f0f0f0f0f0,
	0xff00ff00ff00ff00,
	0xffff0000ffff0000,
	0xffffffff00000000,
}

// maskCheck is the XOR of the codes of a mask's bits. It takes a limb at a time: their codes differ only in the
// lowest six bits, and each bit of an XOR is the parity of the codes that have it.
func maskCheck(dst int, m mask) uint32 {
	var check uint32
	for i, limb := range m {
		check ^= parity(limb) * bitCode(dst, 64*i)
		for bit, places := range placesWithBit {
			check ^= parity(limb&places) << bit
		}
	}
	return check
}

func parity(limb uint64) uint32 { return uint32(bits.OnesCount64(limb) & 1) }

// planChecks gives, by router, the XOR of the records that all share and that router's own. It is nil without a plan.
func planChecks(plan []record, routers int) []uint64 {
	if plan == nil {
		return nil
	}
	checks := slices.Repeat([]uint64{plan[0].word()}, routers)
	for _, r := range plan[1 : len(plan)-1] {
		if r.tag() == leaseTag {
			for router := range checks {
				checks[router] ^= r.word()
			}
			continue
		}
		router, _ := r.holder()
		checks[router] ^= r.word()
	}
	return checks
}
