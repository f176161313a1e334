package floogen

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the configuration's keys. Those that bear on no route and no queue are only checked by name.

// config is what the file says.
type config struct {
	file        string
	isSplit     bool // the network is narrow-wide
	routing     routingConfig
	endpoints   []*endpointConfig
	routers     []*routerConfig
	connections []connection
}

// bus is one of an endpoint's two AXI interfaces. A network of the type axi has only the narrow one.
type bus int

const (
	narrow bus = iota
	wide
)

// endpointConfig is an endpoint, or an array of them.
type endpointConfig struct {
	place
	name   string
	array  []int // nil for a single one
	offset coordinate
	// manages and serves list the buses on which it sends requests, and on which it takes them.
	manages, serves []bus
	ranges          []addressRange
}

// routerConfig is a router, or an array or a tree of them.
type routerConfig struct {
	place
	name        string
	array, tree []int // nil for a single one
	offset      coordinate
	autoConnect bool
	degree      int // 0 for as many ports as it has links
}

// connection joins the nodes of two selections, pair by pair.
type connection struct {
	place
	src, dst   selection
	allowMulti bool
}

// selection is the nodes at one end of a connection. It has at most one of index, spans and level.
type selection struct {
	place
	name  string
	index []int
	spans [][2]int // for each dimension, the first index and the last
	level int      // of a tree, or unstated
	port  int      // or unstated
}

const unstated = -1

func parseConfig(name string, text []byte) (*config, error) {
	root, err := parseYAML(name, text)
	if err != nil {
		return nil, err
	}
	top := root.mapping("name", "description", "network_type", "params", "routing", "protocols", "endpoints",
		"routers", "connections")
	top.doc.declareParams(top.get("params"))

	c := &config{file: name}
	c.isSplit = choice(top.get("network_type"), map[string]bool{"axi": false, "narrow-wide": true}, "axi or narrow-wide")
	c.routing = readRouting(top.get("routing"), c.isSplit)
	buses := c.readProtocols(top.get("protocols"))
	for _, item := range top.get("endpoints").list() {
		c.endpoints = append(c.endpoints, c.readEndpoint(item, buses))
	}
	for _, item := range top.get("routers").list() {
		c.routers = append(c.routers, c.readRouter(item))
	}
	for _, item := range top.get("connections").list() {
		c.connections = append(c.connections, readConnection(item))
	}
	return c, top.doc.fault
}

// readProtocols gives the bus of each protocol, by its name.
func (c *config) readProtocols(list value) map[string]bus {
	buses := map[string]bus{}
	for _, item := range list.list() {
		m := item.mapping("name", "description", "protocol", "type", "direction", "data_width", "addr_width",
			"id_width", "user_width", "type_prefix")
		choice(m.get("protocol"), map[string]bool{"axi4": true}, "AXI4")

		name := m.get("name").text()
		if _, isTaken := buses[name]; isTaken {
			m.failf("two protocols are called %.40q", name)
		}
		buses[name] = narrow
		if c.isSplit {
			buses[name] = choice(m.get("type"), map[string]bus{"narrow": narrow, "wide": wide}, "narrow or wide")
		}
	}
	return buses
}

func (c *config) readEndpoint(item value, buses map[string]bus) *endpointConfig {
	m := item.mapping("name", "description", "array", "num", "addr_range", "xy_id_offset", "mgr_port_protocol",
		"sbr_port_protocol")
	e := &endpointConfig{
		place:   m.place(),
		name:    readName(m.get("name")),
		array:   m.get("array").numbers(1, maxEndpoints),
		offset:  c.readOffset(m.get("xy_id_offset")),
		manages: readBuses(m.get("mgr_port_protocol"), buses),
		serves:  readBuses(m.get("sbr_port_protocol"), buses),
	}
	if len(e.array) > 2 {
		m.get("array").failf("an array of endpoints has one or two dimensions")
	}
	for _, item := range m.get("addr_range").oneOrMany() {
		e.ranges = append(e.ranges, readRange(item, e))
	}
	return e
}

var moduleName = textio.LazyRegexp(`^[A-Za-z]\w{0,127}$`)

func readName(v value) string {
	name := v.text()
	if !moduleName().MatchString(name) {
		v.failf("the name %.40q must be a letter and then up to 127 letters, digits or _, to serve in SystemVerilog", name)
	}
	return name
}

