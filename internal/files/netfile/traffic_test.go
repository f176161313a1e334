package netfile_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/route"
)

// causedAt names the hosts to which dst must send before it takes its one packet from src.
func causedAt(t *testing.T, design *route.Design, src, dst string) []string {
	t.Helper()
	f := design.Fabric()
	headers := design.Headers(nil, hostNamed(t, f, src), hostNamed(t, f, dst))
	if len(headers) != 1 {
		t.Fatalf("%s sends %v to %s", src, headers, dst)
	}

	var names []string
	for _, batch := range design.Messages.Causes(nil, headers[0]) {
		for _, h := range batch.Headers {
			names = append(names, f.Terminals()[h.Dest].Name)
		}
	}
	return names
}

func TestRepliesAndChainsCauseAlike(t *testing.T) {
	for _, c := range []struct {
		traffic     string
		onlyReplies bool
	}{
		{traffic: "src,dst,reply\na,c,same\nb,c,same\nd,e,no\n", onlyReplies: true},
		{traffic: "message,src,dst,causes\nask,a,c,answer\nask,b,c,answer\nanswer,c,sender,\ntell,d,e,\n"},
	} {
		routing, err := ringRouting(t, sample(t, "ring-dateline.csv"), c.traffic)
		if err != nil {
			t.Fatal(err)
		}
		design := route.DesignOf(routing)
		if design.Messages.OnlyReplies != c.onlyReplies {
			t.Errorf("%q: OnlyReplies is %v", c.traffic, design.Messages.OnlyReplies)
		}

		for _, sender := range []string{"a", "b"} {
			if got := causedAt(t, design, sender, "c"); !slices.Equal(got, []string{sender}) {
				t.Errorf("%q: the packet from %s causes some to %v", c.traffic, sender, got)
			}
		}
		if got := causedAt(t, design, "d", "e"); got != nil {
			t.Errorf("%q: a packet without an answer causes some to %v", c.traffic, got)
		}
	}
}
