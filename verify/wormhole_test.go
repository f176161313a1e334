package verify

import (
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestRoutersKnownAsWormholeTakeNoOtherProof(t *testing.T) {
	const (
		edges = "a b\nb c\n"
		hops  = "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n"
		chain = "message,src,dst,class,causes,flits\nask,c,b,one,forward,N\nforward,b,a,one,note,N\nnote,a,b,one,,N\n"
		calls = "message,src,dst,multicast,flits\ncall,b,*,yes,N\n"
	)
	ofLength := func(messages, flits string) *route.Design {
		return readFiles(t, edges, hops, strings.ReplaceAll(messages, "N", flits))
	}
	for _, c := range []struct {
		routing route.Routing
		flow    route.FlowControl
		method  check.Method
		holds   bool
	}{
		{routing: clockwise(t, 3), flow: route.Bubble, method: proofs.Bubble},
		{routing: secondQueue{Design: ofLength(chain, "4")}, flow: route.CutThrough, method: proofs.Drain},
		{routing: secondQueue{Design: ofLength(chain, "1")}, flow: route.CutThrough, method: proofs.Drain, holds: true},
		{routing: ofLength(calls, "4"), flow: route.CutThrough, method: proofs.Order},
		{routing: ofLength(calls, "1"), flow: route.CutThrough, method: proofs.Order, holds: true},
	} {
		r := mustVerify(t, c.routing, c.flow)
		if r.Method != c.method {
			t.Fatalf("the method is %s, not %s", r.Method, c.method)
		}
		design := route.DesignOf(c.routing)
		design.OnlyWormhole = true

		err := check.Routing(t.Context(), r.Certificate, design)
		isRejected := errors.Is(err, check.ErrRejected) && strings.Contains(err.Error(), "use wormhole")
		if c.holds && err != nil || !c.holds && !isRejected {
			t.Errorf("%s: the checker says %v", c.method, err)
		}
		if _, err := Routing(t.Context(), design, Options{FlowControl: c.flow}); err == nil {
			t.Errorf("%s is not refused", c.flow)
		}
	}
}
