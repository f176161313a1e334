package bundle

import (
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// holds is the damage that does no harm.
func holds(edits ...string) damage { return damage{edits: edits} }

func (d damage) expect(t *testing.T, err error) {
	t.Helper()
	if d.want == "" && err == nil {
		return
	}
	if d.want == "" || !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), d.want) {
		t.Errorf("%q: got %v, want %q", d.edits, err, d.want)
	}
}

func wantJudged(t *testing.T, text string, cases ...damage) {
	t.Helper()
	for _, c := range cases {
		c.expect(t, read(t, edited(t, text, c.edits...)).Judge(t.Context()))
	}
}

func TestJudgingATable(t *testing.T) {
	for _, text := range []string{byRanks, byMasks} {
		wantJudged(t, text,
			says("0→1→2 goes backwards", "1 3 2 5", "5 3 2 1"),
			says("leaves out buffer 5", "2 5;", "2;"),
			says("names buffer 5 twice", "2 5;", "2 5 5;"),
			says("names buffer 4, which does not exist", "2 5;", "2 5 4;"),
			says("which does not exist", "2 5;", "2 4294967295;"),
			says("router 2 has 0 legal detours to 2 routers", "detours 0", "detours 1"),
			says("does not apply to a full-mesh table", "method order", "method drain"),
			says("does not apply to a full-mesh table", "method order", "method bubble"),
			says("one lost packet is needed", "method order", "method lost"),
			says("do reach", "method order", "method lost", "end", "pair 0 1;end"),
			says("too small for the OFC plan", "method", "plan 4 7 cut-through;lease 4 4 1;method"),
			holds("1 3", "1;order;order 3"),
			holds("end", "ring 1 3;pair 0 1;others;moves 9;end"),
		)
	}
	wantJudged(t, byRanks,
		holds("0 2 3", "0 2147483648 4294967295", "2 0 3", "2 0 2147483649"),
		says("2→0→1 goes backwards", "0 2 3", "0 4294967295 3", "6 7 1", "1 6 7"),
	)
}

func TestJudgingANetwork(t *testing.T) {
	wantJudged(t, withQueues,
		says("goes backwards", "0 6 3", "0 3 6"),
		says("does not arrive", "route 0 1 1 3", "route 1 3"),
		says("does not arrive", "way 1", "way 5"),
		says("does not arrive", "way 1", "way 4294967295"),
		says("does not arrive", "rule 2", "rule 2 4 0"),
		says("does not arrive", "way 1", "way 1 5"), // by either port of the right host
		says("no host sends", "from 0 0 2 2", "from"),
		says("a hash", "queues", "hashed queues", "method order", "method escape"),
		says("wormhole", "queues", "wormhole queues", "method order", "method drain"),
		says("keep no bubble rule", "queues", "no-bubbles queues", "method order", "method bubble"),
		says("plan is for cut-through", "queues", "wormhole queues", "method", "plan 4 8 cut-through;method"),
		says("more flits than the OFC plan", "method", "plan 3 8 cut-through;method"),
		holds("method", "plan 4 8 cut-through;method"),
		holds("queues", "wormhole queues", "method order", "method drain", "0 0 1 4", "0 0 1 1"),
		holds("way 1", "way 1 4294967295"),
		holds("end", "ring 0 2;end"),
		// A terminal that sends to itself counts like any other, so its answers may have to wait behind that.
		holds("from 0 0 2 2", "from 0 2"),
		says("goes backwards", "from 0 0 2 2", "from 0 2", "1 4;", "0 4;"),
	)
	wantJudged(t, ring,
		says("cannot enter buffer 7", "packet 0 2 0 0", "packet 0 2 0 7"),
		says("sends no such packet", "from 0 1", "from 1 1"),
		says("not held", "packet 1 0 0 1;", ""),
		says("sibling", "end", "sibling 0;end"),
		says("has no such move", "method cycle", "method knot", "end", "moves 3;end"),
		says("does not get there", "method cycle", "method knot", "end", "moves;end"),
		holds("method cycle", "method knot"),
	)
}

