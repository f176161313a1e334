package floogen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// edited replaces the first of each old text by the new one after it.
func edited(t *testing.T, text string, oldAndNew ...string) string {
	t.Helper()
	for pair := range slices.Chunk(oldAndNew, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the sample has no %q", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func load(ctx context.Context, text string) (*Network, *route.Design, error) {
	network, err := Read("noc.yml", strings.NewReader(text))
	if err != nil {
		return nil, nil, err
	}
	routes, err := network.Routes(ctx)
	return network, routes, err
}

func mustLoad(t *testing.T, text string) (*Network, *route.Design) {
	t.Helper()
	network, routes, err := load(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return network, routes
}

// trace writes each router of a packet's way with the port that it leaves by, and then where the packet ends.
func trace(routes route.Routing, src fabric.TerminalID, h route.Header) string {
	f := routes.Fabric()
	text := fmt.Sprintf("%s to %s:", f.Hosts()[src].Name, f.Hosts()[h.Dest].Name)
	hop := route.AtTerminal(src)
	for seen := map[route.Hop]bool{}; !seen[hop]; {
		seen[hop] = true
		at := hop.Router(f)
		text += " " + f.Routers()[at].Name
		next := routes.Next(nil, at, hop, h)
		if len(next) == 0 {
			return text + " stuck"
		}
		hop = next[0]
		if hop.Channel == fabric.NoChannel {
			host := f.Hosts()[hop.Terminal]
			return text + fmt.Sprintf("@%d %s", host.Port, host.Name)
		}
		text += fmt.Sprintf("@%d", f.Channels()[hop.Channel].FromPort)
	}
	return text + " loops"
}

func traceAll(routes route.Routing) []string {
	var traces []string
	hosts := fabric.TerminalID(len(routes.Fabric().Hosts()))
	for src := range hosts {
		for dst := range hosts {
			if src == dst {
				continue
			}
			for _, h := range routes.Headers(nil, src, dst) {
				traces = append(traces, trace(routes, src, h))
			}
		}
	}
	return traces
}

// The files of routes follow the wires, tables and coordinates that floogen generated for the samples.
func TestRoutesAreThoseOfFloogen(t *testing.T) {
	samples := map[string][]string{
		"ties":     {"ID", "SRC"},
		"tree":     {"ID", "SRC"},
		"boundary": {"XY", "YX", "YX_MIRRORED"},
	}
	for name, algorithms := range samples {
		for _, algorithm := range algorithms {
			t.Run(name+"-"+algorithm, func(t *testing.T) {
				_, routes := mustLoad(t, edited(t, sample(t, name+".yml"), ": "+algorithms[0], ": "+algorithm))
				got := traceAll(routes)
				want := strings.Split(strings.TrimSpace(sample(t, name+"-"+algorithm+".routes")), "\n")
				if len(got) != len(want) {
					t.Fatalf("%d routes, want %d", len(got), len(want))
				}
				for i := range got {
					if got[i] != want[i] {
						t.Errorf("got  %s\nwant %s", got[i], want[i])
					}
				}
				if slices.ContainsFunc(routes.Scope.Caveats, route.Caveat.WithholdsProof) {
					t.Errorf("gaps: %v", routes.Scope.Caveats)
				}
			})
		}
	}
}

// pair is the least of networks, for a test to edit.
const pair = `network_type: axi
routing: {route_algo: ID}
protocols:
  - {name: in, protocol: AXI4}
  - {name: out, protocol: AXI4}
endpoints:
  - {name: a, addr_range: {base: 0, size: 16}, mgr_port_protocol: [in], sbr_port_protocol: [out]}
  - {name: b, addr_range: {base: 16, size: 16}, mgr_port_protocol: [in], sbr_port_protocol: [out]}
routers:
  - {name: left}
  - {name: right}
connections:
  - {src: left, dst: right}
  - {src: a, dst: left}
  - {src: b, dst: right}
`

// With either fault, the generated RTL hangs on its first read.
func TestMisgeneratedHardwareIsAGap(t *testing.T) {
	const trunk = "  - {src: left, dst: right}\n"
	cases := map[string]string{
		"noc.yml:13 makes floogen wire port 0 of left out to a but in from right": edited(t, pair, trunk, "") + trunk,
		"noc.yml:10 gives left a port 2, and with 2 endpoints floogen's tables hold none above 1": edited(t, pair,
			"name: left", "name: left, degree: 3", "dst: left", "dst: left, dst_dir: 2"),
	}
	for want, text := range cases {
		_, routes := mustLoad(t, text)
		gaps := routes.Scope.Caveats
		if len(gaps) != 1 || gaps[0].Missing != want || !gaps[0].WithholdsProof() {
			t.Errorf("got %v, want the gap %q", gaps, want)
		}
	}

	withPorts := edited(t, pair, trunk, "") + "  - {src: left, src_dir: 1, dst: right, dst_dir: 1}\n"
	if _, routes := mustLoad(t, withPorts); routes.Scope.Caveats != nil {
		t.Errorf("with stated ports: %v", routes.Scope.Caveats)
	}
}

func TestRouterBeyondTheEndpointsWrapsRound(t *testing.T) {
	// Without io, x has two bits, and the far routers at x = 5 count as those at x = 1.
	text := edited(t, sample(t, "boundary.yml"), "dst: far, dst_idx: [0, 1], dst_dir: Eject",
		"dst: r, dst_idx: [0, 1], dst_dir: North")
	_, routes := mustLoad(t, text)
	order := routes.Routing.(*dimensionOrder)
	if got, want := order.routers[4], order.routers[0]; got != want {
		t.Errorf("far_0_0 is at %v, want %v", got, want)
	}
}

func TestSearchesEndWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, algorithm := range []string{"ID", "SRC"} {
		if _, _, err := load(ctx, edited(t, pair, "ID", algorithm)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", algorithm, err)
		}
	}
}
