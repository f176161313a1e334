package hardware

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files/routefile"
)

const (
	lookupFormat = "boomgate-lookup"
	// An image is written in the lowest version that holds it.
	lookupWithTechnology = 2
	// lookupVersion adds the ports of a host and their directions, and the weights of links.
	lookupVersion = 3
	// descriptionPrefix starts the comments that together are a JSON object: the network, and the shape of the words.
	descriptionPrefix = "//:"
)

// version is the lowest that holds l.
func (l *Lookup) version() int {
	if routefile.StatesPortsOrWeights(l.Network) {
		return lookupVersion
	}
	if routefile.StatesTechnology(l.Network) {
		return lookupWithTechnology
	}
	return 1
}

// checks gives a CRC of each router's words.
func (l *Lookup) checks() []uint32 {
	var checks []uint32
	for limbs := range slices.Chunk(l.limbs, l.words()*l.limbsPerWord()) {
		data, _ := binary.Append(nil, binary.LittleEndian, limbs)
		checks = append(checks, crc32.ChecksumIEEE(data))
	}
	return checks
}

// WriteImage writes one memory that holds every router's words.
func (l *Lookup) WriteImage(w io.Writer) error { return l.writeImage(w, 0, l.Routers()) }

// WriteRouterImage writes the memory of one router. That of router 0 describes them all.
func (l *Lookup) WriteRouterImage(w io.Writer, router int) error {
	return l.writeImage(w, router, router+1)
}

// writeImage writes the words of the routers from first up to end.
func (l *Lookup) writeImage(w io.Writer, first, end int) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "// %s version %d routers %d words %d bits %d",
		lookupFormat, l.version(), l.Routers(), (end-first)*l.words(), l.wordBits())
	if end-first < l.Routers() {
		fmt.Fprintf(out, " router %d", first)
	}
	fmt.Fprintf(out, "\n// A router has %d words: %d that give an input's class, then %d entries for each class.\n",
		l.words(), l.classWords(), l.entries())
	if first == 0 {
		for line := range bytes.Lines(l.description()) {
			fmt.Fprintf(out, "%s%s", descriptionPrefix, line)
		}
	}

	for router := first; router < end; router++ {
		fmt.Fprintf(out, "// router %d\n", router)
		word := func(address int) mask { return l.word(router, address) }
		if err := writeWords(out, l.words(), l.wordBits(), word); err != nil {
			return err
		}
	}
	return out.Flush()
}

// description is the JSON that readDescription reads.
func (l *Lookup) description() []byte {
	var text bytes.Buffer
	out := bufio.NewWriter(&text)
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d", lookupFormat, l.version())
	routefile.WriteFabric(out, l.Network)
	routefile.WriteSenders(out, l.Table)
	if l.plan != nil {
		routefile.WritePlan(out, l.plan)
	}
	shape, _ := json.Marshal(l.shape)
	checks, _ := json.Marshal(l.checks())
	fmt.Fprintf(out, ",\n \"shape\": %s,\n \"checks\": %s}\n", shape, checks)
	out.Flush()
	return text.Bytes()
}
