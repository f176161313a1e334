package bundle

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// buffersPerLine keeps the lines of an order readable.
const buffersPerLine = 32

var errTooLarge = fmt.Errorf("the bundle would be larger than the limit of %d MiB", maxBytes>>20)

// writer builds one line at a time. Its first error sticks.
type writer struct {
	out     io.Writer
	pending []byte // the line so far
	written int
	err     error
}

// line ends the last line, and starts one with a keyword and any numbers.
func (w *writer) line(keyword string, numbers ...int) {
	w.flush()
	w.pending = append(w.pending, keyword...)
	add(w, numbers...)
}

func (w *writer) flush() {
	if len(w.pending) == 0 {
		return
	}
	w.pending = append(w.pending, '\n')
	if w.err == nil && len(w.pending) > maxBytes-w.written {
		w.err = errTooLarge
	}
	if w.err == nil {
		w.written += len(w.pending)
		_, w.err = w.out.Write(w.pending)
	}
	w.pending = w.pending[:0]
}

func add[N ~int | ~int32 | ~uint32 | ~uint16](w *writer, numbers ...N) {
	for _, number := range numbers {
		w.pending = strconv.AppendInt(append(w.pending, ' '), int64(number), 10)
	}
}

// text adds words that cannot end the line.
func (w *writer) text(text string) {
	if text = strings.TrimSpace(textio.Printable(text)); text != "" {
		w.pending = append(append(w.pending, ' '), text...)
	}
}

// Write writes the lines of b. Give it a buffered writer.
func (b *Bundle) Write(out io.Writer) error {
	w := &writer{out: out}
	w.line(format, version)
	for _, input := range b.Inputs {
		w.line("input")
		w.text(input.SHA256 + " " + input.Path)
	}
	w.remark("reading", b.Reading)
	w.remark("covers", b.Covers)
	for _, assumption := range b.Assumes {
		w.remark("assumes", assumption)
	}

	if b.Mesh != nil {
		w.mesh(b.Mesh)
	} else {
		w.network(b.Network)
	}
	w.evidence(b.Evidence)
	w.line("end")
	w.flush()
	return w.err
}

func (w *writer) remark(keyword, text string) {
	if text != "" {
		w.line(keyword)
		w.text(text)
	}
}

func (w *writer) mesh(m *Mesh) {
	t := m.Table
	w.line("mesh", t.Routers())
	if failed := t.Spec().FailedRouters; len(failed) > 0 {
		w.line("failed", failed...)
	}
	if numbering := t.Numbering(); numbering != nil {
		w.ranks(numbering)
	} else {
		w.masks(t)
	}
	for _, ports := range m.Ports {
		w.line("ports")
		for _, p := range ports {
			add(w, p.Number, p.Neighbour)
		}
	}
	w.line("detours", m.Detours)
	w.plan(t.Plan())
}

func (w *writer) ranks(numbering *mesh.Numbering) {
	for from := range numbering.Routers() {
		w.line("ranks")
		for to := range numbering.Routers() {
			add(w, uint32(numbering.Rank(from, to))+1) // mesh.Absent becomes 0
		}
	}
}

func (w *writer) masks(t *route.Table) {
	const hexDigits = "0123456789abcdef"
	masks := make([]uint64, t.Routers()*t.Words())
	for src := 0; src < t.Routers() && w.err == nil; src++ {
		t.ViaMasks(masks, src)
		own := masks[src*t.Words():]
		for to := range t.Routers() {
			if to != src && !t.Linked(src, to) {
				own[to/64] |= 1 << (to % 64)
			}
		}

		w.line("masks")
		for mask := range slices.Chunk(masks, t.Words()) {
			w.pending = append(w.pending, ' ')
			for place := hexDigitsFor(t.Routers()) - 1; place >= 0; place-- {
				w.pending = append(w.pending, hexDigits[mask[place/16]>>(4*(place%16))&15])
			}
		}
	}
}

func (w *writer) plan(plan *route.Plan) {
	if plan == nil {
		return
	}
	w.line("plan", plan.Packet, plan.Buffer)
	w.text(string(plan.FlowControl))
	if plan.Leased() {
		w.line("lease", plan.Lease.Cap, plan.Lease.Window, plan.Lease.Idle)
	}
	for _, b := range plan.Buffers {
		w.line("buffer")
		add(w, b.From, b.To, b.Flits)
	}
	for _, r := range plan.Reservations {
		w.line("reserve")
		add(w, r.Src, r.Via, r.Dst, r.Credits)
	}
}

func (w *writer) evidence(e Evidence) {
	w.line("method")
	w.text(string(e.Method))
	for buffers := range slices.Chunk(e.Order, buffersPerLine) {
		w.line("order")
		add(w, buffers...)
	}
	for _, ring := range e.Rings {
		w.line("ring")
		add(w, ring...)
	}
	if e.Pair != nil {
		w.line("pair", e.Pair[:]...)
	}
	w.packets(e.Packets)
	if len(e.Others) > 0 {
		w.line("others")
		w.packets(e.Others)
	}
	if e.Moves != nil {
		w.line("moves", e.Moves...)
	}
}

func (w *writer) packets(packets []Packet) {
	for _, p := range packets {
		w.line("packet", int(p.Sender), int(p.Header), p.Holds)
		add(w, p.Path...)
		if len(p.Then) > 0 {
			w.line("then")
			for _, next := range p.Then {
				add(w, uint32(next.Sender), next.Header)
			}
		}
		if p.Sibling != nil {
			w.line("sibling", int(p.Sibling.Header))
			add(w, p.Sibling.Path...)
		}
	}
}
