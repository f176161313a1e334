package verify

import (
	"context"
	"math/bits"

	"github.com/boomgate/boomgate/fabric"
)

// addressBits has a bit for each of 64 addresses in a row.
type addressBits = uint64

// bulkTrees is a record of the trees that the bulkBuilder has made. Both lists are by address/64.
type bulkTrees struct {
	made []addressBits
	// through has, by router, the trees that pass it. It leaves out routers with senders, which are in all.
	through [][]addressBits
}

func newBulkTrees(addresses int) bulkTrees {
	words := (addresses + 63) / 64
	return bulkTrees{made: make([]addressBits, words), through: make([][]addressBits, words)}
}

func (b *bulkTrees) has(a fabric.Address) bool { return b.made[a/64]>>(a%64)&1 != 0 }

// add records the tree of an address, which passes some routers without senders.
func (b *bulkTrees) add(a fabric.Address, passed []fabric.RouterID, routers int) {
	bit := addressBits(1) << (a % 64)
	b.made[a/64] |= bit
	if b.through[a/64] == nil {
		b.through[a/64] = make([]addressBits, routers)
	}
	through := b.through[a/64]
	for _, r := range passed {
		through[r] |= bit
	}
}

// countEntries counts the entries behind the cut dependencies in the bulk trees of the addresses from first on.
// It takes 64 trees at a time, which is several times as fast as making each again.
func (bb *bulkBuilder) countEntries(
	ctx context.Context, t *tree, cut map[dependency]bool, first fabric.Address,
) (int, error) {
	// On one lane a buffer is a channel.
	exitOf := func(channel int32) int32 {
		c := &t.fabric.Channels()[channel]
		return bb.routers[c.From].firstExit + int32(c.FromPort)
	}
	type turn struct{ from, to int32 }
	turns := make([]turn, 0, len(cut))
	for d := range cut {
		turns = append(turns, turn{from: exitOf(d.held), to: exitOf(d.awaited)})
	}

	count := 0
	takers := make([]addressBits, len(bb.exits))
	counted := make([]addressBits, len(bb.exits))
	wanted := ^addressBits(0) << (first % 64)
	for word := int(first) / 64; word < len(bb.trees.made) && ctx.Err() == nil; word++ {
		bb.findTakers(t, takers, word, wanted&bb.trees.made[word])
		wanted = ^addressBits(0)
		clear(counted)
		for _, turn := range turns {
			uncounted := takers[turn.from] & takers[turn.to] &^ counted[turn.to]
			counted[turn.to] |= uncounted
			count += bits.OnesCount64(uncounted)
		}
	}
	return count, ctx.Err()
}

// findTakers sets, for each exit, which of the wanted trees in one word of addresses take it.
func (bb *bulkBuilder) findTakers(t *tree, takers []addressBits, word int, wanted addressBits) {
	clear(takers)
	if wanted == 0 {
		return
	}
	for r, router := range bb.routers {
		passing := wanted
		if router.senders == 0 {
			passing &= bb.trees.through[word][r]
		}
		if passing == 0 {
			continue
		}

		ports := t.tables.Ports(fabric.RouterID(r))[64*word:]
		byPort := takers[router.firstExit : router.lastExit+1]
		bit := addressBits(1)
		for _, port := range ports[:min(64, len(ports))] {
			if int(port) < len(byPort) {
				byPort[port] |= bit & passing
			}
			bit <<= 1
		}
	}
}
