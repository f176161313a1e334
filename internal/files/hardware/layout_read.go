package hardware

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// StoredLayout is the full-mesh table that some memories hold. It knows where in them each detour's bit is.
type StoredLayout struct {
	Table *route.Table
	// Scope is what had to be assumed to read the memories.
	Scope route.Scope
	// Overlap names a detour that has both its bit and reserved credits. Unless there is a
	// cycle, the image then only contradicts itself.
	Overlap error
	// Ports is nil where port p leads to router p.
	Ports *PortMap

	wiring
	blocks []block // by router
	// planAltered marks the routers whose share of the plan no longer gives its check.
	planAltered []bool
}

// block is where one router's words are: that for destination d is at base+d.
type block struct {
	*Memory
	base int
}

// word is a router's mask for a destination. That for the router itself marks its failed ports.
func (s *StoredLayout) word(router, dst int) mask {
	at := s.blocks[router]
	return at.word(at.base + dst)
}

// ReadLayout joins the memory of a whole mesh, or one of each router, into a table. The port map may be nil.
// Dumps are taken as they stand if that makes sense of them, and otherwise without padding, and then in binary.
func ReadLayout(memories []*Memory, ports *PortMap) (*StoredLayout, error) {
	stored, refusal := readAsGiven(memories, ports)
	if refusal == nil {
		return stored, nil
	}

	for _, inBinary := range []bool{false, true} {
		others := reinterpret(memories, ports, inBinary)
		if others == nil || slices.Equal(others, memories) {
			continue
		}
		stored, err := readAsGiven(others, ports)
		if err != nil {
			continue
		}
		if inBinary {
			stored.Scope.Assume("the dump is in binary, as it makes no sense in hex")
		}
		if others[0].size() < memories[0].size() {
			stored.Scope.Assume("the mesh has %d routers, and the zeros after their words are unused memory",
				stored.routers)
		}
		return stored, nil
	}
	return nil, refusal
}

// reinterpret gives the dumps among memories without their padding. It is nil if one cannot be in binary, as asked.
func reinterpret(memories []*Memory, ports *PortMap, inBinary bool) []*Memory {
	var others []*Memory
	for _, m := range memories {
		if inBinary {
			m = m.asBinary()
		}
		if m == nil {
			return nil
		}
		others = append(others, withoutPadding(m, len(memories) > 1, ports))
	}
	return others
}

// withoutPadding finds where the words of a dump end. It relies on two facts: a plan ends in a word that is not 0,
// and the words of the last router are not all 0.
func withoutPadding(m *Memory, isOneOfSeveral bool, ports *PortMap) *Memory {
	used := m.cutTo(m.usedWords())
	switch {
	case used.hasPlan():
		return used
	case isOneOfSeveral && ports != nil:
		return m.cutTo(ports.routers())
	case isOneOfSeveral:
		return m // their number does not give the size, as the files of the last routers may be missing
	case ports != nil:
		return m.cutTo(ports.routers() * ports.routers())
	}

	routers := int(math.Ceil(math.Sqrt(float64(m.usedWords()))))
	if m.widest() == routers {
		return m.cutTo(routers * routers)
	}
	return m
}

// readAsGiven takes every word of the memories, in hex.
func readAsGiven(memories []*Memory, ports *PortMap) (*StoredLayout, error) {
	s := new(StoredLayout)
	for _, m := range memories {
		if err := s.addBlocks(m, len(memories) > 1); err != nil {
			return nil, err
		}
	}
	if missing := slices.Index(s.blocks, block{}); missing >= 0 {
		return nil, textio.Errorf(memories[0].name, 0,
			"the mesh has %d routers, and the image of router %d is missing; give all of them, or their folder",
			len(s.blocks), missing)
	}

	if err := s.readPorts(ports); err != nil {
		return nil, err
	}
	if err := s.readMasks(); err != nil {
		return nil, err
	}
	if dump := slices.IndexFunc(memories, (*Memory).isDump); dump >= 0 {
		if err := s.checkDumpSize(memories[dump]); err != nil {
			return nil, err
		}
	}
	if err := s.readPlan(memories); err != nil {
		return nil, err
	}
	return s, nil
}

var lastNumber = textio.LazyRegexp(`(\d{1,4})\D*$`)

// guessHeader says whose masks a dump holds. That of one router tells which only by the last number in its name.
func guessHeader(dump *Memory, isOneOfSeveral bool) header {
	masks := dump.planStart()
	number := lastNumber().FindStringSubmatch(filepath.Base(dump.name))
	if isOneOfSeveral && number != nil {
		router, _ := strconv.Atoi(number[1])
		return header{routers: masks, ofOneRouter: true, router: router}
	}
	return header{routers: int(math.Sqrt(float64(masks)))}
}

