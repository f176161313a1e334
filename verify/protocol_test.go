package verify

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// unbatched hides the batches of a routing, so that every arrival lists all that it causes.
type unbatched struct{ route.Chained }

func (r unbatched) Scope() route.Scope { return route.ScopeOf(r.Chained) }

// coherence has every host ask every other, which may then snoop on every host. Many arrivals thus cause the same batch.
func coherence(read, write, snoop, data string) string {
	return "message,src,dst,class,causes\n" +
		"read,*,*," + read + ",snoop\n" +
		"write,*,*," + write + ",snoop data\n" +
		"snoop,*,*," + snoop + ",data\n" +
		"data,*,sender," + data + ",\n"
}

// onALine joins so many routers in a row, and routes between them.
func onALine(t testing.TB, routers int, messages string) route.Chained {
	var edges, hops strings.Builder
	hops.WriteString("router,destination,next\n")
	for at := range routers {
		if at > 0 {
			fmt.Fprintf(&edges, "r%d r%d\n", at-1, at)
		}
		for dst := range at {
			fmt.Fprintf(&hops, "r%d,r%d,r%d\n", at, dst, at-1)
			fmt.Fprintf(&hops, "r%d,r%d,r%d\n", dst, at, dst+1)
		}
	}
	return readFiles(t, edges.String(), hops.String(), messages).(route.Chained)
}

func TestBatchesGiveTheAnswerOfThePlainPath(t *testing.T) {
	seen := outcomes{}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 24))
		messages := coherence("ask", oneOf(rng, "ask", "write"), oneOf(rng, "ask", "snoop", "snoop", "snoop"), oneOf(rng, "snoop", "data"))
		batched := readFiles(t, "a b\nb c\nc a\n", randomHops(rng), messages).(route.Batched)
		flow := everyFlow[seed%4]
		got := seen.judge(t, seed, newAtlas(batched), flow)
		want := mustVerify(t, unbatched{Chained: batched}, flow)
		if got.Reason != want.Reason || got.Paths != want.Paths || got.Dependencies != want.Dependencies {
			t.Fatalf("seed %d: in batches %+v, and one by one %+v", seed, got, want)
		}
		if !reflect.DeepEqual(got.Certificate, want.Certificate) {
			t.Fatalf("seed %d: in batches %+v, and one by one %+v", seed, got.Certificate, want.Certificate)
		}
	}
	seen.wantEach(t, check.Order, check.Cycle)
}

// causingTooFar has every packet cause one for the terminal after the last.
type causingTooFar struct{ route.Chained }

func (r causingTooFar) Causes(buf []route.Header, _ route.Header) []route.Header {
	return append(buf, route.Header{Dest: fabric.TerminalID(len(r.Fabric().Terminals()))})
}

func TestAPacketCausedForNoTerminalGetsNoVerdict(t *testing.T) {
	routing := causingTooFar{Chained: onALine(t, 2, coherence("ask", "ask", "snoop", "data"))}
	r, err := Routing(t.Context(), routing, Options{})
	if err == nil || !strings.Contains(err.Error(), "terminal 2, which does not exist") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestTheFewestClassesAreSuggestedWhateverTheProtocolHas(t *testing.T) {
	want := &Classes{Groups: [][]string{{"read", "write"}, {"snoop"}, {"data"}}, Fewest: true}
	for name, messages := range map[string]string{
		"too few":        coherence("one", "one", "one", "one"),
		"just those":     coherence("ask", "ask", "snoop", "data"),
		"one too many":   coherence("read", "write", "snoop", "data"),
		"as many, amiss": coherence("read", "write", "rest", "rest"),
	} {
		r, err := Routing(t.Context(), onALine(t, 3, messages), Options{Classes: true})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(r.Classes, want) {
			t.Errorf("%s: %s, with the classes %+v", name, r.Verdict, r.Classes)
		}
	}
}

// The note causes nothing and is caused by nothing, so it could share either class. The search tries the first.
func TestClassesThatAreProvedAndFewestAreKept(t *testing.T) {
	const messages = "message,src,dst,class,causes\nask,*,*,low,answer\nanswer,*,sender,high,\nnote,*,*,high,\n"
	r, err := Routing(t.Context(), onALine(t, 3, messages), Options{Classes: true})
	if err != nil {
		t.Fatal(err)
	}
	if want := (&Classes{Groups: [][]string{{"ask"}, {"answer", "note"}}, Fewest: true}); !reflect.DeepEqual(r.Classes, want) {
		t.Errorf("got %+v, want %+v", r.Classes, want)
	}
}

func TestMeanHopsCountAReplyAsAPacketOfItsOwn(t *testing.T) {
	routing := readFiles(t, "a b\nb c\n", "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n", "src,dst,class,reply\na,c,ask,answer\n")
	if r := mustVerify(t, routing, ""); r.Paths != 1 || r.MeanHops != 2 {
		t.Errorf("%d paths, of %g hops", r.Paths, r.MeanHops)
	}
}
