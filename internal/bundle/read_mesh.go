package bundle

import (
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

const highestPort = int(fabric.NoPort) - 1

type meshReader struct {
	*scanner
	routers int
	failed  []int
	// isFailed and isLinked are by router, and by from×routers+to.
	isFailed, isLinked []bool
}

// readMesh starts after the keyword, and reads any plan too. It is nil after an error.
func readMesh(s *scanner) *Mesh {
	n := s.within("count of routers", limits.LeastMeshRouters, limits.MeshRouters)
	r := &meshReader{scanner: s, routers: n, isFailed: make([]bool, n), isLinked: make([]bool, n*n)}
	r.readFailed()
	var table *route.Table
	if s.endLine(); string(s.peek()) == "masks" {
		table = r.readMasks()
	} else {
		table = r.readRanks()
	}

	m := &Mesh{Ports: r.readPorts()}
	s.needLine("detours")
	m.Detours = s.count("count of detours")
	if s.err != nil {
		return nil
	}

	plan := readPlan(s, planned{routers: n, isLinked: table.Linked, isLegal: table.Legal})
	var err error
	m.Table, err = table.WithPlan(plan)
	if err != nil {
		s.fail("%w", err)
	}
	return m
}

func (r *meshReader) router() int { return r.index("router", r.routers) }

func (r *meshReader) readFailed() {
	if !r.takesLine("failed") {
		return
	}
	r.failed = risingList(r.scanner, "failed routers", r.router, func(a, b int) bool { return a < b })
	for _, router := range r.failed {
		r.isFailed[router] = true
	}
	if r.routers-len(r.failed) < limits.LeastMeshRouters {
		r.fail("fewer than %d of the %d routers are left working", limits.LeastMeshRouters, r.routers)
	}
}

func (r *meshReader) addChannel(from, to int) {
	switch {
	case from == to:
		r.fail("router %d has a channel to itself", from)
	case r.isFailed[from] || r.isFailed[to]:
		r.fail("channel %d→%d exists, but one of its routers has failed", from, to)
	}
	r.isLinked[from*r.routers+to] = true
}

func (r *meshReader) readRanks() *route.Table {
	var stated []uint32
	for from := 0; from < r.routers && r.err == nil; from++ {
		r.needLine("ranks")
		for to := range r.routers {
			rank := r.number("rank")
			if rank != 0 {
				r.addChannel(from, to)
			}
			stated = append(stated, rank)
		}
	}
	if r.err != nil {
		return nil
	}

	numbering, err := mesh.NewNumbering(r.routers, fromZero(stated))
	if err != nil {
		r.fail("%w", err)
		return nil
	}
	table, err := route.FromNumbering(numbering, r.failed)
	if err != nil {
		r.fail("%w", err)
	}
	return table
}

// fromZero turns ranks from 1 into those of a numbering. If some are too large for that, it keeps only their order.
func fromZero(stated []uint32) []int32 {
	var distinct []uint32
	if slices.Max(stated) > math.MaxInt32 {
		distinct = slices.Compact(slices.Sorted(slices.Values(stated)))
	}
	ranks := make([]int32, len(stated))
	for i, rank := range stated {
		if distinct != nil {
			place, _ := slices.BinarySearch(distinct, rank) // the diagonal keeps 0 in place 0
			rank = uint32(place)
		}
		ranks[i] = int32(rank) + mesh.Absent
	}
	return ranks
}

func hexDigitsFor(routers int) int { return (routers + 3) / 4 }

// readMasks goes over the lines twice. The first time finds the channels, and takes little memory.
func (r *meshReader) readMasks() *route.Table {
	start := *r.scanner
	words := (r.routers + 63) / 64
	for src := 0; src < r.routers && r.err == nil; src++ {
		r.needLine("masks")
		for dst := range r.routers {
			digits := r.hexWord(hexDigitsFor(r.routers))
			if dst == src && r.err == nil {
				r.addChannelsBut(src, parseMask(make([]uint64, words), digits))
			}
		}
	}
	if r.err != nil {
		return nil
	}

	*r.scanner = start
	isLinked := func(from, to int) bool { return r.isLinked[from*r.routers+to] }
	table, err := route.FromViaMasks(r.routers, r.failed, isLinked, func(masks []uint64, _ int) error {
		r.needLine("masks")
		for mask := range slices.Chunk(masks, words) {
			parseMask(mask, r.word())
		}
		return nil
	})
	if err != nil {
		r.fail("%w", err)
	}
	return table
}

// parseMask sets the bits of some hex digits in a mask of zeros.
func parseMask(mask []uint64, digits []byte) []uint64 {
	for place := range digits {
		mask[place/16] |= uint64(textio.HexValue(digits[len(digits)-1-place])) << (4 * (place % 16))
	}
	return mask
}

// addChannelsBut takes a router's word for itself.
func (r *meshReader) addChannelsBut(from int, missing []uint64) {
	for to := range 64 * len(missing) {
		isMissing := missing[to/64]>>(to%64)&1 != 0
		isNeighbour := to != from && to < r.routers
		if isNeighbour && !isMissing {
			r.addChannel(from, to)
		} else if !isNeighbour && isMissing {
			r.fail("the word of router %d for itself has bit %d, which stands for no other router", from, to)
		}
	}
}

func (r *meshReader) readPorts() [][]Port {
	if !r.takesLine("ports") {
		return nil
	}
	all := [][]Port{r.portsOf(0)}
	for router := 1; router < r.routers; router++ {
		r.needLine("ports")
		all = append(all, r.portsOf(router))
	}
	return all
}

func (r *meshReader) portsOf(router int) []Port {
	port := func() Port { return Port{Number: r.within("port", 0, highestPort), Neighbour: r.router()} }
	ports := risingList(r.scanner, "ports", port, func(a, b Port) bool { return a.Number < b.Number })

	isNamed := make([]bool, r.routers)
	isNamed[router] = true
	for _, p := range ports {
		if isNamed[p.Neighbour] {
			r.fail("port %d of router %d leads to the router itself, or where another port does", p.Number, router)
		}
		isNamed[p.Neighbour] = true
	}
	return ports
}
