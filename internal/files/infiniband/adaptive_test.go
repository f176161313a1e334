package infiniband

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

func TestUpDownAllowsNoTurnFromDownToUp(t *testing.T) {
	inRingOfFour := func(a, b int) bool { return (a+b)%2 == 1 }
	f, err := fabric.PartialMesh(4, 1, inRingOfFour)
	if err != nil {
		t.Fatal(err)
	}
	toRoot, _ := f.AtPort(1, 0)
	fromRoot, _ := f.AtPort(1, 2)

	paths := newUpDownPaths(f)
	if first := paths.firstChannelsTo(3); !first.has(toRoot) || !first.has(fromRoot) {
		t.Error("min-hop must allow both ways round")
	}
	paths.orient([]fabric.RouterID{0})
	if first := paths.firstChannelsTo(3); !first.has(toRoot) || first.has(fromRoot) {
		t.Error("up-down must allow only the way by the root")
	}
}
