package hardware

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
)

const (
	layoutFormat = "boomgate-image"
	// layoutVersion adds leases. An image without them is written as version 1.
	layoutVersion = 2
)

// version is that of the image, the module and the header: the lowest that holds l.
func (l *Layout) version() int {
	if l.table.Plan().Leased() {
		return layoutVersion
	}
	return 1
}

// WriteImage writes one memory that holds every router's words.
func (l *Layout) WriteImage(w io.Writer) error { return l.writeImage(w, 0, l.routers) }

// WriteRouterImage writes the memory of one router.
func (l *Layout) WriteRouterImage(w io.Writer, router int) error {
	return l.writeImage(w, router, router+1)
}

// writeImage writes the masks of the routers from first up to end, and then their share of the plan.
func (l *Layout) writeImage(w io.Writer, first, end int) error {
	plan := l.planRecords(first, end)
	checks := planChecks(plan, l.routers)
	width := l.ports
	if plan != nil {
		width = max(width, recordBits)
	}

	out := bufio.NewWriter(w)
	l.writeImageHeader(out, first, end, len(plan), width)
	for router := first; router < end; router++ {
		masks := l.detourMasks(router)
		masks[router] = l.failedPorts(router)
		out.Write(l.appendRouterComment(out.AvailableBuffer(), router, masks, checks))
		if err := writeWords(out, len(masks), width, func(dst int) mask { return masks[dst] }); err != nil {
			return err
		}
	}

	if l.table.Plan().Leased() {
		out.WriteString("// OFC plan, in fields of 16 bits: b0fc, wormhole, packet, buffer; " +
			"then b0fa, and the lease's cap, window and idle time.\n")
	} else if plan != nil {
		out.WriteString("// OFC plan: router, port, destination and credits, 16 bits each.\n")
	}
	word := newMask(recordBits)
	err := writeWords(out, len(plan), recordBits, func(i int) mask {
		word[0] = plan[i].word()
		return word
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (l *Layout) writeImageHeader(out *bufio.Writer, first, end, planWords, width int) {
	words := (end-first)*l.routers + planWords
	fmt.Fprintf(out, "// %s version %d routers %d words %d bits %d", layoutFormat, l.version(), l.routers, words, width)
	address := fmt.Sprintf("%d*r+d of router r", l.routers)
	if end-first == 1 {
		fmt.Fprintf(out, " router %d", first)
		address = "d"
	}
	if l.mapped {
		out.WriteString(" mapped 1")
	}
	fmt.Fprintf(out, "\n// Word %s has bit p set if a packet for router d may detour by port p.\n", address)
	out.WriteString("// The word for the router itself marks its ports whose cables have failed.\n")
}

// appendRouterComment writes what routerComment reads.
func (l *Layout) appendRouterComment(line []byte, router int, masks []mask, planChecks []uint64) []byte {
	var check uint32
	for dst, m := range masks {
		check ^= maskCheck(dst, m)
	}
	line = fmt.Appendf(line, "// router %d check %06x", router, check)
	if planChecks != nil {
		line = fmt.Appendf(line, " plan %016x", planChecks[router])
	}

	if l.mapped {
		line = append(line, " neighbours"...)
		for port := range l.ports {
			line = append(line, ' ')
			if to := l.neighbour(router, port); to == none {
				line = append(line, '-')
			} else {
				line = strconv.AppendInt(line, int64(to), 10)
			}
		}
	}
	return append(line, '\n')
}
