package hardware

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func routed(network, routing string, hosts, lanes int) route.Routing {
	built := testenv.Must(topology.Build(network, topology.Options{Hosts: hosts, Seed: 1}))
	return testenv.Must(catalog.Build(context.Background(), routing, catalog.Request{
		Fabric: built.Fabric,
		Shape:  &multimesh.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize},
		Lanes:  lanes,
	}))
}

func leased(network string) route.Routing {
	plan := testenv.Must(route.Hardware{Packet: 2, Buffer: 64, LinkLatency: 4}.LeasedPlan())
	return testenv.Must(multimesh.Of(routed(network, "brinr", 1, 0)).WithPlan(plan))
}

// eachRouting has choices, lanes, tags, hashes and every way to address.
func eachRouting(t *testing.T, test func(*testing.T, route.Routing, *Lookup)) {
	for name, r := range map[string]route.Routing{
		"hyperx":           routed("hyperx:3x4", "brinr", 2, 0),
		"dateline":         routed("torus:3x5", "dor", 1, 0),
		"duato":            routed("torus:4x4", "duato", 1, 0),
		"valiant":          routed("dragonfly:2,1", "val", 1, 4),
		"tables":           routed("torus:5x3", "balanced", 3, 2),
		"ecmp":             routed("fattree:4,3", "ecmp", 2, 0),
		"leased":           leased("hyperx:4x5"),
		"leased dragonfly": leased("dragonfly:4,1"),
		"wide":             routed("fullmesh:20", "two-lane", 1, 0),
	} {
		t.Run(name, func(t *testing.T) { test(t, r, testenv.Must(Compile(route.DesignOf(r), nil))) })
	}
}

// decision is an input that some packet presents, and what the routing does with it.
type decision struct {
	router, dst, tag, port, lane int
	ways                         []int // as lane*ports+port, the preferred one first
	loans                        []int
}

func decisions(r route.Routing) (all []decision) {
	type state struct {
		from route.Hop
		h    route.Header
	}
	f, seen := r.Fabric(), map[state]bool{}
	var visit func(s state)
	visit = func(s state) {
		if seen[s] {
			return
		}
		seen[s] = true
		at := s.from.Router(f)
		d := decision{
			router: int(at),
			dst:    int(s.h.Dest),
			tag:    int(s.h.Tag),
			port:   int(s.from.InPort(f)),
			lane:   int(s.from.Lane),
		}
		for _, hop := range r.Next(nil, at, s.from, s.h) {
			if hop.Channel == fabric.NoChannel {
				d.ways = append(d.ways, int(f.Terminals()[hop.Terminal].Port))
			} else {
				d.ways = append(d.ways, int(hop.Lane)*mostPorts(f)+int(f.Channels()[hop.Channel].FromPort))
				visit(state{hop, s.h})
			}
		}
		if route.DesignOf(r).Plan != nil {
			for _, detour := range route.DesignOf(r).Opened(nil, at, s.from, s.h) {
				d.loans = append(d.loans, int(detour[0].Lane)*mostPorts(f)+int(f.Channels()[detour[0].Channel].FromPort))
				visit(state{detour[0], s.h})
			}
		}
		all = append(all, d)
	}
	hosts := fabric.TerminalID(len(f.Hosts()))
	for src := range hosts {
		for dst := range hosts {
			if src == dst {
				continue
			}
			for _, h := range r.Headers(nil, src, dst) {
				visit(state{route.AtTerminal(src), h})
			}
		}
	}
	return all
}

// answers is what a test program must print: the preferred way, and a digit for each output of the loans and the ways.
func answers(all []decision, outputs int) string {
	var text strings.Builder
	for _, d := range all {
		digits := bytes.Repeat([]byte("0"), 2*outputs)
		for _, way := range d.ways {
			digits[2*outputs-1-way] = '1'
		}
		for _, loan := range d.loans {
			digits[outputs-1-loan] = '1'
		}
		fmt.Fprintf(&text, "%d %s\n", d.ways[0], digits)
	}
	return text.String()
}

// output runs commands on the files that the writers make.
func output(t *testing.T, writers map[string]func(io.Writer) error, commands ...string) string {
	files := map[string]string{}
	for name, write := range writers {
		var text strings.Builder
		testenv.Must(0, write(&text))
		files[name] = text.String()
	}
	_, last, err := runIn(t, files, commands...)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, last)
	}
	return last
}

