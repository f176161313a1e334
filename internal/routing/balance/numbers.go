package balance

// Costs are in fixed point, which every machine rounds alike.
const (
	hopBits = 12
	// hop is the cost of crossing an idle channel, and the 1 of the fixed point.
	hop = 1 << hopBits
)

// mostDoublings keeps the sum of the prices along any path within 64 bits.
const mostDoublings = 32

// exp2 is 2 to the power of x, in fixed point, and straight between whole powers.
func exp2(x int64) int64 {
	x = min(max(x, 0), mostDoublings*hop)
	return (hop + x&(hop-1)) << (x >> hopBits)
}

// share is the most that one of several parts must take.
func share(load, parts int64) int64 { return (load + parts - 1) / max(1, parts) }

func sum(values []int64) int64 {
	var total int64
	for _, value := range values {
		total += value
	}
	return total
}

// A queue.Heap holds plain numbers, so a key has a cost in its high bits and a router or a channel in its low ones.
// These widths suit limits.Routers and limits.Channels.
const (
	routerBits  = 16
	channelBits = 22
)

func routerKey(cost int64, r int32) uint64 { return uint64(cost)<<routerBits | uint64(r) }

func splitRouterKey(key uint64) (cost int64, r int32) {
	return int64(key >> routerBits), int32(key & (1<<routerBits - 1))
}

func channelKey(cost int64, c int32) uint64 { return uint64(cost)<<channelBits | uint64(c) }

func channelOfKey(key uint64) int32 { return int32(key & (1<<channelBits - 1)) }
