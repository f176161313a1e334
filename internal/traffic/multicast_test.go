package traffic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func TestAMulticastPacketLoadsEachChannelOnce(t *testing.T) {
	r := onLine(4, "fill,sw-0-0,*,data,,yes,").verified(t, "")
	if r.MaxLinkLoad != 1 || r.MeanHops != 2 {
		t.Errorf("the load is %d, and a path has %g hops", r.MaxLinkLoad, r.MeanHops)
	}
}

// A hash may send the copies for y1 and y2 over one cable each, and then both need the one from b to c.
func TestCopiesThatAHashMayPartAreNotProved(t *testing.T) {
	d := design{
		network: "graph { node [type=host]; x; y1; y2; node [type=router]; x -- a -- b -- c -- {y1 y2}; a -- b }",
		routing: "ecmp",
		traffic: "message,src,dst,multicast\nm,x,*,yes\n",
	}
	if r := d.verified(t, ""); r.Verdict != verify.Undecided {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
	wantNoForgedProof(t, d)
}

func TestMulticastIsNotProvedByRings(t *testing.T) {
	ring := func(multicast string) design {
		return design{network: "ring:5", lanes: 1, traffic: "message,src,dst,multicast\nm,*,*," + multicast + "\n"}
	}
	if r := ring("yes").verified(t, route.Bubble); r.Verdict != verify.Undecided {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}

	forged := ring("no").verified(t, route.Bubble).Certificate
	routing, _ := ring("yes").load(t)
	if err := forged.SealRouting(t.Context(), routing); err != nil {
		t.Fatal(err)
	}
	if err := check.Routing(t.Context(), forged, routing); err == nil || !strings.Contains(err.Error(), "free place") {
		t.Errorf("the checker says %v", err)
	}
}

func TestLongMulticastUnderWormholeIsNotProvedWithOFC(t *testing.T) {
	paths := []string{"fullmesh:4", testenv.File(t, "m.csv", "message,src,dst,multicast\nm,*,*,yes\n")}
	d, err := boomgate.Load(t.Context(), paths, boomgate.ReadOptions{Routing: "brinr", OFC: "static"})
	if err != nil {
		t.Fatal(err)
	}
	wanted := map[route.FlowControl]verify.Verdict{"": verify.DeadlockFree, route.Wormhole: verify.Undecided}
	for flow, want := range wanted {
		r, err := verify.Routing(t.Context(), d.Design, verify.Options{FlowControl: flow})
		if err != nil || r.Verdict != want {
			t.Errorf("under %q: %+v, %v", flow, r, err)
		}
	}
}

// The routing offers the copy for the far host two ways, and one of them is the other copy's.
func TestARouterSendsOneCopyByEachOutput(t *testing.T) {
	d := design{network: "mesh:2x2", routing: "west-first", traffic: "message,src,dst,multicast\nm,*0-0,*1-*,yes\n"}
	if r := d.verified(t, ""); r.Method != proofs.Stall || len(r.Cycle) < 2 {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
}

// Two packets can lie side by side in the sender's router, and each take one receiver.
func TestASenderWithTwoLanesIntoItsRouterIsNotProved(t *testing.T) {
	for traffic, network := range map[string]string{
		"message,src,dst,multicast,lanes\nm,s1,ax*,yes,0-1\n":                                       star,
		"message,src,dst,class,multicast,queue,lanes\nm,sw-1-0,*,p,yes,q,0\nn,sw-1-0,*,r,yes,q,0\n": "mesh:3x1",
	} {
		d := design{network: network, traffic: traffic}
		if r := d.verified(t, ""); r.Verdict == verify.DeadlockFree {
			t.Errorf("%q is proved", traffic)
		}
		wantNoForgedProof(t, d)
	}
}

func TestASendersOwnCopyTakesItsReceiveQueue(t *testing.T) {
	const split = "digraph { node [type=host]; x; y; node [type=router]; x -> a -> b -> x; y -> b -> a -> y }"
	for _, tc := range []struct {
		network, rows string
		loopback      check.Method
	}{
		{network: "graph { a -- b }", rows: "m,*,*,,%s,\n", loopback: proofs.Stall},
		{network: split, rows: "m,*,*,,%s,\n", loopback: proofs.Stall},
		// It is all that b sends, and the message that causes it waits for it.
		{network: "graph { a -- b }", rows: "m,a,b,n,,\nn,b,b,,%s,\n", loopback: proofs.Cycle},
		// The own copy waits for an answer that has to pass the same queue.
		{network: "graph { a -- b }", rows: "m,a,*,n,%s,1\nn,a,b,,,1\nn,b,a,,,1\n", loopback: proofs.Cycle},
	} {
		const header = "message,src,dst,causes,multicast,flits\n"
		without := design{network: tc.network, traffic: header + fmt.Sprintf(tc.rows, "yes")}.verified(t, "")
		with := design{network: tc.network, traffic: header + fmt.Sprintf(tc.rows, "loopback")}.verified(t, "")
		isAssumed := strings.Contains(strings.Join(without.Assumptions, "\n"), "back to its sender")
		if !without.Holds() || !isAssumed || with.Method != tc.loopback {
			t.Errorf("%q: %s, assuming %q; with the copy %s", tc.rows, without.Verdict, without.Assumptions, with.Method)
		}
	}
}

func TestLanesInAFileLetAPacketOvertakeToo(t *testing.T) {
	for next, want := range map[string]bool{"%s:0": true, "%[1]s:0 %[1]s:1": false} {
		hops := "router,destination,next\na,*,b\nc,*,b\nb,a," + fmt.Sprintf(next, "a") + "\nb,c," + fmt.Sprintf(next, "c")
		paths := []string{
			testenv.File(t, "line.edges", "a b\nb c\n"),
			testenv.File(t, "hops.csv", hops+"\n"),
			testenv.File(t, "m.csv", "message,src,dst,multicast\nm,b,*,yes\n"),
		}
		d, err := boomgate.Load(t.Context(), paths, boomgate.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := verify.Routing(t.Context(), d.Design, verify.Options{})
		if err != nil || r.Holds() != want {
			t.Errorf("%s: %+v, %v", next, r, err)
		}
	}
}