func TestIcarusRoutesEveryPacketAsTheRoutingDoes(t *testing.T) {
	eachRouting(t, func(t *testing.T, r route.Routing, l *Lookup) {
		all := decisions(r)
		got := output(t, map[string]func(io.Writer) error{
			"routes.sv": func(w io.Writer) error { return l.WriteVerilog(w, "net") },
			"bench.sv": func(w io.Writer) error {
				loans := "m.loans"
				if l.plan == nil {
					loans = fmt.Sprint(l.outputs(), "'b0")
				}
				top := func(values int) int { return max(0, bitsFor(values)-1) }
				fmt.Fprintf(w, `module bench;
  reg [31:0] r, d, t, p, l;
  net_routes m(.router(r[%d:0]), .dst(d[%d:0]), .tag(t[%d:0]), .in_port(p[%d:0]), .in_lane(l[%d:0]));
  task ask(input [31:0] a, b, c, e, f); begin
    r = a; d = b; t = c; p = e; l = f;
    #1 $display("%%0d %%b%%b", m.valid ? m.lane * %d + m.port : 9999, %s, m.ways);
  end endtask
  initial begin
`, top(l.Routers()), l.addressBits()-1, top(l.TagCount), top(l.ports), top(l.LaneCount), l.ports, loans)
				for _, d := range all {
					fmt.Fprintf(w, "ask(%d, %d, %d, %d, %d);\n", d.router, l.Addresses[d.dst], d.tag, d.port, d.lane)
				}
				_, err := io.WriteString(w, "end\nendmodule\n")
				return err
			},
		}, "iverilog -g2012 routes.sv bench.sv", "vvp a.out")
		if want := answers(all, l.outputs()); got != want {
			t.Errorf("the module answers\n%.300s\nand the routing\n%.300s", got, want)
		}
	})
}

func TestCRoutesEveryPacketAsTheRoutingDoes(t *testing.T) {
	eachRouting(t, func(t *testing.T, r route.Routing, l *Lookup) {
		all := decisions(r)
		got := output(t, map[string]func(io.Writer) error{
			"routes.h": func(w io.Writer) error { return l.WriteHeader(w, "net") },
			"main.c": func(w io.Writer) error {
				io.WriteString(w, "#include <stdio.h>\n#include \"routes.h\"\nstatic const unsigned asked[][5] = {")
				for _, d := range all {
					fmt.Fprintf(w, "{%d,%d,%d,%d,%d},\n", d.router, d.dst, d.tag, d.port, d.lane)
				}
				_, err := fmt.Fprintf(w, `};
#ifndef NET_LEASE_CAP
#define net_may_borrow(e, port, lane) 0
#endif
int main(void) {
  for (unsigned i = 0; i < sizeof asked / sizeof *asked; i++) {
    const uint32_t *e = net_entry(asked[i][0], net_address(asked[i][1]), asked[i][2], asked[i][3], asked[i][4]);
    printf("%%d ", net_lane(e) * NET_PORTS + net_port(e));
    for (int way = NET_LANES * NET_PORTS; way--;) putchar('0' + net_may_borrow(e, way %% NET_PORTS, way / NET_PORTS));
    for (int way = NET_LANES * NET_PORTS; way--;) putchar('0' + net_may_take(e, way %% NET_PORTS, way / NET_PORTS));
    puts("");
  }
}
`)
				return err
			},
		}, "gcc -std=c99 -pedantic -Wall -Wextra -Werror main.c", "./a.out")
		if want := answers(all, l.outputs()); got != want {
			t.Errorf("the header answers\n%.300s\nand the routing\n%.300s", got, want)
		}
	})
}

func imageOf(l *Lookup) string {
	var text strings.Builder
	l.WriteImage(&text)
	return text.String()
}

func readLookup(texts ...string) (*Lookup, []fabric.RouterID, error) {
	var memories []*Memory
	for _, text := range texts {
		m, err := ReadMemory("image", strings.NewReader(text))
		if err != nil {
			return nil, nil, err
		}
		memories = append(memories, m)
	}
	return ReadLookup(memories)
}

