package frrtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// refused stands for the verdict on a capture that cannot be read.
const refused verify.Verdict = "refused"

// judgement is what boomgate makes of a capture.
type judgement struct {
	verdict verify.Verdict
	reason  string
	// hops are the next hops on the paths that traffic takes, as in "leaf0 to 172.16.1.0/24 by spine0". It is sorted.
	hops []string
}

// judge fails the test if the capture is refused, but lets it go on to the other captures.
func judge(t *testing.T, folder string, opt files.Options) judgement {
	t.Helper()
	loader := assemble.Loader{Reader: files.Reader{Options: opt}}
	design, err := loader.Load(t.Context(), []string{folder})
	if err != nil {
		t.Errorf("%s with %v failed is refused: %v", folder, opt.Fail, err)
		return judgement{verdict: refused, reason: err.Error()}
	}
	result, err := verify.Routing(t.Context(), design.Routes, verify.Options{})
	check(t, err)
	return judgement{verdict: result.Verdict, reason: result.Reason, hops: hopsOfTraffic(design.Routes)}
}

func (j judgement) String() string { return fmt.Sprintf("%s (%s)", j.verdict, j.reason) }

func (j judgement) isProof() bool { return j.verdict == verify.DeadlockFree }
func (j judgement) isFault() bool { return j.verdict == verify.Deadlock || j.verdict == verify.Broken }

// faultModel is the model under which a what-if says that its fault occurs, or "".
func (j judgement) faultModel() string {
	_, model, _ := strings.Cut(j.reason, "if routes settle as ")
	return model
}

// differenceFrom is "" if the verdicts and the hops are the same.
func (j judgement) differenceFrom(want judgement) string {
	if j.verdict == want.verdict && slices.Equal(j.hops, want.hops) {
		return ""
	}
	return fmt.Sprintf("\n got %v\nwant %v\nextra hops: %q\nmissing hops: %q",
		j, want, without(j.hops, want.hops), without(want.hops, j.hops))
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(unwanted, s) })
}

func hopsOfTraffic(routing route.Routing) []string {
	hosts := fabric.TerminalID(len(routing.Fabric().Hosts()))
	found := map[string]bool{}
	for src := range hosts {
		for dst := range hosts {
			if src == dst {
				continue
			}
			for _, header := range routing.Headers(nil, src, dst) {
				follow(routing, src, header, found)
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// follow adds to found every hop that a packet may take, and the places where it is delivered or dropped.
func follow(routing route.Routing, src fabric.TerminalID, header route.Header, found map[string]bool) {
	f := routing.Fabric()
	seen := map[route.Hop]bool{}
	for queue := []route.Hop{route.AtTerminal(src)}; len(queue) > 0; queue = queue[1:] {
		at := queue[0].Router(f)
		place := f.Routers()[at].Name + " to " + f.Hosts()[header.Dest].Name
		hops := routing.Next(nil, at, queue[0], header)
		if len(hops) == 0 {
			found[place+" is dropped"] = true
		}
		for _, hop := range hops {
			if hop.Channel == fabric.NoChannel {
				found[place+" is delivered"] = true
			} else if !seen[hop] {
				seen[hop] = true
				found[place+" by "+f.Routers()[hop.Router(f)].Name] = true
				queue = append(queue, hop)
			}
		}
	}
}
