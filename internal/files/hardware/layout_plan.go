package hardware

import "github.com/boomgate/boomgate/route"

// In the image of a Layout, the OFC plan follows the masks as words of 64 bits. This file has their encoding.

// record is a word of an OFC plan: four fields of 16 bits, the highest first.
// The first is one of the tags below, or else the record is a reservation: router, port, destination, credits.
type record [4]uint16

const recordBits = 64

// The tags, each with the three fields that follow it.
const (
	startTag  = 0xb0fc // wormhole, packet, buffer
	leaseTag  = 0xb0fa // cap, window, idle; the second word, if credits are leased
	bufferTag = 0xb0fb // router, port, flits
	endTag    = 0xb0fe // 0, then 32 bits that count the plan's words
)

func recordOf(word uint64) record {
	return record{uint16(word >> 48), uint16(word >> 32), uint16(word >> 16), uint16(word)}
}

func (r record) word() uint64 {
	return uint64(r[0])<<48 | uint64(r[1])<<32 | uint64(r[2])<<16 | uint64(r[3])
}

func (r record) tag() uint16 { return r[0] }

// holder is the router and the port that a buffer or a reservation belongs to.
func (r record) holder() (router, port int) {
	if r.tag() == bufferTag {
		return int(r[1]), int(r[2])
	}
	return int(r[0]), int(r[1])
}

// planRecords is the share of the plan that belongs to the routers from first up to end, or nil without a plan.
func (l *Layout) planRecords(first, end int) []record {
	plan := l.table.Plan()
	if plan == nil {
		return nil
	}

	var wormhole uint16
	if plan.FlowControl == route.Wormhole {
		wormhole = 1
	}
	records := []record{{startTag, wormhole, uint16(plan.Packet), uint16(plan.Buffer)}}
	if plan.Leased() {
		lease := plan.Lease
		records = append(records, record{leaseTag, uint16(lease.Cap), uint16(lease.Window), uint16(lease.Idle)})
	}

	for _, b := range plan.Buffers {
		from := int(b.From)
		if first <= from && from < end {
			records = append(records, record{bufferTag, b.From, uint16(l.port(from, int(b.To))), b.Flits})
		}
	}
	for _, own := range l.reservations[first:end] {
		for _, r := range own {
			records = append(records, record{r.Src, uint16(l.firstPort(r)), r.Dst, r.Credits})
		}
	}

	count := len(records) + 1
	return append(records, record{endTag, 0, uint16(count >> 16), uint16(count)})
}

// record reads a word as part of a plan. It reports false if the word is too wide for that.
func (m *Memory) record(address int) (record, bool) {
	word := m.word(address)
	if len(word) == 0 {
		return record{}, true
	}
	return recordOf(word[0]), len(word) == 1
}

// planStart is the address of the plan, or the memory's size if it does not end in a whole one.
func (m *Memory) planStart() int {
	last, fits := m.record(m.size() - 1)
	if !fits || last.tag() != endTag || last[1] != 0 {
		return m.size()
	}
	count := int(last[2])<<16 | int(last[3])
	if count < 2 || count > m.size() {
		return m.size()
	}
	first, fits := m.record(m.size() - count)
	if !fits || first.tag() != startTag {
		return m.size()
	}
	return m.size() - count
}

func (m *Memory) hasPlan() bool { return m.planStart() < m.size() }
