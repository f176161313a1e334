package boomgate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// These Examples get networks and routings by their names.

func ExampleLoadNetwork() {
	f, err := boomgate.LoadNetwork(context.Background(), []string{"dragonfly:8,4"}, boomgate.ReadOptions{Hosts: 4})
	if err != nil {
		log.Fatal(err)
	}
	groupSize := f.Grid().Dimensions[1]
	fmt.Println(len(f.Routers()), "routers in groups of", groupSize, "with", len(f.Hosts()), "hosts")
	// Output: 264 routers in groups of 8 with 1056 hosts
}

func ExampleLoad_ofc() {
	opt := boomgate.ReadOptions{Routing: "rinr", OFC: "dynamic", Buffer: 64, Packet: 1, LinkLatency: 10}
	design, err := boomgate.Load(context.Background(), []string{"fullmesh:3"}, opt)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range design.Plan.Reservations {
		fmt.Println(r.Detour(), "has", r.Credits)
	}
	// Output:
	// 2-0-1 has 12
	// 1-0-2 has 12
}

// withoutEscape leaves a packet only its first hop, the direct one, once it has left its source.
type withoutEscape struct{ *route.Design }

func (w withoutEscape) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	hops := w.Design.Next(buf, at, from, h)
	if from.Channel != fabric.NoChannel {
		return hops[:len(buf)+1]
	}
	return hops
}

func ExampleLoad_wrapped() {
	ctx := context.Background()
	tera, err := boomgate.Load(ctx, []string{"fullmesh:9"}, boomgate.ReadOptions{Routing: "tera"})
	if err != nil {
		log.Fatal(err)
	}
	for _, routing := range []route.Routing{tera.Design, withoutEscape{tera.Design}} {
		result, err := verify.Routing(ctx, routing, verify.Options{FlowControl: route.CutThrough})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Verdict)
	}
	// Output:
	// deadlock-free
	// deadlock
}

func ExampleRoute_balanced() {
	opt := boomgate.RouteOptions{Reading: boomgate.ReadOptions{Routing: "balanced", Hosts: 4}}
	routes, err := boomgate.Route(context.Background(), []string{"fattree3:4,4"}, opt)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(routes.Verdict, routes.MaxLinkLoad, routes.LoadFloor, routes.Stretch)
	// Output: deadlock-free 60 60 1
}

func ExampleRoute_dragonfly() {
	routes, err := boomgate.Route(context.Background(), []string{"dragonfly:4,2"}, boomgate.RouteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(routes.Lanes, "lanes, and usually", routes.UsualLanes)
	// Output: 2 lanes, and usually 4
}
