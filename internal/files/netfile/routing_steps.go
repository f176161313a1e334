package netfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the lists of hops that next hops and paths have in common.

// step is one item of a list of hops: name[@port][:lane].
type step struct {
	name string
	port string // empty if not stated
	lane int    // keepLane if not stated
}

// keepLane is the lane of a step or an output that names none.
const keepLane = -1

// steps cuts a field into steps. A field that is one name, spaces and all, stays whole.
func (n *names) steps(field string) ([]step, error) {
	// In "b@2 c" all that follows the @ would pass for one port.
	whole, err := n.step(field)
	if err == nil && n.isKnown(whole.name) && n.isOnePort(whole.port) {
		return []step{whole}, nil
	}

	var steps []step
	for _, word := range listItems(field) {
		s, err := n.step(strings.TrimSpace(word))
		if err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// listItems cuts a list at its bars if it has any, so that names may hold spaces.
func listItems(field string) []string {
	if strings.Contains(field, "|") {
		return strings.FieldsFunc(field, func(r rune) bool { return r == '|' })
	}
	field = strings.ReplaceAll(strings.ReplaceAll(field, "->", " "), "→", " ")
	return strings.FieldsFunc(field, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
}

// isOnePort reports whether text is one item, or else the name of some router's port.
func (n *names) isOnePort(text string) bool {
	return len(listItems(text)) <= 1 || n.portNames[text]
}

// step takes a word apart. A colon or an @ that is part of a name stays in it.
func (n *names) step(word string) (step, error) {
	s := step{name: word, lane: keepLane}
	colon := strings.LastIndexByte(s.name, ':')
	if colon >= 0 && !n.isKnown(s.name) {
		lane, err := textio.Int("lane", s.name[colon+1:], 0, fabric.MaxLanes-1)
		if err != nil {
			return s, err
		}
		s.lane = lane
		s.name = s.name[:colon]
	}

	at := strings.LastIndexByte(s.name, '@')
	if at >= 0 && !n.isKnown(s.name) {
		s.port = s.name[at+1:]
		s.name = s.name[:at]
	}
	return s, nil
}

func (n *names) isKnown(name string) bool { return n.matches(name) != nil || n.portsNamed(name) != nil }

// isName reports whether a word of a row stands for routers or hosts.
func (n *names) isName(word string) bool {
	s, err := n.step(word)
	return isWildcard(word) || err == nil && n.isKnown(s.name)
}

// port finds a port of router at. Where the topology names ports, their
// numbers are our own, and no file can mean them.
func (n *names) port(at fabric.RouterID, text string) (fabric.Port, error) {
	named := n.ports[at]
	if named == nil {
		return portNumber(text)
	}
	port, ok := named[text]
	if ok && port != fabric.NoPort {
		return port, nil
	}
	example := slices.Min(slices.Collect(maps.Keys(named)))
	return 0, fmt.Errorf("the topology calls the ports of %q by names such as %q, and %.40q names no single one; "+
		"write those names, or the neighbours'", n.fabric.Routers()[at].Name, example, text)
}

func portNumber(text string) (fabric.Port, error) {
	port, err := textio.Int("port", text, 0, int(fabric.NoPort)-1)
	return fabric.Port(port), err
}

// portToward is the port of router at that a step leaves by. It is NoPort if no cable leads there.
func (n *names) portToward(at fabric.RouterID, s step) (fabric.Port, error) {
	f := n.fabric
	to, err := n.findAt(s.name, at, fabric.Terminal.Receives)
	if err != nil {
		return fabric.NoPort, err
	}
	stated := fabric.NoPort
	if s.port != "" {
		stated, err = n.port(at, s.port)
		if err != nil {
			return fabric.NoPort, err
		}
	}
	isAllowed := func(port fabric.Port) bool { return stated == fabric.NoPort || stated == port }

	if to.isHost() && to.router == at {
		port := f.Terminals()[to.terminal].Port
		if !isAllowed(port) {
			return fabric.NoPort, nil
		}
		return port, nil
	}

	port := fabric.NoPort
	first, end := f.Out(at)
	for _, c := range f.Channels()[first:end] {
		if routerPlace(c.To) != to || !isAllowed(c.FromPort) {
			continue
		}
		if port != fabric.NoPort {
			return port, fmt.Errorf("several cables lead from %q to %q; name the port, as in %s@%d",
				f.Routers()[at].Name, s.name, s.name, port)
		}
		port = c.FromPort
	}
	return port, nil
}
