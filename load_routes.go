package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/internal/routefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

func isRoutes(in input) bool { return textio.FormatOf(in.Head) == routefile.Format }

func loadRoutes(_ context.Context, d *Design, files []input) (err error) {
	for _, in := range files {
		if err := d.refuseSecond(in.Name); err != nil {
			return err
		}
		if d.Routing, err = textio.Parse(in.Source, routefile.Read); err != nil {
			return err
		}
		d.Fabric = d.Routing.Fabric()
		if tables, ok := d.Routing.(*route.Forwarding); ok {
			tables.Internal = d.reading.SwitchLIDs
			d.covers = tablesCover(tables)
		}
		d.used(in.Name, "routes")
	}
	return nil
}

func tablesCover(t *route.Forwarding) string {
	switch f := t.Fabric(); {
	case len(f.Hosts()) == len(f.Terminals()):
		return "every host to every other"
	case t.Internal:
		return "unicast among all hosts and switch LIDs; not multicast"
	}
	return "host-to-host unicast, to every LID of every port; not switch LIDs or multicast"
}
