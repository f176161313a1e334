package routefile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/format/internal/netfile"
	"github.com/boomgate/boomgate/route"
)

// labels are names for the routers and hosts that are unique, and plain text
// in DOT and in a spreadsheet. Names that already are so stay as they are.
type labels struct {
	routers, hosts []string
}

var plainName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_](?:[\pL\pM\pN_ .:;/#()\[\]'+-]*[\pL\pM\pN_.)\]])?$`)
})

func labelsOf(f *fabric.Fabric) labels {
	uses := map[string]int{"local": 1, "any": 1}
	for _, r := range f.Routers() {
		uses[strings.ToLower(r.Name)]++
	}
	for _, host := range f.Hosts() {
		if !standsForRouter(f, host) {
			uses[strings.ToLower(host.Name)]++
		}
	}
	label := func(name, kind string, id int, guid uint64) string {
		if uses[strings.ToLower(name)] == 1 && plainName().MatchString(name) {
			return name
		}
		if name = fmt.Sprintf("0x%016x", guid); guid == 0 {
			name = kind + strconv.Itoa(id)
		}
		for uses[name] > 0 {
			name += "_"
		}
		uses[name]++
		return name
	}
	var l labels
	for id, r := range f.Routers() {
		l.routers = append(l.routers, label(r.Name, "router", id, r.GUID))
	}
	for id, host := range f.Hosts() {
		if standsForRouter(f, host) {
			l.hosts = append(l.hosts, l.routers[host.Router])
		} else {
			l.hosts = append(l.hosts, label(host.Name, "host", id, host.GUID))
		}
	}
	return l
}

// standsForRouter reports whether a host is its router's only one, and bears its name.
func standsForRouter(f *fabric.Fabric, host fabric.Terminal) bool {
	return host.Name == f.Routers()[host.Router].Name && len(f.Attached(host.Router)) == 1
}

// WriteDOT writes the routers, hosts and cables of f with their ports.
func WriteDOT(w io.Writer, f *fabric.Fabric) error {
	out, l := bufio.NewWriter(w), labelsOf(f)
	out.WriteString("digraph network {\n  edge [dir=none];\n")
	for r, name := range l.routers {
		unnamed := 0
		if attached := f.Attached(fabric.RouterID(r)); len(attached) == 1 && int(attached[0]) < len(l.hosts) && l.hosts[attached[0]] == name {
			unnamed = 1
		}
		fmt.Fprintf(out, "  \"%s\" [shape=box, terminals=%d];\n", name, unnamed)
	}
	for id, host := range f.Hosts() {
		if standsForRouter(f, host) {
			continue
		}
		fmt.Fprintf(out, "  \"%s\" [type=host];\n  \"%s\":%d -> \"%[1]s\"", l.hosts[id], l.routers[host.Router], host.Port)
		if host.Latency > 0 {
			fmt.Fprintf(out, " [latency=%d]", host.Latency)
		}
		out.WriteString(";\n")
	}
	for id, c := range f.Channels() {
		var attributes []string
		switch back := f.Reverse(fabric.ChannelID(id)); {
		case back == fabric.NoChannel || f.Channels()[back].Latency != c.Latency:
			attributes = append(attributes, "dir=forward")
		case int(back) < id:
			continue
		}
		if c.Latency > 0 {
			attributes = append(attributes, fmt.Sprintf("latency=%d", c.Latency))
		}
		fmt.Fprintf(out, "  \"%s\":%d -> \"%s\":%d", l.routers[c.From], c.FromPort, l.routers[c.To], c.ToPort)
		if attributes != nil {
			fmt.Fprintf(out, " [%s]", strings.Join(attributes, ", "))
		}
		out.WriteString(";\n")
	}
	out.WriteString("}\n")
	return out.Flush()
}

// arrival is a way in which packets come to a router. All hosts share one, whose port is −1.
type arrival struct {
	port int
	lane fabric.Lane
}

