package hardware

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// ReadLookup puts together one image, or one for each router. A dump beside them takes the place of their words.
// It also lists the routers whose words have changed since they were written.
func ReadLookup(memories []*Memory) (*Lookup, []fabric.RouterID, error) {
	describing := slices.IndexFunc(memories, func(m *Memory) bool { return m.description != nil })
	if describing < 0 {
		return nil, nil, textio.Errorf(memories[0].name, 0,
			"the comments that describe the network are missing; those of a folder are in the image of router 0")
	}
	l, statedChecks, err := readDescription(memories[describing])
	if err != nil {
		return nil, nil, err
	}

	if slices.ContainsFunc(memories, (*Memory).isDump) {
		memories = slices.DeleteFunc(slices.Clone(memories), func(m *Memory) bool { return !m.isDump() })
	}
	if err := l.readWords(memories); err != nil {
		return nil, nil, err
	}

	var altered []fabric.RouterID
	for router, check := range l.checks() {
		if check != statedChecks[router] {
			altered = append(altered, fabric.RouterID(router))
		}
	}
	return l, altered, nil
}

// readWords fills the memory of each router from exactly one of memories.
func (l *Lookup) readWords(memories []*Memory) error {
	sourceOf := make([]*Memory, l.Routers())
	for _, given := range memories {
		m, err := l.fit(given)
		if err != nil {
			return err
		}
		for address := range m.size() {
			router := m.header.router + address/l.words()
			if other := sourceOf[router]; other != nil && other != m {
				return fmt.Errorf("%s and %s both hold router %d; give one", other.name, m.name, router)
			}
			word := m.word(address)
			if word.width() > l.wordBits() {
				return m.errorAt(address, "word %d has more than %d bits", address, l.wordBits())
			}
			sourceOf[router] = m
			copy(l.word(router, address%l.words()), word)
		}
	}
	if missing := slices.Index(sourceOf, nil); missing >= 0 {
		return fmt.Errorf("%s: the image of router %d is missing", memories[0].name, missing)
	}
	return nil
}

// fit refuses a memory of another shape than l. It gives a dump in hex and without padding.
func (l *Lookup) fit(m *Memory) (*Memory, error) {
	words := l.Routers() * l.words()
	if m.header.ofOneRouter {
		words = l.words()
	}
	binary := m.asBinary()
	if binary != nil && m.widest() > l.wordBits() {
		m = binary
	}
	m = m.cutTo(words)

	headerFits := m.IsLookup() && m.header.bits == l.wordBits() && m.header.router < l.Routers()
	if m.size() != words || !m.isDump() && !headerFits {
		return nil, textio.Errorf(m.name, 0,
			"it is not among the images that were described, with %d words of %d bits for each of %d routers",
			l.words(), l.wordBits(), l.Routers())
	}
	return m, nil
}

// readDescription makes the Lookup that an image describes, with every word 0, and gives the stated checks.
func readDescription(m *Memory) (*Lookup, []uint32, error) {
	file, err := textio.ReadObject(m.name, bytes.NewReader(m.description), lookupFormat, lookupVersion)
	if err != nil {
		return nil, nil, err
	}
	l, err := readNetworkAndPlan(file)
	if err != nil {
		return nil, nil, err
	}

	if err := file.Need("shape", &l.shape); err != nil {
		return nil, nil, err
	}
	var checks []uint32
	if err := file.Need("checks", &checks); err != nil {
		return nil, nil, err
	}
	ownKeys := []string{"format", "version", "shape", "checks", "ofc"}
	if err := file.Only(slices.Concat(routefile.FabricKeys, routefile.SenderKeys, ownKeys)...); err != nil {
		return nil, nil, err
	}

	statedShape, _ := file.Get("shape")
	misfit := statedShape.Errorf("the shape of the words does not fit the network")
	if !l.shapeIsWithinLimits() || !l.shapeFitsNetwork() || len(checks) != l.Routers() {
		return nil, nil, misfit
	}
	if err := l.allocate(); err != nil {
		return nil, nil, misfit
	}
	return l, checks, nil
}

// readNetworkAndPlan reads the keys that a description shares with a routes file.
func readNetworkAndPlan(file *textio.Object) (*Lookup, error) {
	f, err := routefile.ReadFabric(file)
	if err != nil {
		return nil, err
	}
	senders, err := routefile.ReadSenders(file, f)
	if err != nil {
		return nil, err
	}
	l := &Lookup{Table: senders, ports: mostPorts(f)}

	stated, hasPlan := file.Get("ofc")
	if !hasPlan {
		return l, nil
	}
	l.plan, err = routefile.ReadPlan(stated)
	if err != nil {
		return nil, err
	}
	if err := checkLookupPlan(l.plan); err != nil {
		return nil, stated.Errorf("%w", err)
	}
	return l, nil
}

// shapeIsWithinLimits reports whether the sizes are such that no address overflows.
func (l *Lookup) shapeIsWithinLimits() bool {
	const maxFields = limits.Dimensions + 1 // the last is the terminal's slot
	if len(l.Fields) == 0 || len(l.Fields) > maxFields {
		return false
	}
	for _, count := range append([]int{l.TagCount, l.Classes}, l.Fields...) {
		if count < 1 || count > maxLookupLimbs {
			return false
		}
	}
	return l.addressBits() <= maxAddressBits && l.ports <= MaxPorts
}

// shapeFitsNetwork reports whether every packet's words lie within the memory.
func (l *Lookup) shapeFitsNetwork() bool {
	if len(l.Places) != len(l.Network.Routers()) || len(l.Addresses) != len(l.Network.Terminals()) {
		return false
	}
	if l.plan != nil && !l.Masks {
		return false // loans are a mask
	}
	for _, address := range slices.Concat(l.Addresses, l.Places) {
		if !l.isAddress(address) {
			return false
		}
	}
	for _, tag := range slices.Concat(l.TagSets...) {
		if !l.hasTag(tag) {
			return false
		}
	}
	return true
}
