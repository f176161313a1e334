package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// cause is a FaultKind, small enough to be part of a fate.
type cause int32

const (
	noEntry cause = iota
	noCable
	noLane
	otherHost
	inLoop
	causes
)

var faultKinds = [causes]FaultKind{BlackHole, DeadPort, DroppedLane, WrongHost, ForwardingLoop}

// lostAt is the fate of packets that a router's entry loses. A loop is put down to its lowest router.
func lostAt(r fabric.RouterID, why cause) fate { return 1 + fate(r)*fate(causes) + fate(why) }

func (f fate) router() fabric.RouterID { return fabric.RouterID((f - 1) / fate(causes)) }
func (f fate) cause() cause            { return cause((f - 1) % fate(causes)) }

// loss is the traffic that one entry loses in one way.
type loss struct {
	address fabric.Address
	fate    fate
	paths   int64
	// source sends one of the paths, on level.
	source fabric.TerminalID
	level  route.Level
}

// losses keeps the worst of them, as empty tables would have millions.
type losses struct {
	list  []loss
	count int
	// index finds those of the present address in list, by fate. It counts from 1.
	index   []int32
	first   int // of the present address
	address fabric.Address
}

func (l *losses) add(t *tree, s start) {
	if l.address != t.address {
		for _, lost := range l.list[l.first:] {
			l.index[lost.fate] = 0
		}
		if len(l.list) > 8*MaxListed {
			l.keepWorst()
		}
		l.first, l.address = len(l.list), t.address
	}
	if short := int(s.fate) + 1 - len(l.index); short > 0 {
		l.index = append(l.index, make([]int32, short)...)
	}
	if l.index[s.fate] == 0 {
		l.list = append(l.list, loss{address: t.address, fate: s.fate, source: s.source, level: t.level})
		l.index[s.fate] = int32(len(l.list))
		l.count++
	}
	l.list[l.index[s.fate]-1].paths += int64(s.count)
}

func (l *losses) keepWorst() {
	l.list = firstInOrder(l.list, func(a, b loss) int {
		if a.paths != b.paths {
			return cmp.Compare(b.paths, a.paths)
		}
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.fate, b.fate))
	})
}

func (l *losses) faults(tables *route.Forwarding) (faults []Fault) {
	l.keepWorst()
	for _, lost := range l.list {
		faults = append(faults, lost.fault(tables))
	}
	return faults
}

func (lost loss) fault(tables *route.Forwarding) Fault {
	f, at := tables.Fabric(), lost.fate.router()
	var detail string
	switch lost.fate.cause() {
	case noEntry:
		detail = "the table has no route"
		if !f.HasLIDs() {
			detail += ", or names a neighbour that no cable leads to"
		}
	case noCable:
		detail = "no cable is in that port"
	case noLane:
		detail = fmt.Sprintf("SL %d is mapped to VL 15 there, or at the sender's own port", lost.level)
	case otherHost:
		_, other := f.AtPort(at, tables.Port(at, lost.address))
		detail = "that port leads to " + terminalName(f, other)
	case inLoop:
		at, detail = blameLoop(tables, at, lost.address)
	}
	return Fault{
		Kind:   faultKinds[lost.fate.cause()],
		Entry:  tableEntry(tables, at, lost.address, tables.Port(at, lost.address)),
		Paths:  lost.paths,
		Source: terminalName(f, lost.source),
		Detail: detail,
	}
}

// blameLoop picks the entry of a forwarding loop that leads furthest away from the destination.
func blameLoop(tables *route.Forwarding, member fabric.RouterID, a fabric.Address) (culprit fabric.RouterID, detail string) {
	f := tables.Fabric()
	next := func(r fabric.RouterID) fabric.RouterID {
		c, _ := f.AtPort(r, tables.Port(r, a))
		return f.Channels()[c].To
	}
	hops := hopsFrom(f, f.Terminals()[f.Owner(a)].Router)
	culprit = member
	for r := next(member); r != member; r = next(r) {
		if hops[next(r)]-hops[r] > hops[next(culprit)]-hops[culprit] {
			culprit = r
		}
	}
	names := []string{f.Routers()[culprit].Name}
	for r := next(culprit); r != culprit; r = next(r) {
		if len(names) == loopShown {
			names = append(names, "…")
			break
		}
		names = append(names, f.Routers()[r].Name)
	}
	return culprit, "packets circle: " + strings.Join(append(names, names[0]), " → ")
}

const loopShown = 16

// hopsFrom counts the routers on a shortest way from one router to each, and is 0 where there is none.
func hopsFrom(f *fabric.Fabric, from fabric.RouterID) []int32 {
	hops := make([]int32, len(f.Routers()))
	hops[from] = 1
	for queue := []fabric.RouterID{from}; len(queue) > 0; queue = queue[1:] {
		first, end := f.Out(queue[0])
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
		entry.LID, entry.Destination = a, addressName(f, a)
	}
	if out != fabric.NoPort {
		entry.Port = &out
	}
	return entry
}
