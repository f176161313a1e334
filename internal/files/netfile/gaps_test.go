package netfile_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func gapsInDOT(t *testing.T, dot string) []textio.Gap {
	t.Helper()
	source, err := textio.Peek(testenv.File(t, "net.dot", dot))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := textio.Parse(source, netfile.ReadDOT); err != nil {
		t.Fatal(err)
	}
	return source.Gaps
}

func TestWhatATopologyLeavesOpenIsAGap(t *testing.T) {
	for dot, want := range map[string]string{
		"graph { a -- b -- c; c -- A }":    `"A", which may be a slip for "a"`,
		`graph { a -- b -- c; c -- "a." }`: `"a.", which may be a slip for "a"`,
		"graph { 0 -- 1; 1.0 -- 2 -- 0 }":  `"1.0", which may be a slip for "1"`,
		"graph { a [terminals=2]; dma [type=master]; a -- dma }": `gives "dma" the type "master", ` +
			`which may be a host's`,
		"graph { g [type=host]; h [type=host]; n [type=gpu]; a -- {g h n} }": `gives "n" the type "gpu"`,
		"graph { n [type=gpu]; a -- n -- b }":                                `gives "n" the type "gpu"`,
		`graph { n [type="node"]; m [type="node"]; m -- a -- n -- b }`:       `gives "n" the type "node"`,
	} {
		if gaps := gapsInDOT(t, dot); len(gaps) != 1 || !strings.Contains(gaps[0].Missing, want) {
			t.Errorf("%s: got the gaps %v, want %s", dot, gaps, want)
		}
	}
}

func TestOrdinaryTopologiesHaveNoGap(t *testing.T) {
	for _, dot := range []string{
		"graph { a [type=pod]; a -- b }",
		"graph { node [type=pod]; a -- b -- c -- a }",
		"graph { n [type=gpu, terminals=2]; a -- n -- b }",
		"digraph { n [type=gpu]; n -> a; a -> n }",
		"graph { 1 -- 1.0; 1 -- 1.1 }",
		"graph { a [type=pod, terminals=2]; b [type=spine]; a -- b }",
		"graph { g [type=host]; h [type=host]; a [type=pod]; g -- a -- h }",
		"graph { g [type=host]; G [type=host]; g -- a -- G }",
	} {
		if gaps := gapsInDOT(t, dot); gaps != nil {
			t.Errorf("%s: got the gaps %v", dot, gaps)
		}
	}
}

func TestAnEmptyAttributeIsUnset(t *testing.T) {
	topology := topologyOf(t, `graph { node [terminals=2]; a [terminals=""]; b [terminals=""]; a -- b; c -- a }`)
	if got := wiring(topology); !strings.HasSuffix(got, "c1>a2 c.0@c2 c.1@c3") {
		t.Errorf("got %s, want hosts on c alone", got)
	}
}

func TestARowThatNoPacketCanMeetIsAGap(t *testing.T) {
	const safe = "router,destination,in_port,in_lane,out_port\na,*,,,1\nb,*,,,2\nc,*,,,2\nd,*,,,2\ne,*,,,2:1\n"
	for row, want := range map[string]string{
		"b,*,9,,2\n":      `"b" has no input "9"`,
		"b,*,local,1,2\n": "hosts send on lane 0, and not on lane 1",
		"b,*,1,5,2\n":     "lane 5",
	} {
		routing, err := ringRouting(t, safe+row, "")
		if err != nil {
			t.Fatal(err)
		}
		if r := judge(t, routing); r.Verdict != verify.Undecided || !strings.Contains(r.Reason, want) {
			t.Errorf("%q: %s: %s; want undecided, as %s", row, r.Verdict, r.Reason, want)
		}
	}
}

