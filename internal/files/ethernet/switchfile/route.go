package switchfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
)

// maxRoutes is for all switches together, and keeps a capture within memory.
const maxRoutes = 1 << 25

// Route is small, as a capture has millions. Its numbers are places in the lists of its [Switch].
type Route struct {
	Prefix int32
	Action int32
	Metric uint32
	Table  Table
	File   uint16
}

// Table is a place in [Switch.Tables].
type Table uint16

// The kernel's own tables.
const (
	MainTable Table = iota
	LocalTable
	DefaultTable
)

// RouteFile is a file that lists routes.
type RouteFile struct {
	Name string
	// IsKernel says that the kernel's routes are listed in its order, with its metrics.
	// Other programs list only the one route that they have chosen for each prefix.
	IsKernel bool
}

// Action is what a route does. Many routes share one.
type Action struct {
	Traits
	// Hops include those that are dead.
	Hops []Hop
}

// Traits is all that a route says beyond its prefix, table, metric and next hops.
type Traits struct {
	Type Type
	// Protocol is as ip names it, such as "bgp", "ospf", "static" or "kernel". It is "" if none is printed.
	Protocol string
	// From, if valid, has the only sources that the route is for.
	From netip.Prefix
	// HasTOS says that it is only for packets with one type of service.
	HasTOS bool
	// Source, if valid, is the switch's own address for packets that it sends by this route.
	Source netip.Addr
	Chip   Chip
	// Object, unless 0, is the number of the next-hop object of a route that does not list its hops.
	Object uint32
	// Unknown, unless empty, says why it is not known what the route does, as in `has the unknown flag "x"`.
	Unknown string
}

// Type is the type of a route, as ip names it.
type Type string

// The types. Local, Broadcast and Anycast give the packet to the switch itself.
const (
	Unicast     Type = "unicast"
	Blackhole   Type = "blackhole"
	Unreachable Type = "unreachable"
	Prohibit    Type = "prohibit"
	Throw       Type = "throw"
	Local       Type = "local"
	Broadcast   Type = "broadcast"
	Anycast     Type = "anycast"
	Multicast   Type = "multicast"
)

// Chip says whether the switching chip has a route.
type Chip uint8

// What a route may be marked with.
const (
	Unmarked  Chip = iota
	InChip         // it forwards the packets, or traps them for the kernel
	NotInChip      // loading it has failed, or is still waiting
)

// Hop is one way of a route.
type Hop struct {
	// Dev is the interface. It is "" only if Tunnel is set.
	Dev string
	// Gateway is invalid if the prefix is on the interface itself.
	Gateway netip.Addr
	// IsOnLink says that the gateway need not lie in a subnet of the interface.
	IsOnLink bool
	// IsDead says that the kernel passes this hop over. IsLinkDown alone does not.
	IsDead, IsLinkDown bool
	// IsEncapsulated says that the route itself wraps the packet, as in MPLS or a lightweight tunnel.
	IsEncapsulated bool
	// Tunnel, if valid, is the far end of the VXLAN tunnel that the file says this hop takes.
	Tunnel netip.Addr
}

// HasGateway reports whether the hop leads to another router.
func (h Hop) HasGateway() bool { return h.Gateway.IsValid() }

// Prefixes numbers those of all routes in a capture.
type Prefixes struct {
	All     []netip.Prefix
	numbers map[netip.Prefix]int32
	routes  int
}

// Number adds the prefix if it is new.
func (p *Prefixes) Number(prefix netip.Prefix) int32 {
	number, isKnown := p.numbers[prefix]
	if isKnown {
		return number
	}
	if p.numbers == nil {
		p.numbers = map[netip.Prefix]int32{}
	}
	number = int32(len(p.All))
	p.All = append(p.All, prefix)
	p.numbers[prefix] = number
	return number
}

// Find is Number for a prefix that is not to be added.
func (p *Prefixes) Find(prefix netip.Prefix) (number int32, isKnown bool) {
	number, isKnown = p.numbers[prefix]
	return number, isKnown
}

// ParsePrefix takes an address for a prefix of its own.
func ParsePrefix(text string) (netip.Prefix, error) {
	if strings.Contains(text, "/") {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			return prefix.Masked(), nil
		}
	} else if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	return netip.Prefix{}, fmt.Errorf("%.60q is no prefix, such as 172.16.0.0/16", text)
}

