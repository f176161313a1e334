package rules

import (
	"cmp"
	"slices"
)

// merge shortens the rules for one header, in place. Each router gets a rule for any input, after the exceptions.
func merge(found []Rule) []Rule {
	slices.SortFunc(found, byRouterWithHostsFirst)

	merged := found[:0]
	for rest := found; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].Router == rest[0].Router {
			count++
		}
		merged = appendMerged(merged, rest[:count])
		rest = rest[count:]
	}
	return merged
}

func byRouterWithHostsFirst(a, b Rule) int {
	if a.Router != b.Router {
		return int(a.Router - b.Router)
	}
	hostsFirst := int(min(a.Lane, 0) - min(b.Lane, 0)) // theirs is the lane Any, which is negative
	return cmp.Or(hostsFirst, int(a.Port-b.Port), int(a.Lane-b.Lane))
}

// appendMerged appends the rules of one router, and never more than it is given. Its hosts share one if they agree.
func appendMerged(merged, ofRouter []Rule) []Rule {
	first := ofRouter[0]
	hostsAgree := true
	for _, r := range ofRouter {
		if r.Lane == Any && r.Choice != first.Choice {
			hostsAgree = false
		}
	}

	// The last arrival is by a channel, if any is, and so the most like the rest.
	usual := ofRouter[len(ofRouter)-1].Choice
	for i, r := range ofRouter {
		if r.Lane == Any && hostsAgree {
			r.Port = AnyHost
		}
		isRepeat := i > 0 && r.Port == AnyHost
		if r.Choice != usual && !isRepeat {
			merged = append(merged, r)
		}
	}
	return append(merged, Rule{Router: first.Router, Port: Any, Lane: Any, Choice: usual})
}
