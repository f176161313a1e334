package verify

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// unbatched hides the batches of a design, so that every arrival lists all that it causes.
func unbatched(d *route.Design) *route.Design {
	return withCauses(d, func(buf []route.Batch, h route.Header) []route.Batch {
		for _, batch := range d.Messages.Causes(nil, h) {
			buf = append(buf, route.Batch{Headers: batch.Headers})
		}
		return buf
	})
}

func withCauses(d *route.Design, causes func([]route.Batch, route.Header) []route.Batch) *route.Design {
	changed := *d
	changed.Messages = new(*d.Messages)
	changed.Messages.Causes = causes
	return &changed
}

// coherence has every host ask every other, which may then snoop on every host.
// Many arrivals thus cause the same batch.
func coherence(read, write, snoop, data string) string {
	return "message,src,dst,class,causes\n" +
		"read,*,*," + read + ",snoop\n" +
		"write,*,*," + write + ",snoop data\n" +
		"snoop,*,*," + snoop + ",data\n" +
		"data,*,sender," + data + ",\n"
}

// onALine joins so many routers in a row, and routes between them.
func onALine(t testing.TB, routers int, messages string) *route.Design {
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
	return readFiles(t, edges.String(), hops.String(), messages)
}

func TestBatchesGiveTheAnswerOfThePlainPath(t *testing.T) {
	seen := outcomes{}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 24))
		write := oneOf(rng, "ask", "write")
		snoop := oneOf(rng, "ask", "snoop", "snoop", "snoop")
		data := oneOf(rng, "snoop", "data")
		messages := coherence("ask", write, snoop, data)
		batched := readFiles(t, "a b\nb c\nc a\n", randomHops(rng), messages)
		flow := everyFlow[seed%4]
		got := seen.judge(t, seed, newAtlas(batched), flow)
		want := mustVerify(t, unbatched(batched), flow)
		if got.Reason != want.Reason || got.Paths != want.Paths || got.Dependencies != want.Dependencies {
			t.Fatalf("seed %d: in batches %+v, and one by one %+v", seed, got, want)
		}
		if !reflect.DeepEqual(got.Certificate, want.Certificate) {
			t.Fatalf("seed %d: in batches %+v, and one by one %+v", seed, got.Certificate, want.Certificate)
		}
	}
	seen.wantEach(t, check.Order, proofs.Cycle)
}

func TestAPacketCausedForNoTerminalGetsNoVerdict(t *testing.T) {
	line := onALine(t, 2, coherence("ask", "ask", "snoop", "data"))
	routing := withCauses(line, func(buf []route.Batch, _ route.Header) []route.Batch {
		return append(buf, route.Batch{Headers: []route.Header{{Dest: 2}}})
	})
	r, err := Routing(t.Context(), routing, Options{})
	if err == nil || !strings.Contains(err.Error(), "terminal 2, which does not exist") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestMeanHopsCountAReplyAsAPacketOfItsOwn(t *testing.T) {
	const hops = "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n"
	routing := readFiles(t, "a b\nb c\n", hops, "src,dst,class,reply\na,c,ask,answer\n")
	if r := mustVerify(t, routing, ""); r.Paths != 1 || r.MeanHops != 2 {
		t.Errorf("%d paths, of %g hops", r.Paths, r.MeanHops)
	}
}

func TestEvidenceNamesEachCausedMessageButAReply(t *testing.T) {
	const hops = "router,destination,next\na,b,b\nb,a,a\n"
	for traffic, wantNamed := range map[string]bool{
		"src,dst,class,reply\n*,*,one,same\n":                                      false,
		"message,src,dst,class,causes\nask,*,*,one,answer\nanswer,*,sender,one,\n": true,
	} {
		r := mustVerify(t, readFiles(t, "a b\n", hops, traffic), "")
		named := slices.ContainsFunc(r.Certificate.Packets, func(p check.Packet) bool { return len(p.Then) > 0 })
		if r.Verdict != Deadlock || named != wantNamed {
			t.Errorf("%q: %s, with the packets %+v", traffic, r.Verdict, r.Certificate.Packets)
		}
	}
}
