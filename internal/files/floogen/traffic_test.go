package floogen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

func underTraffic(t *testing.T, text string) *route.Design {
	t.Helper()
	network, routes := mustLoad(t, text)
	design, err := network.Traffic(t.Context(), nil, network.ByMessage(routes))
	if err != nil {
		t.Fatal(err)
	}
	return design
}

func messageOf(d *route.Design, h route.Header) route.Message {
	return d.Messages.Kinds[d.Messages.Kind(h)]
}

func hostNamed(d *route.Design, name string) fabric.TerminalID {
	return fabric.TerminalID(slices.IndexFunc(d.Fabric().Hosts(), func(h fabric.Terminal) bool { return h.Name == name }))
}

// exchanges lists each request from one host to another, with its class, and then the same of its responses.
func exchanges(d *route.Design, src, dst string) string {
	var all []string
	for _, h := range d.Headers(nil, hostNamed(d, src), hostNamed(d, dst)) {
		text := fmt.Sprint(messageOf(d, h).Name, "/", messageOf(d, h).Class)
		for _, batch := range d.Messages.Causes(nil, h) {
			for _, response := range batch.Headers {
				m := messageOf(d, response)
				text += fmt.Sprint(" ", m.Name, "/", m.Class, " to ", d.Fabric().Hosts()[response.Dest].Name)
			}
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func TestChannelsHaveTheirPlanes(t *testing.T) {
	const narrowOnes = "narrow_aw/req narrow_b/rsp to cpu, narrow_ar/req narrow_r/rsp to cpu"
	cases := []struct{ decoupling, src, dst, want string }{
		{"None", "cpu", "tile_0_0", narrowOnes},
		{"None", "cpu", "io", narrowOnes},
		{"None", "cpu", "ram", ""},
		{"None", "tile_0_0", "cpu", ""},
		{"None", "io", "tile_0_0", ""},
		{"None", "tile_0_1", "ram", "wide_aw/wide wide_b/rsp to tile_0_1, wide_ar/req wide_r/wide to tile_0_1"},
		{"Vc", "tile_0_1", "ram", "wide_aw/write wide_b/rsp to tile_0_1, wide_ar/req wide_r/read to tile_0_1"},
		{"Phys", "tile_0_1", "ram", "wide_aw/wide_write wide_b/rsp to tile_0_1, wide_ar/req wide_r/wide_read to tile_0_1"},
	}
	for _, c := range cases {
		d := underTraffic(t, edited(t, sample(t, "boundary.yml"), "Phys", c.decoupling))
		if got := exchanges(d, c.src, c.dst); got != c.want {
			t.Errorf("%s, %s to %s:\n got %s\nwant %s", c.decoupling, c.src, c.dst, got, c.want)
		}
	}

	if got, want := exchanges(underTraffic(t, pair), "a", "b"), "aw/req b/rsp to a, ar/req r/rsp to a"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLanesOfTheWideLinkShareASendQueue(t *testing.T) {
	d := underTraffic(t, edited(t, sample(t, "boundary.yml"), "Phys", "Vc"))
	var queued []string
	for _, m := range d.Messages.Kinds {
		if m.Queue == "wide" {
			queued = append(queued, m.Name)
		}
	}
	if !slices.Equal(queued, []string{"wide_aw", "wide_r"}) {
		t.Errorf("the queue has %v", queued)
	}
}

func TestMirroredResponsesRetraceTheirRequests(t *testing.T) {
	d := underTraffic(t, edited(t, sample(t, "boundary.yml"), ": XY", ": XY_MIRRORED"))
	src, dst := hostNamed(d, "tile_0_0"), hostNamed(d, "tile_1_1")
	requests := d.Headers(nil, src, dst)
	if len(requests) != 4 {
		t.Fatalf("%d requests", len(requests))
	}
	for _, request := range requests {
		response := d.Messages.Causes(nil, request)[0].Headers
		got := trace(d, src, request) + "; " + trace(d, dst, response[0])
		const want = "tile_0_0 to tile_1_1: r_0_0@1 r_1_0@0 r_1_1@4 tile_1_1; " +
			"tile_1_1 to tile_0_0: r_1_1@2 r_1_0@3 r_0_0@4 tile_0_0"
		if got != want || len(response) != 1 {
			t.Errorf("%s: %s", messageOf(d, request).Name, got)
		}
	}
}

func TestCollectivesAreAGap(t *testing.T) {
	cases := map[string]string{
		"en_barrier: true":                      "en_barrier",
		"en_wide_reduction: [Add]":              "en_wide_reduction",
		"en_narrow_reduction: {ops: [Add]}":     "en_narrow_reduction",
		"en_wide_multicast: true":               "en_wide_multicast",
		"en_barrier: false, en_wide_reduction:": "",
	}
	for settings, key := range cases {
		d := underTraffic(t, edited(t, sample(t, "boundary.yml"), "Phys", "Phys, collective: {"+settings+" }",
			"base: 0,", "base: 0, en_collective: true,"))
		gap := slices.IndexFunc(d.Scope.Caveats, route.Caveat.WithholdsProof)
		if (gap >= 0) != (key != "") || gap >= 0 && !strings.Contains(d.Scope.Caveats[gap].Missing, ":4 has "+key+",") {
			t.Errorf("%s: %v", settings, d.Scope.Caveats)
		}
		hasMulticast := strings.Contains(exchanges(d, "tile_0_0", "tile_1_1"), "wide_aw_multicast/wide_write wide_b/rsp")
		if hasMulticast != (key == "en_wide_multicast") {
			t.Errorf("%s: multicast is %v", settings, hasMulticast)
		}
	}
}

func TestTooManyRequestsAreRefusedBeforeTheyAreFollowed(t *testing.T) {
	const all = "[[0, 44], [0, 44]]"
	network, routes := mustLoad(t, `network_type: axi
routing: {route_algo: XY}
protocols: [{name: p, protocol: AXI4}]
endpoints: [{name: t, array: [45, 45], mgr_port_protocol: [p], sbr_port_protocol: [p]}]
routers: [{name: r, array: [45, 45], degree: 5}]
connections: [{src: t, dst: r, dst_dir: Eject, src_range: `+all+`, dst_range: `+all+`}]`)
	_, err := network.Traffic(t.Context(), nil, network.ByMessage(routes))
	if err == nil || !strings.Contains(err.Error(), "its managers' requests are more than the limit") {
		t.Errorf("got %v", err)
	}
}