// TableName gives the kernel's own tables one name each, though ip may print their numbers.
func TableName(printed string) string {
	switch printed {
	case "", "254":
		return "main"
	case "255":
		return "local"
	case "253":
		return "default"
	}
	return printed
}

// Entry is a route as a reader gives it to [RouteWriter.Add].
type Entry struct {
	Traits
	Prefix netip.Prefix
	// Table is as for [TableName]. So a program that calls its main table "default" must give "".
	Table  string
	Metric uint32
	Hops   []HopNumber
}

// HopNumber stands for a Hop in one RouteWriter. A switch has few hops, and they make up nearly all of its text,
// so a reader may keep the number for text that it meets again.
type HopNumber int32

// RouteWriter adds the routes of one file to a switch. It keeps each action once.
type RouteWriter struct {
	sw   *Switch
	file uint16

	hops          []Hop
	hopNumbers    map[Hop]HopNumber
	actionNumbers map[Traits]map[string]int32 // and then by the hops' numbers
	tableNumbers  map[string]Table
	key           []byte // kept to spare allocations
}

// StartRoutes begins a file of routes.
func (s *Switch) StartRoutes(file RouteFile) *RouteWriter {
	s.RouteFiles = append(s.RouteFiles, file)
	w := &RouteWriter{
		sw:            s,
		file:          uint16(len(s.RouteFiles) - 1),
		hopNumbers:    map[Hop]HopNumber{},
		actionNumbers: map[Traits]map[string]int32{},
		tableNumbers:  map[string]Table{},
	}
	for number, name := range s.Tables {
		w.tableNumbers[name] = Table(number)
	}
	return w
}

// Number adds the hop if it is new.
func (w *RouteWriter) Number(hop Hop) HopNumber {
	number, isKnown := w.hopNumbers[hop]
	if !isKnown {
		number = HopNumber(len(w.hops))
		w.hops = append(w.hops, hop)
		w.hopNumbers[hop] = number
	}
	return number
}

// Hop is the inverse of Number.
func (w *RouteWriter) Hop(number HopNumber) Hop { return w.hops[number] }

// Add keeps nothing of e but its strings. The error names no file.
func (w *RouteWriter) Add(e *Entry) error {
	prefixes := w.sw.Prefixes
	prefixes.routes++
	if prefixes.routes > maxRoutes {
		return fmt.Errorf("the switches have more than the limit of %d routes", maxRoutes)
	}
	table, err := w.numberTable(TableName(e.Table))
	if err != nil {
		return err
	}

	w.sw.Routes = append(w.sw.Routes, Route{
		Prefix: prefixes.Number(e.Prefix),
		Action: w.numberAction(e),
		Metric: e.Metric,
		Table:  table,
		File:   w.file,
	})
	return nil
}

func (w *RouteWriter) numberTable(name string) (Table, error) {
	if number, isKnown := w.tableNumbers[name]; isKnown {
		return number, nil
	}
	if len(w.sw.Tables) > math.MaxUint16 {
		return 0, fmt.Errorf("the switch has more than the limit of %d tables", math.MaxUint16)
	}
	number := Table(len(w.sw.Tables))
	w.sw.Tables = append(w.sw.Tables, name)
	w.tableNumbers[name] = number
	return number, nil
}

func (w *RouteWriter) numberAction(e *Entry) int32 {
	w.key = w.key[:0]
	for _, hop := range e.Hops {
		w.key = binary.LittleEndian.AppendUint32(w.key, uint32(hop))
	}
	byHops := w.actionNumbers[e.Traits]
	if number, isKnown := byHops[string(w.key)]; isKnown {
		return number
	}
	if byHops == nil {
		byHops = map[string]int32{}
		w.actionNumbers[e.Traits] = byHops
	}

	action := Action{Traits: e.Traits}
	action.Hops = slices.Grow(action.Hops, len(e.Hops))
	for _, hop := range e.Hops {
		action.Hops = append(action.Hops, w.hops[hop])
	}
	number := int32(len(w.sw.Actions))
	w.sw.Actions = append(w.sw.Actions, action)
	byHops[string(w.key)] = number
	return number
}

// FindTable finds a table that has routes, or is one of the kernel's own.
func (s *Switch) FindTable(name string) (table Table, isKnown bool) {
	number := slices.Index(s.Tables, TableName(name))
	return Table(max(number, 0)), number >= 0
}
