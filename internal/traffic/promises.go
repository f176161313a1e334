package traffic

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// promises states what the rows say of the hosts, and a proof therefore takes for granted.
func (l *List) promises() route.Scope {
	var sinks, queues []string
	byLength := map[int][]string{}
	for _, row := range l.Rows {
		if row.Sink {
			sinks = including(sinks, row.Message)
		}
		if row.Queue != "" {
			queues = including(queues, row.Message+" by "+row.Queue)
		}
		byLength[row.Flits] = including(byLength[row.Flits], row.Message)
	}

	var scope route.Scope
	if sinks != nil {
		scope.Assume("receivers have room reserved for the listed sinks, and what those cause waits outside the network (%s)",
			strings.Join(sinks, ", "))
	}
	if queues != nil {
		scope.Assume("a named send queue has its own way into the router, with its own buffer there (%s)",
			strings.Join(queues, ", "))
	}
	if slices.ContainsFunc(l.Rows, skipsItsSender) {
		scope.Assume("a router does not send a copy of a multicast packet back to its sender, " +
			"unless its row says loopback")
	}
	if lengths := describeLengths(byLength); lengths != "" {
		scope.Assume("packets are no longer than listed (%s)", lengths)
	}
	return scope
}

func skipsItsSender(row Row) bool {
	isReceiver := func(src fabric.TerminalID) bool { return has(row.Dst, src) }
	return row.Multicast && !row.Loopback && slices.ContainsFunc(row.Src, isReceiver)
}

func including[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// describeLengths takes the messages by their flits. It gives "" if all have any length.
func describeLengths(byLength map[int][]string) string {
	var parts []string
	for _, flits := range slices.Sorted(maps.Keys(byLength)) {
		switch {
		case flits == 0:
		case len(byLength) == 1:
			parts = append(parts, words.Count(flits, "flit"))
		default:
			parts = append(parts, fmt.Sprintf("%s: %s", words.Count(flits, "flit"), strings.Join(byLength[flits], ", ")))
		}
	}
	return strings.Join(parts, "; ")
}