// readBuses is nil if the key is not set.
func readBuses(list value, buses map[string]bus) []bus {
	if !list.isSet() {
		return nil
	}
	var all []bus
	for _, item := range list.list() {
		name := item.text()
		b, isKnown := buses[name]
		if !isKnown && item.isSet() {
			item.failf("no protocol is called %.40q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(buses))))
		}
		all = append(all, b)
	}
	if all == nil {
		list.failf("%s is an empty list; name a protocol, or leave the key out", list.key)
	}
	return all
}

// maxOffset is far past any coordinate that a chip has.
const maxOffset = 1 << 20

// readOffset is zero unless the routing has coordinates.
func (c *config) readOffset(v value) coordinate {
	if !v.isSet() {
		return coordinate{}
	}
	m := v.mapping("x", "y", "port_id", "id")
	if !c.routing.algorithm.hasCoordinates() {
		return coordinate{}
	}
	if id := m.get("id"); id.isSet() {
		id.failf("under %s, xy_id_offset has x and y, and no id", c.routing.algorithm)
	}
	return coordinate{
		x:    m.get("x").numberOr(0, -maxOffset, maxOffset),
		y:    m.get("y").numberOr(0, -maxOffset, maxOffset),
		port: m.get("port_id").numberOr(0, 0, maxPorts),
	}
}

func (c *config) readRouter(item value) *routerConfig {
	m := item.mapping("name", "array", "tree", "xy_id_offset", "auto_connect", "degree")
	r := &routerConfig{
		place:       m.place(),
		name:        readName(m.get("name")),
		array:       m.get("array").numbers(1, maxRouters),
		tree:        m.get("tree").numbers(1, maxRouters),
		offset:      c.readOffset(m.get("xy_id_offset")),
		autoConnect: m.get("auto_connect").flag(true),
		degree:      m.get("degree").numberOr(0, 1, maxPorts),
	}
	switch {
	case r.array != nil && r.tree != nil:
		m.failf("routers form an array or a tree, and not both")
	case r.array != nil && len(r.array) != 2:
		m.get("array").failf("an array of routers has two dimensions, as in [4, 1]")
	case r.array == nil && c.routing.algorithm.hasCoordinates():
		m.failf("%s has no coordinates, which %s needs; give it an array, if only [1, 1]", r.name, c.routing.algorithm)
	}
	return r
}

func readConnection(item value) connection {
	m := item.mapping("description", "src", "dst", "src_range", "dst_range", "src_idx", "dst_idx", "src_lvl",
		"dst_lvl", "src_dir", "dst_dir", "allow_multi", "bidirectional")
	if both := m.get("bidirectional"); !both.flag(true) {
		both.failf("bidirectional is false, and floogen builds no one-way connections")
	}
	return connection{
		place:      m.place(),
		src:        readSelection(m, "src"),
		dst:        readSelection(m, "dst"),
		allowMulti: m.get("allow_multi").flag(false),
	}
}

// maxIndex is past every index of an array or a tree.
const maxIndex = max(maxRouters, maxEndpoints)

// readSelection reads the keys of one end, which is "src" or "dst".
func readSelection(m mapping, end string) selection {
	name := m.get(end)
	s := selection{
		place: name.place(),
		name:  name.text(),
		index: m.get(end+"_idx").numbers(0, maxIndex),
		spans: readSpans(m.get(end + "_range")),
		level: m.get(end+"_lvl").numberOr(unstated, 0, maxIndex),
		port:  readPort(m.get(end + "_dir")),
	}
	hasList := s.index != nil || s.spans != nil
	if s.index != nil && s.spans != nil || hasList && s.level != unstated {
		m.failf("give only one of %[1]s_idx, %[1]s_range and %[1]s_lvl", end)
	}
	return s
}

func readSpans(list value) [][2]int {
	if !list.isSet() {
		return nil
	}
	var spans [][2]int
	for _, item := range list.list() {
		ends := item.numbers(0, maxIndex)
		if len(ends) != 2 {
			item.failf("%s has a pair [first, last] for each dimension, as in [[0, 3]]", list.key)
			return nil
		}
		spans = append(spans, [2]int(ends))
	}
	if spans == nil || len(spans) > maxLevels {
		list.failf("%s must have from 1 to %d pairs", list.key, maxLevels)
	}
	return spans
}

var directions = map[string]int{"north": north, "east": east, "south": south, "west": west, "eject": eject}

func readPort(v value) int {
	if v.is(yaml.ScalarNode) && !textio.IsCount(v.node.Value) {
		return choice(v, directions, "North, East, South, West, Eject or the number of a port")
	}
	return v.numberOr(unstated, 0, maxPorts-1)
}
