package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// tableFault is the traffic that one entry of forwarding tables loses in one way.
type tableFault struct {
	address fabric.Address
	fate    fate
	paths   int64
	// source sends one of the paths, on level.
	source fabric.TerminalID
	level  route.Level
}

// tableFaults counts them, one address after another. It keeps only the worst, as empty tables would have millions.
type tableFaults struct {
	list  []tableFault
	count int // with those that were not kept

	// The faults of the address at hand are list[first:]. placeOf finds them by fate, counted from 1.
	address fabric.Address
	first   int
	placeOf []int32
}

// add counts the paths of a start that is lost.
func (tf *tableFaults) add(t *tree, s start) {
	if tf.address != t.address {
		tf.startAddress(t.address)
	}
	if lacking := int(s.fate) + 1 - len(tf.placeOf); lacking > 0 {
		tf.placeOf = append(tf.placeOf, make([]int32, lacking)...)
	}

	if tf.placeOf[s.fate] == 0 {
		tf.list = append(tf.list, tableFault{address: t.address, fate: s.fate, source: s.source, level: t.level})
		tf.placeOf[s.fate] = int32(len(tf.list))
		tf.count++
	}
	tf.list[tf.placeOf[s.fate]-1].paths += int64(s.count)
}

func (tf *tableFaults) startAddress(a fabric.Address) {
	for _, fault := range tf.list[tf.first:] {
		tf.placeOf[fault.fate] = 0
	}
	if len(tf.list) > maxUnsortedFaults {
		tf.list = firstInOrder(tf.list, worstTableFaultFirst)
	}
	tf.address = a
	tf.first = len(tf.list)
}

func worstTableFaultFirst(a, b tableFault) int {
	if a.paths != b.paths {
		return cmp.Compare(b.paths, a.paths)
	}
	return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.fate, b.fate))
}

// worst lists the faults that lose most paths.
func (tf *tableFaults) worst(tables *route.Forwarding) []Fault {
	tf.list = firstInOrder(tf.list, worstTableFaultFirst)
	var faults []Fault
	for _, fault := range tf.list {
		faults = append(faults, fault.describe(tables))
	}
	return faults
}

func (lost tableFault) describe(tables *route.Forwarding) Fault {
	f := tables.Fabric()
	at := lost.fate.router()

	var detail string
	switch lost.fate.kind() {
	case blackHole:
		detail = "the table has no route"
		if !f.HasLIDs() {
			detail += ", or names a neighbour that no cable leads to"
		}
	case deadPort:
		detail = "no cable is in that port"
	case droppedLane:
		detail = fmt.Sprintf("SL %d is mapped to VL 15 there, or at the sender's own port", lost.level)
	case wrongHost:
		_, other := f.AtPort(at, tables.Port(at, lost.address))
		detail = "that port leads to " + terminalName(f, other)
	case forwardingLoop:
		at = culpritOfLoop(tables, at, lost.address)
		detail = "packets circle: " + loopText(tables, at, lost.address)
	}

	return Fault{
		Kind:   lost.fate.kind().String(),
		Entry:  tableEntry(tables, at, lost.address, tables.Port(at, lost.address)),
		Paths:  lost.paths,
		Source: terminalName(f, lost.source),
		Detail: detail,
	}
}

// nextRouter is where router at sends the packets for an address. Its entry must lead to a channel.
func nextRouter(tables *route.Forwarding, at fabric.RouterID, a fabric.Address) fabric.RouterID {
	f := tables.Fabric()
	c, _ := f.AtPort(at, tables.Port(at, a))
	return f.Channels()[c].To
}

// culpritOfLoop picks the router of a forwarding loop whose entry leads furthest away from the destination.
func culpritOfLoop(tables *route.Forwarding, member fabric.RouterID, a fabric.Address) fabric.RouterID {
	f := tables.Fabric()
	hops := hopsFrom(f, f.Terminals()[f.Owner(a)].Router)
	setback := func(r fabric.RouterID) int32 { return hops[nextRouter(tables, r, a)] - hops[r] }

	culprit := member
	for r := nextRouter(tables, member, a); r != member; r = nextRouter(tables, r, a) {
		if setback(r) > setback(culprit) {
			culprit = r
		}
	}
	return culprit
}

// maxLoopShown bounds the routers that loopText names, so that it stays a line.
const maxLoopShown = 16

// loopText names the routers of a forwarding loop, from first round to first.
func loopText(tables *route.Forwarding, first fabric.RouterID, a fabric.Address) string {
	routers := tables.Fabric().Routers()
	names := []string{routers[first].Name}
	for r := nextRouter(tables, first, a); r != first; r = nextRouter(tables, r, a) {
		if len(names) == maxLoopShown {
			names = append(names, "…")
			break
		}
		names = append(names, routers[r].Name)
	}
	names = append(names, routers[first].Name)
	return strings.Join(names, " → ")
}

// hopsFrom counts the routers on a shortest way from one router to each, and is 0 where there is none.
func hopsFrom(f *fabric.Fabric, from fabric.RouterID) []int32 {
	hops := make([]int32, len(f.Routers()))
	hops[from] = 1
	queue := []fabric.RouterID{from}
	for i := 0; i < len(queue); i++ {
		first, end := f.Out(queue[i])
		for _, c := range f.Channels()[first:end] {
			if hops[c.To] == 0 {
				hops[c.To] = hops[c.From] + 1
				queue = append(queue, c.To)
			}
		}
	}
	return hops
}

// tableEntry names the entry of router at for address a, which has the port out.
func tableEntry(tables *route.Forwarding, at fabric.RouterID, a fabric.Address, out fabric.Port) Entry {
	f := tables.Fabric()
	entry := entryOf(f, at, f.Owner(a))
	if f.HasLIDs() {
		entry.LID = a
		entry.Destination = addressName(f, a)
	}
	if out != fabric.NoPort {
		entry.Port = &out
	}
	return entry
}
