package files

import (
	"context"
	"io"

	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// routesFamily is our own file of a network with its routes.
type routesFamily struct{}

func (routesFamily) traits() familyTraits {
	return familyTraits{writers: []writer{{names: []string{"json"}, draft: draftRoutes}}}
}

func (routesFamily) claims(in input) bool { return isRoutesFile(in) }

func isRoutesFile(in input) bool { return textio.FormatOf(in.Head) == routefile.Format }

func (routesFamily) read(_ context.Context, r *reading, files []input) error {
	if err := r.readEach(files, "routes", routefile.Read); err != nil {
		return err
	}

	if meshes := multimesh.Of(r.Routes); meshes != nil {
		r.Shape = new(meshes.Shape())
	}
	if tables := route.ForwardingOf(r.Routes); tables != nil {
		tables.Internal = r.Options.SwitchLIDs
		if r.network.HasLIDs() {
			tables.Stated.Caveats = append(tables.Stated.Caveats, infiniband.Static)
		}
		r.Routes = route.DesignOf(tables)
	}
	return nil
}

func draftRoutes(out *Output, _ WriteOptions) (*draft, error) {
	write := func(w io.Writer) error { return routefile.Write(w, out.Routes, out.Conditions.asNote()...) }
	confirm := func(name string, r io.Reader) error { return routefile.Confirm(name, r, out.Routes) }
	return &draft{write: write, confirm: confirming(confirm)}, nil
}
