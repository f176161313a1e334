package routefile

import (
	"bytes"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

func TestAStoredNetworkKeepsItsTechnologyDespiteGUIDs(t *testing.T) {
	mesh, err := fabric.FullMesh(2, 1)
	if err != nil {
		t.Fatal(err)
	}
	routers := []fabric.Router{{Name: "a", GUID: 1}, {Name: "b", GUID: 2}}
	custom, err := fabric.New(routers, slices.Clone(mesh.Channels()), mesh.Terminals())
	if err != nil {
		t.Fatal(err)
	}

	for _, f := range []*fabric.Fabric{
		custom,
		custom.WithLIDs(),
		custom.WithTechnology(fabric.InfiniBand),
		custom.WithTechnology(fabric.Ethernet),
		mesh.WithLIDs(),
	} {
		var file bytes.Buffer
		if err := Write(&file, route.DesignOf(route.NewForwarding(f))); err != nil {
			t.Fatal(err)
		}
		read, err := Read("routes", &file)
		if err != nil {
			t.Fatal(err)
		}
		// The file has no way to show LIDs but by GUIDs.
		keepsLIDs := f.HasLIDs() && f.Routers()[0].GUID != 0
		if got := read.Fabric(); got.Technology() != f.Technology() || got.HasLIDs() != keepsLIDs {
			t.Errorf("%q is read as %q, with LIDs: %v", f.Technology(), got.Technology(), got.HasLIDs())
		}
	}
}
