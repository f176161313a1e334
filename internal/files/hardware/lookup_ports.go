package hardware

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// ReadRewiring reads the port map of any network. Routers go by name or else by number, and a neighbour may be a host.
// Cables to one neighbour take its rows in order, and hosts without a row take the lowest free ports.
func ReadRewiring(name string, r io.Reader, f *fabric.Fabric) (*Rewiring, error) {
	m := newPortMover(f)
	rows := newPortRows(name, r)
	rows.Known = m.mayBeRouter
	if err := rows.each(m.routerOf, m.plug); err != nil {
		return nil, err
	}

	for _, pair := range slices.SortedFunc(maps.Keys(m.unplaced), compareRouterPairs) {
		if len(m.unplaced[pair]) > 0 {
			return nil, missingRow(name, m.nameOf(pair.at), m.nameOf(pair.neighbour))
		}
	}
	m.placeOtherHosts()
	return rewire(f, m.newPort)
}

// portMover works out, row by row, to which port each cable end and each host of a network moves.
type portMover struct {
	network   *fabric.Fabric
	routerIDs map[string]int // by name; the first, if several share one
	hostPorts map[hostName]fabric.Port

	unplaced map[routerPair][]fabric.Port  // the old ports of the cable ends that have no row yet
	newPort  map[fabric.Outlet]fabric.Port // by old port
	taken    map[fabric.Outlet]bool        // by new port
}

type hostName struct{ router, host string }

type routerPair struct{ at, neighbour fabric.RouterID }

func compareRouterPairs(a, b routerPair) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.neighbour, b.neighbour))
}

func newPortMover(f *fabric.Fabric) *portMover {
	m := &portMover{
		network:   f,
		routerIDs: map[string]int{},
		hostPorts: map[hostName]fabric.Port{},
		unplaced:  cableEnds(f),
		newPort:   map[fabric.Outlet]fabric.Port{},
		taken:     map[fabric.Outlet]bool{},
	}
	for id, router := range slices.Backward(f.Routers()) {
		m.routerIDs[router.Name] = id
	}
	for _, t := range f.Terminals() {
		m.hostPorts[hostName{router: m.nameOf(t.Router), host: t.Name}] = t.Port
	}
	return m
}

// cableEnds lists, in rising order, the ports of each router that each neighbour is at.
func cableEnds(f *fabric.Fabric) map[routerPair][]fabric.Port {
	ends := map[routerPair][]fabric.Port{}
	for _, c := range f.Channels() {
		forward := routerPair{at: c.From, neighbour: c.To}
		backward := routerPair{at: c.To, neighbour: c.From}
		ends[forward] = append(ends[forward], c.FromPort)
		ends[backward] = append(ends[backward], c.ToPort)
	}
	for pair, ports := range ends {
		slices.Sort(ports)
		ends[pair] = slices.Compact(ports)
	}
	return ends
}

func (m *portMover) nameOf(router fabric.RouterID) string { return m.network.Routers()[router].Name }

// mayBeRouter tells the words of rows from those of a title.
func (m *portMover) mayBeRouter(word string) bool {
	_, isName := m.routerIDs[word]
	return isName || textio.IsCount(word)
}

func (m *portMover) routerOf(word string) (int, error) {
	if id, isName := m.routerIDs[word]; isName {
		return id, nil
	}
	if !textio.IsCount(strings.TrimSuffix(word, ".0")) {
		return 0, fmt.Errorf("%.60q is no router, nor a host of this one", word)
	}
	return textio.Int("router", word, 0, len(m.network.Routers())-1)
}

// plug takes one row. If no cable is left for it, it keeps its port free, as for a cable that has failed.
func (m *portMover) plug(router, port int, neighbour string) error {
	at := fabric.RouterID(router)
	oldPort, isCabled, err := m.takeOldPort(at, neighbour)
	if err != nil {
		return err
	}
	from := fabric.Outlet{Router: at, Port: oldPort}
	to := fabric.Outlet{Router: at, Port: fabric.Port(port)}

	_, hasMoved := m.newPort[from]
	if m.taken[to] || isCabled && hasMoved {
		return fmt.Errorf("port %d of router %q, or its neighbour, has a row already", port, m.nameOf(at))
	}
	m.taken[to] = true
	if isCabled {
		m.newPort[from] = to.Port
	}
	return nil
}

// takeOldPort finds the port of a host, or takes the next cable to a router. It reports false if none is left.
func (m *portMover) takeOldPort(at fabric.RouterID, neighbour string) (fabric.Port, bool, error) {
	if port, isHost := m.hostPorts[hostName{router: m.nameOf(at), host: neighbour}]; isHost {
		return port, true, nil
	}
	far, err := m.routerOf(neighbour)
	if err != nil {
		return 0, false, err
	}
	pair := routerPair{at: at, neighbour: fabric.RouterID(far)}
	ports := m.unplaced[pair]
	if len(ports) == 0 {
		return 0, false, nil
	}
	m.unplaced[pair] = ports[1:]
	return ports[0], true, nil
}

// placeOtherHosts gives each host that has no row the lowest free port of its router.
func (m *portMover) placeOtherHosts() {
	for _, t := range m.network.Terminals() {
		from := fabric.Outlet{Router: t.Router, Port: t.Port}
		if _, hasMoved := m.newPort[from]; hasMoved {
			continue
		}
		to := fabric.Outlet{Router: t.Router}
		for m.taken[to] {
			to.Port++
		}
		m.newPort[from] = to.Port
		m.taken[to] = true
	}
}
