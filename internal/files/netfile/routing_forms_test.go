package netfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/route"
)

// These tests read every form of a next hop and of a path that docs/formats/networks.md shows.

const (
	oneCable = "graph { a -- b; a -- c; c -- b }"
	// twoCables has two cables from a to b, and a name with a space.
	twoCables  = `graph { a:1 -- b:1; a:2 -- b:2; a:3 -- c:1; c:2 -- b:3; a:4 -- "far d":1 }`
	namedPorts = `graph { a:swp1 -- b:swp1; a:swp2 -- b:swp2; a:"up link" -- c:swp1; c:swp2 -- b:swp3 }`
	threeHosts = `graph { cpu [type=host]; gpu [type=host]; disk [type=host]
		x:1 -- y:1; x:2 -- z:1; x:4 -- z:3; z:2 -- y:2; cpu -- x:3; gpu -- y:3; disk -- y:4 }`
)

// firstHops spells the outputs that a packet has at its source, each as port:lane.
func firstHops(t testing.TB, r route.Routing, from, to string) string {
	t.Helper()
	f := r.Fabric()
	src := hostNamed(t, f, from)
	var outputs []string
	for _, h := range r.Headers(nil, src, hostNamed(t, f, to)) {
		for _, hop := range r.Next(nil, f.Terminals()[src].Router, route.AtTerminal(src), h) {
			outputs = append(outputs, fmt.Sprintf("%d:%d", f.Channels()[hop.Channel].FromPort, hop.Lane))
		}
	}
	slices.Sort(outputs)
	return strings.Join(outputs, " ")
}

func TestEveryFormOfAnOutput(t *testing.T) {
	for _, tc := range []struct{ network, next, want string }{
		{twoCables, "c", "3:0"},
		{twoCables, "c:1", "3:1"},
		{twoCables, "b@2", "2:0"},
		{twoCables, "b@2:3", "2:3"},
		{oneCable, "b c", "1:0 2:0"},
		{oneCable, "b:1 c:0", "1:1 2:0"},
		{twoCables, "b@2 c", "2:0 3:0"},
		{twoCables, "c b@2", "2:0 3:0"},
		{twoCables, "b@2 c:1", "2:0 3:1"},
		{twoCables, "b@1:1 b@2", "1:1 2:0"},
		{twoCables, `"b@2, c"`, "2:0 3:0"},
		{twoCables, "b@2|c", "2:0 3:0"},
		{twoCables, "far d", "4:0"},
		{twoCables, "far d@4:1", "4:1"},
		{twoCables, "far d:1 | b@2", "2:0 4:1"},
		{twoCables, "b@2 # the spare", "2:0"},
		{namedPorts, "b@swp2", "2:0"},
		{namedPorts, "b@swp2 c", "2:0 3:0"},
		{namedPorts, "b@swp2:1 c:2", "2:1 3:2"},
		{namedPorts, "c@up link", "3:0"},
		{namedPorts, "c@up link|b@swp1", "1:0 3:0"},
	} {
		routing, err := readNextHops(topologyOf(t, tc.network), "router,destination,next\na,b,"+tc.next+"\n")
		if err != nil {
			t.Errorf("%s: %v", tc.next, err)
		} else if got := firstHops(t, routing, "a", "b"); got != tc.want {
			t.Errorf("%s: got the outputs %s, want %s", tc.next, got, tc.want)
		}
	}
}

func TestEveryColumnOfNextHops(t *testing.T) {
	for text, want := range map[string]string{
		"router,destination,out_port\na,b,2\n":                           "2:0",
		"router,destination,out_port\na,b,2:1 3\n":                       "2:1 3:0",
		"router,destination,next,out_lane\na,b,b@2 c:2,1\n":              "2:1 3:2",
		"router,destination,next\na,*,c\n":                               "3:0",
		"router,destination,next\na,*,c\na,b,b@2\n":                      "2:0",
		"router,destination,from,next\na,b,,c\na,b,local,b@1\na,b,c,c\n": "1:0",
		"router,destination,in_port,next\na,b,,c\na,b,3,b@1\n":           "3:0",
		"router,destination,in_lane,next\na,b,,c:1\na,b,0,b@1\n":         "1:0",
		"router,destination,next,choice\na,b,b@2 c,hash\n":               "2:0 3:0",
	} {
		routing, err := readNextHops(topologyOf(t, twoCables), text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := firstHops(t, routing, "a", "b"); got != want {
			t.Errorf("%q: got the outputs %s, want %s", text, got, want)
		}
	}
}

func TestAPortIsNeitherGuessedNorDropped(t *testing.T) {
	_, err := readNextHops(topologyOf(t, twoCables), "router,destination,next\na,b,b\n")
	wantError(t, "no port", err, `f:2: several cables lead from "a" to "b"`)
	for _, text := range []string{"router,destination,next\na,a,local@2\n", "router,destination,out_port\na,b,1@2\n"} {
		_, err := readNextHops(topologyOf(t, twoCables), text)
		wantError(t, text, err, "f:2: only a neighbour's name takes @port")
	}
}

func TestEveryFormOfAPath(t *testing.T) {
	for text, want := range map[string]string{
		"src,dst,path\ncpu,gpu,x y\n":                    "1:0",
		"src,dst,path\ncpu,gpu,x y:1\n":                  "1:1",
		"src,dst,path\ncpu,gpu,x z@4:1 y\n":              "4:1",
		"src,dst,path\ncpu,gpu,cpu x z@2 y gpu\n":        "2:0",
		"src,dst,path\ncpu,gpu,cpu x y gpu@3\n":          "1:0",
		"src,dst,path\ncpu,gpu,x -> z@2 -> y\n":          "2:0",
		"src,dst,path\ncpu,gpu,x | z@2 | y\n":            "2:0",
		"src,dst,path,lane\ncpu,gpu,x y,2\n":             "1:2",
		"src,dst,path\ncpu,gpu,x y\ncpu,gpu,x z@2:1 y\n": "1:0 2:1",
	} {
		routing, err := netfile.ReadPaths("f", strings.NewReader(text), topologyOf(t, threeHosts))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := firstHops(t, routing, "cpu", "gpu"); got != want {
			t.Errorf("%q: got the outputs %s, want %s", text, got, want)
		}
	}
}

func TestEveryNameInAPathCounts(t *testing.T) {
	for row, want := range map[string]string{
		"cpu,disk,cpu x y gpu":  `f:2: the path ends at the host "gpu", and its dst is "disk"`,
		"disk,cpu,gpu y x cpu":  `f:2: the path starts at the host "gpu", and its src is "disk"`,
		"cpu,y,cpu x y gpu":     `f:2: the path ends at the host "gpu", and its dst is "y"`,
		"cpu,gpu,cpu x y gpu@4": `f:2: the host "gpu" is not at port 4 of its router`,
		"cpu,gpu,x@2 y":         `f:2: no step leads to "x", the first name`,
		"cpu,gpu,x y disk y":    `f:2: the host "disk" stands inside the path`,
	} {
		_, err := netfile.ReadPaths("f", strings.NewReader("src,dst,path\n"+row+"\n"), topologyOf(t, threeHosts))
		wantError(t, row, err, want)
	}
}
