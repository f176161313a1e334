package tera_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/routing/tera/teratest"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func TestTheServiceNetworkIsWhatAvoidsDeadlock(t *testing.T) {
	routings := map[verify.Verdict]route.Routing{
		verify.DeadlockFree: testenv.Must(teratest.New(9, 1)),
		verify.Deadlock:     testenv.Must(teratest.WithoutEscape(9, 1)),
	}
	for want, routing := range routings {
		result := testenv.Must(verify.Routing(t.Context(), routing, verify.Options{FlowControl: route.CutThrough}))
		if result.Verdict != want {
			t.Errorf("got %s, want %s", result.Verdict, want)
		}
	}
}

func TestEverySizeIsProvedWhetherOrNotItFillsTheSquare(t *testing.T) {
	for routers := 2; routers <= 26; routers++ {
		routing, err := teratest.New(routers, 1)
		if err != nil {
			t.Fatal(err)
		}
		result, err := verify.Routing(t.Context(), routing, verify.Options{FlowControl: route.CutThrough})
		if err != nil || !result.Holds() {
			t.Errorf("%d routers: %+v, %v", routers, result, err)
		}
	}
}
