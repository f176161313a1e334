package verify

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

type faultKey struct {
	kind   FaultKind
	router fabric.RouterID
	dest   fabric.TerminalID
}

// tally is the traffic that one entry loses in one way. source sends one of the paths, under tag.
type tally struct {
	faultKey
	paths  int64
	source fabric.TerminalID
	tag    int32
}

// tallies keeps only the worst of those that are complete, as empty tables would have billions.
type tallies struct {
	list  []tally
	open  map[faultKey]int32 // into list
	count int
}

func (t *tallies) add(key faultKey, source fabric.TerminalID, tag int32) {
	at, known := t.open[key]
	if !known {
		if t.open == nil {
			t.open = map[faultKey]int32{}
		}
		at = int32(len(t.list))
		t.open[key] = at
		t.list = append(t.list, tally{faultKey: key, paths: 0, source: source, tag: tag})
		t.count++
	}
	t.list[at].paths++
}

// close says that no tally so far will be added to.
func (t *tallies) close() {
	clear(t.open)
	if len(t.list) > 8*MaxListed {
		t.keepWorst()
	}
}

func worse(a, b tally) int {
	switch {
	case a.paths != b.paths:
		return cmp.Compare(b.paths, a.paths)
	case a.router != b.router:
		return cmp.Compare(a.router, b.router)
	}
	return cmp.Or(cmp.Compare(a.dest, b.dest), cmp.Compare(a.kind, b.kind))
}

func (t *tallies) keepWorst() { t.list = firstInOrder(t.list, worse) }

// firstInOrder sorts the first MaxListed of a list, and drops the rest. Most of a
// long list comes after all that was kept the last time, and need not be sorted.
func firstInOrder[T any](list []T, compare func(a, b T) int) []T {
	if len(list) > MaxListed {
		last := slices.MaxFunc(list[:MaxListed], compare)
		list = slices.DeleteFunc(list, func(item T) bool { return compare(item, last) > 0 })
	}
	slices.SortFunc(list, compare)
	return list[:min(len(list), MaxListed)]
}

// worst lists the faults that lose most paths.
func (t *tallies) worst(routing *route.Design) (faults []Fault) {
	clear(t.open)
	t.keepWorst()
	f := routing.Fabric()
	for _, lost := range t.list {
		fault := Fault{
			Kind:   lost.kind,
			Entry:  entryOf(f, lost.router, lost.dest),
			Paths:  lost.paths,
			Source: terminalName(f, lost.source),
		}
		fault.Prefix, fault.Detail = routing.Explain(lost.router, route.Header{Dest: lost.dest, Tag: lost.tag})
		faults = append(faults, fault)
	}
	return faults
}
