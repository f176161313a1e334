package hardware

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Burnt is the table that a set of memories holds.
type Burnt struct {
	Table *route.Table
	Scope route.Scope
	// Overlap names a detour that has both its bit and CRI. Unless there is a
	// cycle, the image then only contradicts itself.
	Overlap error
	// Ports is nil where port p leads to router p.
	Ports *PortMap

	wiring
	blocks []block // by router
	// planAltered marks the routers whose share of the plan no longer gives its check.
	planAltered []bool
}

// block is where one router's words start.
type block struct {
	*Memory
	base int
}

// Bit is the place of one detour in an image.
type Bit struct {
	Detour          mesh.Detour
	File            string
	Line, Word, Bit int
}

func (b Bit) String() string {
	return fmt.Sprintf("%s:%d: router %d, word %d, bit %d (the detour %d→%d→%d)", b.File, b.Line, b.Detour.Src, b.Word, b.Bit, b.Detour.Src, b.Detour.Via, b.Detour.Dst)
}

// Locate finds the bit that allows a detour.
func (b *Burnt) Locate(d mesh.Detour) Bit {
	at := b.blocks[d.Src]
	return Bit{
		Detour: d,
		File:   at.name,
		Line:   int(at.lines[at.base+d.Dst]),
		Word:   at.base + d.Dst,
		Bit:    b.port(d.Src, d.Via),
	}
}

func readAsGiven(memories []*Memory, ports *PortMap) (*Burnt, error) {
	b := new(Burnt)
	for _, m := range memories {
		if err := b.place(m, len(memories) > 1); err != nil {
			return nil, err
		}
	}
	if missing := slices.IndexFunc(b.blocks, func(at block) bool { return at.Memory == nil }); missing >= 0 {
		return nil, textio.Errorf(memories[0].name, 0, "the mesh has %d routers, and the image of router %d is missing; give all of them, or their folder", len(b.blocks), missing)
	}
	if err := b.connect(ports); err != nil {
		return nil, err
	}
	if err := b.readMasks(); err != nil {
		return nil, err
	}
	if dump := slices.IndexFunc(memories, func(m *Memory) bool { return m.header == nil }); dump >= 0 {
		if err := b.trustDump(memories[dump]); err != nil {
			return nil, err
		}
	}
	return b, b.readPlan(memories)
}

var lastNumber = regexp.MustCompile(`(\d{1,4})\D*$`)

// place finds out whose words a memory holds. A dump of one router says so only by its name.
func (b *Burnt) place(m *Memory, several bool) error {
	masks := m.planStart()
	routers := m.header["routers"]
	router, single := m.header["router"]
	if m.header == nil {
		routers = int(math.Sqrt(float64(masks)))
		if number := lastNumber.FindStringSubmatch(filepath.Base(m.name)); several && number != nil {
			routers, single = masks, true
			router, _ = strconv.Atoi(number[1])
		}
	}
	count := routers
	if single {
		count = 1
	}
	switch {
	case mesh.CheckSize(routers) != nil || masks != count*routers && m.header == nil:
		return m.errorAt(m.size()-1, "%d words are not one for each router and destination: the image is cut off, or is only one router's", masks)
	case masks != count*routers:
		return m.errorAt(m.size()-1, "the image needs %d masks, and then a whole OFC plan or nothing: it is cut off or damaged", count*routers)
	case b.blocks == nil:
		b.blocks = make([]block, routers)
	}
	if routers != len(b.blocks) || router >= routers {
		return textio.Errorf(m.name, 0, "the image is that of router %d of %d, in a mesh of %d: one image is cut off, or belongs elsewhere", router, routers, len(b.blocks))
	}
	for i := range count {
		if earlier := b.blocks[router+i].Memory; earlier != nil {
			return textio.Errorf(m.name, 0, "the words of router %d are also in %s; give one image of each router", router+i, earlier.name)
		}
		b.blocks[router+i] = block{Memory: m, base: i * routers}
	}
	return nil
}

