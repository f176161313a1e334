package script

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func judge(t *testing.T, name, text, network string) *verify.Result {
	t.Helper()
	r, err := compile(t.Context(), name, text, build(t, network, 1))
	if err != nil {
		t.Fatal(err)
	}
	result, err := verify.Routing(t.Context(), r, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestReadingWhatNothingSuppliesIsAGap(t *testing.T) {
	wantByLane := map[string]string{"packet.tag": "no function tags", "len(packet.message)": "no file names messages"}
	for lane, want := range wantByLane {
		result := judge(t, "s", "def route(at, dst, packet): return [hop(dst, "+lane+")]", "fullmesh:3")
		if result.Verdict != verify.Undecided || !strings.Contains(result.Reason, want) {
			t.Errorf("%s: %s: %s; want undecided, as %s", lane, result.Verdict, result.Reason, want)
		}
	}
}

// The output "either" is the free input, and "masked" is that AND a.
const freeCircuit = "aag 3 2 0 2 1\n2\n4\n4\n6\n6 2 4\ni0 a\no0 either\no1 masked\n"

func TestAnXIsProvedForBothValues(t *testing.T) {
	name := filepath.Join(filepath.Dir(testenv.File(t, "x.aag", freeCircuit)), "s")
	const head = `
gate = circuit("x.aag")
lanes = 2
def line(at, dst, lane = 0): return [hop(net.routers[at.index + (1 if dst.index > at.index else -1)], lane)]
def circle(at): return [hop(net.routers[(at.index + 1) % 4])]
def deliver(at, packet): return True
def route(at, dst, packet): return `
	for hops, want := range map[string]verify.Verdict{
		"circle(at) if gate(a = 0).masked else line(at, dst)": verify.DeadlockFree,
		"line(at, dst, gate(a = 0).either)":                   verify.DeadlockFree,
		"circle(at) if gate(a = 0).either else circle(at)":    verify.Deadlock,
		"[] if gate(a = 0).either else line(at, dst)":         verify.Broken,
		"line(at, dst) if gate(a = 1).masked else []":         verify.Broken,
	} {
		if result := judge(t, name, head+hops, "ring:4"); result.Verdict != want {
			t.Errorf("%s: %s: %s; want %s", hops, result.Verdict, result.Reason, want)
		}
	}
	for _, hops := range []string{"circle(at) if gate(a = 1).masked else line(at, dst)",
		"line(at, dst) if gate(a = 1).masked else circle(at)"} {
		if result := judge(t, name, head+hops, "ring:4"); result.Holds() {
			t.Errorf("%s is proved, though one value of the x deadlocks", hops)
		}
	}
}

func TestAScriptCanBeAskedAboutPacketsThatItNeverSends(t *testing.T) {
	const keepsLane = "lanes = 2\ndef route(at, dst, packet): return [hop(dst, packet.lane)]"
	f := build(t, "fullmesh:3", 1)
	s, err := Load(t.Context(), "s", strings.NewReader(keepsLane), f, f)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.AnyLanes = 2
	r, err := s.Routing(t.Context(), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	channel := func(from, to int) fabric.ChannelID { return f.Direct()[3*from+to] }
	got := r.Next(nil, 1, route.Over(channel(0, 1), 1), route.Header{Dest: 2})
	if want := []route.Hop{route.Over(channel(1, 2), 1)}; !slices.Equal(got, want) {
		t.Errorf("a packet on lane 1 gets %v, want %v", got, want)
	}
}
