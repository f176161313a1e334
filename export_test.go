package boomgate_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func TestTheRoutesBeneathFlowsAreWrittenOnlyByTheirOwnProof(t *testing.T) {
	load := func(routing, flows string) *boomgate.Design {
		paths := []string{"ring:6", testenv.File(t, "flows.csv", "src,dst,class,reply\n"+flows+"\n")}
		return testenv.Must(boomgate.Load(t.Context(), paths, boomgate.ReadOptions{Routing: routing}))
	}
	export := func(d *boomgate.Design, w io.Writer) error {
		v := testenv.Must(boomgate.Verify(t.Context(), d, verify.Options{}))
		if !v.Holds() {
			t.Fatalf("%s: %s", v.Verdict, v.Reason)
		}
		return v.Export(w, boomgate.ExportOptions{Format: "sv"})
	}

	var module bytes.Buffer
	err := export(load("updown", "*,*,a,b"), &module)
	if err != nil || !strings.Contains(module.String(), "line 2 is: * | * | a | b") {
		t.Errorf("%v: %.600s", err, &module)
	}

	// These deadlock as they are loaded, and are proved once the caller has changed them.
	rerouted := load("shortest", "*,*,a,no")
	rerouted.Design = rerouted.WithRouting(load("updown", "*,*,a,no").Routing)
	if export(rerouted, io.Discard) == nil {
		t.Error("a proof of other routes has written those that were loaded")
	}
	unanswered := load("updown", "*,*,a,same")
	unanswered.Design = load("updown", "*,*,a,no").Design
	if export(unanswered, io.Discard) == nil {
		t.Error("a proof without the replies has written a header that states them")
	}
}
