package hardware

import (
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// PortMap says which router each port of a full mesh leads to. In the nil map, port p leads to router p.
type PortMap struct {
	name       string
	neighbours [][]int16 // by router, then port; rows may be short
}

// ReadPortMap reads the port map of a full mesh, whose routers go by number.
func ReadPortMap(name string, r io.Reader) (*PortMap, error) {
	m := &PortMap{name: name}
	routerOf := func(word string) (int, error) {
		return textio.Int("router", word, 0, limits.MeshRouters-1)
	}
	plug := func(router, port int, word string) error {
		neighbour, err := textio.Int("neighbour", word, 0, limits.MeshRouters-1)
		if err != nil {
			return err
		}
		return m.plug(router, port, neighbour)
	}

	rows := newPortRows(name, r)
	if err := rows.each(routerOf, plug); err != nil {
		return nil, err
	}
	if m.routers() == 0 {
		return nil, rows.Errorf("the port map has a header and no rows")
	}
	return m, nil
}

// PortsOf is the port map of a table's network, or nil on a plain mesh.
func PortsOf(t *route.Table) (*PortMap, error) {
	if t.IsPlain() {
		return nil, nil
	}
	m := &PortMap{name: "the network"}
	for _, c := range t.Fabric().Channels() {
		if c.FromPort >= MaxPorts {
			return nil, fmt.Errorf("router %q has port %d, past the limit of %d; give a port map",
				t.Name(int(c.From)), c.FromPort, MaxPorts-1)
		}
		if err := m.plug(int(c.From), int(c.FromPort), int(c.To)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// routers is one more than the highest router that the map names.
func (m *PortMap) routers() int { return len(m.neighbours) }

// plug records where a port leads.
func (m *PortMap) plug(router, port, neighbour int) error {
	for m.routers() <= max(router, neighbour) {
		m.neighbours = append(m.neighbours, nil)
	}
	row := m.neighbours[router]
	for len(row) <= port {
		row = append(row, none)
	}

	otherPort := slices.Index(row, int16(neighbour))
	switch {
	case router == neighbour:
		return fmt.Errorf("port %d of router %d leads to the router itself", port, router)
	case row[port] != none:
		return fmt.Errorf("port %d of router %d already leads to router %d", port, router, row[port])
	case otherPort >= 0:
		return fmt.Errorf("router %d already reaches router %d by port %d", router, neighbour, otherPort)
	}

	row[port] = int16(neighbour)
	m.neighbours[router] = row
	return nil
}

// neighbour is where a port leads in a mesh of so many routers, or none.
func (m *PortMap) neighbour(routers, router, port int) int {
	switch {
	case m == nil && port != router && port < routers:
		return port
	case m != nil && router < m.routers() && port < len(m.neighbours[router]):
		return int(m.neighbours[router][port])
	}
	return none
}

// wiring is a PortMap spelt out in both directions for one size of mesh.
type wiring struct {
	routers, ports int
	mapped         bool    // there is a port map
	neighbourAt    []int16 // by router*ports+port
	portTo         []int16 // by router*routers+neighbour
}

func (m *PortMap) wire(routers int) (wiring, error) {
	w := wiring{routers: routers, ports: routers, mapped: m != nil}
	if m != nil {
		if m.routers() > routers {
			return w, textio.Errorf(m.name, 0, "the port map names router %d, and the mesh has routers 0 to %d",
				m.routers()-1, routers-1)
		}
		w.ports = 1
		for _, row := range m.neighbours {
			w.ports = max(w.ports, len(row))
		}
	}

	w.neighbourAt = make([]int16, routers*w.ports)
	w.portTo = slices.Repeat([]int16{none}, routers*routers)
	for router := range routers {
		for port := range w.ports {
			neighbour := m.neighbour(routers, router, port)
			w.neighbourAt[router*w.ports+port] = int16(neighbour)
			if neighbour != none {
				w.portTo[router*routers+neighbour] = int16(port)
			}
		}
	}
	return w, nil
}

// neighbour is where a port leads, or none.
func (w *wiring) neighbour(router, port int) int {
	if port >= w.ports {
		return none
	}
	return int(w.neighbourAt[router*w.ports+port])
}

// port is the one that leads to a neighbour, or none.
func (w *wiring) port(router, neighbour int) int { return int(w.portTo[router*w.routers+neighbour]) }
