package netfile_test

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func sample(t testing.TB, name string) string {
	text, err := os.ReadFile(testenv.Path("testdata", "networks", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func topologyOf(t testing.TB, dot string) *netfile.Topology {
	t.Helper()
	topology, err := netfile.ReadDOT("net.dot", strings.NewReader(dot))
	if err != nil {
		t.Fatal(err)
	}
	return topology
}

func readNextHops(topology *netfile.Topology, text string) (route.Routing, error) {
	read := func(read func(string, io.Reader) error) error { return read("f", strings.NewReader(text)) }
	return netfile.ReadNextHops([]netfile.File{{Head: []byte(text), Read: read}}, topology)
}

func hostNamed(t testing.TB, f *fabric.Fabric, name string) fabric.TerminalID {
	t.Helper()
	host := slices.IndexFunc(f.Terminals(), func(terminal fabric.Terminal) bool { return terminal.Name == name })
	if host < 0 {
		t.Fatalf("there is no host %q", name)
	}
	return fabric.TerminalID(host)
}

func wantError(t testing.TB, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got the error %v, want %s", input, err, want)
	}
}

// ringRouting reads next hops or paths for ring.dot, and then any flows.
func ringRouting(t testing.TB, routes, flows string) (route.Routing, error) {
	ring := topologyOf(t, sample(t, "ring.dot"))

	var routing route.Routing
	var err error
	if netfile.IsPaths([]byte(routes)) {
		routing, err = netfile.ReadPaths("f", strings.NewReader(routes), ring)
	} else {
		routing, err = readNextHops(ring, routes)
	}
	if err != nil || flows == "" {
		return routing, err
	}

	network := traffic.Routed(route.DesignOf(routing))
	options := netfile.FlowOptions{Whole: routing.Fabric()}
	return netfile.ReadFlows(t.Context(), "flows", strings.NewReader(flows), network, options)
}

func judge(t *testing.T, routing route.Routing) *verify.Result {
	r, err := verify.Routing(t.Context(), routing, verify.Options{Certificate: true})
	if err == nil && r.Certificate != nil {
		err = check.Routing(t.Context(), r.Certificate, routing)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}
