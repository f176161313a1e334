package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func pageOfProtocol(t *testing.T, network, messages string) Page {
	t.Helper()
	paths := []string{testenv.File(t, "chip.dot", network), testenv.File(t, "messages.csv", messages)}
	design := testenv.Must(load.Design(t.Context(), paths, files.Options{Routing: "shortest"})).Routes
	return Page{Result: testenv.Must(verify.Routing(t.Context(), design, verify.Options{Classes: true})), Routing: design}
}

func TestACycleIsDrawnThroughItsHosts(t *testing.T) {
	page := pageOfProtocol(t, `graph { "<b>mem" -- dma -- acc }`, "message,src,dst,class,causes,plane\n"+
		"read,dma,<b>mem,request,data,wide\ndata,<b>mem,dma,response,write,wide\nwrite,dma,acc,request,,wide\n"+
		"irq,acc,dma,request,,narrow\n")
	checkCounts(t, htmlOf(t, page), map[string]int{
		`<rect class="host"`:  2,
		`<path class="wait"`:  2,
		"plane wide</small>":  4,
		"on each of 2 planes": 1,
		"leaves only with write to acc, which waits in its send queue behind read to &lt;b&gt;mem": 1,
		"This is a suggestion":           1,
		"terminals consume what arrives": 0,
		"<b>mem":                         0,
	})

	d := illustrate(page).Network
	for i, step := range page.Result.Cycle {
		for _, host := range d.Hosts {
			endsThere := strings.HasSuffix(d.Arrows[i], fmt.Sprintf(" %g %g", host.X, host.Y))
			if endsThere != (step.Host == host.Text) {
				t.Errorf("step %d, into %s, is drawn as %s, and %s is at %+v", i+1, step.ToName, d.Arrows[i], host.Text, host)
			}
		}
	}
}

func TestAHostIsReachedFromTheRouterThatDeliversToIt(t *testing.T) {
	page := pageOfProtocol(t, `digraph { a [type=host]; b [type=host]; a -> left -> b; b -> right -> a }`,
		"message,src,dst,causes\nread,*,*,data\ndata,*,sender,\n")
	if len(page.Result.Cycle) != 2 {
		t.Fatalf("%+v", page.Result)
	}
	for _, step := range page.Result.Cycle {
		if want := map[string]string{"a": "right", "b": "left"}[step.Host]; step.FromName != want {
			t.Errorf("%s is reached from %s, want %s", step.Host, step.FromName, want)
		}
	}
}

func TestAStalledCopyIsJoinedToWhatItsSiblingWaitsFor(t *testing.T) {
	page := pageOfProtocol(t, "graph { a -- b -- c -- d }", "message,src,dst,multicast\nfill,b,*,yes\nfill,c,*,yes\n")
	checkCounts(t, htmlOf(t, page), map[string]int{
		`<path class="wait"`:       2,
		"stays while its copy for": 2,
	})
}
