package hardware

import (
	"io"

	"github.com/boomgate/boomgate/internal/textio"
)

// A port map is a file with rows of router, port and neighbour. This file parses it for both formats:
// ReadPortMap makes of the rows the ports of a Layout, and ReadRewiring those of a Lookup.

// MaxPorts bounds the ports of a router, and so the width of a mask.
const MaxPorts = 4096

// none stands for no router, or no port.
const none = -1

// The places of portColumns.
const (
	routerColumn = iota
	portColumn
	neighbourColumn
)

var portColumns = []textio.Column{
	routerColumn:    {Names: []string{"router", "switch"}},
	portColumn:      {Names: []string{"port"}},
	neighbourColumn: {Names: []string{"neighbour", "neighbor", "peer"}},
}

// IsPortMap reports whether head, the start of a file, has a port map's header.
func IsPortMap(head []byte) bool { return textio.HasHeader(head, portColumns...) }

// portRows reads a port map.
type portRows struct{ *textio.Rows }

func newPortRows(name string, r io.Reader) portRows {
	return portRows{Rows: textio.NewRows(name, r, portColumns...)}
}

// each calls plug for every row, with the router that routerOf finds for its first word.
// An error of either is blamed on the row.
func (rows portRows) each(
	routerOf func(word string) (int, error),
	plug func(router, port int, neighbour string) error,
) error {
	for rows.Next() {
		router, err := routerOf(rows.Field(routerColumn))
		if err != nil {
			return rows.Errorf("%w", err)
		}
		port, err := rows.Int("port", rows.Field(portColumn), 0, MaxPorts-1)
		if err != nil {
			return err
		}
		if err := plug(router, port, rows.Field(neighbourColumn)); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	return rows.Err()
}

// missingRow is the error of a port map that lacks one end of a cable. The routers are numbers or names.
func missingRow[Router int | string](name string, from, to Router) error {
	return textio.Errorf(name, 0,
		"no port of router %#v leads to router %#v; the map needs a row for each end of each working cable", from, to)
}