// WriteNextHops writes the hops that packets between hosts can take. A router's
// rows name the input only where that matters.
func WriteNextHops(w io.Writer, r route.Routing) error {
	if err := checkNextHops(r); err != nil {
		return err
	}
	out, l := csv.NewWriter(w), labelsOf(r.Fabric())
	out.Write(netfile.OwnNextHopColumns)
	for dst, destination := range l.hosts {
		for at, ways := range hopsToward(r, fabric.TerminalID(dst)) {
			arrivals := slices.SortedFunc(maps.Keys(ways), func(a, b arrival) int { return cmp.Or(a.port-b.port, int(a.lane)-int(b.lane)) })
			// The last arrival is by a channel, if any is, and so the most like the rest.
			for i, a := range slices.Backward(arrivals) {
				row := []string{l.routers[at], destination, strconv.Itoa(a.port), strconv.Itoa(int(a.lane)), ways[a]}
				switch {
				case i == len(arrivals)-1:
					row[2], row[3] = "", ""
				case ways[a] == ways[arrivals[len(arrivals)-1]]:
					continue
				case a.port < 0:
					row[2], row[3] = "local", ""
				}
				if err := out.Write(row); err != nil {
					return err
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

// checkNextHops refuses a routing that reads more from a packet than its destination.
func checkNextHops(r route.Routing) error {
	if tables, ok := r.(*route.Forwarding); ok && tables.Internal && len(r.Fabric().Hosts()) < len(r.Fabric().Terminals()) {
		return errors.New("next hops have no rows for switch LIDs; leave out --switch-lids, or write json or opensm")
	}
	var headers []route.Header
	hosts := fabric.TerminalID(len(r.Fabric().Hosts()))
	for dst := range hosts {
		var first []route.Header
		for src := range hosts {
			if src == dst {
				continue
			}
			if headers = r.Headers(headers[:0], src, dst); first == nil {
				first = slices.Clone(headers)
			}
			if len(headers) != 1 || headers[0] != first[0] {
				return errors.New("next hops have one route for each destination, so they cannot state several LIDs of a port, service levels that depend on the source, a choice of flows, or a Dragonfly's ways around a failed global cable")
			}
			if !startsLikeItsNeighbours(r, src, headers[0]) {
				return errors.New("next hops treat the hosts of a router alike, so they cannot state hops or lanes that depend on a host's port")
			}
		}
	}
	return unicast(r)
}

// startsLikeItsNeighbours compares a host's first hops with those of the first other sender on its router.
func startsLikeItsNeighbours(r route.Routing, src fabric.TerminalID, h route.Header) bool {
	f := r.Fabric()
	at := f.Terminals()[src].Router
	first := f.Attached(at)[slices.IndexFunc(f.Attached(at), func(t fabric.TerminalID) bool { return t != h.Dest && !f.Terminals()[t].Internal })]
	return first == src || slices.Equal(r.Next(nil, at, route.AtTerminal(first), h), r.Next(nil, at, route.AtTerminal(src), h))
}

// hopsToward spells out, for each router and each arrival there, where packets for dst may go.
func hopsToward(r route.Routing, dst fabric.TerminalID) []map[arrival]string {
	f := r.Fabric()
	ways, withLanes := make([]map[arrival]string, len(f.Routers())), r.Lanes() > 1
	var todo, hops []route.Hop
	var header route.Header
	for src := range fabric.TerminalID(len(f.Hosts())) {
		if src != dst {
			todo, header = append(todo, route.AtTerminal(src)), r.Headers(nil, src, dst)[0]
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		from := todo[0]
		at, by := fabric.RouterID(0), arrival{-1, from.Lane}
		if from.Channel == fabric.NoChannel {
			at = f.Terminals()[from.Terminal].Router
		} else {
			at, by.port = f.Channels()[from.Channel].To, int(route.InPort(f, from))
		}
		if ways[at] == nil {
			ways[at] = map[arrival]string{}
		} else if ways[at][by] != "" {
			continue
		}
		var outputs []string
		hops = r.Next(hops[:0], at, from, header)
		for _, hop := range hops {
			if hop.Channel == fabric.NoChannel {
				outputs = append(outputs, "local")
				continue
			}
			output := strconv.Itoa(int(f.Channels()[hop.Channel].FromPort))
			if withLanes {
				output += ":" + strconv.Itoa(int(hop.Lane))
			}
			outputs, todo = append(outputs, output), append(todo, hop)
		}
		ways[at][by] = strings.Join(outputs, " ")
	}
	return ways
}