func TestFlowsBesideTheTrafficTakeNothingAway(t *testing.T) {
	const oneFlow, replies = "src,dst,reply\na,b,no\n", "src,dst,reply\na,b,same\nb,a,same\n"
	for _, tc := range []struct {
		routes, flows string
		want          verify.Verdict
	}{
		{"ring-shortest.csv", oneFlow, verify.Deadlock},
		{"ring-shortest.csv", "src,dst,class,reply\na,b,req,rsp\n", verify.Deadlock},
		{"ring-shortest.csv", "message,src,dst,class,causes\nm,a,b,req,n\nn,b,sender,rsp,\n", verify.Deadlock},
		{"ring-dateline.csv", oneFlow, verify.DeadlockFree},
		{"ring-dateline.csv", replies, verify.Deadlock},
	} {
		routing, err := ringRouting(t, sample(t, tc.routes), "")
		if err != nil {
			t.Fatal(err)
		}
		beside := netfile.FlowOptions{Whole: routing.Fabric(), Beside: true}
		routing, err = netfile.ReadFlows(t.Context(), "flows", strings.NewReader(tc.flows),
			traffic.Routed(route.DesignOf(routing)), beside)
		if err != nil {
			t.Fatal(err)
		}
		if r := judge(t, routing); r.Verdict != tc.want || route.DesignOf(routing).Scope.Only != "" {
			t.Errorf("%s under %q: %s: %s", tc.routes, tc.flows, r.Verdict, r.Reason)
		}
	}
}

func TestTablesThatNameHostsAreFound(t *testing.T) {
	finder := netfile.NewHostFinder(topologyOf(t, threeHosts).Fabric)
	const none = 0
	for text, want := range map[string]int{
		"from,to,reply\ncpu,gpu,same\n":                               2,
		"Master;Slave;Kind\ncpu;disk;read\n":                          2,
		"initiator\ttarget\tack\n*\tdisk\tyes\n":                      2,
		"| from | to | waits |\n|---|---|---|\n| cpu | gpu | yes |\n": 3,
		"cpu gpu answered\n":                                          1,
		"cpu -> gpu answered\n":                                       1,
		"- from: cpu\n  to: gpu\n  reply: same\n":                     1,
		`[{"from": "cpu", "to": "gpu", "reply": true}]`:               1,
		"cpu read gpu same\n":                                         1,
		"cpu->gpu reply\n":                                            1,
		"master,slave,kind\n*,*,read\n":                               2,
		"cpu:gpu:same\n":                                              1,
		"| `cpu` | `gpu` | waits |\n":                                 1,
		"who,whom,wants\ncpu,all,data\n":                              2,
		"{\"from\": \"x\",\n\"needs_reply\": 1}":                      1,
		"from,to,reply\n17,18,same\n":                                 1,
		"# from,to,reply\n17,18,1\n":                                  1,
		"* cpu is the old one\n":                                      none,
		"0 * * * * collect\n":                                         none,
		"host,switch,rack\ncpu,x,left\n":                              none,
		"Hosts: disk, cpu, gpu\nEach gets a reply.\n":                 none,
		"from,to\ncpu,gpu\n":                                          none,
		"cpu,gpu,0.5\n":                                               none,
		"host,owner\ncpu,the lab\n":                                   none,
		"The cpu was moved to another rack, and the gpu was not.\n":   none,
	} {
		if got := finder.TableIn([]byte(text)); got != want {
			t.Errorf("%q: got line %d, want %d", text, got, want)
		}
	}
}

func TestSimplifiedNextHopsRememberTheirLanes(t *testing.T) {
	type habit struct{ keeps, either bool }
	for rows, want := range map[string]habit{
		"a,*,b\nb,*,a\n":     {keeps: true},
		"a,*,b:0\nb,*,a:0\n": {},
		"a,*,b:0\nb,*,a\n":   {either: true},
	} {
		routing, err := readNextHops(topologyOf(t, "graph { a -- b }"), "router,destination,next\n"+rows)
		if err != nil {
			t.Fatal(err)
		}
		tables := route.ForwardingOf(routing)
		got := habit{keeps: tables.KeepsLane, either: tables.EitherLane}
		if got != want {
			t.Errorf("%q: got %v, want %v", rows, got, want)
		}
	}
}
