package traffic

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// The links of a host have the same lanes as any other. A class's queues stand for its way over those links, which
// is right if it has a lane to itself, or one that it shares only with classes that are sure to drain without it.
// Any other class gets the queues of those with which it shares its lanes.

// joinQueues finds those classes.
func (l *layout) joinQueues(list *List, kinds []kind) {
	phases := l.lanesByPhase(kinds)
	drains := l.drainingClasses(list, phases)
	for i := range l.classes {
		const firstPhase = 0 // in which packets start
		if l.hasLaneBeside(i, phases[i][firstPhase], drains) {
			continue
		}
		for other := range l.classes {
			if !drains[other] && l.shareALane(i, other) {
				l.join(i, other)
			}
		}
	}
}

// lanesByPhase divides the lanes of each class among those of its routing.
func (l *layout) lanesByPhase(kinds []kind) [][][]fabric.Lane {
	byClass := make([][][]fabric.Lane, len(l.classes))
	for _, k := range kinds {
		phaseOf := route.Phases(k.spread)
		var runs [][]fabric.Lane
		for i, lane := range l.classes[k.class].lanes {
			if phaseOf == nil || int(phaseOf[i]) == len(runs) {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], lane)
		}
		byClass[k.class] = runs
	}
	return byClass
}

// drainingClasses marks them in rounds. Each takes the classes whose receivers wait only for those of earlier rounds,
// and that have in every phase a lane which they share only with those, or with each other.
func (l *layout) drainingClasses(list *List, phases [][][]fabric.Lane) []bool {
	awaited := l.awaitedClasses(list)
	drains := make([]bool, len(l.classes))
	for {
		next := make([]bool, len(drains))
		for i := range next {
			next[i] = !slices.ContainsFunc(awaited[i], func(other int) bool { return !drains[other] })
		}
		l.unmarkBlocked(next, phases)
		if slices.Equal(next, drains) {
			return drains
		}
		drains = next
	}
}

// unmarkBlocked leaves those marked that have in every phase a lane which no unmarked class has.
func (l *layout) unmarkBlocked(marked []bool, phases [][][]fabric.Lane) {
	for hasShrunk := true; hasShrunk; {
		hasShrunk = false
		for i := range marked {
			isBlocked := func(lanes []fabric.Lane) bool { return !l.hasLaneBeside(i, lanes, marked) }
			if marked[i] && slices.ContainsFunc(phases[i], isBlocked) {
				marked[i] = false
				hasShrunk = true
			}
		}
	}
}

// awaitedClasses lists, for each class, those that its receivers may wait for: the classes of what its messages cause,
// and of all else in the same named queue.
func (l *layout) awaitedClasses(list *List) [][]int {
	rowOf := map[string]Row{} // the rows of a message agree in class and queue
	for _, row := range list.Rows {
		rowOf[row.Message] = row
	}
	classOf := func(row Row) int { return l.numberOf(row.Class, row.Plane) }
	queueOf := func(row Row) string {
		if row.Queue != "" {
			return row.Queue
		}
		return className(row.Class, row.Plane)
	}
	inQueue := map[string][]int{}
	for _, row := range rowOf {
		inQueue[queueOf(row)] = including(inQueue[queueOf(row)], classOf(row))
	}

	awaited := make([][]int, len(l.classes))
	for _, row := range list.Rows {
		if row.Sink {
			continue
		}
		for _, cause := range row.Causes {
			for _, class := range inQueue[queueOf(rowOf[cause])] {
				awaited[classOf(row)] = including(awaited[classOf(row)], class)
			}
		}
	}
	return awaited
}

// hasLaneBeside reports whether one of some lanes of a class has no other classes, or only harmless ones.
func (l *layout) hasLaneBeside(class int, lanes []fabric.Lane, isHarmless []bool) bool {
	return slices.ContainsFunc(lanes, func(lane fabric.Lane) bool {
		for other, c := range l.classes {
			if other != class && !isHarmless[other] && slices.Contains(c.lanes, lane) {
				return false
			}
		}
		return true
	})
}

func (l *layout) shareALane(a, b int) bool {
	isShared := func(lane fabric.Lane) bool { return slices.Contains(l.classes[b].lanes, lane) }
	return slices.ContainsFunc(l.classes[a].lanes, isShared)
}

// join gives two classes, and all that have their queues, those of the first.
func (l *layout) join(a, b int) {
	kept := l.classes[a]
	replaced := l.classes[b].sendQueue
	for i := range l.classes {
		if c := &l.classes[i]; c.sendQueue == replaced {
			c.sendQueue = kept.sendQueue
			c.receiveQueue = kept.receiveQueue
		}
	}
}

// hasSharedLanes reports whether two classes with queues of their own have a lane in common.
func (l *layout) hasSharedLanes() bool {
	for a := range l.classes {
		for b := range a {
			if l.classes[a].receiveQueue != l.classes[b].receiveQueue && l.shareALane(a, b) {
				return true
			}
		}
	}
	return false
}

// joinedClasses names those that do not have their queues to themselves.
func (l *layout) joinedClasses() []string {
	var names []string
	for i, c := range l.classes {
		isJoined := func(other class) bool { return other.sendQueue == c.sendQueue }
		if slices.ContainsFunc(l.classes[:i], isJoined) || slices.ContainsFunc(l.classes[i+1:], isJoined) {
			names = append(names, c.name)
		}
	}
	return names
}
