package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/sim"
)

// words says each part of a setting in a few words, or in none if it is the usual one.
func (s Setting) words() []string {
	routing := s.Routing
	if s.OFC != sim.Off {
		routing += fmt.Sprintf("+%.1sOFC", s.OFC)
	}
	unless := func(usual bool, format string, value any) string {
		if usual {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	size := fmt.Sprintf("%d×%d", s.Routers, s.Terminals)
	if s.Routers < 1 || s.Terminals < 1 {
		size = unless(s.Routers < 1, "%d routers", s.Routers) + unless(s.Terminals < 1, "%d terminals a router", s.Terminals)
	}
	return []string{
		routing, unless(s.Detour == sim.Adaptive, "detour %s", s.Detour), string(s.FlowControl), size, s.Traffic,
		unless(s.Packet < 1, "packet %d", s.Packet), unless(s.Buffer < 1, "buffer %d", s.Buffer), unless(s.LinkLatency < 1, "link latency %d", s.LinkLatency),
		unless(s.Cycles < 1, "warm-up %d", s.Warmup), unless(s.Cycles < 1, "%d cycles", s.Cycles),
	}
}

// Names tells settings apart in words: what they all share, and for each its
// routing and whatever else differs. A size below 1 goes unsaid.
func Names(settings []Setting) (shared string, each []string) {
	if len(settings) == 0 {
		return "", nil
	}
	common := settings[0].words()
	common[0] = ""
	for _, s := range settings {
		for i, word := range s.words() {
			if word != common[i] {
				common[i] = ""
			}
		}
	}
	for _, s := range settings {
		own := s.words()
		for i := range own {
			if common[i] != "" {
				own[i] = ""
			}
		}
		each = append(each, join(own))
	}
	return join(common), each
}

func join(words []string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}
