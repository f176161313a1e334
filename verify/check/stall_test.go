package check_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const multicastHeader = "message,src,dst,multicast,flits\n"

var (
	// bothEndsBroadcast is safe, as the two packets meet only in the queue of b.
	bothEndsBroadcast = protocol{traffic: multicastHeader + "m,a,*,yes,\nm,c,*,yes,\n"}
	middleBroadcasts  = protocol{traffic: multicastHeader + "m,b,*,yes,\n"}
	// twoQueues lets two packets of b each take one way out first.
	twoQueues = protocol{traffic: "message,src,dst,multicast,queue,flits\nm,b,*,yes,p,2\nn,b,*,yes,q,2\n"}
)

func TestStalledBranchesMustFormNoCircle(t *testing.T) {
	checkOffers(t, []offer{
		{name: "one sender", design: middleBroadcasts, method: proofs.Branches, order: "ba bc ..."},
		{name: "one sender, by escapes", design: middleBroadcasts, method: proofs.Escape, order: "ba bc ..."},
		{name: "two that share one receiver", design: bothEndsBroadcast, method: proofs.Branches, order: "ab cb bc ba ..."},
		{
			name:     "two send queues",
			design:   twoQueues,
			method:   proofs.Branches,
			order:    "ba bc ...",
			rejected: "a multicast packet that waits for buffer {ba} may be held up for ever",
		},
		{
			name:     "two send queues, by escapes",
			design:   twoQueues,
			method:   proofs.Escape,
			order:    "ba bc ...",
			rejected: "a multicast packet that waits for buffer {ba} may be held up for ever",
		},
		{
			name:     "no order",
			design:   middleBroadcasts,
			method:   proofs.Branches,
			order:    "A ...",
			rejected: "a packet for terminal 0 in buffer {ba} goes backwards in the order",
		},
	})
}

func TestAnOrderAloneAssumesCutThrough(t *testing.T) {
	design := route.DesignOf(twoQueues.build(t))
	assumed := strings.Join(check.Order.Assumptions(design), "\n")
	if !strings.Contains(assumed, "flow control is cut-through") {
		t.Errorf("it assumes only %s", assumed)
	}
}

// stalledCopy is the nth message from b, with a path to one host and that of its sibling to another.
type stalledCopy struct {
	nth                    int
	holder, held           string
	sibling, siblingIsPast string
}

func (c stalledCopy) packet(t *testing.T, r route.Routing) check.Packet {
	source := hostOf("B")
	header := r.Headers(nil, source, hostOf(c.holder))[c.nth]
	return check.Packet{
		Source: source,
		Dest:   header.Dest,
		Tag:    header.Tag,
		Path:   buffersOf(t, r, c.held),
		Sibling: &check.Sibling{
			Header: r.Headers(nil, source, hostOf(c.sibling))[c.nth],
			Path:   buffersOf(t, r, c.siblingIsPast),
		},
	}
}

func TestAStallNeedsPacketsThatCanStandSo(t *testing.T) {
	goesWest := stalledCopy{nth: 0, holder: "A", held: "ba", sibling: "C"}
	goesEast := stalledCopy{nth: 1, holder: "C", held: "bc", sibling: "A"}
	with := func(traffic string) protocol {
		return protocol{traffic: "message,src,dst,multicast,queue,flits\n" + traffic}
	}

	for name, tc := range map[string]struct {
		design   protocol
		copies   []stalledCopy
		method   check.Method
		rejected string
	}{
		"honest": {design: twoQueues, copies: []stalledCopy{goesWest, goesEast}},
		"none":   {design: twoQueues, rejected: "there are no packets"},
		"one alone": {
			design:   twoQueues,
			copies:   []stalledCopy{goesWest},
			rejected: "the packet from terminal 1 is not held by the others",
		},
		"both at the head of one send queue": {
			design:   with("m,b,*,yes,,2\nn,b,*,yes,,2\n"),
			copies:   []stalledCopy{goesWest, goesEast},
			rejected: "two packets, or two copies of one, lie in the same spot",
		},
		"one flit": {
			design:   with("m,b,*,yes,p,1\nn,b,*,yes,q,2\n"),
			copies:   []stalledCopy{goesWest, goesEast},
			rejected: "the tail of a packet of 1 flits has passed the fork",
		},
		"too short to wait so far on": {
			design:   twoQueues,
			copies:   []stalledCopy{{nth: 0, holder: "A", held: "ba", sibling: "C", siblingIsPast: "bc"}},
			rejected: "the tail of a packet of 2 flits has passed the fork",
		},
		"unicast": {
			design:   with("m,b,*,,p,2\nn,b,*,yes,q,2\n"),
			copies:   []stalledCopy{goesWest, goesEast},
			rejected: "terminal 1 sends no such multicast packet",
		},
		"its own sibling": {
			design:   twoQueues,
			copies:   []stalledCopy{{holder: "A", held: "ba", sibling: "A"}},
			rejected: "terminal 1 sends no such multicast packet",
		},
		"a copy off its route": {
			design:   twoQueues,
			copies:   []stalledCopy{{holder: "A", held: "bc", sibling: "C"}},
			rejected: "the copy for terminal 0 cannot enter buffer {bc}",
		},
		"a lane to spare": {
			design:   protocol{traffic: "message,src,dst,multicast,queue,lanes\nm,b,*,yes,p,0-1\nn,b,*,yes,q,0-1\n"},
			copies:   []stalledCopy{goesWest, goesEast},
			rejected: "the packet from terminal 1 is not held by the others",
		},
		"offered as a cycle": {
			design:   twoQueues,
			copies:   []stalledCopy{goesWest, goesEast},
			method:   proofs.Cycle,
			rejected: "only the method stall takes a packet with a sibling",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := tc.design.build(t)
			c := &check.Certificate{Method: proofs.Stall}
			if tc.method != "" {
				c.Method = tc.method
			}
			for _, copied := range tc.copies {
				c.Packets = append(c.Packets, copied.packet(t, r))
			}
			if err := c.SealRouting(t.Context(), r); err != nil {
				t.Fatal(err)
			}
			wantOutcome(t, check.Routing(t.Context(), c, r), numbered(t, r, tc.rejected))
		})
	}
}
