package route_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv/meshtest"
	"github.com/boomgate/boomgate/route"
)

func TestADamagedDesignKeepsItsTraits(t *testing.T) {
	tables := meshtest.Ring(t)
	tables.SetGroup(0, 100, []fabric.Port{1, 2})
	gap := route.Scope{Caveats: []route.Caveat{{Assumed: "the cables are as listed", Proof: true}}}
	whole := route.DesignOf(tables).WithScope(gap)
	whole.Hashing = route.Hashed

	for name, d := range map[string]*route.Design{"tables": whole, "any routing": whole.WithRouting(bare{tables})} {
		left, err := d.CarriedTo(meshtest.WithoutCable(t, d.Fabric(), 0, 1))
		if err != nil {
			t.Fatal(err)
		}
		if !left.IsHashed() || !slices.Equal(left.Scope.Caveats, gap.Caveats) || !left.HasGroups() {
			t.Fatalf("%s: the traits are %+v", name, left.Traits)
		}
		if got := meshtest.FirstPorts(left, 0, route.Header{Dest: 1}); got != nil {
			t.Errorf("%s: a packet for the dead cable leaves by %v", name, got)
		}
		if got := meshtest.FirstPorts(left, 0, left.Groups(nil, 0)[0]); !slices.Equal(got, []fabric.Port{2}) {
			t.Errorf("%s: a multicast is copied to %v", name, got)
		}
		if got := meshtest.FirstPorts(left, 1, route.Header{Dest: 0}); !slices.Equal(got, []fabric.Port{2}) {
			t.Errorf("%s: a packet that needs no dead cable leaves by %v", name, got)
		}
	}
}

func TestADamagedTableKeepsItsOtherDetours(t *testing.T) {
	whole := route.DesignOf(smallMesh(t))
	left, err := whole.CarriedTo(meshtest.WithoutCable(t, whole.Fabric(), 0, 2))
	if err != nil {
		t.Fatal(err)
	}
	got := meshtest.FirstPorts(left, 0, route.Header{Dest: 2})
	if route.TableOf(left) == nil || !slices.Equal(got, []fabric.Port{1}) {
		t.Errorf("the ports are %v", got)
	}
}

func TestMessagesAreNotCarriedOver(t *testing.T) {
	d := withEveryTrait(t)
	if _, err := d.CarriedTo(d.Fabric()); err == nil {
		t.Error("headers that name terminals of the whole were taken over")
	}
}
