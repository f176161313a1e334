package boomgate_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// question is a design's files, and how they are read and verified.
type question struct {
	paths   []string
	reading boomgate.ReadOptions
	flow    route.FlowControl
}

// questions draws small designs of many kinds.
type questions struct {
	*rand.Rand
	t *testing.T
}

func oneOf[T any](q questions, choices ...T) T { return choices[q.IntN(len(choices))] }

func (q questions) draw() question {
	drawn := oneOf(q, q.namedRouting, q.nextHops, q.nextHops, q.protocol, q.protocol, q.routeList, q.stored)()
	drawn.flow = oneOf(q, "", "", route.CutThrough, route.Wormhole, route.Bubble)
	return drawn
}

func (q questions) namedRouting() question {
	if q.IntN(2) == 0 {
		routing := oneOf(q, "dor", "duato", "duato", "duato", "shortest", "ecmp", "odd-even", "balanced")
		network := oneOf(q, "mesh:3x3", "torus:4x3", "ring:5", "torus:4x4")
		reading := boomgate.ReadOptions{Routing: routing, Lanes: oneOf(q, 0, 0, 1, 2, 2)}
		return question{paths: []string{network}, reading: reading}
	}
	reading := boomgate.ReadOptions{
		Routing: oneOf(q, "brinr", "brinr", "rinr", "unsafe", "val", "tera"),
		OFC:     oneOf(q, "", "static", "leased"),
		Hosts:   1 + q.IntN(2),
	}
	return question{paths: []string{oneOf(q, "fullmesh:5", "hyperx:3x3", "dragonfly:3,1")}, reading: reading}
}

// nextHops has choices that lead round a ring, or back.
func (q questions) nextHops() question {
	routers := 3 + q.IntN(2)
	lanes := 1 + q.IntN(2)
	var edges, hops strings.Builder
	hops.WriteString("router,destination,next\n")
	for at := range routers {
		fmt.Fprintf(&edges, "r%d r%d\n", at, (at+1)%routers)
		for dst := range routers {
			ahead, behind := (at+1)%routers, (at+routers-1)%routers
			first := fmt.Sprintf("r%d:%d", ahead, q.IntN(lanes))
			if dst == behind && q.IntN(2) == 0 {
				first = fmt.Sprintf("r%d:0", behind)
			}
			second := fmt.Sprintf(" r%d:%d", oneOf(q, ahead, behind), q.IntN(lanes))
			if dst != at {
				fmt.Fprintf(&hops, "r%d,r%d,%s%s\n", at, dst, first, oneOf(q, "", second))
			}
		}
	}
	return question{paths: []string{
		testenv.File(q.t, "ring.edges", edges.String()), testenv.File(q.t, "hops.csv", hops.String()),
	}}
}

// protocol runs on a line whose first host has two ports, or on a small mesh.
func (q questions) protocol() question {
	drawn := question{paths: []string{"mesh:4x1"}, reading: boomgate.ReadOptions{Routing: "dor"}}
	hosts := []string{"*", "sw-0-0", "sw-1-0", "sw-2-0"}
	if q.IntN(3) == 0 {
		const line = "graph { {node [type=host]; h; i; j} a -- b -- c; h -- a; h -- b; i -- b; j -- c }"
		drawn.paths[0] = testenv.File(q.t, "line.dot", line)
		drawn.reading.Routing = "shortest"
		hosts = []string{"*", "h", "i", "j"}
	}

	text := fmt.Sprintf("src,dst,class,reply\n%s,*,request,%s\n", oneOf(q, hosts...), oneOf(q, "same", "data", ""))
	if q.IntN(4) > 0 {
		hasPlanes := q.IntN(3) == 0
		text = "message,src,dst,causes,class,queue,sink,multicast,flits,plane\n" +
			q.message("ask", oneOf(q, hosts...), "probe", hasPlanes) +
			q.message("probe", "*", oneOf(q, "answer", ""), hasPlanes) +
			q.message("answer", "*", "", hasPlanes)
	}
	drawn.paths = append(drawn.paths, testenv.File(q.t, "traffic.csv", text))
	return drawn
}

func (q questions) message(name, src, causes string, hasPlanes bool) string {
	class := oneOf(q, "request", "data", "snoop")
	queue := oneOf(q, "", "", "own")
	sink := oneOf(q, "", "", "yes")
	multicast := oneOf(q, "", "", "", "", "yes", "loopback")
	flits := oneOf(q, "", "1", "16")
	plane := ""
	if hasPlanes {
		plane = oneOf(q, "narrow", "wide")
	}
	return strings.Join([]string{name, src, "*", causes, class, queue, sink, multicast, flits, plane}, ",") + "\n"
}

func (q questions) routeList() question {
	const routers = 4
	share := oneOf(q, 2, 4, 8)
	text := "src,dst,via\n"
	for pair := range routers * routers {
		src, dst := pair/routers, pair%routers
		var detours []string
		for via := range routers {
			if via != src && via != dst && q.IntN(share) == 0 {
				detours = append(detours, fmt.Sprint(via))
			}
		}
		if src != dst {
			text += fmt.Sprintf("%d,%d,%s\n", src, dst, strings.Join(detours, " "))
		}
	}
	failed := oneOf(q, nil, nil, []string{"0-1"}, []string{"2"})
	return question{paths: []string{testenv.File(q.t, "list.csv", text)}, reading: boomgate.ReadOptions{Fail: failed}}
}

