package files

import (
	"context"
	"io"

	"github.com/boomgate/boomgate/internal/files/infiniband"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// routesFamily is our own file of a network with its routes.
var routesFamily = family{
	claims:  func(in input) bool { return textio.FormatOf(in.Head) == routefile.Format },
	read:    readRoutes,
	writers: []writer{{names: []string{"json"}, draft: draftRoutes}},
}

func draftRoutes(c *Contents, _ WriteOptions) (*draft, error) {
	return &draft{
		write:   func(w io.Writer) error { return routefile.Write(w, c.Design, c.Conditions.note()...) },
		confirm: confirming(func(name string, r io.Reader) error { return routefile.Confirm(name, r, c.Design) }),
	}, nil
}

func readRoutes(_ context.Context, c *reading, files []input) (err error) {
	for _, in := range files {
		if err := c.refuseSecond(in.Name); err != nil {
			return err
		}
		if c.Design, err = textio.Parse(in.Source, routefile.Read); err != nil {
			return err
		}
		c.Fabric = c.Design.Fabric()
		switch r := c.Design.Routing.(type) {
		case *route.Forwarding:
			r.Internal = c.SwitchLIDs
			if c.Fabric.HasLIDs() {
				r.Stated.Caveats = append(r.Stated.Caveats, infiniband.Static)
			}
			c.Design = route.DesignOf(r)
		case *route.Meshes:
			c.Shape = new(r.Shape())
		}
		c.used(in.Name, "routes")
	}
	return nil
}
