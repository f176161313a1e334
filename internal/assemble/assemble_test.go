package assemble

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

var (
	subnet      = sample("infiniband", "triangle-multicast")
	subnetAlone = sample("infiniband", "triangle-multicast", "ibnetdiscover.txt")
	trees       = sample("infiniband", "triangle-multicast", "opensm.mcfdbs")
	capture     = sample("ethernet", "clos4x2-healthy")
	anynet      = sample("networks", "square.anynet")
	table       = sample("formats", "table-v2.json")
)

func sample(path ...string) string { return testenv.Path(append([]string{"testdata"}, path...)...) }

// directHops are next hops for testenv.Triangle.
func directHops(t *testing.T) string {
	return testenv.File(t, "hops.csv", "router,destination,next\na,b,b\na,c,c\nb,a,a\nb,c,c\nc,a,a\nc,b,b\n")
}

// idleScript routes nothing, which is enough where only the scope matters.
func idleScript(t *testing.T) string {
	return testenv.File(t, "idle.star", "def route(at, dst, packet): return []\n")
}

func tryLoad(t *testing.T, opt files.Options, paths ...string) (*Design, error) {
	return Loader{Reader: files.Reader{Options: opt}}.Load(t.Context(), paths)
}

func load(t *testing.T, opt files.Options, paths ...string) *Design {
	t.Helper()
	d, err := tryLoad(t, opt, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}

func assumes(scope route.Scope, text string) bool {
	return strings.Contains(strings.Join(scope.Assumptions(), "\n"), text)
}

func TestOptionsThatCannotBeMetAreRefused(t *testing.T) {
	for _, c := range []struct {
		opt     files.Options
		path    string
		message string
	}{
		{opt: files.Options{Routing: "dor"}, path: "mesh:3x3", message: "none are computed here"},
		{opt: files.Options{OFC: "static"}, path: table, message: "no credits are reserved here"},
		{opt: files.Options{OFC: "some"}, path: table, message: "OFC is off, static, dynamic or leased"},
		{opt: files.Options{Buffer: 8}, path: table, message: "describe the hardware of an OFC plan"},
		{opt: files.Options{Routing: "dor"}, path: table, message: "this one has its own"},
		{opt: files.Options{Routing: "dor"}, path: capture, message: "a capture has its own"},
		{opt: files.Options{Settle: "shortest"}, path: subnet, message: "only Ethernet captures take"},
		{opt: files.Options{SL: new(1)}, path: capture, message: "…: only InfiniBand dumps take"},
		{opt: files.Options{SwitchLIDs: true}, path: table, message: "needs switches that have LIDs"},
		{opt: files.Options{Roots: []string{"a"}}, path: subnet, message: "up-down"},
		{opt: files.Options{AdaptiveRouting: "min-hop"}, path: subnetAlone, message: "needs forwarding tables"},
		{opt: files.Options{Fail: []string{"nowhere"}}, path: anynet, message: "nowhere"},
	} {
		_, err := tryLoad(t, c.opt, c.path)
		wantError(t, err, c.message)
	}
}

func TestTheOptionsOfEvidenceNeedNotAllApply(t *testing.T) {
	opt := files.Options{Routing: "dor", SL: new(1), Fail: []string{"nowhere"}}
	loader := Loader{Reader: files.Reader{Options: opt, Recalled: true}}
	if _, err := loader.Load(t.Context(), []string{table}); err != nil {
		t.Error(err)
	}
}

func TestSomeNetworksRouteByThemselves(t *testing.T) {
	if d := load(t, files.Options{}, anynet); d.Algorithm != "BookSim" || !assumes(d.Scope(), "least-latency") {
		t.Errorf("an anynet file has the algorithm %q, and assumes %q", d.Algorithm, d.Scope().Assumptions())
	}
	if d := load(t, files.Options{}, capture); d.Routes == nil || d.Algorithm != "" || d.Settles != "shortest" {
		t.Errorf("a capture has the algorithm %q, and settles as %q", d.Algorithm, d.Settles)
	}
}

func TestTheScopeIsTheSameWithAndWithoutRoutes(t *testing.T) {
	opt := files.Options{Fail: []string{"a-b"}}
	const failed = "these have failed"

	alone := load(t, opt, testenv.Triangle(t))
	if alone.Routes != nil || !assumes(alone.Scope(), failed) {
		t.Errorf("a topology assumes %q", alone.Scope().Assumptions())
	}
	routed := load(t, opt, testenv.Triangle(t), directHops(t))
	if !assumes(routed.Routes.Scope, failed) {
		t.Errorf("its routes assume %q", routed.Routes.Scope.Assumptions())
	}
}

func TestFurtherDamageLeavesTheDesignAsItWas(t *testing.T) {
	for _, path := range []string{subnet, capture, anynet, table} {
		d := load(t, files.Options{}, path)
		channels := len(d.Network().Channels())
		assumptions := d.Scope().Assumptions()

		left, err := d.Under(t.Context(), d.Network().Cable(0))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if got := len(left.Network().Channels()); got != channels-2 {
			t.Errorf("%s: %d of %d channels are left", path, got, channels)
		}
		if len(left.Whole().Channels()) != channels || !slices.Equal(d.Scope().Assumptions(), assumptions) {
			t.Errorf("%s: the whole has changed", path)
		}
	}
}

func TestTreesBesideAScriptAreAGap(t *testing.T) {
	d := load(t, files.Options{}, subnetAlone, trees, idleScript(t))
	isGap := func(c route.Caveat) bool { return c.Proof && strings.Contains(c.Missing, "multicast tables") }
	if !slices.ContainsFunc(d.Scope().Caveats, isGap) {
		t.Errorf("got the assumptions %q", d.Scope().Assumptions())
	}
}

func TestAScriptTakesNoPlan(t *testing.T) {
	_, err := tryLoad(t, files.Options{OFC: "leased"}, "ring:4", idleScript(t))
	wantError(t, err, route.ErrNoMeshes.Error())
	load(t, files.Options{OFC: "off"}, "ring:4", idleScript(t))
}

func TestMulticastCanBeLeftOutAfterwards(t *testing.T) {
	d := load(t, files.Options{}, subnet)
	unicast, err := d.WithoutMulticast(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if unicast.Routes.HasGroups() || unicast.HasTrees() {
		t.Error("the groups are still there")
	}
	if !d.HasUnaskedGroups() || !d.EvidenceOptions().Multicast {
		t.Error("the design has lost its groups")
	}
}

func TestHeldFlowsApplyToLaterRoutes(t *testing.T) {
	flows := testenv.File(t, "flows.csv", "src,dst,class\na,b,data\n")
	d, err := Loader{HoldFlows: true}.Load(t.Context(), []string{testenv.Triangle(t), flows})
	if err != nil || !d.HasFlows() {
		t.Fatalf("the flows are not held: %v", err)
	}
	narrowed, _, err := d.Narrowed(t.Context(), emptyTables(d.Network()))
	if err != nil || !narrowed.Scope.OmitsPairs() {
		t.Errorf("the traffic is not narrowed: %v", err)
	}
}

func TestAReplacementIsOnTheOldNetwork(t *testing.T) {
	hops := directHops(t)
	old := load(t, files.Options{}, testenv.Triangle(t), hops)
	for _, paths := range [][]string{{hops}, {testenv.Triangle(t), hops}} {
		other, err := old.Replacement(t.Context(), paths)
		if err != nil {
			t.Fatal(err)
		}
		if other.Network() != old.Network() {
			t.Errorf("%v are on a network of their own", paths)
		}
	}
}

func TestAReplacementKeepsTheTreesAndItsOwnGaps(t *testing.T) {
	old := load(t, files.Options{}, subnet)
	tables := sample("infiniband", "triangle-multicast", "opensm.fdbs")
	other, err := old.Replacement(t.Context(), []string{tables})
	if err != nil {
		t.Fatal(err)
	}
	if !other.Routes.HasGroups() || !slices.Equal(other.Scope().Assumptions(), old.Scope().Assumptions()) {
		t.Errorf("the same tables assume %q, and not %q", other.Scope().Assumptions(), old.Scope().Assumptions())
	}
}

func TestWhatCannotReplaceRoutesIsRefused(t *testing.T) {
	triangle := []string{testenv.Triangle(t), directHops(t)}
	lfts := sample("infiniband", "ring6-updn", "opensm-lfts.dump")
	for _, c := range []struct {
		old, replacement []string
		message          string
	}{
		{old: []string{capture}, replacement: triangle, message: "the order in which Ethernet routes change"},
		{old: triangle, replacement: []string{capture}, message: "the order in which Ethernet routes change"},
		{old: triangle, replacement: []string{lfts}, message: "tables for OpenSM need the dumps of the subnet"},
		{old: triangle, replacement: []string{anynet}, message: "is not for the same network"},
		{old: triangle, replacement: triangle[:1], message: "no routes are there"},
	} {
		_, err := load(t, files.Options{}, c.old...).Replacement(t.Context(), c.replacement)
		wantError(t, err, c.message)
	}
}
