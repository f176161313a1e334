package traffic_test

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// design is a built-in network or one in DOT, with a file of messages or flows.
type design struct {
	network, traffic string
	routing          string // dor for a built-in network, and otherwise shortest, unless set
	lanes            int
}

func (d design) load(t *testing.T) (*route.Design, error) {
	t.Helper()
	opt := boomgate.ReadOptions{Routing: "dor", Lanes: d.lanes}
	network := d.network
	if strings.Contains(network, "{") {
		network = testenv.File(t, "net.dot", network)
		opt.Routing = "shortest"
	}
	opt.Routing = cmp.Or(d.routing, opt.Routing)
	loaded, err := boomgate.Load(t.Context(), []string{network, testenv.File(t, "traffic.csv", d.traffic)}, opt)
	if err != nil {
		return nil, err
	}
	return loaded.Design, nil
}

// verified holds the checker to the verdict too.
func (d design) verified(t *testing.T, flow route.FlowControl) *verify.Result {
	t.Helper()
	routing, err := d.load(t)
	if err != nil {
		t.Fatal(err, "\n", d.network, d.traffic)
	}
	r, err := verify.Routing(t.Context(), routing, verify.Options{FlowControl: flow, Certificate: true, Classes: true})
	if err == nil && r.Certificate != nil {
		err = check.Routing(t.Context(), r.Certificate, routing)
	}
	if err != nil {
		t.Fatal(err, "\n", d.network, d.traffic)
	}
	return r
}

// dma reads from a memory, and writes what it gets to an accelerator. The arguments end the rows of read and write.
func dma(column, read, write string) design {
	return design{
		network: "graph { mem -- dma -- acc }",
		traffic: fmt.Sprintf("message,src,dst,class,causes,%s\nread,dma,mem,request,data,%s\n"+
			"data,mem,dma,response,write,\nwrite,dma,acc,request,,%s\n", column, read, write),
	}
}

func onLine(routers int, rows ...string) design {
	return design{
		network: fmt.Sprintf("mesh:%dx1", routers),
		traffic: "message,src,dst,class,causes,multicast,flits\n" + strings.Join(rows, "\n") + "\n",
	}
}

func onMesh(lines ...string) design {
	return design{network: "mesh:3x3", traffic: strings.Join(lines, "\n") + "\n"}
}

func (d design) on(network string) design {
	d.network = network
	return d
}

func (d design) withLanes(lanes int) design {
	d.lanes = lanes
	return d
}

var (
	twoSenders = onLine(4, "fill,sw-1-0,*,data,,yes,16", "fill,sw-2-0,*,data,,yes,16")
	oneSender  = onLine(4, "fill,sw-1-0,*,data,,yes,16")
)

const (
	splitHost = "digraph { cpu [type=host]; mem [type=host]; c -> a -> b -> c; cpu -> c -> cpu; b -> mem -> a }"
	twoRails  = "graph { node [type=host]; x; y; node [type=router]; x:0 -- r0 -- y:0; x:1 -- r1 -- y:1 }"
	twoPorts  = "graph { node [type=host]; s; a; b; node [type=router]; s:0 -- r; s:1 -- r; r -- {a b} }"
	withLanes = "message,src,dst,class,causes,lanes"
	star      = "graph { node [type=host]; s1; s2; ax; axy; by; node [type=router]; r -- {s1 s2 ax axy by} }"
)

