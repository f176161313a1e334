package verify

import (
	"cmp"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// faultKey is one way in which one entry loses packets.
type faultKey struct {
	kind   faultKind
	router fabric.RouterID
	dest   fabric.TerminalID
}

// faultTally is the traffic that is lost in that way.
type faultTally struct {
	faultKey
	paths int64
	// source sends one of the paths, under tag.
	source fabric.TerminalID
	tag    int32
}

// faultTallies counts the faults that the plain path finds. A tally is open while more paths may be added to it.
// Of the closed ones only the worst are kept, as empty tables would have billions.
type faultTallies struct {
	list  []faultTally
	open  map[faultKey]int32 // places in list
	count int                // with those that were not kept
}

// add counts one lost path.
func (t *faultTallies) add(key faultKey, source fabric.TerminalID, tag int32) {
	at, known := t.open[key]
	if !known {
		if t.open == nil {
			t.open = map[faultKey]int32{}
		}
		at = int32(len(t.list))
		t.open[key] = at
		t.list = append(t.list, faultTally{faultKey: key, source: source, tag: tag})
		t.count++
	}
	t.list[at].paths++
}

// closeAll says that no tally so far will be added to.
func (t *faultTallies) closeAll() {
	clear(t.open)
	if len(t.list) > maxUnsortedFaults {
		t.list = firstInOrder(t.list, worstTallyFirst)
	}
}

func worstTallyFirst(a, b faultTally) int {
	switch {
	case a.paths != b.paths:
		return cmp.Compare(b.paths, a.paths)
	case a.router != b.router:
		return cmp.Compare(a.router, b.router)
	case a.dest != b.dest:
		return cmp.Compare(a.dest, b.dest)
	}
	return cmp.Compare(a.kind.String(), b.kind.String())
}

// worst lists the faults that lose most paths.
func (t *faultTallies) worst(design *route.Design) []Fault {
	clear(t.open)
	t.list = firstInOrder(t.list, worstTallyFirst)

	f := design.Fabric()
	var faults []Fault
	for _, lost := range t.list {
		fault := Fault{
			Kind:   lost.kind.String(),
			Entry:  entryOf(f, lost.router, lost.dest),
			Paths:  lost.paths,
			Source: terminalName(f, lost.source),
		}
		fault.Prefix, fault.Detail = design.Explain(lost.router, route.Header{Dest: lost.dest, Tag: lost.tag})
		faults = append(faults, fault)
	}
	return faults
}
