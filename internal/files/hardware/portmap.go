package hardware

import (
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// MaxPorts bounds the width of a mask.
const MaxPorts = 4096

const none = -1

// PortMap says which router each port leads to.
type PortMap struct {
	name       string
	neighbours [][]int16 // by router, then port; rows may be short
}

var portColumns = []textio.Column{
	{Names: []string{"router", "switch"}},
	{Names: []string{"port"}},
	{Names: []string{"neighbour", "neighbor", "peer"}},
}

// IsPortMap reports whether head, the start of a file, has a port map's header.
func IsPortMap(head []byte) bool { return textio.HasHeader(head, portColumns...) }

// ReadPortMap reads rows of router, port and neighbour.
func ReadPortMap(name string, r io.Reader) (*PortMap, error) {
	m := &PortMap{name: name}
	rows := textio.NewRows(name, r, portColumns...)
	for rows.Next() {
		var v [3]int
		for i, limit := range []int{mesh.MaxRouters, MaxPorts, mesh.MaxRouters} {
			var err error
			if v[i], err = rows.Int(portColumns[i].Names[0], rows.Field(i), 0, limit-1); err != nil {
				return nil, err
			}
		}
		if err := m.plug(v[0], v[1], v[2]); err != nil {
			return nil, rows.Errorf("%w", err)
		}
	}
	if rows.Err() == nil && m.neighbours == nil {
		return nil, rows.Errorf("the port map has a header and no rows")
	}
	return m, rows.Err()
}

// PortsOf is the port map of a table's network, or nil on a plain mesh.
func PortsOf(t *route.Table) (*PortMap, error) {
	if t.IsPlain() {
		return nil, nil
	}
	m := &PortMap{name: "the network"}
	for _, c := range t.Fabric().Channels() {
		if c.FromPort >= MaxPorts {
			return nil, fmt.Errorf("router %q has port %d, past the limit of %d; give a port map", t.Name(int(c.From)), c.FromPort, MaxPorts-1)
		}
		if err := m.plug(int(c.From), int(c.FromPort), int(c.To)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *PortMap) plug(router, port, neighbour int) error {
	for len(m.neighbours) <= max(router, neighbour) {
		m.neighbours = append(m.neighbours, nil)
	}
	row := m.neighbours[router]
	for len(row) <= port {
		row = append(row, none)
	}
	switch other := slices.Index(row, int16(neighbour)); {
	case router == neighbour:
		return fmt.Errorf("port %d of router %d leads to the router itself", port, router)
	case row[port] != none:
		return fmt.Errorf("port %d of router %d already leads to router %d", port, router, row[port])
	case other >= 0:
		return fmt.Errorf("router %d already reaches router %d by port %d", router, neighbour, other)
	}
	row[port], m.neighbours[router] = int16(neighbour), row
	return nil
}

// neighbour is where a port leads, or none. In the nil map port p leads to router p.
func (m *PortMap) neighbour(routers, router, port int) int {
	switch {
	case m == nil && port != router && port < routers:
		return port
	case m != nil && router < len(m.neighbours) && port < len(m.neighbours[router]):
		return int(m.neighbours[router][port])
	}
	return none
}

// wiring is a PortMap spelt out in both directions for one size of mesh.
type wiring struct {
	routers, ports int
	custom         bool
	far            []int16 // by router*ports+port
	near           []int16 // the port, by router*routers+neighbour
}

func (m *PortMap) wire(routers int) (wiring, error) {
	w := wiring{routers: routers, ports: routers, custom: m != nil}
	if m != nil {
		if len(m.neighbours) > routers {
			return w, textio.Errorf(m.name, 0, "the port map names router %d, and the mesh has routers 0 to %d", len(m.neighbours)-1, routers-1)
		}
		w.ports = 1
		for _, row := range m.neighbours {
			w.ports = max(w.ports, len(row))
		}
	}
	w.far = make([]int16, routers*w.ports)
	w.near = slices.Repeat([]int16{none}, routers*routers)
	for r := range routers {
		for p := range w.ports {
			to := m.neighbour(routers, r, p)
			w.far[r*w.ports+p] = int16(to)
			if to != none {
				w.near[r*routers+to] = int16(p)
			}
		}
	}
	return w, nil
}

func (w wiring) neighbour(router, port int) int {
	if port >= w.ports {
		return none
	}
	return int(w.far[router*w.ports+port])
}

func (w wiring) port(router, neighbour int) int { return int(w.near[router*w.routers+neighbour]) }