func TestEachKindOfEndpointGetsItsVerdict(t *testing.T) {
	for name, tc := range map[string]struct {
		design design
		flow   route.FlowControl
		want   check.Method
	}{
		"a write waits behind a read":   {design: dma("queue", "", ""), want: proofs.Cycle},
		"the write has its own queue":   {design: dma("queue", "", "w"), want: proofs.Order},
		"both name one queue":           {design: dma("queue", "q", "q"), want: proofs.Cycle},
		"a queue is named as the class": {design: dma("queue", "", "request"), want: proofs.Cycle},
		"the read is a sink":            {design: dma("sink", "yes", "no"), want: proofs.Order},
		"only the write is a sink":      {design: dma("sink", "no", "yes"), want: proofs.Cycle},
		"a reply waits behind a request": {
			design: design{network: "graph { a -- b -- c }", traffic: "src,dst,class,reply\na,b,c1,c2\nb,c,c2,c3\nc,b,c3,c2\n"},
			want:   proofs.Cycle,
		},
		"two classes share a named queue": {
			design: onMesh("message,src,dst,class,causes,queue", "ask,*,*,req,answer,q", "answer,*,sender,rsp,,q"),
			want:   proofs.Cycle,
		},
		"a sink at some hosts only": {
			design: onMesh("message,src,dst,causes,sink", "a,*,sw-0-*,b,yes", "a,*,sw-1-*,b,", "b,*,sender,,"),
			want:   proofs.Cycle,
		},
		"a sink that a host sends to itself": {
			design: onMesh("message,src,dst,class,causes,sink", "a,*,*,x,b,", "b,*,*,y,c,yes", "c,*,*,x,,"),
			want:   proofs.Order,
		},
		"what a sink causes still takes lanes": {
			design: onMesh("message,src,dst,class,causes,sink", "a,*,*,x,b,yes", "b,*,*,y,c,", "c,*,*,y,,"),
			want:   proofs.Cycle,
		},

		"a reply leaves by another router": {
			design: design{network: splitHost, traffic: "src,dst,class,reply\ncpu,mem,bus,same\n"},
			want:   proofs.Cycle,
		},
		"a message does": {
			design: design{network: splitHost, traffic: "message,src,dst,causes\nask,cpu,mem,answer\nanswer,mem,sender,\n"},
			want:   proofs.Cycle,
		},
		"on a class of its own": {
			design: design{network: splitHost, traffic: "src,dst,class,reply\ncpu,mem,req,rsp\n"},
			want:   proofs.Order,
		},
		"two ports share their host's queues": {
			design: design{network: twoRails, traffic: "src,dst,reply\nx/0,y/0,same\ny/1,x/1,same\n"},
			want:   proofs.Cycle,
		},

		"two long broadcasts":          {design: twoSenders, want: proofs.Stall},
		"the same under cut-through":   {design: twoSenders, flow: route.CutThrough, want: proofs.Order},
		"two broadcasts of one flit":   {design: onLine(4, "fill,*,*,data,,yes,1"), want: proofs.Order},
		"two of any length":            {design: onLine(4, "fill,*,*,data,,yes,"), want: proofs.Stall},
		"of two flits":                 {design: onLine(4, "a,sw-1-0,*,,,yes,2", "b,sw-2-0,*,,,yes,2"), want: proofs.Stall},
		"on two classes":               {design: onLine(4, "a,*1-0,*,p,,yes,", "b,*2-0,*,q,,yes,"), want: proofs.Branches},
		"one sender":                   {design: oneSender, want: proofs.Branches},
		"one that can overtake itself": {design: oneSender.withLanes(2), want: proofs.Stall},
		"one on a torus":               {design: oneSender.on("torus:5x5"), want: proofs.Branches},
		"one with ties":                {design: oneSender.on("torus:4x4"), want: ""},
		"one beside all unicast": {
			design: onMesh("message,src,dst,multicast", "fill,sw-1-1,*,yes", "other,*,*,"),
			want:   proofs.Branches,
		},
		"one with two send queues": {
			design: onMesh("message,src,dst,multicast,queue", "a,sw-1-1,*,yes,p", "b,sw-1-1,*,yes,q"),
			want:   proofs.Stall,
		},
		"one whose copy causes a packet for another receiver": {
			design: design{network: star, traffic: "message,src,dst,causes,multicast\nm,s1,ax*,n,yes\nn,ax,axy,,\nn,axy,by,,\n"},
			want:   proofs.Stall,
		},
		"two that have one receiver in common": {
			design: design{network: star, traffic: "message,src,dst,multicast\nm,s1,*x*,yes\nn,s2,*y,yes\n"},
			want:   proofs.Branches,
		},
		"two whose groups are listed row by row": {
			design: onLine(4, "m,*0-0,*2-0,,,yes,", "m,*0-0,*1-0,,,yes,", "m,*3-0,*2-0,,,yes,", "m,*3-0,*1-0,,,yes,"),
			want:   proofs.Stall,
		},
		"one sender with two ports": {
			design: design{network: twoPorts, traffic: "message,src,dst,multicast\nm,s,*,yes\n"},
			want:   proofs.Stall,
		},
		"one that names its port": {
			design: design{network: twoPorts, traffic: "message,src,dst,multicast\nm,s/0,*,yes\n"},
			want:   proofs.Branches,
		},
		"a receiver with two ports gets one copy": {
			design: design{network: twoPorts, traffic: "message,src,dst,multicast\nm,a,*,yes\n"},
			want:   "",
		},
		"two that merge before they fork": {
			design: onLine(4, "a,sw-0-0,*,data,,yes,", "b,sw-1-0,sw-2-0,data,,yes,", "b,sw-1-0,sw-3-0,data,,yes,"),
			want:   proofs.Branches,
		},

		"classes that share their only lane": {
			design: onMesh("message,src,dst,class,causes,lanes", "ask,*,*,req,answer,0", "answer,*,sender,rsp,,0"),
			want:   proofs.Cycle,
		},
		"and so the links of their hosts": {
			design: design{network: star, traffic: "message,src,dst,class,causes,lanes\na,*,*,req,b,0\nb,*,sender,rsp,,0\n"},
			want:   proofs.Cycle,
		},
		"where requests can fill the answers' lane": {
			design: design{network: star, traffic: "message,src,dst,class,causes,lanes\na,*,*,req,b,0-1\nb,*,sender,rsp,,1\n"},
			want:   proofs.Cycle,
		},
		"but not where only answers can fill the requests'": {
			design: design{network: star, traffic: "message,src,dst,class,causes,lanes\na,*,*,req,b,0\nb,*,sender,rsp,,0-1\n"},
			want:   proofs.Order,
		},
		"two answers that share all their lanes drain together": {
			design: onMesh(withLanes, "a,*,*,req,b c,0", "b,*,sender,ack,,0-1", "c,*,sender,data,,0-1"),
			want:   proofs.Escape,
		},
		"naming a class's queue does not part it from another's": {
			design: design{
				network: star,
				traffic: "message,src,dst,class,causes,lanes,queue\nm,s*,s*,req,n,0,req\nn,s*,by,log,,0,\n",
			},
			want: proofs.Cycle,
		},
		"a lane of its own after the dateline alone does not drain a class": {
			design: design{network: "torus:5", traffic: withLanes + "\nm,*-1,*-2,W,n,0 3 4\nm,*-2,*-1,W,n,0 3 4\n" +
				"n,*-2,*-3,log,,0 1\nn,*-1,*-0,log,,0 1\no,*-1,*-2,other,,0 3 1 2\no,*-2,*-1,other,,0 3 1 2\n"},
			want: proofs.Knot,
		},
		"each has a lane of its own too": {
			design: onMesh("message,src,dst,class,causes,lanes", "ask,*,*,req,answer,0 2", "answer,*,sender,rsp,,1 2"),
			want:   proofs.Escape,
		},
		"fewer than the flag gives": {
			design: onMesh("message,src,dst,class,causes,lanes", "a,*,*,req,b,0 2", "b,*,sender,rsp,,1 2").withLanes(3),
			want:   proofs.Escape,
		},
		"only the request has": {
			design: onMesh("message,src,dst,class,causes,lanes", "ask,*,*,req,answer,0-1", "answer,*,sender,rsp,,1"),
			want:   proofs.Knot,
		},
		"packets of one flit drain under wormhole": {
			design: onMesh("message,src,dst,class,causes,lanes,flits", "ask,*,*,req,answer,0,1", "answer,*,sender,rsp,,0-1,1"),
			flow:   route.Wormhole,
			want:   proofs.Drain,
		},
		"the same lane on two planes": {
			design: onMesh("message,src,dst,causes,lanes,plane", "ask,*,*,answer,0,req", "answer,*,sender,,0,rsp"),
			want:   proofs.Order,
		},
	} {
		if r := tc.design.verified(t, tc.flow); r.Method != tc.want {
			t.Errorf("%s: got %q, as %s; want %q", name, r.Method, r.Reason, tc.want)
		}
	}
}

