package boomgate_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// docs/library.md shows the code of this file.

func Example_generate() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "tables")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	g, err := boomgate.Generate(ctx, boomgate.GenerateOptions{Spec: mesh.Spec{Routers: 8}})
	if err != nil {
		log.Fatal(err)
	}
	table := route.TableOf(g.Design().Routing)
	fmt.Println(g.Verdict, "with detours from 0 to 1 through", table.Via(nil, 0, 1))

	if err := g.Save(ctx, filepath.Join(folder, "routes.sv"), boomgate.ExportOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output: deadlock-free with detours from 0 to 1 through [3 4 5 6 7]
}

// newRing joins routers in a one-way ring. Port 0 of each has its host, port 1 leads on, and port 2 comes in.
func newRing(size int) (*fabric.Fabric, error) {
	var routers []fabric.Router
	var channels []fabric.Channel
	var hosts []fabric.Terminal
	for r := range fabric.RouterID(size) {
		next := (r + 1) % fabric.RouterID(size)
		routers = append(routers, fabric.Router{Name: fmt.Sprint("r", r)})
		channels = append(channels, fabric.Channel{From: r, FromPort: 1, To: next, ToPort: 2})
		hosts = append(hosts, fabric.Terminal{Name: fmt.Sprint("h", r), Router: r, Port: 0})
	}
	return fabric.New(routers, channels, hosts)
}

// onward sends every packet round the ring. With two lanes, one that has yet to pass router 0 takes lane 1.
type onward struct {
	ring  *fabric.Fabric
	lanes int
}

func (r onward) Fabric() *fabric.Fabric { return r.ring }

func (r onward) Lanes() int { return r.lanes }

func (r onward) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.ring, src, dst)
}

func (r onward) Next(buf []route.Hop, at fabric.RouterID, _ route.Hop, h route.Header) []route.Hop {
	goal := r.ring.Terminals()[h.Dest].Router
	if at == goal {
		return append(buf, route.AtTerminal(h.Dest))
	}
	channel, _ := r.ring.AtPort(at, 1)
	if r.lanes == 2 && goal < at {
		return append(buf, route.Over(channel, 1))
	}
	return append(buf, route.Over(channel, 0))
}

func Example_prove() {
	ctx := context.Background()
	ring, err := newRing(4)
	if err != nil {
		log.Fatal(err)
	}

	for _, lanes := range []int{1, 2} {
		design := boomgate.DesignOf(onward{ring: ring, lanes: lanes})
		v, err := boomgate.Verify(ctx, design, verify.Options{Certificate: true})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", v.Verdict, v.Reason)
	}
	// Output:
	// deadlock: 4 channels can wait for each other in a cycle
	// deadlock-free: the channel dependency graph has no cycle
}

func Example_certificate() {
	ctx := context.Background()
	ring, err := newRing(4)
	if err != nil {
		log.Fatal(err)
	}

	routing := onward{ring: ring, lanes: 2}
	v, err := boomgate.Verify(ctx, boomgate.DesignOf(routing), verify.Options{Certificate: true})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := v.Certificate.Write(&file); err != nil {
		log.Fatal(err)
	}

	certificate, err := check.Read("proof.json", &file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(check.Routing(ctx, certificate, routing))
	fmt.Println(check.Routing(ctx, certificate, onward{ring: ring, lanes: 1}))
	// Output:
	// <nil>
	// the evidence does not hold: the certificate was made for another routing
}

func Example_traits() {
	ctx := context.Background()
	ring, err := newRing(4)
	if err != nil {
		log.Fatal(err)
	}

	// Tag 0 is a request. Its receiver must pass a note to the next host before it can take another packet.
	causes := func(buf []route.Batch, h route.Header) []route.Batch {
		if h.Tag != 0 {
			return buf
		}
		note := route.Header{Dest: (h.Dest + 1) % 4, Tag: 1}
		return append(buf, route.Batch{Headers: []route.Header{note}})
	}
	design := &route.Design{
		Routing: onward{ring: ring, lanes: 2},
		Traits:  route.Traits{Messages: &route.Messages{Causes: causes}},
	}
	v, err := boomgate.Verify(ctx, boomgate.DesignOf(design), verify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Verdict)
	// Output: deadlock
}

func Example_simulate() {
	ctx := context.Background()
	ring, err := newRing(4)
	if err != nil {
		log.Fatal(err)
	}

	for _, lanes := range []int{1, 2} {
		c := sim.Defaults()
		c.Routing = onward{ring: ring, lanes: lanes}
		c.Load = 1
		c.Packet = 8
		c.Buffer = 8
		s, err := boomgate.Simulate(ctx, c)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("lanes %d, deadlocked %v\n", lanes, s.Deadlocked)
	}
	// Output:
	// lanes 1, deadlocked true
	// lanes 2, deadlocked false
}
