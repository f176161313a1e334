package format

import (
	"context"
	"io"

	"github.com/boomgate/boomgate/format/internal/infiniband"

	"github.com/boomgate/boomgate/format/internal/routefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// routesFamily is our own file of a network with its routes.
var routesFamily = family{
	claims:  func(in input) bool { return textio.FormatOf(in.Head) == routefile.Format },
	read:    readRoutes,
	writers: []writer{{[]string{"json"}, nil, func(w io.Writer, c *Contents, _ WriteOptions) error { return routefile.Write(w, c.Routing) }}},
}

func readRoutes(_ context.Context, c *reading, files []input) (err error) {
	for _, in := range files {
		if err := c.refuseSecond(in.Name); err != nil {
			return err
		}
		if c.Routing, err = textio.Parse(in.Source, routefile.Read); err != nil {
			return err
		}
		c.Fabric = c.Routing.Fabric()
		switch r := c.Routing.(type) {
		case *route.Forwarding:
			if r.Internal = c.SwitchLIDs; c.Fabric.Routers()[0].GUID != 0 {
				r.Stated.Caveats = append(r.Stated.Caveats, infiniband.Static)
			}
		case *route.Meshes:
			c.Shape = new(r.Shape())
		}
		c.used(in.Name, "routes")
	}
	return nil
}