func TestSuggestedClassesRespectQueuesSinksAndMulticast(t *testing.T) {
	for name, tc := range map[string]struct {
		design design
		want   [][]string
	}{
		"one send queue": {design: dma("queue", "", ""), want: [][]string{{"read", "data"}, {"write"}}},
		"a queue":        {design: dma("queue", "", "w"), want: [][]string{{"read", "data", "write"}}},
		"a sink":         {design: dma("sink", "yes", ""), want: [][]string{{"read", "data", "write"}}},
		"two broadcasts": {
			design: onLine(4, "a,sw-1-0,*,data,,yes,", "b,sw-2-0,*,data,,yes,", "c,*,*,data,,,"),
			want:   [][]string{{"a", "c"}, {"b"}},
		},
	} {
		got := tc.design.verified(t, "").Classes
		if got == nil || !reflect.DeepEqual(got.Groups, tc.want) || !got.Fewest {
			t.Errorf("%s: got %+v, want %v", name, got, tc.want)
		}
	}
}

func TestACycleNamesWhatAMessageWaitsBehind(t *testing.T) {
	for _, step := range dma("queue", "", "").verified(t, "").Cycle {
		if step.Host == "dma" && step.Sends == "write to acc" && step.Behind == "read to mem" {
			return
		}
	}
	t.Error("no step has the write behind the read")
}