// connect takes each router's ports from its image, which must agree with a given map.
func (b *Burnt) connect(given *PortMap) (err error) {
	n := len(b.blocks)
	stated := &PortMap{name: b.blocks[0].name, neighbours: make([][]int16, n)}
	mapped := given != nil || slices.ContainsFunc(b.blocks, func(at block) bool { return at.ports != nil || at.header["mapped"] != 0 })
	if !mapped {
		b.wiring, err = given.wire(n)
		return err
	}
	if _, err := given.wire(n); err != nil {
		return err
	}
	for router, at := range b.blocks {
		own := at.ports
		if _, commented := at.checks[router]; !commented && (at.header == nil || at.header["mapped"] != 0) {
			own = given
			if given == nil {
				return textio.Errorf(at.name, 0, "the image does not say where the ports of router %d lead; add the port map", router)
			}
		}
		for port := range MaxPorts {
			to := own.neighbour(n, router, port)
			if given != nil && to != given.neighbour(n, router, port) {
				return textio.Errorf(given.name, 0, "port %d of router %d leads elsewhere than %s says", port, router, at.name)
			}
			if to != none {
				if err := stated.plug(router, port, to); err != nil {
					return textio.Errorf(at.name, 0, "%w", err)
				}
			}
		}
	}
	b.Ports = stated
	b.wiring, err = stated.wire(n)
	return err
}

func (b *Burnt) word(router, dst int) mask { return b.blocks[router].word(b.blocks[router].base + dst) }

func (b *Burnt) readMasks() error {
	n := b.routers
	out, in := make([]mask, n), make([]mask, n) // the far ends of each router's working channels
	for r := range n {
		out[r], in[r] = newMask(n), newMask(n)
	}
	for from := range n {
		for port := range b.word(from, from).ones() {
			if b.neighbour(from, port) == none {
				return b.strayBit(from, from, port, "that port leads to no router")
			}
		}
		for to := range n {
			if port := b.port(from, to); port != none && !b.word(from, from).has(port) {
				out[from].set(to)
				in[to].set(from)
			}
		}
	}
	var failed []int
	for r := range n {
		if slices.Max(out[r])|slices.Max(in[r]) == 0 {
			failed = append(failed, r)
		}
	}
	if failed != nil {
		b.Scope.Assume("the routers without a working cable are out of service: %v", failed)
	}
	var stray, err error
	b.Table, err = route.FromViaMasks(n, failed, func(from, to int) bool { return out[from].has(to) }, func(masks []uint64, src int) error {
		for dst := 0; dst < n && stray == nil; dst++ {
			if dst != src {
				stray = b.readVias(masks[dst*len(in[dst]):][:len(in[dst])], src, dst, out[src], in[dst])
			}
		}
		return stray
	})
	if err != nil && stray == nil {
		return textio.Errorf(b.blocks[0].name, 0, "%w", err)
	}
	return err
}

// readVias turns a word's ports into routers, each of which must be in both out and in.
func (b *Burnt) readVias(vias mask, src, dst int, out, in mask) error {
	word := b.word(src, dst)
	asItStands := !b.custom && len(word) <= len(vias)
	for w := 0; asItStands && w < len(word); w++ {
		asItStands = word[w]&^(out[w]&in[w]) == 0
	}
	if asItStands {
		copy(vias, word)
		return nil
	}
	for port := range word.ones() {
		via := b.neighbour(src, port)
		if via == none || !out.has(via) || !in.has(via) {
			why := fmt.Sprintf("no two working cables lead by that port to router %d", dst)
			return b.strayBit(src, dst, port, why+b.failureMark(src, via)+b.failureMark(via, dst))
		}
		vias.set(via)
	}
	return nil
}

// failureMark names the bit, if there is one, that marks a cable as failed: it may be the one at fault.
func (b *Burnt) failureMark(from, to int) string {
	if from == none || to == none || b.port(from, to) == none || !b.word(from, from).has(b.port(from, to)) {
		return ""
	}
	bit := b.Locate(mesh.Detour{Src: from, Via: to, Dst: from})
	return fmt.Sprintf(" (%s:%d: router %d, word %d, bit %d marks one as failed)", bit.File, bit.Line, from, bit.Word, bit.Bit)
}

