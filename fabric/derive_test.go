package fabric_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
)

// derived lists a fabric of each kind that can be made from f, a full mesh of four routers with a host each.
func derived(f *fabric.Fabric) map[string]*fabric.Fabric {
	rebuilt := testenv.Must(fabric.New(slices.Clone(f.Routers()), slices.Clone(f.Channels()), f.Terminals()))
	return map[string]*fabric.Fabric{
		"a failed cable":  testenv.Must(f.Damaged(f.Cable(0))),
		"a failed router": testenv.Must(f.Damaged(fabric.Damage{Routers: []fabric.RouterID{0}})),
		"other hosts":     testenv.Must(f.WithHosts(2)),
		"a host aside":    testenv.Must(f.Aside([]fabric.TerminalID{1})),
		"a grid":          testenv.Must(f.WithGrid(fabric.Grid{Dimensions: []int{2, 2}})),
		"port names":      f.WithPortNames([][]string{{"", "swp1"}}),
		"fewer switches":  f.WithSwitches(3),
		"rebuilt":         rebuilt.WithTechnologyOf(f),
	}
}

func TestDerivedFabricsKeepTheTechnology(t *testing.T) {
	plain := testenv.Must(fabric.FullMesh(4, 1))
	for _, origin := range []struct {
		fabric     *fabric.Fabric
		technology fabric.Technology
		hasLIDs    bool
	}{
		{fabric: plain, technology: fabric.Custom},
		{fabric: plain.WithTechnology(fabric.Ethernet), technology: fabric.Ethernet},
		{fabric: plain.WithTechnology(fabric.InfiniBand), technology: fabric.InfiniBand},
		{fabric: plain.WithLIDs(), technology: fabric.InfiniBand, hasLIDs: true},
		{fabric: plain.WithLIDs().WithTechnology(fabric.InfiniBand), technology: fabric.InfiniBand, hasLIDs: true},
		{fabric: plain.WithLIDs().WithTechnology(fabric.Ethernet), technology: fabric.Ethernet},
	} {
		for name, f := range derived(origin.fabric) {
			if f.Technology() != origin.technology || f.HasLIDs() != origin.hasLIDs {
				t.Errorf("%q with %s is %q, and has LIDs: %v", origin.technology, name, f.Technology(), f.HasLIDs())
			}
		}
	}
}

func TestAGUIDIsOnlyAName(t *testing.T) {
	node := fabric.Terminal{Name: "Mellanox Technologies Aggregation Node", Port: 1, GUID: 2}
	f := testenv.Must(fabric.New([]fabric.Router{{Name: "a", GUID: 1}}, nil, []fabric.Terminal{node}))
	if f.Technology() != fabric.Custom || f.HasLIDs() || f.IsAggregationNode(node) {
		t.Errorf("GUIDs made the fabric %q", f.Technology())
	}

	subnet := f.WithLIDs()
	if !subnet.IsAggregationNode(node) {
		t.Error("a subnet does not know its aggregation node")
	}
	node.Port = 0
	if subnet.IsAggregationNode(node) {
		t.Error("a switch's own port counts as an aggregation node")
	}
}

func TestDerivedFabricsKeepGridAndNames(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(4, 1)).WithPortNames([][]string{{"", "swp1"}}).WithSwitches(3)
	f = testenv.Must(f.WithGrid(fabric.Grid{Dimensions: []int{2, 2}}))
	f = testenv.Must(f.Damaged(f.Cable(1)))

	if f.Grid().Size() != 4 || f.Switches() != 3 {
		t.Errorf("the grid is %v, with %d switches", f.Grid(), f.Switches())
	}
	texts := []string{f.PortText(0, 1), f.PortText(0, 2), f.PortText(1, 0)}
	if !slices.Equal(texts, []string{"swp1", "2", "0"}) {
		t.Errorf("the ports are called %q", texts)
	}
	if !f.IsCable(fabric.Channel{From: 0, To: 2}) || f.IsCable(fabric.Channel{From: 3, To: 0}) {
		t.Error("a cable must join two real switches")
	}
}

func TestDamageRemovesOnlyWhatFailed(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(4, 1))
	for _, c := range []struct {
		name            string
		damage          fabric.Damage
		channels, hosts int
	}{
		{name: "a direction", damage: f.Direction(0), channels: 11, hosts: 4},
		{name: "two cables", damage: f.Cable(0, 1), channels: 8, hosts: 4},
		{name: "a cable twice", damage: f.Cable(0).With(f.Cable(f.Reverse(0))), channels: 10, hosts: 4},
		{name: "a router", damage: fabric.Damage{Routers: []fabric.RouterID{0}}, channels: 6, hosts: 3},
	} {
		left := testenv.Must(f.Damaged(c.damage))
		left = testenv.Must(left.Damaged(c.damage)) // it means the same in what is left
		if len(left.Channels()) != c.channels || len(left.Hosts()) != c.hosts || len(left.Routers()) != 4 {
			t.Errorf("%s leaves %d channels and %d hosts", c.name, len(left.Channels()), len(left.Hosts()))
		}
		if out, _ := left.AtPort(0, 1); out != fabric.NoChannel {
			t.Errorf("%s leaves the channel from 0 to 1", c.name)
		}
		if left.IsDead(0) != (c.damage.Routers != nil) {
			t.Errorf("with %s, router 0 is dead: %v", c.name, left.IsDead(0))
		}
	}
}

func TestAHostSetAsideKeepsItsPlaceAndAddress(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(3, 1))
	host := f.Hosts()[0]
	with := testenv.Must(f.Aside([]fabric.TerminalID{0}))

	same := with.Same(host)
	if len(with.Hosts()) != 2 || same != 2 || with.Owner(host.Address) != same || !with.Terminals()[same].Internal {
		t.Errorf("the terminals are %v", with.Terminals())
	}
}

func TestOtherHostsFollowTheCables(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(3, 1))
	hosts := testenv.Must(f.WithHosts(2)).Hosts()
	want := fabric.Terminal{Name: "5", Router: 2, Port: 3, Address: 6}
	if len(hosts) != 6 || hosts[5] != want {
		t.Errorf("the hosts are %v", hosts)
	}
	for _, each := range []int{0, 1 << 20} {
		if _, err := f.WithHosts(each); err == nil {
			t.Errorf("%d hosts on each router were taken", each)
		}
	}
}