func TestLoadsAreThoseOfEachPlane(t *testing.T) {
	const rows = "\na,*,*,one\nb,*,*,two\n"
	together := design{network: "mesh:4x1", traffic: "message,src,dst,class" + rows}.verified(t, "")
	apart := design{network: "mesh:4x1", traffic: "message,src,dst,plane" + rows}.verified(t, "")
	got := fmt.Sprint(together.MaxLinkLoad, together.Lanes, together.Planes, apart.MaxLinkLoad, apart.Lanes, apart.Planes)
	if want := "8 2 0 4 1 2"; got != want {
		t.Errorf("the loads, lanes and planes are %s, want %s", got, want)
	}
}

func TestTheNumbersOfAClassesLanesDoNotMatter(t *testing.T) {
	ring := testenv.Path("testdata/networks/ring.dot")
	dateline := testenv.Path("testdata/networks/ring-dateline.csv")
	var dependencies []int64
	for _, lanes := range []string{"0 1", "1 0", "2 0", "2 1"} {
		messages := testenv.File(t, "m.csv", "message,src,dst,lanes\nm,*,*,"+lanes+"\n")
		d, err := boomgate.Load(t.Context(), []string{ring, dateline, messages}, boomgate.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := verify.Routing(t.Context(), d.Design, verify.Options{})
		if err != nil {
			t.Fatal(err)
		}
		dependencies = append(dependencies, r.Dependencies)
		if r.Verdict != verify.DeadlockFree || r.Dependencies != dependencies[0] {
			t.Errorf("on %s: %s, with %v dependencies", lanes, r.Verdict, dependencies)
		}
	}
}

func TestAnOrderBesideSharedLanesStatesWhatHostsLinksMustDo(t *testing.T) {
	r := design{network: star, traffic: withLanes + "\na,*,*,req,b,0 2\nb,*,sender,rsp,,1 2\n"}.verified(t, "")
	assumed := strings.Join(r.Assumptions, "\n")
	if r.Method != proofs.Order || !strings.Contains(assumed, "one packet at a time") {
		t.Errorf("%s, and it assumes %s", r.Method, assumed)
	}
}