func (b *Burnt) strayBit(router, dst, port int, why string) error {
	at := b.blocks[router]
	cause := "the image is damaged"
	if at.header == nil {
		cause = "the dump is damaged or cut off, or needs its port map"
	}
	return at.errorAt(at.base+dst, "router %d, word %d, bit %d is set, but %s: %s", router, at.base+dst, port, why, cause)
}

// trustDump refuses a dump whose size is known only from its length, which the
// start of a longer one could have too.
func (b *Burnt) trustDump(m *Memory) error {
	if b.custom {
		return nil
	}
	sure := m.planStart() < m.size() || b.blocks[0].Memory != b.blocks[1].Memory
	// The smallest meshes have too few bits to contradict a wrong size.
	fits := b.routers > 4 && m.digits == (b.routers+3)/4 && b.Table.Spec().Whole()
	for address := 0; !sure && address < m.size(); address++ {
		sure = m.word(address).has(b.routers-1) || fits && len(m.word(address)) > 0
	}
	if !sure {
		return m.errorAt(m.size()-1, "the words would fill a mesh of %d routers, but none uses its last port: the dump is cut off, or needs a port map to state its size", b.routers)
	}
	b.Scope.Assume("port p of every router leads to router p, as the dump does not say; if not, add the port map")
	return nil
}

// Altered lists the routers whose words no longer give the check in their
// comment. Where one flipped bit would explain it, that bit is in flips.
func (b *Burnt) Altered() (routers []int, flips []Bit) {
	for router, at := range b.blocks {
		off, stated := at.checks[router]
		for dst := 0; stated && dst < b.routers; dst++ {
			off ^= checkOf(dst, b.word(router, dst))
		}
		if off == 0 && !b.planAltered[router] {
			continue
		}
		routers = append(routers, router)
		dst := int(off >> 12 & 0x7ff)
		port := int(off & 0xfff)
		if via := b.neighbour(router, port); off == bitCode(dst, port) && dst < b.routers && dst != router && via != none {
			flips = append(flips, b.Locate(mesh.Detour{Src: router, Via: via, Dst: dst}))
		}
	}
	return routers, flips
}

// Differences lists the first few bits in which the image departs from a table
// of the same size, and counts them all.
func (b *Burnt) Differences(meant *route.Table, few int) (first []Bit, count int) {
	words := meant.Words()
	ours := make(mask, b.routers*words)
	theirs := make(mask, b.routers*words)
	for src := range b.routers {
		b.Table.ViaMasks(ours, src)
		meant.ViaMasks(theirs, src)
		for i := range ours {
			ours[i] ^= theirs[i]
		}
		for i := range ours.ones() {
			count++
			if count <= few {
				first = append(first, b.Locate(mesh.Detour{Src: src, Via: i % (64 * words), Dst: i / (64 * words)}))
			}
		}
	}
	return first, count
}

// Miswired finds a channel to which the network of a table gives another port than the images do.
func (b *Burnt) Miswired(meant *route.Table) (from, to int, found bool) {
	for link := 0; !meant.IsPlain() && link < b.routers*b.routers; link++ {
		from, to = link/b.routers, link%b.routers
		if meant.Linked(from, to) && int(meant.Port(from, to)) != b.port(from, to) {
			return from, to, true
		}
	}
	return 0, 0, false
}

// mostSuspects bounds a search that sorts the whole graph once for each.
const mostSuspects = 16

// Suspects picks the detours of a cycle whose bits may have flipped: the one
// that its router's check names, or else the first few.
func (b *Burnt) Suspects(cycle []mesh.Detour) []mesh.Detour {
	_, flips := b.Altered()
	if i := slices.IndexFunc(flips, func(f Bit) bool { return slices.Contains(cycle, f.Detour) }); i >= 0 {
		return []mesh.Detour{flips[i].Detour}
	}
	return cycle[:min(len(cycle), mostSuspects)]
}
