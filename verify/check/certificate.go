package check

import (
	"io"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	// Version 2 adds rings, worms, floors and chains of messages, version 3 the rates of a floor's cables,
	// and version 4 the ports of hosts and the branches of multicast packets.
	newestVersion = 4

	maxBuffers = (limits.Channels + limits.Terminals) * fabric.MaxLanes
)

// Certificate is the evidence behind a verdict. For a full-mesh table the
// channel a→b is buffer a×routers+b, and a packet's ends are routers.
type Certificate struct {
	Method Method `json:"method"`
	// Subject is a digest of the routing, and Ranks of its numbering if it has one.
	Subject string `json:"subject"`
	Ranks   string `json:"ranks,omitempty"`
	// Reading holds the options under which the routing's files were read.
	Reading json.RawMessage `json:"reading,omitempty"`

	// Packets are those of a counterexample, and Others the second cycle of an overlap.
	Packets []Packet `json:"packets,omitempty"`
	Others  []Packet `json:"others,omitempty"`
	// Moves says which packet takes each step as a knot forms. Without it they go one after another.
	Moves []int `json:"moves,omitempty"`

	// Order lists every buffer, before those that it waits for. For a cycle in a full-mesh table, it is the cycle.
	Order []route.Buffer `json:"order,omitempty"`
	// Rings keep the bubble rule. Each buffer of one feeds the next, and the last feeds the first.
	Rings [][]route.Buffer `json:"rings,omitempty"`

	// Floor, if set, is a further claim, about the load on the network.
	Floor *Floor `json:"floor,omitempty"`
}

// Packet is a packet and the buffers that it passes, up to the one where it stays.
type Packet struct {
	Source fabric.TerminalID `json:"source"`
	Dest   fabric.TerminalID `json:"dest"`
	Tag    int32             `json:"tag,omitempty"`
	Path   []route.Buffer    `json:"path"`
	// Then is what each receive queue on the path waits to see sent, under route.Messages. The path goes on as its.
	Then []Onward `json:"then,omitempty"`
	// Holds is how many buffers a worm fills, if more than one.
	Holds int `json:"holds,omitempty"`
	// Sibling, for a copy of a multicast packet, is another copy, which waits at the end of its own path.
	Sibling *Sibling `json:"sibling,omitempty"`
}

// Onward is a packet that a message causes, or that may stand before such a one in its send queue.
type Onward struct {
	route.Header
	// Port is as in route.Batch.
	Port int `json:"port,omitempty"`
}

// Sibling is a copy of a multicast packet, with its path from the source.
type Sibling struct {
	route.Header
	Path []route.Buffer `json:"path"`
}

// needsVersion4 reports whether p has keys that older versions lack.
func (p Packet) needsVersion4() bool {
	return p.Sibling != nil || slices.ContainsFunc(p.Then, func(o Onward) bool { return o.Port != 0 })
}

// version is the oldest version of the file format that can hold c.
func (c *Certificate) version() int {
	packets := slices.Concat(c.Packets, c.Others)
	hasChains := slices.ContainsFunc(packets, func(p Packet) bool { return p.Then != nil })
	forKeys := 1
	switch {
	case slices.ContainsFunc(packets, Packet.needsVersion4):
		forKeys = 4
	case c.Floor != nil && c.Floor.Rates != nil:
		forKeys = 3
	case c.Moves != nil || c.Floor != nil || hasChains:
		forKeys = 2
	}
	return max(forKeys, c.Method.argument().sinceVersion)
}

// Write writes a certificate file.
func (c *Certificate) Write(w io.Writer) error {
	file := struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		Verdict string `json:"verdict"`
		*Certificate
	}{
		Format:      proofs.CertificateFormat,
		Version:     c.version(),
		Verdict:     c.Method.Verdict(),
		Certificate: c,
	}
	// The order of a large mesh is megabytes of text, which this streams.
	if err := jsonv2.MarshalWrite(w, file, json.DefaultOptionsV1()); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// Read reads a certificate file, calling it name in errors.
func Read(name string, r io.Reader) (*Certificate, error) {
	file, err := textio.ReadObject(name, r, proofs.CertificateFormat, newestVersion)
	if err != nil {
		return nil, err
	}

	c := new(Certificate)
	var verdict string
	err = readKeys(file, []fileKey{
		{name: "verdict", into: &verdict, required: true},
		{name: "method", into: &c.Method, required: true},
		{name: "subject", into: &c.Subject, required: true},
		{name: "ranks", into: &c.Ranks},
		{name: "reading", into: &c.Reading},
		{name: "floor", into: &c.Floor},
		{name: "packets", into: &c.Packets, maxItems: limits.Channels},
		{name: "order", into: &c.Order, maxItems: maxBuffers},
		{name: "others", into: &c.Others, maxItems: limits.Channels},
		{name: "moves", into: &c.Moves, maxItems: maxBuffers},
		{name: "rings", into: &c.Rings, maxItems: limits.Channels},
	})
	if err != nil {
		return nil, err
	}

	verdict = strings.ToLower(verdict)
	c.Method = Method(strings.ToLower(string(c.Method)))
	if verdict == "" || verdict != c.Method.Verdict() {
		return nil, reject("the method %.40q does not show the verdict %.40q", c.Method, verdict)
	}
	return c, nil
}

// fileKey is a key of a file of evidence, and where its value goes.
type fileKey struct {
	name     string
	into     any
	required bool
	maxItems int // of a list
}

func readKeys(file *textio.Object, keys []fileKey) error {
	for _, key := range keys {
		var err error
		switch {
		case key.required:
			err = file.Need(key.name, key.into)
		case key.maxItems > 0:
			err = file.TakeList(key.name, key.maxItems, key.into)
		default:
			err = file.Take(key.name, key.into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