// addBlocks finds out whose words a memory holds.
func (s *StoredLayout) addBlocks(m *Memory, isOneOfSeveral bool) error {
	h := m.header
	if m.isDump() {
		h = guessHeader(m, isOneOfSeveral)
	}
	blocks := h.routers
	if h.ofOneRouter {
		blocks = 1
	}

	masks := m.planStart()
	isWhole := masks == blocks*h.routers
	if limits.CheckMesh(h.routers) != nil || m.isDump() && !isWhole {
		return m.errorAt(m.size()-1,
			"%d words are not one for each router and destination: the image is cut off, or is only one router's", masks)
	}
	if !isWhole {
		return m.errorAt(m.size()-1,
			"the image needs %d masks, and then a whole OFC plan or nothing: it is cut off or damaged", blocks*h.routers)
	}

	if s.blocks == nil {
		s.blocks = make([]block, h.routers)
	}
	if h.routers != len(s.blocks) || h.router >= h.routers {
		return textio.Errorf(m.name, 0,
			"the image is that of router %d of %d, in a mesh of %d: one image is cut off, or belongs elsewhere",
			h.router, h.routers, len(s.blocks))
	}
	for i := range blocks {
		router := h.router + i
		if earlier := s.blocks[router].Memory; earlier != nil {
			return textio.Errorf(m.name, 0, "the words of router %d are also in %s; give one image of each router",
				router, earlier.name)
		}
		s.blocks[router] = block{Memory: m, base: i * h.routers}
	}
	return nil
}

// readPorts takes each router's ports from its image, which must agree with the given map if there is one.
func (s *StoredLayout) readPorts(given *PortMap) error {
	routers := len(s.blocks)
	var err error
	s.wiring, err = given.wire(routers)
	if err != nil {
		return err
	}
	statesPorts := func(at block) bool { return at.ports != nil || at.header.mapped }
	if given == nil && !slices.ContainsFunc(s.blocks, statesPorts) {
		return nil
	}

	s.Ports = &PortMap{name: s.blocks[0].name, neighbours: make([][]int16, routers)}
	for router := range routers {
		if err := s.readPortsOf(router, given); err != nil {
			return err
		}
	}
	s.wiring, err = s.Ports.wire(routers)
	return err
}

func (s *StoredLayout) readPortsOf(router int, given *PortMap) error {
	routers := len(s.blocks)
	at := s.blocks[router]
	own := at.ports
	_, hasComment := at.maskChecks[router]
	if !hasComment && (at.isDump() || at.header.mapped) {
		if given == nil {
			return textio.Errorf(at.name, 0,
				"the image does not say where the ports of router %d lead; add the port map", router)
		}
		own = given
	}

	for port := range MaxPorts {
		to := own.neighbour(routers, router, port)
		if given != nil && to != given.neighbour(routers, router, port) {
			return textio.Errorf(given.name, 0, "port %d of router %d leads elsewhere than %s says", port, router, at.name)
		}
		if to == none {
			continue
		}
		if err := s.Ports.plug(router, port, to); err != nil {
			return textio.Errorf(at.name, 0, "%w", err)
		}
	}
	return nil
}

// checkDumpSize refuses a dump whose mesh is known only from its length, which the start of a longer one has too.
func (s *StoredLayout) checkDumpSize(dump *Memory) error {
	if s.mapped {
		return nil
	}
	if !s.showsItsSize(dump) {
		return dump.errorAt(dump.size()-1, "the words would fill a mesh of %d routers, but none uses its last port: "+
			"the dump is cut off, or needs a port map to state its size", s.routers)
	}
	s.Scope.Assume("port p of every router leads to router p, as the dump does not say; if not, add the port map")
	return nil
}

// showsItsSize reports whether anything but its length says that a dump is of a mesh of this size.
func (s *StoredLayout) showsItsSize(dump *Memory) bool {
	hasFileForEachRouter := s.blocks[0].Memory != s.blocks[1].Memory
	if dump.hasPlan() || hasFileForEachRouter {
		return true
	}

	// Up to this size every word has one digit, so its length says nothing.
	const oneDigitRouters = 4
	widthFits := s.routers > oneDigitRouters && dump.firstDigits == digitsFor(s.routers) && s.Table.Spec().Whole()
	for address := range dump.size() {
		word := dump.word(address)
		usesLastPort := word.has(s.routers - 1)
		if usesLastPort || widthFits && !word.isZero() {
			return true
		}
	}
	return false
}
