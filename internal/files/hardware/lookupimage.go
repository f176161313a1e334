package hardware

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	lookupFormat  = "boomgate-lookup"
	lookupVersion = 2 // adds the technology
	// described starts the comments that together are a JSON object: the network, and the shape of the words.
	described = "//:"
)

// version is the lowest that holds l.
func (l *Lookup) version() int {
	if routefile.StatesTechnology(l.Network) {
		return lookupVersion
	}
	return 1
}

func (l *Lookup) checks() (all []uint32) {
	for limbs := range slices.Chunk(l.limbs, l.words()*l.stride()) {
		text, _ := binary.Append(nil, binary.LittleEndian, limbs)
		all = append(all, crc32.ChecksumIEEE(text))
	}
	return all
}

// WriteImage writes one memory that holds every router's words.
func (l *Lookup) WriteImage(w io.Writer) error { return l.writeImage(w, 0, l.Routers()) }

// WriteRouterImage writes the memory of one router. That of router 0 describes them all.
func (l *Lookup) WriteRouterImage(w io.Writer, router int) error {
	return l.writeImage(w, router, router+1)
}

func (l *Lookup) writeImage(w io.Writer, first, end int) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "// %s version %d routers %d words %d bits %d",
		lookupFormat, l.version(), l.Routers(), (end-first)*l.words(), l.wordBits())
	if end-first < l.Routers() {
		fmt.Fprintf(out, " router %d", first)
	}
	fmt.Fprintf(out, "\n// A router has %d words: %d that give an input's class, then %d entries for each class.\n", l.words(), l.inputs(), l.entries())
	if first == 0 {
		for line := range bytes.Lines(l.description()) {
			fmt.Fprintf(out, "%s%s", described, line)
		}
	}
	var line []byte
	for router := first; router < end; router++ {
		fmt.Fprintf(out, "// router %d\n", router)
		for address := range l.words() {
			line = append(l.word(router, address).appendHex(line[:0], l.wordBits()), '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func (l *Lookup) description() []byte {
	var text bytes.Buffer
	out := bufio.NewWriter(&text)
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d", lookupFormat, l.version())
	routefile.WriteFabric(out, l.Network)
	routefile.WriteSenders(out, l.Table)
	if l.plan != nil {
		route.WritePlan(out, l.plan)
	}
	shape, _ := json.Marshal(l.shape)
	checks, _ := json.Marshal(l.checks())
	fmt.Fprintf(out, ",\n \"shape\": %s,\n \"checks\": %s}\n", shape, checks)
	out.Flush()
	return text.Bytes()
}

// IsLookup reports whether the memory is that of a Lookup, by its header.
func (m *Memory) IsLookup() bool { return m.format == lookupFormat }

// ReadLookup puts together one image, or one for each router. A dump without comments beside them takes the place of their words.
// It also lists the routers whose words have changed since they were written.
func ReadLookup(memories []*Memory) (_ *Lookup, altered []fabric.RouterID, err error) {
	i := slices.IndexFunc(memories, func(m *Memory) bool { return m.description != nil })
	if i < 0 {
		return nil, nil, textio.Errorf(memories[0].name, 0, "the comments that describe the network are missing; those of a folder are in the image of router 0")
	}
	l, checks, err := readDescription(memories[i])
	if err != nil {
		return nil, nil, err
	}
	if dumps := slices.DeleteFunc(slices.Clone(memories), func(m *Memory) bool { return m.header != nil }); len(dumps) > 0 {
		memories = dumps
	}
	from := make([]*Memory, l.Routers())
	for _, m := range memories {
		first, single := m.header["router"]
		count := map[bool]int{true: 1, false: l.Routers()}[single]
		if binary := m.inBinary(); binary != nil && m.widest() > l.wordBits() {
			m = binary
		}
		m = m.cutTo(count * l.words())
		if m.header != nil && (!m.IsLookup() || m.header["bits"] != l.wordBits()) || m.size() != count*l.words() || first >= l.Routers() {
			return nil, nil, textio.Errorf(m.name, 0, "it is not among the images that were described, with %d words of %d bits for each of %d routers", l.words(), l.wordBits(), l.Routers())
		}
		for address := range m.size() {
			router := first + address/l.words()
			word := m.word(address)
			if other := from[router]; other != nil && other != m {
				return nil, nil, fmt.Errorf("%s and %s both hold router %d; give one", other.name, m.name, router)
			}
			if len(word) > 0 && 64*(len(word)-1)+bits.Len64(word[len(word)-1]) > l.wordBits() {
				return nil, nil, m.errorAt(address, "word %d has more than %d bits", address, l.wordBits())
			}
			from[router] = m
			copy(l.word(router, address%l.words()), word)
		}
	}
	if missing := slices.Index(from, nil); missing >= 0 {
		return nil, nil, fmt.Errorf("%s: the image of router %d is missing", memories[0].name, missing)
	}
	for router, check := range l.checks() {
		if check != checks[router] {
			altered = append(altered, fabric.RouterID(router))
		}
	}
	return l, altered, nil
}

func readDescription(m *Memory) (l *Lookup, checks []uint32, err error) {
	file, err := textio.ReadObject(m.name, bytes.NewReader(m.description), lookupFormat, lookupVersion)
	if err != nil {
		return nil, nil, err
	}
	f, err := routefile.ReadFabric(file)
	if err != nil {
		return nil, nil, err
	}
	l = &Lookup{ports: portsOf(f)}
	if l.Table, err = routefile.ReadSenders(file, f); err != nil {
		return nil, nil, err
	}
	if stated, ok := file.Get("ofc"); ok {
		if l.plan, err = route.ReadPlan(stated); err != nil {
			return nil, nil, err
		}
		if err := checkPlan(l.plan); err != nil {
			return nil, nil, stated.Errorf("%w", err)
		}
	}
	err = cmp.Or(file.Need("shape", &l.shape), file.Need("checks", &checks),
		file.Only(slices.Concat(routefile.FabricKeys, routefile.SenderKeys, []string{"format", "version", "shape", "checks", "ofc"})...))
	if stated, _ := file.Get("shape"); err == nil && (!l.isSound() || len(checks) != l.Routers() || l.allocate() != nil) {
		err = stated.Errorf("the shape of the words does not fit the network")
	}
	return l, checks, err
}

// isSound reports whether every packet's words lie within the memory.
func (l *Lookup) isSound() bool {
	outside := func(low, high int) func(int) bool { return func(v int) bool { return v < low || v > high } }
	if len(l.Fields) == 0 || len(l.Fields) > limits.Dimensions+1 || slices.ContainsFunc(append([]int{l.TagCount, l.Classes}, l.Fields...), outside(1, maxLookup)) ||
		l.addressBits() > maxAddressBits || l.plan != nil && !l.Masks || l.ports > MaxPorts || len(l.Places) != len(l.Network.Routers()) || len(l.Addresses) != len(l.Network.Terminals()) {
		return false
	}
	for _, address := range slices.Concat(l.Addresses, l.Places) {
		for _, values := range slices.Backward(l.Fields) {
			if address&(1<<bitsFor(values)-1) >= values {
				return false
			}
			address >>= bitsFor(values)
		}
		if address != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(l.TagSets...), func(tag int32) bool { return outside(0, l.TagCount-1)(int(tag)) })
}