func TestLookupsReadBack(t *testing.T) {
	eachRouting(t, func(t *testing.T, r route.Routing, l *Lookup) {
		image := imageOf(l)
		var each []string
		for router := range l.Routers() {
			var text strings.Builder
			l.WriteRouterImage(&text, router)
			each = append(each, text.String())
		}
		for _, texts := range [][]string{{image}, each} {
			back, altered, err := readLookup(texts...)
			if err != nil || altered != nil {
				t.Fatalf("%d images do not read back: %v, %v", len(texts), altered, err)
			}
			sameAnswers := answers(decisions(back), l.outputs()) == answers(decisions(l), l.outputs())
			if !sameAnswers || route.DesignOf(back).IsHashed() != route.DesignOf(r).IsHashed() {
				t.Fatalf("%d images read back otherwise", len(texts))
			}
			if result := testenv.Must(verify.Routing(t.Context(), back, verify.Options{})); !result.Holds() {
				t.Errorf("read back, it is %s", result.Verdict)
			}
		}
		for _, texts := range [][]string{
			each[1:],
			each[:len(each)-1],
			append(each, each[1]),
			{image[:len(image)/2]},
			{strings.Replace(image, `"classes":`, `"classes":1`, 1)},
		} {
			if _, _, err := readLookup(texts...); err == nil {
				t.Errorf("%d images that are not the whole are taken", len(texts))
			}
		}
	})
}

func TestAFlippedBitOfALookupIsNoticed(t *testing.T) {
	eachRouting(t, func(t *testing.T, r route.Routing, l *Lookup) {
		random := rand.New(rand.NewPCG(1, 0))
		image := imageOf(l)
		changed := 0
		for range 20 {
			router, bit := random.IntN(l.Routers()), random.IntN(l.wordBits())
			word := l.word(router, random.IntN(l.words()))
			word[bit/64] ^= 1 << (bit % 64)
			dump := withoutComments(imageOf(l))
			word[bit/64] ^= 1 << (bit % 64)
			back, altered, err := readLookup(image, dump)
			if err != nil || !slices.Equal(altered, []fabric.RouterID{fabric.RouterID(router)}) {
				t.Fatalf("router %d has changed, not %v: %v", router, altered, err)
			}
			_, count, _ := back.Differences(route.DesignOf(r), 1)
			changed += min(1, count)
			if count == 0 && !testenv.Must(verify.Routing(t.Context(), back, verify.Options{})).Holds() {
				t.Error("the verdict has changed, and no decision")
			}
		}
		if changed == 0 {
			t.Error("no flip has changed a decision")
		}
	})
}

func TestAHyperXGrowsWithItsDimensions(t *testing.T) {
	for _, side := range []int{4, 8} {
		l := testenv.Must(Compile(route.DesignOf(routed(fmt.Sprintf("hyperx:%dx%[1]d", side), "brinr", 2, 0)), nil))
		if l.entries() != 2*side+2 || l.Classes > 3 {
			t.Errorf("side %d: %d classes of %d entries", side, l.Classes, l.entries())
		}
	}
}

func TestAPortMapMovesThePorts(t *testing.T) {
	r := routed("ring:3", "shortest", 1, 0)
	const rows = "router,port,neighbour\nsw-0,7,sw-1\n0,5,2\n1,0,0\n1,1,2\n2,1,1\n"
	rewiring := testenv.Must(ReadRewiring("map", strings.NewReader(rows+"2,2,0\n"), r.Fabric()))
	l := testenv.Must(Compile(route.DesignOf(r), rewiring))
	hop := l.Next(nil, 0, route.AtTerminal(0), route.Header{Dest: 1})[0]
	if c := l.Network.Channels()[hop.Channel]; c.FromPort != 7 || c.To != 1 || l.Network.Terminals()[1].Port != 2 {
		t.Errorf("the packet leaves by %+v", c)
	}
	for more, want := range map[string]string{
		"":           `no port of router "sw-2" leads to router "sw-0"`,
		"2,1,0\n":    "map:7: port 1",
		"2,2,sw-9\n": `map:7: "sw-9" is no router`,
	} {
		_, err := ReadRewiring("map", strings.NewReader(rows+more), r.Fabric())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: %v, want %s", more, err, want)
		}
	}
}