func (q questions) stored() question {
	pattern := oneOf(q, "testdata/formats/routes-*", "testdata/formats/*.memh", "testdata/formats/table-*",
		"testdata/infiniband/*", "testdata/ethernet/clos*", "examples/floogen.yml", "examples/xy-or-yx.star")
	path := oneOf(q, testenv.Must(filepath.Glob(pattern))...)
	if filepath.Ext(path) == ".star" {
		return question{paths: []string{"mesh:3x3"}, reading: boomgate.ReadOptions{Routing: path}}
	}
	if q.IntN(3) == 0 {
		return question{paths: []string{path, testenv.Path("testdata", "networks", "replies-shared.csv")}}
	}
	return question{paths: []string{path}}
}

// verification is nil for a question that makes no sense, as some that are drawn do.
func (q question) verification(t *testing.T, certificate bool) *boomgate.Verification {
	d, err := boomgate.Load(t.Context(), q.paths, q.reading)
	if err != nil {
		return nil
	}
	v, err := boomgate.Verify(t.Context(), d, verify.Options{FlowControl: q.flow, Certificate: certificate})
	if err != nil {
		return nil
	}
	return v
}

func TestABundleHasTheVerdictOfTheVerifier(t *testing.T) {
	draws := questions{Rand: rand.New(rand.NewPCG(7, 1)), t: t}
	path := filepath.Join(t.TempDir(), "proof.bundle")
	methods := map[check.Method]int{}
	for range 400 {
		q := draws.draw()
		v := q.verification(t, false)
		if v == nil {
			continue
		}
		err := v.SaveBundle(t.Context(), path, boomgate.BundleOptions{})
		if v.Verdict == verify.Undecided && errors.Is(err, boomgate.ErrNoEvidence) {
			continue
		}
		if err != nil {
			t.Fatalf("%+v: %v", q, err)
		}
		methods[v.Method]++

		for _, paths := range [][]string{nil, q.paths} {
			checked, err := boomgate.Check(t.Context(), path, paths)
			if err != nil || !checked.Holds || checked.Verdict != string(v.Verdict) {
				t.Fatalf("%+v is %s, and its bundle with %v gives %+v, %v", q, v.Verdict, paths, checked, err)
			}
			covers := option.AsFlags(v.Covers)
			if paths != nil && v.Design().Scope.Covers == "" {
				covers = "every flow of the routing" + v.Design().CoversPorts()
			}
			if option.AsFlags(checked.Covers) != covers {
				t.Fatalf("%+v: its bundle with %v covers %q, want %q", q, paths, checked.Covers, covers)
			}
			if missing := unstated(v.Assumptions, checked.Assumptions); missing != "" {
				t.Fatalf("%+v: its bundle does not assume that %s", q, missing)
			}
		}
	}
	if len(methods) < 11 {
		t.Errorf("only these methods were met: %v", methods)
	}
	t.Log(methods)
}

// unstated is an assumption that the bundle lacks, or "". To a bundle, a request is a message like any other.
func unstated(ofVerifier, ofBundle []string) string {
	asMessage := strings.NewReplacer("request only as the reply enters", "message only as those that it causes enter")
	for _, assumption := range ofVerifier {
		if !slices.Contains(ofBundle, option.AsFlags(asMessage.Replace(assumption))) {
			return assumption
		}
	}
	return ""
}

func TestTheSameDesignGivesTheSameBundle(t *testing.T) {
	draws := questions{Rand: rand.New(rand.NewPCG(7, 2)), t: t}
	path := filepath.Join(t.TempDir(), "proof.bundle")
	saved := func(v *boomgate.Verification) []byte {
		if err := v.SaveBundle(t.Context(), path, boomgate.BundleOptions{}); err != nil {
			t.Fatal(err)
		}
		return testenv.Must(os.ReadFile(path))
	}
	for range 60 {
		q := draws.draw()
		first := q.verification(t, true)
		if first != nil && first.HasEvidence() && !bytes.Equal(saved(first), saved(q.verification(t, false))) {
			t.Errorf("%+v has two bundles", q)
		}
	}
}

// Route calls tables with a cycle a deadlock, whatever the verifier made of them.
func TestABundleNeverShowsAnotherVerdictThanTheAnswer(t *testing.T) {
	v := verified(t, boomgate.ReadOptions{Routing: "dor"}, "mesh:3x3")
	v.Verdict = verify.Deadlock
	err := v.SaveBundle(t.Context(), filepath.Join(t.TempDir(), "proof.bundle"), boomgate.BundleOptions{})
	if !errors.Is(err, boomgate.ErrNoEvidence) {
		t.Errorf("got %v", err)
	}
}

func TestABundleHasTheDigestOfWhatWasRead(t *testing.T) {
	const edges = "a b\nb c\n"
	input := testenv.File(t, "line.edges", edges)
	path := filepath.Join(t.TempDir(), "proof.bundle")
	v := verified(t, boomgate.ReadOptions{Routing: "shortest"}, input)
	save := func(path string) error { return v.SaveBundle(t.Context(), path, boomgate.BundleOptions{}) }

	if err := save(path); err != nil {
		t.Fatal(err)
	}
	inputs := testenv.Must(boomgate.Check(t.Context(), path, nil)).Inputs
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(edges)))
	if len(inputs) != 1 || inputs[0].Path != input || inputs[0].SHA256 != digest {
		t.Errorf("the inputs are %v", inputs)
	}
	if err := save(input); err == nil || !strings.Contains(err.Error(), "would be overwritten") {
		t.Errorf("over its input: %v", err)
	}

	testenv.FileIn(t, filepath.Dir(input), "line.edges", edges+"c a\n")
	if err := save(path); err == nil || !strings.Contains(err.Error(), "has changed since it was read") {
		t.Errorf("after a change: %v", err)
	}
}