func TestAPathGoesOnOnlyFromTheHostOfItsQueue(t *testing.T) {
	lostAnswer := edited(t, withQueues, "route 0 1 1 3", "route 0 1", "method order", "method lost",
		"end", "packet 0 1 0 0 6;then 1 0;end")
	wantJudged(t, lostAnswer,
		holds(),
		says("causes no such packet", "then 1 0", "then 0 0"),
		says("can reach terminal 1", "then 1 0;", ""),
	)
}

func wantMatched(t *testing.T, text string, cases ...damage) {
	t.Helper()
	designOf := func(b *Bundle) route.Routing {
		if b.Mesh != nil {
			return b.Mesh.Table
		}
		return newRouting(b.Network)
	}
	for _, c := range cases {
		original := read(t, text)
		other := read(t, edited(t, text, c.edits...))
		c.expect(t, other.Matches(t.Context(), designOf(original)))
		c.expect(t, original.Matches(t.Context(), designOf(other)))
	}
}

func TestMatchingATable(t *testing.T) {
	wantMatched(t, byRanks,
		holds(byRanks, byMasks),
		says("the detours that start with 0→1", "0 2 3", "0 3 3"),
		says("whether the channel 2→1 exists", "2 2 0", "2 0 0"),
		says("their routers", "mesh 3;ranks 0 2 3;ranks 2 0 3;ranks 2 2 0", "mesh 2;ranks 0 1;ranks 1 0"),
		says("whether there is an OFC plan", "method", "plan 1 8 cut-through;method"),
		says("the designs differ", byRanks, ring),
	)
	wantMatched(t, edited(t, byRanks, "0 2 3", "0 2 0", "2 0 3", "2 0 0", "2 2 0", "0 0 0"),
		says("whether router 2 has failed", "mesh 3", "mesh 3;failed 2"),
	)
	wantMatched(t, edited(t, byRanks, "method", "plan 1 8 cut-through;reserve 1 2 0 2;method"),
		says("their OFC plans", "plan 1", "plan 2"),
		says("their OFC plans", "cut-through", "wormhole"),
		says("their OFC plans", "reserve", "buffer 0 1 9;reserve"),
		says("their OFC plans", "1 2 0 2", "1 2 0 3"),
	)
}

func TestMatchingANetwork(t *testing.T) {
	wantMatched(t, withQueues,
		holds("header 0 0 1", "header 0 0 7", "router a", "router c"),
		holds("rule 2", "rule 2 9 0"), // no packet comes by that input
		says("their routers", "router b", "router b;router c"),
		says("their channels", "channel 1 1 0 1", "channel 1 3 0 3"),
		says("their terminals", "terminal 0 2", "terminal 0 3"),
		says("the host of terminal 2", "terminal 0 2 0", "terminal 0 2 2"),
		says("their lanes", "network 2", "network 3"),
		says("how a hash picks hops", "queues", "steady queues"),
		says("flow control", "queues", "wormhole queues"),
		says("flow control", "queues", "no-bubbles queues"),
		says("their multicast packets", "method", "multicast 0 1;method"),
		says("what terminal 2 sends to terminal 1", "from 0 0 2 2", "from 0 0"),
		says("what terminal 1 sends to terminal 0", "route 0 1 1 3", "from 1 1;route 0 1 1 3"),
		says("the hops at router 0 of a packet for terminal 1", "way 2", "way 2 3"),
		says("the hops at router 0 of a packet for terminal 1", "rule 2", "rule 2 4 3"),
		says("the hops at router 0 of a packet for terminal 0", "route 0 1 1 3", "route 0 0 1 3"),
		says("what a packet for terminal 1 causes", "causes 0;", ""),
		says("what a packet for terminal 1 causes", "batch 1 0", "batch 1 0 1"),
		says("the send queue or the length", "header 0 0 1 4", "header 0 0 0 4"),
		says("the send queue or the length", "header 0 0 1 4", "header 0 0 1 1"),
		says("the send queue or the length", "batch", "overtakes;batch"),
	)
	wantMatched(t, ring,
		says("whether hosts have queues", "network 1", "network 1 queues"),
		says("the multicast groups to which terminal 1 sends", "header 0", "group 0;from 1 1;header 0"),
	)
	wantMatched(t, edited(t, ring, "method", "plan 1 8 cut-through;method"),
		says("the illegal detours at router", "rule 0", "opens 1 1;rule 0"),
		holds("rule 0", "opens 0 1 1 0 7 1;rule 0"),
	)
}
