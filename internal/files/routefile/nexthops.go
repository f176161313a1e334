package routefile

import (
	"bufio"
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
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/option"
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
		name = fmt.Sprintf("0x%016x", guid)
		if guid == 0 {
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
	coords := geometry.CoordsOf(f)
	if coords != nil && coords.Grouped {
		coords = nil // the file has no place for groups, and would read as a lattice
	}
	out.WriteString("digraph network {\n  edge [dir=none];\n")
	for r, name := range l.routers {
		unnamed := 0
		if attached := f.Attached(fabric.RouterID(r)); len(attached) == 1 && int(attached[0]) < len(l.hosts) && l.hosts[attached[0]] == name {
			unnamed = 1
		}
		fmt.Fprintf(out, "  \"%s\" [shape=box, terminals=%d", name, unnamed)
		if f.Technology() != fabric.Custom {
			fmt.Fprintf(out, ", technology=%q", f.Technology())
		}
		if coords != nil && coords.Of(fabric.RouterID(r)) != nil {
			fmt.Fprintf(out, ", coord=%q", strings.ReplaceAll(strings.Trim(fmt.Sprint(coords.Of(fabric.RouterID(r))), "[]"), " ", ","))
		}
		out.WriteString("];\n")
	}
	for id, host := range f.Hosts() {
		if standsForRouter(f, host) {
			continue
		}
		fmt.Fprintf(out, "  \"%s\" [type=host];\n  \"%s\" -> \"%[1]s\" [sourceport=%[3]d", l.hosts[id], l.routers[host.Router], host.Port)
		if host.Latency > 0 {
			fmt.Fprintf(out, ", latency=%d", host.Latency)
		}
		out.WriteString("];\n")
	}
	for id, c := range f.Channels() {
		attributes := []string{fmt.Sprintf("sourceport=%d, targetport=%d", c.FromPort, c.ToPort)}
		switch back := f.Reverse(fabric.ChannelID(id)); {
		case back == fabric.NoChannel || f.Channels()[back].Latency != c.Latency || f.Channels()[back].Flits() != c.Flits():
			attributes = append(attributes, "dir=forward")
		case int(back) < id:
			continue
		}
		if c.Latency > 0 {
			attributes = append(attributes, fmt.Sprintf("latency=%d", c.Latency))
		}
		if c.Flits() > 1 {
			attributes = append(attributes, fmt.Sprintf("width=%d", c.Width))
		}
		fmt.Fprintf(out, "  \"%s\" -> \"%s\" [%s];\n", l.routers[c.From], l.routers[c.To], strings.Join(attributes, ", "))
	}
	out.WriteString("}\n")
	return out.Flush()
}

// WriteNextHops writes the hops that packets between hosts can take. A router's
// rows name the input only where that matters.
func WriteNextHops(w io.Writer, r *route.Design) error {
	t, err := byDestination(r)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	l := labelsOf(t.Network)
	header := netfile.OwnNextHopColumns
	rest := []string{}
	if t.Hashing != route.NoHash {
		header = append(slices.Clip(header), "choice")
		rest = []string{"hash"}
	}
	out.Write(header)
	input := func(value int32) string {
		if value < 0 {
			return map[int32]string{rules.AnyHost: "local"}[value]
		}
		return strconv.Itoa(int(value))
	}
	choices := make([]string, len(t.Choices))
	for i, outputs := range t.Choices {
		choices[i] = outputsText(outputs, t.LaneCount > 1)
	}
	isTables := route.ForwardingOf(r) != nil
	for dst, destination := range l.hosts {
		// Hosts that are routed alike share rows under their router's name. Tables keep a row for each entry.
		router := t.Network.Terminals()[dst].Router
		if hosts := t.Network.Attached(router); !isTables && len(hosts) > 1 && !slices.ContainsFunc(hosts, func(other fabric.TerminalID) bool {
			return !maps.Equal(t.Destinations[other].Rules, t.Destinations[dst].Rules)
		}) {
			destination = l.routers[router]
			if int(hosts[0]) != dst {
				continue
			}
		}
		for _, list := range t.Destinations[dst].Rules {
			for _, rule := range t.Rules[list] {
				if err := out.Write(append([]string{l.routers[rule.Router], destination, input(rule.Port), input(rule.Lane), choices[rule.Choice]}, rest...)); err != nil {
					return err
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func outputsText(outputs []rules.Output, withLanes bool) string {
	words := make([]string, len(outputs))
	for i, out := range outputs {
		words[i] = strconv.Itoa(int(out[0]))
		if out[0] == rules.Deliver {
			words[i] = "local"
		} else if withLanes {
			words[i] += ":" + strconv.Itoa(int(out[1]))
		}
	}
	return strings.Join(words, " ")
}

// byDestination refuses a routing that reads more from a packet than its destination.
func byDestination(r *route.Design) (*rules.Table, error) {
	f := r.Fabric()
	if slices.ContainsFunc(f.Terminals(), func(t fabric.Terminal) bool { return t.Internal && t.Port != 0 && !f.IsAggregationNode(t) }) {
		return nil, errors.New("next hops cannot state that some hosts are left out; write json or opensm")
	}
	hosts := fabric.TerminalID(len(f.Hosts()))
	var headers []route.Header
	for dst := range fabric.TerminalID(len(f.Terminals())) {
		var first []route.Header
		for src := range hosts {
			if src == dst {
				continue
			}
			headers = r.Headers(headers[:0], src, dst)
			if first == nil {
				first = slices.Clone(headers)
			}
			if dst >= hosts && len(headers) > 0 {
				return nil, fmt.Errorf("next hops have no rows for switch LIDs; leave out %s, or write json or opensm", option.SwitchLIDs)
			}
			if dst < hosts && (len(headers) != 1 || headers[0] != first[0]) {
				return nil, errors.New("next hops have one route for each destination, so they cannot state several LIDs of a port, tags, service levels that depend on the source, a choice of flows, or a Dragonfly's ways around a failed global cable")
			}
		}
	}
	if err := unicast(r); err != nil {
		return nil, err
	}
	return rules.Of(r)
}
