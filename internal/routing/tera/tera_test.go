package tera_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/tera"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func ExampleNew() {
	for _, build := range []func(routers, terminalsEach int) (route.Routing, error){tera.New, tera.WithoutEscape} {
		routing, err := build(9, 1)
		if err != nil {
			log.Fatal(err)
		}
		result, err := verify.Routing(context.Background(), routing, verify.Options{FlowControl: route.CutThrough})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Verdict)
	}
	// Output:
	// deadlock-free
	// deadlock
}

func TestEverySizeIsProvedWhetherOrNotItFillsTheSquare(t *testing.T) {
	for routers := 2; routers <= 26; routers++ {
		routing, err := tera.New(routers, 1)
		if err != nil {
			t.Fatal(err)
		}
		result, err := verify.Routing(t.Context(), routing, verify.Options{FlowControl: route.CutThrough})
		if err != nil || !result.Holds() {
			t.Errorf("%d routers: %+v, %v", routers, result, err)
		}
	}
}
