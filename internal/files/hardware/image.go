package hardware

import (
	"bufio"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/route"
)

const (
	imageFormat = "boomgate-image"
	// imageVersion adds leases. An image without them is written as version 1.
	imageVersion = 2
)

// record is a word of an OFC plan: four fields of 16 bits, the highest first.
// The first field is a router that holds CRI, or one of the tags.
type record [4]uint16

const (
	planStart  = 0xb0fc // wormhole, packet, buffer
	planLease  = 0xb0fa // cap, window, idle; the second word, if credits are leased
	planBuffer = 0xb0fb // router, port, flits
	planEnd    = 0xb0fe // 0, then 32 bits that count the plan's words
)

func (r record) word() uint64 {
	return uint64(r[0])<<48 | uint64(r[1])<<32 | uint64(r[2])<<16 | uint64(r[3])
}

// holder is the router and the port that a word within a plan speaks of.
func (r record) holder() (router, port int) {
	if r[0] == planBuffer {
		return int(r[1]), int(r[2])
	}
	return int(r[0]), int(r[1])
}

func recordOf(word uint64) record {
	return record{uint16(word >> 48), uint16(word >> 32), uint16(word >> 16), uint16(word)}
}

// planChecks gives, by router, the XOR of the words that all share and that router's own.
func planChecks(plan []record, routers int) []uint64 {
	if plan == nil {
		return nil
	}
	checks := slices.Repeat([]uint64{plan[0].word()}, routers)
	for _, r := range plan[1 : len(plan)-1] {
		first, _ := r.holder()
		end := first + 1
		if r[0] == planLease {
			first, end = 0, routers
		}
		for router := first; router < end; router++ {
			checks[router] ^= r.word()
		}
	}
	return checks
}

// bitCode is one bit's share of a router's check, which is the XOR of the codes
// of all set bits. So after one flip the check is off by that bit's code.
func bitCode(dst, port int) uint32 { return uint32(1<<23 | dst<<12 | port) }

// placeBits has, for each bit of a number from 0 to 63, the places that have it set.
var placeBits = [6]uint64{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000}

func checkOf(dst int, m mask) (check uint32) {
	for w, word := range m {
		check ^= uint32(bits.OnesCount64(word)&1) * bitCode(dst, 64*w)
		for i, places := range placeBits {
			check ^= uint32(bits.OnesCount64(word&places)&1) << i
		}
	}
	return check
}

// Version is that of the image, the module and the header.
func (l *Layout) Version() int {
	if l.table.Plan().Leased() {
		return imageVersion
	}
	return 1
}

// WriteImage writes one memory that holds every router's words.
func (l *Layout) WriteImage(w io.Writer) error { return l.writeImage(w, 0, l.routers) }

// WriteRouterImage writes the memory of one router.
func (l *Layout) WriteRouterImage(w io.Writer, router int) error {
	return l.writeImage(w, router, router+1)
}

func (l *Layout) writeImage(w io.Writer, first, end int) error {
	out := bufio.NewWriter(w)
	plan := l.planRecords(first, end)
	width := l.ports
	if plan != nil {
		width = max(width, 64)
	}
	fmt.Fprintf(out, "// %s version %d routers %d words %d bits %d", imageFormat, l.Version(), l.routers, (end-first)*l.routers+len(plan), width)
	address := fmt.Sprintf("%d*r+d of router r", l.routers)
	if end-first == 1 {
		fmt.Fprintf(out, " router %d", first)
		address = "d"
	}
	if l.custom {
		out.WriteString(" mapped 1")
	}
	fmt.Fprintf(out, "\n// Word %s has bit p set if a packet for router d may detour by port p.\n", address)
	out.WriteString("// The word for the router itself marks its ports whose cables have failed.\n")
	var line []byte
	plans := planChecks(plan, l.routers)
	for router := first; router < end; router++ {
		masks := l.detours(router)
		masks[router] = l.failedPorts(router)
		out.Write(l.appendRouterComment(line[:0], router, masks, plans))
		for _, m := range masks {
			line = append(m.appendHex(line[:0], width), '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	if l.table.Plan().Leased() {
		out.WriteString("// OFC plan, in fields of 16 bits: b0fc, wormhole, packet, buffer; then b0fa, and the lease's cap, window and idle time.\n")
	} else if plan != nil {
		out.WriteString("// OFC plan: router, port, destination and credits, 16 bits each.\n")
	}
	for _, r := range plan {
		out.Write(append(mask{r.word()}.appendHex(line[:0], 64), '\n'))
	}
	return out.Flush()
}

func (l *Layout) appendRouterComment(line []byte, router int, masks []mask, plans []uint64) []byte {
	var check uint32
	for dst, m := range masks {
		check ^= checkOf(dst, m)
	}
	line = fmt.Appendf(line, "// router %d check %06x", router, check)
	if plans != nil {
		line = fmt.Appendf(line, " plan %016x", plans[router])
	}
	if l.custom {
		line = append(line, " neighbours"...)
		for port := range l.ports {
			if to := l.neighbour(router, port); to == none {
				line = append(line, " -"...)
			} else {
				line = strconv.AppendInt(append(line, ' '), int64(to), 10)
			}
		}
	}
	return append(line, '\n')
}

// planRecords is the share of the plan that belongs to some routers, or nil.
func (l *Layout) planRecords(first, end int) []record {
	plan := l.table.Plan()
	if plan == nil {
		return nil
	}
	records := []record{{planStart, 0, uint16(plan.Packet), uint16(plan.Buffer)}}
	if plan.FlowControl == route.Wormhole {
		records[0][1] = 1
	}
	if lease := plan.Lease; plan.Leased() {
		records = append(records, record{planLease, uint16(lease.Cap), uint16(lease.Window), uint16(lease.Idle)})
	}
	for _, b := range plan.Buffers {
		if from := int(b.From); first <= from && from < end {
			records = append(records, record{planBuffer, b.From, uint16(l.port(from, int(b.To))), b.Flits})
		}
	}
	for _, held := range l.held[first:end] {
		for _, r := range held {
			records = append(records, record{r.Src, uint16(l.port(int(r.Src), int(r.Via))), r.Dst, r.Credits})
		}
	}
	return append(records, recordOf(planEnd<<48|uint64(len(records)+1)))
}
