package check_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// fullMesh is a table in letters. Its channels are named as in a sketch, and "abc" is the detour a→b→c.
type fullMesh struct {
	routers int
	detours string
	missing string // channels
	failed  []int
	plan    *route.Plan
}

func (m fullMesh) build(t testing.TB) route.Routing { return m.table(t) }

func (m fullMesh) table(t testing.TB) *route.Table {
	t.Helper()
	listed := func(list string, routers ...int) bool {
		name := ""
		for _, r := range routers {
			name += string(rune('a' + r))
		}
		return slices.Contains(strings.Fields(list), name)
	}
	linked := func(a, b int) bool {
		return !listed(m.missing, a, b) && !slices.Contains(m.failed, a) && !slices.Contains(m.failed, b)
	}
	table, err := route.FromDetours(m.routers, m.failed, linked, func(buf []int, src, dst int) []int {
		for via := range m.routers {
			if listed(m.detours, src, via, dst) {
				buf = append(buf, via)
			}
		}
		return buf
	})
	if err == nil && m.plan != nil {
		table, err = table.WithPlan(m.plan)
	}
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// tableOffer is an offer in a table's own numbering, in which the channel a→b is buffer a×routers+b.
type tableOffer struct {
	name     string
	table    fullMesh
	method   check.Method
	order    string
	pairs    []string // as "A>B"
	rejected string
}

func checkTableOffers(t *testing.T, offers []tableOffer) {
	t.Helper()
	for _, o := range offers {
		t.Run(o.name, func(t *testing.T) {
			table, c := o.table.table(t), &check.Certificate{Method: o.method}
			for name := range strings.FieldsSeq(o.order) {
				number, err := strconv.Atoi(name)
				if err != nil {
					number = int(name[0]-'a')*o.table.routers + int(name[1]-'a')
				}
				c.Order = append(c.Order, route.Buffer(number))
			}
			for _, pair := range o.pairs {
				c.Packets = append(c.Packets, check.Packet{Source: hostOf(pair), Dest: hostOf(pair[2:])})
			}
			c.SealTable(table)
			wantOutcome(t, check.Table(t.Context(), c, table), o.rejected)
			wantOutcome(t, check.Routing(t.Context(), c, table), o.rejected)
		})
	}
}

var (
	climbing = fullMesh{routers: 3, detours: "abc bca"}
	circling = fullMesh{routers: 3, detours: "abc bca cab"}
	bypassed = fullMesh{routers: 3, detours: "abc", missing: "ac"}
	cutOff   = fullMesh{routers: 3, missing: "ac"}
	halfDead = fullMesh{routers: 3, failed: []int{1}}
)

func TestEveryDetourOfATableClimbs(t *testing.T) {
	checkTableOffers(t, []tableOffer{
		{
			name:   "two in a row",
			table:  climbing,
			method: check.Order,
			order:  "ab bc ca ac cb ba",
		},
		{
			name:     "the first detour goes backwards",
			table:    climbing,
			method:   check.Order,
			order:    "bc ab ca ac cb ba",
			rejected: "the detour 0→1→2 goes backwards in the order",
		},
		{
			name:     "the second detour goes backwards",
			table:    climbing,
			method:   check.Order,
			order:    "ac cb ba ab ca bc",
			rejected: "the detour 1→2→0 goes backwards in the order",
		},
		{
			name:     "a cycle",
			table:    circling,
			method:   check.Order,
			order:    "ab bc ca ac cb ba",
			rejected: "the detour 2→0→1 goes backwards in the order",
		},
		{
			name:     "the channel that closes the cycle is left out",
			table:    circling,
			method:   check.Order,
			order:    "ab bc ac cb ba",
			rejected: "the order leaves out buffer 6",
		},
		{
			name:     "a channel from a router to itself",
			table:    climbing,
			method:   check.Order,
			order:    "aa ab bc ca ac cb ba",
			rejected: "the order names buffer 0, which does not exist",
		},
		{
			name:     "a channel that has failed",
			table:    bypassed,
			method:   check.Order,
			order:    "ab bc ca ac cb ba",
			rejected: "the order names buffer 2, which does not exist",
		},
		{
			name:     "a method for other routings",
			table:    climbing,
			method:   proofs.Drain,
			order:    "ab bc ca ac cb ba",
			rejected: "the method \"drain\" does not apply to a full-mesh table",
		},
	})
}

func TestAProvedTableJoinsEveryWorkingPair(t *testing.T) {
	checkTableOffers(t, []tableOffer{
		{
			name:   "by a detour",
			table:  bypassed,
			method: check.Order,
			order:  "ab bc ca cb ba",
		},
		{
			name:     "by nothing",
			table:    cutOff,
			method:   check.Order,
			order:    "ab bc ca cb ba",
			rejected: "router 0 has no route to router 2",
		},
		{
			name:   "a failed router neither sends nor receives",
			table:  halfDead,
			method: check.Order,
			order:  "ac ca",
		},
	})
}

func TestATableKeepsToItsPlan(t *testing.T) {
	lastIsSmall := fullMesh{routers: 2, plan: new(withBuffer(leasing(5), route.ChannelBuffer{From: 1, To: 0, Flits: 4}))}
	checkTableOffers(t, []tableOffer{
		{
			name:   "room for a packet",
			table:  fullMesh{routers: 2, plan: new(leasing(5))},
			method: check.Order,
			order:  "ab ba",
		},
		{
			name:     "no room for a packet",
			table:    fullMesh{routers: 2, plan: new(leasing(4))},
			method:   check.Order,
			order:    "ab ba",
			rejected: "the buffer of channel 0→1 is 1 flits too small for the OFC plan",
		},
		{
			name:     "no room in the last channel",
			table:    lastIsSmall,
			method:   check.Order,
			order:    "ab ba",
			rejected: "the buffer of channel 1→0 is 1 flits too small for the OFC plan",
		},
		{
			name:     "wormhole",
			table:    fullMesh{routers: 2, plan: new(underWormhole(leasing(9), 2))},
			method:   check.Order,
			order:    "ab ba",
			rejected: onlyCutThrough,
		},
		{
			name:   "the small buffer loses its pair",
			table:  lastIsSmall,
			method: proofs.Lost,
			pairs:  []string{"B>A"},
		},
		{
			name:     "a buffer that is just large enough does not",
			table:    lastIsSmall,
			method:   proofs.Lost,
			pairs:    []string{"A>B"},
			rejected: "packets from 0 do reach 1",
		},
		{
			name:     "a channel that does not exist has no buffer",
			table:    fullMesh{routers: 2, plan: new(leasing(4))},
			method:   proofs.Lost,
			pairs:    []string{"A>A"},
			rejected: "packets from 0 do reach 0",
		},
	})
}

func TestACycleOfATableIsMadeOfLegalDetours(t *testing.T) {
	checkTableOffers(t, []tableOffer{
		{
			name:   "a triangle",
			table:  circling,
			method: proofs.Cycle,
			order:  "ab bc ca",
		},
		{
			name:     "no channels",
			table:    circling,
			method:   proofs.Cycle,
			rejected: "the cycle is empty",
		},
		{
			name:     "the last detour is illegal",
			table:    climbing,
			method:   proofs.Cycle,
			order:    "ab bc ca",
			rejected: "no legal detour takes buffer 6 and then buffer 1",
		},
		{
			name:     "the channels do not meet",
			table:    fullMesh{routers: 4, detours: "abd cdb"},
			method:   proofs.Cycle,
			order:    "ab cd",
			rejected: "no legal detour takes buffer 1 and then buffer 11",
		},
		{
			name:     "it starts with a negative number",
			table:    circling,
			method:   proofs.Cycle,
			order:    "-2 bc",
			rejected: "no legal detour takes buffer -2 and then buffer 5",
		},
		{
			name:     "it starts past the last channel",
			table:    circling,
			method:   proofs.Cycle,
			order:    "9 ab",
			rejected: "no legal detour takes buffer 9 and then buffer 1",
		},
		{
			name:     "it goes on to a negative number",
			table:    circling,
			method:   proofs.Cycle,
			order:    "ca -1",
			rejected: "no legal detour takes buffer 6 and then buffer -1",
		},
	})
}

func TestALostPairOfATableHasNoRoute(t *testing.T) {
	checkTableOffers(t, []tableOffer{
		{
			name:   "neither a channel nor a detour",
			table:  cutOff,
			method: proofs.Lost,
			pairs:  []string{"A>C"},
		},
		{
			name:     "a channel",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"C>A"},
			rejected: "packets from 2 do reach 0",
		},
		{
			name:     "a detour",
			table:    bypassed,
			method:   proofs.Lost,
			pairs:    []string{"A>C"},
			rejected: "packets from 0 do reach 2",
		},
		{
			name:     "a router and itself",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"A>A"},
			rejected: "packets from 0 do reach 0",
		},
		{
			name:     "a failed source",
			table:    halfDead,
			method:   proofs.Lost,
			pairs:    []string{"B>A"},
			rejected: "packets from 1 do reach 0",
		},
		{
			name:     "a failed destination",
			table:    halfDead,
			method:   proofs.Lost,
			pairs:    []string{"A>B"},
			rejected: "packets from 0 do reach 1",
		},
		{
			name:     "no pair",
			table:    cutOff,
			method:   proofs.Lost,
			rejected: "one lost packet is needed, not 0",
		},
		{
			name:     "two pairs",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"A>C", "A>C"},
			rejected: "one lost packet is needed, not 2",
		},
		{
			name:     "a negative source",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"*>C"},
			rejected: "the table has no pair -1→2",
		},
		{
			name:     "a negative destination",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"A>*"},
			rejected: "the table has no pair 0→-1",
		},
		{
			name:     "a source past the last",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"D>A"},
			rejected: "the table has no pair 3→0",
		},
		{
			name:     "a destination past the last",
			table:    cutOff,
			method:   proofs.Lost,
			pairs:    []string{"A>D"},
			rejected: "the table has no pair 0→3",
		},
	})
}

// A router past the 64th has its bit in a second word of each mask.
func TestDetoursClimbInEveryWordOfAMask(t *testing.T) {
	const routers, src, via, dst = 70, 3, 65, 68
	allLinked := func(a, b int) bool { return true }
	table, err := route.FromDetours(routers, nil, allLinked, func(buf []int, from, to int) []int {
		if from == src && to == dst {
			return append(buf, via)
		}
		return buf
	})
	if err != nil {
		t.Fatal(err)
	}
	c := &check.Certificate{Method: check.Order}
	for b := range route.Buffer(routers * routers) {
		if b/routers != b%routers {
			c.Order = append(c.Order, b)
		}
	}
	c.SealTable(table)
	wantOutcome(t, check.Table(t.Context(), c, table), "")
	first := slices.Index(c.Order, src*routers+via)
	second := slices.Index(c.Order, via*routers+dst)
	c.Order[first], c.Order[second] = c.Order[second], c.Order[first]
	wantOutcome(t, check.Table(t.Context(), c, table), "the detour 3→65→68 goes backwards in the order")
}
