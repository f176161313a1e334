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
	"github.com/boomgate/boomgate/verify/check"
)

// onLine has the parts of a script for routers in a row. At the destination, onward goes to a neighbour on lane 1.
const onLine = `
lanes = 3
def toward(at, dst, lane): return [hop(net.routers[at.index + (1 if dst.index > at.index else -1)], lane)]
def onward(at, lane = 1): return [hop(at.neighbours[0], lane)]
`

// checked is the verdict on a script beside the circuit x.aag, once the checker has accepted its evidence.
func checked(t *testing.T, text string, hosts int) *verify.Result {
	t.Helper()
	name := filepath.Join(filepath.Dir(testenv.File(t, "x.aag", freeCircuit)), "s")
	r, err := compile(t.Context(), name, onLine+text, build(t, "mesh:3x1", hosts))
	if err != nil {
		t.Fatal(err)
	}
	result := testenv.Must(verify.Routing(t.Context(), r, verify.Options{Certificate: true}))
	if result.Verdict != verify.Undecided {
		if err := check.Routing(t.Context(), result.Certificate, r); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	return result
}

func TestAScriptDecidesDelivery(t *testing.T) {
	const (
		stops = "[] if at == dst else toward(at, dst, 0)"
		comes = "onward(at) if at == dst else toward(at, dst, 2 if packet.lane else 0)"
		all   = 6 * 5
	)
	for name, c := range map[string]struct {
		deliver, route string
		verdict        verify.Verdict
		lost           int64
	}{
		"always":                {"True", stops, verify.DeadlockFree, 0},
		"never":                 {"False", stops, verify.Broken, all},
		"to one host":           {"packet.host == 1", stops, verify.Broken, all / 2},
		"not from its own":      {"packet.came_from != None", stops, verify.Broken, 6},
		"on the second pass":    {"packet.lane == 2", comes, verify.DeadlockFree, 0},
		"circling for ever":     {"False", comes, verify.Broken, all},
		"by a bit":              {"gate(a = 0).masked ^ 1", stops, verify.DeadlockFree, 0},
		"an x may drop":         {"gate(a = 0).either", stops, verify.Broken, all},
		"an x may keep it":      {"gate(a = 0).either", comes, verify.Broken, all},
		"an x may only delay":   {"packet.lane == 2 or gate(a = 0).either", comes, verify.DeadlockFree, 0},
		"route sees the same x": {"packet.lane == 2 or gate(a = 0).either", unlessX("0", comes), verify.DeadlockFree, 0},
		"or another":            {"packet.lane == 2 or gate(a = 0).either", unlessX("1", comes), verify.Broken, all},
	} {
		text := "gate = circuit('x.aag')\ndef deliver(at, packet): return " + c.deliver +
			"\ndef route(at, dst, packet): return " + c.route
		result := checked(t, text, 2)
		if result.Verdict != c.verdict || result.Undelivered != c.lost {
			t.Errorf("%s: %s: %s; want %s with %d lost", name, result.Verdict, result.Reason, c.verdict, c.lost)
		}
	}
}

// unlessX drops a packet at its destination if the circuit's x is set, and else gives the hops.
func unlessX(input, hops string) string {
	return "[] if at == dst and gate(a = " + input + ").either else " + hops
}

func TestAPacketThatPassesItsDestinationCanDeadlock(t *testing.T) {
	// Packets for the middle router turn round at an end, and those for the ends pass it.
	result := checked(t, `
def deliver(at, packet): return at.index != 1 or packet.lane == 1
def route(at, dst, packet):
    if at == dst: return [hop(net.routers[2 - packet.came_from.index])]
    return toward(at, dst, 1 if dst.index == 1 and packet.came_from or packet.lane else 0)
`, 1)
	if !result.Holds() {
		t.Fatalf("with a lane for the way back: %s", result.Reason)
	}
	result = checked(t, `
def tags(src, dst): return [src.index]
def deliver(at, packet): return at.index != 1 or packet.came_from.index != packet.tag
def route(at, dst, packet):
    return [hop(net.routers[2 - packet.came_from.index])] if at == dst else toward(at, dst, 0)
`, 1)
	if result.Verdict != verify.Deadlock || result.Undelivered != 0 {
		t.Errorf("on one lane: %s: %s", result.Verdict, result.Reason)
	}
}

func TestTheHostsOfOneRouterUseTagsIfTheScriptDelivers(t *testing.T) {
	result := checked(t, `
def tags(src, dst): return [7, 8] if src == dst else [7]
def deliver(at, packet): return packet.tag == 7
def route(at, dst, packet): return [] if at == dst else toward(at, dst, 0)
`, 2)
	if result.Undelivered != 6 {
		t.Errorf("%s: %s; want the 6 packets with tag 8 lost", result.Verdict, result.Reason)
	}
}

func TestAHostKeepsItsPlaceWhenAnotherIsLeftOut(t *testing.T) {
	const text = "lanes = 3\ndef route(at, dst, packet): return [hop(dst, packet.host)]"
	whole := build(t, "fullmesh:2", 3)
	left := testenv.Must(whole.Aside([]fabric.TerminalID{3}))
	s := testenv.Must(Load(t.Context(), "s", strings.NewReader(text), left, whole))
	defer s.Close()
	r := testenv.Must(s.Routing(t.Context(), "", nil))

	for place := 1; place < 3; place++ {
		dst := left.Same(whole.Terminals()[3+place])
		hops := r.Next(nil, 0, route.AtTerminal(0), route.Header{Dest: dst})
		if len(hops) != 1 || int(hops[0].Lane) != place {
			t.Errorf("the host at place %d gets %v", place, hops)
		}
	}
}

func TestACircuitWithoutDeliver(t *testing.T) {
	for atDestination, want := range map[string]verify.Verdict{
		"[]":                                verify.DeadlockFree,
		"fail('this call is not expected')": verify.DeadlockFree,
		"onward(at)":                        verify.Undecided,
		"onward(at) if gate(a = 0).either else []": verify.Undecided,
	} {
		result := checked(t, "gate = circuit('x.aag')\ndef route(at, dst, packet):\n"+
			"    return toward(at, dst, 0) if at != dst else "+atDestination, 1)
		saysSo := slices.ContainsFunc(result.Assumptions, func(clause string) bool {
			return strings.Contains(clause, "delivers every packet")
		})
		if result.Verdict != want || !saysSo {
			t.Errorf("%s: %s, assuming %q; want %s", atDestination, result.Verdict, result.Assumptions, want)
		}
	}

	// Without a circuit, route is still not called at the destination.
	result := checked(t, "def route(at, dst, packet): return toward(at, dst, 0) if at != dst else onward(at)", 1)
	if !result.Holds() {
		t.Errorf("%s: %s", result.Verdict, result.Reason)
	}
}

func TestFaultsInDeliverAreNamed(t *testing.T) {
	const head = "def route(at, dst, packet): return [hop(dst)]\n"
	for text, want := range map[string]string{
		"deliver = True":                          "s: deliver is a function of at and packet, not True",
		"def delivers(at, packet): return False":  "s: delivers is not a setting, and deliver would be",
		"def deliver(at, packet): pass":           "s:2: deliver returns True or False, and not None",
		"def deliver(at, packet): return 2":       "s:2: deliver returns True or False, and not 2",
		"def deliver(at, packet): return (1, [])": "s:2: deliver returns True or False, and not a tuple",
		"def deliver(at): return True":            "s:2: function deliver accepts 1 positional argument",
		"def deliver(at, packet): return False":   `s:1: "sw-0" is no neighbour of "sw-0"`,
		"def deliver(at, packet): return 1 // packet.host": `s:2: floored division by zero; ` +
			`at "sw-0", for a packet to host 0 of "sw-0" that came from its source`,
	} {
		_, err := compile(t.Context(), "s", head+text, build(t, "fullmesh:3", 2))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
