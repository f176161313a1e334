package boomgate

import (
	"errors"
	"fmt"
	"io"

	"github.com/boomgate/boomgate/internal/routefile"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/meshes"
)

func (v *Verification) exportNetwork(w io.Writer, format Format) error {
	routing := v.design.Routing
	tables, isTables := routing.(*route.Forwarding)
	_, isMeshes := routing.(*meshes.Routing)
	switch {
	case format == DOT:
		return routefile.WriteDOT(w, routing.Fabric())
	case format.hasPorts():
		return fmt.Errorf("the format %s is for a full-mesh table, from `boomgate generate`; routes on a network are written as %s, %s, %s or %s", format, JSON, CSV, OpenSM, DOT)
	case format == OpenSM && v.Lanes > 1:
		return fmt.Errorf("OpenSM's file engine carries no lanes, and these routes need %d; compute them with --lanes 1", v.Lanes)
	case format == JSON:
		return routefile.Write(w, routing)
	case format == CSV && (isTables || isMeshes):
		return routefile.WriteNextHops(w, routing)
	case format == OpenSM && isTables:
		return routefile.WriteOpenSM(w, tables)
	case format == OpenSM:
		return errors.Join(routefile.CheckOpenSM(routing.Fabric()), errors.New("OpenSM loads one port for each destination, and these routes are not such tables"))
	}
	return errors.New("only forwarding tables, and what `boomgate route` computes, are written as next hops")
}
