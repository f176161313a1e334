package traffic

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// The links of a host have the same lanes as any other. A class's queues stand for its way over those links, which
// is right if it has a lane to itself, or one that it shares only with classes that are sure to drain without it.
// Any other class gets the queues of those with which it shares its lanes.

// joinQueues finds those classes.
func (l *layout) joinQueues(list *List) {
	drains := l.drainingClasses(list)
	for i := range l.classes {
		isHarmless := func(other int) bool { return drains[other] }
		if l.hasLaneBeside(i, isHarmless) {
			continue
		}
		for other := range l.classes {
			if !drains[other] && l.shareALane(i, other) {
				l.join(i, other)
			}
		}
	}
}

// drainingClasses marks those that wait only for themselves and for others that are marked, and have such a lane.
func (l *layout) drainingClasses(list *List) []bool {
	awaited := l.awaitedClasses(list)
	drains := make([]bool, len(l.classes))
	isHarmless := func(class int) bool { return drains[class] }
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for i := range l.classes {
			holdsUp := func(other int) bool { return other != i && !drains[other] }
			if !drains[i] && !slices.ContainsFunc(awaited[i], holdsUp) && l.hasLaneBeside(i, isHarmless) {
				drains[i] = true
				hasGrown = true
			}
		}
	}
	return drains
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

// hasLaneBeside reports whether a class has a lane whose other classes, if any, are all harmless.
func (l *layout) hasLaneBeside(class int, isHarmless func(int) bool) bool {
	return slices.ContainsFunc(l.classes[class].lanes, func(lane fabric.Lane) bool {
		for other, c := range l.classes {
			if other != class && !isHarmless(other) && slices.Contains(c.lanes, lane) {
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
