package anneal

import (
	"math"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// CountDetours returns the legal detours of s and d at s*n+d. It walks the
// channels of each intermediate router from the top rank down, keeping one byte
// a destination that says whether its channel has been passed, and adds those
// bytes, eight at a time, to the row of each source that it meets.
func CountDetours(n int, ranks []int32) []int32 {
	words := (n + 7) / 8
	detours := make([]int32, n*n)
	rows := make([]uint64, n*words)
	above := make([]uint64, words)
	var channels []uint64
	for via := range n {
		clear(above)
		channels = channelsAt(n, ranks, via, channels[:0])
		for _, channel := range slices.Backward(channels) {
			other := int(uint16(channel))
			if channel&inbound == 0 {
				above[other/8] |= 1 << (other % 8 * 8)
				continue
			}
			row := rows[other*words:][:len(above)]
			for i, word := range above {
				row[i] += word
			}
		}
		full := via%math.MaxUint8 == math.MaxUint8-1
		if full || via == n-1 {
			drainRows(n, rows, detours)
		}
	}
	return detours
}

// inbound marks a channel into the router. It sorts such a channel above an
// outbound one of equal rank, since the step between them is illegal.
const inbound = 1 << 16

// channelsAt appends the channels of a router in ascending order, each packed
// as its rank, the inbound mark and the router at its other end.
func channelsAt(n int, ranks []int32, router int, channels []uint64) []uint64 {
	for other := range n {
		if rank := ranks[other*n+router]; rank != mesh.Absent {
			channels = append(channels, uint64(rank)<<32|inbound|uint64(other))
		}
		if rank := ranks[router*n+other]; rank != mesh.Absent {
			channels = append(channels, uint64(rank)<<32|uint64(other))
		}
	}
	slices.Sort(channels)
	return channels
}

// drainRows moves the byte counters into detours before they overflow.
func drainRows(n int, rows []uint64, detours []int32) {
	words := len(rows) / n
	for src := range n {
		for dst := range n {
			if src != dst {
				detours[src*n+dst] += int32(uint8(rows[src*words+dst/8] >> (dst % 8 * 8)))
			}
		}
	}
	clear(rows)
}
