package route_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// withoutCable is f less the cable between two routers.
func withoutCable(t *testing.T, f *fabric.Fabric, from fabric.RouterID, to fabric.Port) *fabric.Fabric {
	t.Helper()
	channel, _ := f.AtPort(from, to)
	part, err := f.Damaged(f.Cable(channel))
	if err != nil {
		t.Fatal(err)
	}
	return part
}

// ports lists where the packets of one host for another may leave their first router.
func ports(d *route.Design, src fabric.TerminalID, h route.Header) []fabric.Port {
	var all []fabric.Port
	for _, hop := range d.Next(nil, d.Fabric().Terminals()[src].Router, route.AtTerminal(src), h) {
		all = append(all, d.Fabric().Channels()[hop.Channel].FromPort)
	}
	return all
}

func TestADamagedDesignKeepsItsTraits(t *testing.T) {
	tables := ring(t)
	tables.SetGroup(0, 100, []fabric.Port{1, 2})
	gap := route.Scope{Caveats: []route.Caveat{{Assumed: "the cables are as listed", Proof: true}}}
	whole := route.DesignOf(tables).WithScope(gap)
	whole.Hashing = route.Hashed

	for name, d := range map[string]*route.Design{"tables": whole, "any routing": whole.WithRouting(bare{tables})} {
		left, err := d.CarriedTo(withoutCable(t, d.Fabric(), 0, 1))
		if err != nil {
			t.Fatal(err)
		}
		if !left.IsHashed() || !slices.Equal(left.Scope.Caveats, gap.Caveats) || !left.HasGroups() {
			t.Fatalf("%s: the traits are %+v", name, left.Traits)
		}
		if got := ports(left, 0, route.Header{Dest: 1}); got != nil {
			t.Errorf("%s: a packet for the dead cable leaves by %v", name, got)
		}
		if got := ports(left, 0, left.Groups(nil, 0)[0]); !slices.Equal(got, []fabric.Port{2}) {
			t.Errorf("%s: a multicast is copied to %v", name, got)
		}
		if got := ports(left, 1, route.Header{Dest: 0}); !slices.Equal(got, []fabric.Port{2}) {
			t.Errorf("%s: a packet that needs no dead cable leaves by %v", name, got)
		}
	}
}

func TestADamagedTableKeepsItsOtherDetours(t *testing.T) {
	whole := route.DesignOf(smallMesh(t))
	left, err := whole.CarriedTo(withoutCable(t, whole.Fabric(), 0, 2))
	if err != nil {
		t.Fatal(err)
	}
	if got := ports(left, 0, route.Header{Dest: 2}); route.TableOf(left) == nil || !slices.Equal(got, []fabric.Port{1}) {
		t.Errorf("the ports are %v", got)
	}
}

func TestMessagesAreNotCarriedOver(t *testing.T) {
	d := withEveryTrait(t)
	if _, err := d.CarriedTo(d.Fabric()); err == nil {
		t.Error("headers that name terminals of the whole were taken over")
	}
}
