// Package check confirms certificates. It is the part of boomgate that a
// sceptic has to read: it imports no search and no graph algorithm, and shares
// none of the verifier's logic.
package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	// version adds rings, worms, floors and chains of messages. A file with none of them is written as version 1.
	version = 2

	maxBuffers = (limits.Channels + limits.Terminals) * fabric.MaxLanes
)

// ErrRejected is wrapped by every error which says that evidence does not hold.
var ErrRejected = errors.New("the evidence does not hold")

func reject(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRejected, fmt.Sprintf(format, args...))
}

// Method is the kind of argument that a certificate makes.
type Method string

// Order: every hop that a packet may take leads later in the order.
const Order Method = proofs.Order

var verdicts = map[Method]string{
	Order: "deadlock-free", proofs.Drain: "deadlock-free", proofs.Escape: "deadlock-free",
	proofs.Bubble: "deadlock-free", proofs.BubbleDrain: "deadlock-free", proofs.Exhaustion: "deadlock-free",
	proofs.Cycle: "deadlock", proofs.Knot: "deadlock", proofs.Worms: "deadlock", proofs.Overlap: "deadlock", proofs.Lost: "broken",
}

// Verdict is what a certificate of this method shows.
func (m Method) Verdict() string { return verdicts[m] }

// Certificate is the evidence behind a verdict. For a full-mesh table the
// channel a→b is buffer a×routers+b, and a packet's ends are routers.
type Certificate struct {
	Method Method `json:"method"`
	// Subject is a digest of the routing, and Ranks of its numbering if it has one.
	Subject string `json:"subject"`
	Ranks   string `json:"ranks,omitempty"`
	// Reading holds the options under which the routing's files were read.
	Reading json.RawMessage `json:"reading,omitempty"`
	Packets []Packet        `json:"packets,omitempty"`
	Others  []Packet        `json:"others,omitempty"`
	// Moves says which packet takes each step of a proofs.Knot or of proofs.Worms. Without it they go one after another.
	Moves []int            `json:"moves,omitempty"`
	Order []route.Buffer   `json:"order,omitempty"`
	Rings [][]route.Buffer `json:"rings,omitempty"`
	Floor *Floor           `json:"floor,omitempty"`
}

// Packet is a packet and the buffers that it passes, up to the one where it stays.
type Packet struct {
	Source fabric.TerminalID `json:"source"`
	Dest   fabric.TerminalID `json:"dest"`
	Tag    int32             `json:"tag,omitempty"`
	Path   []route.Buffer    `json:"path"`
	// Then is what each queue on the path sends on, under chains of route.Messages.
	Then []Caused `json:"then,omitempty"`
	// Holds is how many buffers a worm fills, if more than one.
	Holds int `json:"holds,omitempty"`
}

// Caused is the header of a packet that another has caused.
type Caused struct {
	Dest fabric.TerminalID `json:"dest"`
	Tag  int32             `json:"tag,omitempty"`
}

func (c *Certificate) version() int {
	if slices.Contains([]Method{Order, proofs.Drain, proofs.Escape, proofs.Cycle, proofs.Knot, proofs.Lost}, c.Method) && c.Moves == nil && c.Floor == nil &&
		!slices.ContainsFunc(c.Packets, func(p Packet) bool { return p.Then != nil }) {
		return 1
	}
	return version
}

// Write writes a certificate file.
func (c *Certificate) Write(w io.Writer) error {
	return json.NewEncoder(w).Encode(struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		Verdict string `json:"verdict"`
		*Certificate
	}{
		Format:      proofs.CertificateFormat,
		Version:     c.version(),
		Verdict:     c.Method.Verdict(),
		Certificate: c,
	})
}

// Read reads a certificate file, calling it name in errors.
func Read(name string, r io.Reader) (*Certificate, error) {
	file, err := textio.ReadObject(name, r, proofs.CertificateFormat, version)
	if err != nil {
		return nil, err
	}
	c := new(Certificate)
	var verdict string
	err = cmp.Or(file.Need("verdict", &verdict), file.Need("method", &c.Method), file.Need("subject", &c.Subject),
		file.Take("ranks", &c.Ranks), file.Take("reading", &c.Reading), file.Take("floor", &c.Floor),
		file.TakeList("packets", limits.Channels, &c.Packets), file.TakeList("order", maxBuffers, &c.Order),
		file.TakeList("others", limits.Channels, &c.Others), file.TakeList("moves", maxBuffers, &c.Moves), file.TakeList("rings", limits.Channels, &c.Rings))
	if err != nil {
		return nil, err
	}
	verdict = strings.ToLower(verdict)
	c.Method = Method(strings.ToLower(string(c.Method)))
	if verdict != c.Method.Verdict() || verdict == "" {
		return nil, reject("the method %.40q does not show the verdict %.40q", c.Method, verdict)
	}
	return c, nil
}

// places inverts an order that must name each of the wanted buffers once.
func places(order []route.Buffer, buffers int, wanted func(route.Buffer) bool) ([]int32, error) {
	place := make([]int32, buffers) // from 1
	for i, b := range order {
		if b < 0 || int(b) >= buffers || !wanted(b) {
			return nil, reject("the order names buffer %d, which does not exist", b)
		}
		if place[b] != 0 {
			return nil, reject("the order names buffer %d twice", b)
		}
		place[b] = int32(i + 1)
	}
	for b, at := range place {
		if at == 0 && wanted(route.Buffer(b)) {
			return nil, reject("the order leaves out buffer %d", b)
		}
	}
	return place, nil
}
