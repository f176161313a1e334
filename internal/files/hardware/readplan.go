package hardware

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

func (b *Burnt) readPlan(memories []*Memory) (err error) {
	var plan route.Plan
	var agreed, agreedLease record
	b.planAltered = make([]bool, b.routers)
	for i, m := range memories {
		var records []record
		var start, lease record
		for address := m.planStart(); address < m.size(); address++ {
			r, fits := m.record(address)
			if records == nil {
				start = r
			} else if len(records) == 1 && fits && r[0] == planLease {
				lease = r
			} else if address < m.size()-1 && !(fits && b.addRecord(&plan, m, r)) {
				return m.errorAt(address, "word %d of the OFC plan names a router or a port that the image does not have", address)
			}
			records = append(records, r)
		}
		if i > 0 && (start != agreed || lease != agreedLease) {
			return m.errorAt(m.size()-1, "this image and %s differ in whether they hold an OFC plan, or in its first words: one is cut off or damaged", memories[0].name)
		}
		agreed, agreedLease = start, lease
		checks := planChecks(records, b.routers)
		for router, stated := range m.plans {
			if router < b.routers && b.blocks[router].Memory == m {
				b.planAltered[router] = checks == nil || checks[router] != stated
			}
		}
	}
	if agreed == (record{}) {
		return nil
	}
	plan.FlowControl = route.CutThrough
	plan.Packet = int(agreed[2])
	plan.Buffer = int(agreed[3])
	plan.Lease = route.Lease{Cap: int(agreedLease[1]), Window: int(agreedLease[2]), Idle: int(agreedLease[3])}
	if agreedLease[0] != 0 && !plan.Leased() {
		return textio.Errorf(memories[0].name, 0, "the OFC plan has a lease that lends nothing")
	}
	if agreed[1] != 0 {
		plan.FlowControl = route.Wormhole
	}
	b.dropOverlaps(&plan)
	if b.Table, err = b.Table.WithPlan(&plan); err != nil {
		return textio.Errorf(memories[0].name, 0, "%w", err)
	}
	return nil
}

func (b *Burnt) addRecord(plan *route.Plan, m *Memory, r record) bool {
	router, port := r.holder()
	if router >= b.routers || b.blocks[router].Memory != m {
		return false
	}
	via := b.neighbour(router, port)
	if r[0] == planBuffer {
		plan.Buffers = append(plan.Buffers, route.ChannelBuffer{From: r[1], To: uint16(via), Flits: r[3]})
	} else {
		plan.Reservations = append(plan.Reservations, route.Reservation{
			Src:     r[0],
			Via:     uint16(via),
			Dst:     r[2],
			Credits: r[3],
		})
	}
	return via != none
}

// dropOverlaps deals with detours that have both their bit and CRI, as when the
// bit of an illegal one flips. Packets then take it on ordinary credits too, so a
// cycle through it is real, and is left for the verdict.
func (b *Burnt) dropOverlaps(plan *route.Plan) {
	overlaps := func(r route.Reservation) bool {
		d := r.Detour()
		return d.Dst < b.routers && d.Dst != d.Src && b.word(d.Src, d.Dst).has(b.port(d.Src, d.Via))
	}
	first := slices.IndexFunc(plan.Reservations, overlaps)
	if first < 0 {
		return
	}
	bit := b.Locate(plan.Reservations[first].Detour())
	b.Overlap = b.strayBit(bit.Detour.Src, bit.Detour.Dst, bit.Bit, "the OFC plan reserves credits for that detour as an illegal one")
	plan.Reservations = slices.DeleteFunc(plan.Reservations, overlaps)
	b.Scope.Caveats = append(b.Scope.Caveats, route.Caveat{
		Proof:   true,
		Missing: fmt.Sprintf("the image has both at %v", bit),
		Assumed: "a detour that has both its bit and CRI is taken on ordinary credits too",
	})
}
