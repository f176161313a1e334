package check_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// offer is a certificate in letters, and what the checker must say to it. It is always sealed
// for its design, so only the argument stands between a forgery and a false verdict.
type offer struct {
	name   string
	design design
	method check.Method
	// order names buffers. A number stands for itself, and "..." for all buffers that are not named.
	order string
	rings []string
	// A packet is "A>C: ab bc". After it may stand "; holds 2", and "; then B" for each message that a queue sends on.
	packets, others []string
	moves           []int
	// rejected is the whole reason, with "{ab}" for the number of that buffer. It is empty for evidence that holds.
	rejected string
}

func checkOffers(t *testing.T, offers []offer) {
	t.Helper()
	for _, o := range offers {
		t.Run(o.name, func(t *testing.T) {
			r := o.design.build(t)
			wantOutcome(t, check.Routing(t.Context(), o.certificate(t, r), r), numbered(t, r, o.rejected))
		})
	}
}

// wantOutcome wants evidence to be rejected for that very reason, or to hold if there is none.
func wantOutcome(t *testing.T, err error, reason string) {
	t.Helper()
	switch want := check.ErrRejected.Error() + ": " + reason; {
	case reason == "" && err != nil:
		t.Errorf("honest evidence fails: %v", err)
	case reason != "" && (!errors.Is(err, check.ErrRejected) || err.Error() != want):
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func (o offer) certificate(t testing.TB, r route.Routing) *check.Certificate {
	t.Helper()
	c := &check.Certificate{Method: o.method, Order: buffersOf(t, r, o.order), Moves: o.moves}
	for _, ring := range o.rings {
		c.Rings = append(c.Rings, buffersOf(t, r, ring))
	}
	for _, packet := range o.packets {
		c.Packets = append(c.Packets, packetOf(t, r, packet))
	}
	for _, packet := range o.others {
		c.Others = append(c.Others, packetOf(t, r, packet))
	}
	if err := c.SealRouting(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	return c
}

func bufferOf(t testing.TB, r route.Routing, name string) route.Buffer {
	t.Helper()
	if number, err := strconv.Atoi(name); err == nil {
		return route.Buffer(number)
	}
	b, _ := route.DesignOf(r).Buffers().Behind(hopOf(t, r.Fabric(), name))
	return b
}

func buffersOf(t testing.TB, r route.Routing, names string) []route.Buffer {
	t.Helper()
	parse := func(names string) (buffers []route.Buffer) {
		for name := range strings.FieldsSeq(names) {
			buffers = append(buffers, bufferOf(t, r, name))
		}
		return buffers
	}
	before, after, open := strings.Cut(names, "...")
	first, last := parse(before), parse(after)
	var rest []route.Buffer
	for b := range route.Buffer(route.DesignOf(r).Buffers().Count()) {
		if open && !slices.Contains(first, b) && !slices.Contains(last, b) {
			rest = append(rest, b)
		}
	}
	return slices.Concat(first, rest, last)
}

// packetOf takes the tags of a protocol from its routing, as they are the reader's own affair.
func packetOf(t testing.TB, r route.Routing, text string) check.Packet {
	t.Helper()
	clauses := strings.Split(text, "; ")
	ends, path, _ := strings.Cut(clauses[0], ":")
	source, dest, _ := strings.Cut(ends, ">")
	header := headerOf(dest)
	if route.DesignOf(r).Messages != nil {
		header = r.Headers(nil, hostOf(source), header.Dest)[0]
	}
	p := check.Packet{Source: hostOf(source), Dest: header.Dest, Tag: header.Tag, Path: buffersOf(t, r, path)}
	for _, clause := range clauses[1:] {
		switch word, value, _ := strings.Cut(clause, " "); word {
		case "holds":
			p.Holds, _ = strconv.Atoi(value)
		case "then":
			var caused []route.Header
			for _, batch := range route.DesignOf(r).Messages.Causes(nil, header) {
				caused = append(caused, batch.Headers...)
			}
			header = causedFor(caused, hostOf(value))
			p.Then = append(p.Then, check.Onward{Header: header})
		default:
			t.Fatalf("%q means nothing in a packet", clause)
		}
	}
	return p
}

// causedFor picks the header for dest, or makes one up.
func causedFor(caused []route.Header, dest fabric.TerminalID) route.Header {
	if i := slices.IndexFunc(caused, func(h route.Header) bool { return h.Dest == dest }); i >= 0 {
		return caused[i]
	}
	return route.Header{Dest: dest}
}

var bufferInBraces = regexp.MustCompile(`\{\w+\}`)

func numbered(t testing.TB, r route.Routing, text string) string {
	t.Helper()
	return bufferInBraces.ReplaceAllStringFunc(text, func(name string) string {
		return fmt.Sprint(bufferOf(t, r, strings.Trim(name, "{}")))
	})
}
