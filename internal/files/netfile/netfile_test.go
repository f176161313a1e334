package netfile_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

type topologyKind struct {
	is   func([]byte) bool
	read func(string, io.Reader) (*netfile.Topology, error)
}

var (
	dot     = &topologyKind{netfile.IsDOT, netfile.ReadDOT}
	graphML = &topologyKind{netfile.IsGraphML, netfile.ReadGraphML}
	anynet  = &topologyKind{netfile.IsAnynet, netfile.ReadAnynet}
	edges   = &topologyKind{netfile.IsEdgeList, netfile.ReadEdgeList}
)

func sample(t testing.TB, name string) string {
	text, err := os.ReadFile(testenv.Path("testdata", "networks", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wiring spells a fabric out: a1>b2 is a channel from port 1 of a, and h@a3 a host.
func wiring(f *netfile.Topology) string {
	var words []string
	for _, c := range f.Channels() {
		words = append(words, fmt.Sprintf("%s%d>%s%d", f.Routers()[c.From].Name, c.FromPort, f.Routers()[c.To].Name, c.ToPort))
	}
	for _, h := range f.Hosts() {
		words = append(words, fmt.Sprintf("%s@%s%d", h.Name, f.Routers()[h.Router].Name, h.Port))
	}
	return strings.Join(words, " ")
}

func xml(body string) string {
	return `<?xml version="1.0" encoding="UTF-16"?><graphml><key id="k" for="node" attr.name="type"/><key id="n" for="node" attr.name="name"/>` +
		`<graph edgedefault="directed">` + "\n" + body + "</graph></graphml>"
}

func TestTopologies(t *testing.T) {
	const line = "a1>b1 b1>a1 b2>c1 c1>b2 a@a2 b@b3 c@c2"
	for _, tc := range []struct {
		kind       *topologyKind
		file, want string
	}{
		{dot, "graph { a -- b -- c }", line},
		{dot, "/* x */ strict Graph \"my net\" { a; b -- {a c}; c -- b [color=red] }", line},
		{dot, `digraph { a -> b; b -> a; "b":nw -> c [dir=both] }`, line},
		{dot, "digraph { a:7 -> b [headport=3] }", "a7>b3 a@a1 b@b1"},
		{dot, "graph { a -- b; a -- b; a [terminals=2] }", "a1>b1 a2>b2 b1>a1 b2>a2 a.0@a3 a.1@a4"},
		{dot, "graph { s; { node [type=host] g; h } g -- s -- h }", "g@s1 h@s2"},
		{dot, "graph { \"a\nz\" -- b }", "a z1>b1 b1>a z1 a z@a z2 b@b2"},
		{edges, "a b\nb c\n", line},
		{edges, "source,destination\na,b # spare\nb,c\n", line},
		{edges, "a,b,1.5\nb a\nb -- c # spare", line},
		{edges, "a b {'weight': 2}\nb->c\nc -> b\n", line},
		{edges, "Cables\nTo;From;From port;To port\nb;a;1;1\nc;b;2;1\n", line},
		{graphML, xml(`<edge source="0" target="b" directed="false"/><node id="0"><data key="n">a</data></node><node id="b"/><node id="c"/>` +
			`<edge source="b" target="c"/><edge source="c" target="b"/>`), line},
		{anynet, "Router 1 node 0 5 router 0 3\nnode 1 router 0\n", "01>11 11>01 node0@10 node1@00"},
	} {
		f, err := tc.kind.read("f", strings.NewReader(tc.file))
		if err != nil || wiring(f) != tc.want || !tc.kind.is([]byte(tc.file)) {
			t.Errorf("%s: %v", tc.file, err)
		}
		if err == nil && wiring(f) != tc.want {
			t.Logf("got %s", wiring(f))
		}
	}
}

func TestBadTopologiesNameTheLine(t *testing.T) {
	for _, tc := range []struct {
		kind       *topologyKind
		file, want string
	}{
		{dot, "graph {\na -- b\nb --", "cut off"},
		{dot, "graph {\na -- b\nb -- = c }", "f:3: not valid DOT"},
		{dot, "graph {\na:1 -- b\nc -- a:1 }", `f:3: port 1 of "a" already has the link of line 2`},
		{dot, "graph { a [terminals=99999999] }", "outside the limits"},
		{dot, "graph " + strings.Repeat(`{"}"`, 1000) + strings.Repeat("}", 1000), "nest deeper"},
		{dot, "graph " + strings.Repeat(`{"}"`, 300000), "deeper than the limit"},
		{graphML, xml(`<edge/>`), "f:2: an edge needs a source"},
		{edges, "1 - 2\n2 - 3\n", `f:1: "1 - 2" is not a link`},
		{edges, "1 2\n2 ->", `f:2: "2 ->" is not a link`},
		{edges, "a-->b\n", "is not a link"},
		{dot, "graph {\nh [type=host]\ng [type=host]\nh -- g }", `f:4: the hosts "h" and "g" are linked`},
		{dot, "graph {\nh [type=host]\nh:p -- a\nh:p -- b }", `f:4: the port "h/p" already has a link`},
		{dot, "graph {\na -- b [width=0] }", `f:2: a cable's width`},
		{graphML, xml(`<node id="a"/>` + "\n" + `<edge source="a" target="z"/>`), `f:3: the edge ends at "z"`},
		{graphML, xml(`<node id="a"/><node id="a"/>`), "stands twice"},
		{graphML, xml(`<node id="a"/>`)[:190], "cut off"},
		{edges, "a b\nc\n", `f:2: "c" is not a link`},
		{anynet, "router 0 node 0 router 1\nrouter 1 node 0", "f:2: node 0 is on router 0 and on router 1"},
		{anynet, "router 0 node 0 node 1 router", "must"},
		{anynet, "router 0 node 0 router 1\nrouter 1 node 1 router 2\n", "f:2: router 2 has one link, no node and no line"},
		{anynet, "router 0 node 0 node 1 router 2", "router 1 is missing"},
	} {
		if _, err := tc.kind.read("f", strings.NewReader(tc.file)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%.60s: %v; want %s", tc.file, err, tc.want)
		}
	}
}

func TestBookSimTieBreakAndLatency(t *testing.T) {
	square := sample(t, "square.anynet")
	// From 0 to 2 the way through 1 wins a tie, and loses once it is slower.
	for file, want := range map[string]string{square: "1", square + "router 1 router 2 2\n": "3", square + "router 2 router 1 2\n": "1",
		strings.NewReplacer("node 0", "node 1", "node 1", "node 0").Replace(square) + "router 0 node 1 5\n": "3"} {
		f, err := netfile.ReadAnynet("f", strings.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		tables, err := netfile.BookSimRouting(t.Context(), f.Fabric)
		if err != nil {
			t.Fatal(err)
		}
		if channel, _ := f.AtPort(0, tables.Port(0, f.Hosts()[2].Address)); f.Routers()[f.Channels()[channel].To].Name != want {
			t.Errorf("%s: the first hop is not to %s", file, want)
		}
	}
}

// ringRouting reads next hops or paths for ring.dot, and then any flows.
func ringRouting(t testing.TB, routes, flows string) (routing route.Routing, err error) {
	f, err := netfile.ReadDOT("ring.dot", strings.NewReader(sample(t, "ring.dot")))
	if err != nil {
		t.Fatal(err)
	}
	if netfile.IsPaths([]byte(routes)) {
		routing, err = netfile.ReadPaths("f", strings.NewReader(routes), f)
	} else {
		routing, err = netfile.ReadNextHops([]netfile.File{{Head: []byte(routes), Read: func(read func(string, io.Reader) error) error { return read("f", strings.NewReader(routes)) }}}, f)
	}
	if err == nil && flows != "" {
		routing, err = netfile.ReadFlows(t.Context(), "flows", strings.NewReader(flows), netfile.Routed(route.DesignOf(routing)), netfile.FlowOptions{Whole: routing.Fabric()})
	}
	return routing, err
}

func judge(t *testing.T, routing route.Routing) *verify.Result {
	r, err := verify.Routing(t.Context(), routing, verify.Options{Certificate: true})
	if err == nil && r.Certificate != nil {
		err = check.Routing(t.Context(), r.Certificate, routing)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRoutingsOnARing(t *testing.T) {
	shortest := sample(t, "ring-shortest.csv")
	dateline := sample(t, "ring-dateline.csv")
	paths := sample(t, "ring-paths.csv")
	const oneWay = "router,destination,in_port,in_lane,out_port\na,*,,,1\nb,*,,,2\nc,*,,,2\nd,*,,,2\ne,*,,,2:1\n"
	for name, tc := range map[string]struct {
		routes, flows string
		want          verify.Verdict
		cycle         int
	}{
		"shortest":                 {shortest, "", verify.Deadlock, 5},
		"dateline":                 {dateline, "", verify.DeadlockFree, 0},
		"half a dateline":          {strings.Replace(dateline, "e:1", "e", 1), "", verify.Deadlock, 5},
		"a row lost":               {strings.Replace(dateline, "c,*,b\n", "", 1), "", verify.Broken, 0},
		"a cable that is not":      {strings.Replace(dateline, "b,d,c", "b,d,c d", 1), "", verify.Broken, 0},
		"kept by the wrong host":   {strings.Replace(dateline, "b,d,c", "b,d,local", 1), "", verify.Broken, 0},
		"by port":                  {oneWay, "", verify.DeadlockFree, 0},
		"back to lane 0":           {oneWay + "b,*,1,1,2:0\n", "", verify.Deadlock, 5},
		"a row that is not met":    {oneWay + "b,*,2,1,2:0\n", "", verify.DeadlockFree, 0},
		"paths":                    {paths, "", verify.DeadlockFree, 0},
		"paths on one lane":        {strings.Replace(paths, ":1", "", 1), "", verify.Deadlock, 5},
		"a path that jumps":        {paths + "a,d,a d\n", "", verify.Broken, 0},
		"flows that miss the loop": {shortest, "src,dst\na,*\n*,a\n", verify.DeadlockFree, 0},
		"replies share lanes":      {dateline, "src,dst,reply\na,b,same\nb,a,same\n", verify.Deadlock, 4},
		"replies with remarks":     {dateline, "src,dst,reply\na,b,same # reads\nb,a,same#writes\n", verify.Deadlock, 4},
		"one side asks":            {dateline, "src,dst,reply\na,b,same\n", verify.DeadlockFree, 0},
		"replies apart":            {dateline, sample(t, "replies-apart.csv"), verify.DeadlockFree, 0},
	} {
		routing, err := ringRouting(t, tc.routes, tc.flows)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if r := judge(t, routing); r.Verdict != tc.want || len(r.Cycle) != tc.cycle {
			t.Errorf("%s: %s with a cycle of %d", name, r.Verdict, len(r.Cycle))
		}
	}
}

func TestBadRoutingsNameTheLine(t *testing.T) {
	const hops, paths = "router,destination,next\n", "src,dst,path\n"
	for _, tc := range [][3]string{
		{hops, "", "a header and no rows"},
		{hops + "a,b,bb\n", "", `f:2: the topology has no router or host "bb"`},
		{hops + "a,b,b\na,b,e\n", "", "f:3: line 2 gives these packets other outputs"},
		{hops + "a,b,b:16\n", "", "f:2: lane 16 is outside"},
		{"router,destination,lane,next\na,b,0,b\n", "", "call it in_lane or out_lane"},
		{"router,destination\na,b\n", "", "one of the columns next"},
		{paths + "a,c,a b\n", "", `f:2: the path does not end at the router of "c"`},
		{paths + "a,b,a b a b\n", "", "f:2: the path takes the same lane of a channel twice"},
		{paths + "a,b,a b\n", "src,dst,reply\na,b,same\n", `flows:2: the routing has no path from "b" to "a"`},
		{hops + "a,b,b\n", "src,dst,class,reply\na,b,p,x\nb,a,x,p\n", `flows:3: a class is called "x"`},
		{hops + "a,b,b\n", "src dst class reply\na b same\n", `flows:2: a class is called "same"`},
		{hops + "a,b,b\n", "src,dst,reply\na,b,sa", `flows:2: the file ends in "sa"`},
		{hops + "a,b,b\n", "src,dst,class,reply\na,b,read,re", `flows:2: the file ends in "re"`},
		{hops + "a,b,b\n", "src,dst\na,a\n", "nothing would be checked"},
		{hops + "a,b,b\n", "src,dst,reply\na,b,1\n", "could be a class or a yes or no"},
	} {
		if _, err := ringRouting(t, tc[0], tc[1]); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%s%s: %v; want %s", tc[0], tc[1], err, tc[2])
		}
	}
}

func TestFlowsWithAnUnknownColumnAreNotPassedOver(t *testing.T) {
	for header, want := range map[string]bool{"src,dst,reply,bytes": true, "src,dst,class,rply": true, "src,dst,latency": false} {
		if netfile.IsFlows([]byte(header)) != want {
			t.Errorf("%s: want %v", header, want)
		}
	}
}

func TestPathsCountThePairsThatTheyLeaveOut(t *testing.T) {
	f, err := netfile.ReadDOT("f", strings.NewReader("graph { a [terminals=30000]; b [terminals=1]; a -- b }"))
	if err != nil {
		t.Fatal(err)
	}
	paths, err := netfile.ReadPaths("f", strings.NewReader("src,dst,path\nb,a,b a\nb,a.1,b a\na.1,b,a b\nb,b,b\n"), f)
	if want := fmt.Sprint(30001*30000-30001, " of the ", 30001*30000); err != nil || !strings.Contains(paths.Scope.Covers, want) {
		t.Errorf("%s, %v; want %s", paths.Scope.Covers, err, want)
	}
}

func FuzzTopology(f *testing.F) {
	kinds := []*topologyKind{dot, graphML, anynet, edges, {is: netfile.IsIBSim, read: netfile.ReadIBSim}}
	f.Add(uint8(4), "Ca 2 \"h\"\n[1] \"s\"[1]\n[2] \"s\"[2]\nSwitch 2 \"s\"\n[1] \"h\"\n[2] \"h\"[2]\n")
	for i, name := range []string{"ring.dot", "ring.graphml", "square.anynet", "mesh3x3.edges"} {
		f.Add(uint8(i), sample(f, name))
	}
	f.Add(uint8(0), `digraph { node [type=host]; h; subgraph s { node [type=x] a:1 -> {b c} [latency=2] } h -> a }`)
	f.Fuzz(func(t *testing.T, kind uint8, file string) {
		read := kinds[int(kind)%len(kinds)]
		read.is([]byte(file))
		if f, err := read.read("f", strings.NewReader(file)); err == nil && len(f.Hosts()) < 2 || err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("accepted without hosts, or refused without the file's name: %v", err)
		}
	})
}

// FuzzRouting also sets the verifier against the checker on whatever is accepted.
func FuzzRouting(f *testing.F) {
	for _, routes := range []string{sample(f, "ring-dateline.csv"), sample(f, "ring-paths.csv"), "router,dst,from,next\na,*,,b e:1\nb,*,a,c\nb,*,,a:1 c\nc,*,,d b\nd,*,,e\ne,*,,a d:1\n"} {
		f.Add(routes, "")
		f.Add(routes, "src,dst,class,reply\na,c,p,q\n*,b,q,same\n")
		f.Add(routes, "message,src,dst,class,causes\nm,a,*,p,n o\nn,*,sender,q,\no,*,b*,q,n\n")
	}
	f.Fuzz(func(t *testing.T, routes, flows string) {
		if routing, err := ringRouting(t, routes, flows); err == nil {
			if r := judge(t, routing); slices.Contains([]verify.Verdict{verify.DeadlockFree, verify.Deadlock}, r.Verdict) && r.Undelivered > 0 {
				t.Errorf("%s with undelivered paths", r.Verdict)
			}
		}
	})
}
