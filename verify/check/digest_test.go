package check_test

import (
	"strings"
	"testing"
)

// A stored certificate holds only while the digest of its design stays as it is. Never update these.
func TestDigestsNeverChange(t *testing.T) {
	for _, c := range []struct {
		name   string
		design design
		start  string
	}{
		{name: "a line", design: line, start: "5e6b2f04f487144e"},
		{name: "a hash", design: line.withHash(), start: "87605470b8ecbd4b"},
		{name: "groups", design: groups, start: "5dfa040e1ff5019a"},
		{name: "leases", design: line.withPlan(leasing(5)), start: "83150646f81eb93e"},
		{name: "reservations", design: line.withPlan(reserving(9, 1)), start: "a17997fc37024ea5"},
		{name: "forwarding tables", design: oneDetour, start: "f5ba48dc1444ff34"},
		{name: "a full-mesh table", design: climbing, start: "3f3136e6dd421792"},
		{name: "replies", design: bothAsk, start: "9b8707e3320951b8"},
		{
			name:   "replies from two queues",
			design: protocol{traffic: bothAsk.traffic, wrap: withEitherQueue},
			start:  "383b32a1a8929f7f",
		},
		{
			name:   "replies that share a channel",
			design: protocol{traffic: flowsHeader + "a,b,one,same\na,c,one,same\n"},
			start:  "9483f66afb4734b6",
		},
		{name: "a chain of messages", design: relayed, start: "ce358258f14dd38a"},
	} {
		got := offer{}.certificate(t, c.design.build(t)).Subject
		if !strings.HasPrefix(got, "sha256:"+c.start) {
			t.Errorf("%s: got %s, want one that starts with %s", c.name, got, c.start)
		}
	}
}
