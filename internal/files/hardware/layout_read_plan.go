package hardware

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// planTerms are the first records of a plan, which every router's image repeats. A missing one is 0.
type planTerms struct{ start, lease record }

func termsOf(records []record) planTerms {
	var terms planTerms
	if records == nil {
		return terms
	}
	terms.start = records[0]
	if records[1].tag() == leaseTag {
		terms.lease = records[1]
	}
	return terms
}

func (t planTerms) applyTo(plan *route.Plan) {
	plan.FlowControl = route.CutThrough
	if t.start[1] != 0 {
		plan.FlowControl = route.Wormhole
	}
	plan.Packet = int(t.start[2])
	plan.Buffer = int(t.start[3])
	plan.Lease = route.Lease{Cap: int(t.lease[1]), Window: int(t.lease[2]), Idle: int(t.lease[3])}
}

// readPlan joins the memories' shares of the OFC plan, if they have one, and gives it to the Table.
func (s *StoredLayout) readPlan(memories []*Memory) error {
	firstName := memories[0].name
	plan := new(route.Plan)
	var terms planTerms
	s.planAltered = make([]bool, s.routers)
	for i, m := range memories {
		records, err := s.readPlanShare(plan, m)
		if err != nil {
			return err
		}
		if i > 0 && termsOf(records) != terms {
			return m.errorAt(m.size()-1, "this image and %s differ in whether they hold an OFC plan, "+
				"or in its first words: one is cut off or damaged", firstName)
		}
		terms = termsOf(records)
		s.comparePlanChecks(m, records)
	}
	if terms == (planTerms{}) {
		return nil
	}

	terms.applyTo(plan)
	if terms.lease.tag() == leaseTag && !plan.Leased() {
		return textio.Errorf(firstName, 0, "the OFC plan has a lease that lends nothing")
	}
	s.dropOverlaps(plan)

	table, err := s.Table.WithPlan(plan)
	if err != nil {
		return textio.Errorf(firstName, 0, "%w", err)
	}
	s.Table = table
	return nil
}

// readPlanShare adds the buffers and reservations of one memory to plan, and returns all its records.
func (s *StoredLayout) readPlanShare(plan *route.Plan, m *Memory) ([]record, error) {
	var records []record
	start := m.planStart()
	for address := start; address < m.size(); address++ {
		r, fits := m.record(address)
		records = append(records, r)

		isStartOrEnd := address == start || address == m.size()-1
		isLease := address == start+1 && fits && r.tag() == leaseTag
		if isStartOrEnd || isLease {
			continue
		}
		router, port := r.holder()
		if !fits || !s.isIn(router, m) || s.neighbour(router, port) == none {
			return nil, m.errorAt(address,
				"word %d of the OFC plan names a router or a port that the image does not have", address)
		}
		addRecord(plan, r, uint16(s.neighbour(router, port)))
	}
	return records, nil
}

// isIn reports whether m holds the words of a router.
func (s *StoredLayout) isIn(router int, m *Memory) bool {
	return router < s.routers && s.blocks[router].Memory == m
}

// addRecord adds a buffer or a reservation whose port leads to neighbour.
func addRecord(plan *route.Plan, r record, neighbour uint16) {
	if r.tag() == bufferTag {
		plan.Buffers = append(plan.Buffers, route.ChannelBuffer{From: r[1], To: neighbour, Flits: r[3]})
		return
	}
	plan.Reservations = append(plan.Reservations, route.Reservation{Src: r[0], Via: neighbour, Dst: r[2], Credits: r[3]})
}

// comparePlanChecks sets planAltered for the routers of m.
func (s *StoredLayout) comparePlanChecks(m *Memory, records []record) {
	checks := planChecks(records, s.routers)
	for router, stated := range m.planChecks {
		if s.isIn(router, m) {
			s.planAltered[router] = checks == nil || checks[router] != stated
		}
	}
}

// dropOverlaps deals with detours that have both their bit and reserved credits, as when the bit of an illegal one
// flips. Packets then take it on ordinary credits too, so a cycle through it is real, and is left for the verdict.
func (s *StoredLayout) dropOverlaps(plan *route.Plan) {
	overlaps := func(r route.Reservation) bool {
		d := r.Detour()
		return d.Dst < s.routers && d.Dst != d.Src && s.word(d.Src, d.Dst).has(s.port(d.Src, d.Via))
	}
	first := slices.IndexFunc(plan.Reservations, overlaps)
	if first < 0 {
		return
	}

	bit := s.Locate(plan.Reservations[first].Detour())
	s.Overlap = s.strayBit(bit.Detour.Src, bit.Detour.Dst, bit.Bit,
		"the OFC plan reserves credits for that detour as an illegal one")
	plan.Reservations = slices.DeleteFunc(plan.Reservations, overlaps)
	s.Scope.Caveats = append(s.Scope.Caveats, route.Caveat{
		Proof:   true,
		Missing: fmt.Sprintf("the image has both at %v", bit),
		Assumed: "a detour that has both its bit and CRI is taken on ordinary credits too",
	})
}
