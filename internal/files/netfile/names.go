package netfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
)

// place is one host, all hosts of a router, or everywhere.
type place struct {
	router   fabric.RouterID   // −1 for everywhere
	terminal fabric.TerminalID // NoTerminal for all of a router's
}

var everywhere = place{router: -1, terminal: fabric.NoTerminal}

func routerPlace(r fabric.RouterID) place { return place{router: r, terminal: fabric.NoTerminal} }

// placesOf lists the places that hold t, the narrowest first.
func placesOf(f *fabric.Fabric, t fabric.TerminalID) [3]place {
	r := f.Terminals()[t].Router
	return [3]place{{router: r, terminal: t}, routerPlace(r), everywhere}
}

// hosts lists the hosts at p.
func (p place) hosts(f *fabric.Fabric) (hosts []fabric.TerminalID) {
	if p.terminal != fabric.NoTerminal {
		return []fabric.TerminalID{p.terminal}
	}
	if p != everywhere {
		return slices.DeleteFunc(slices.Clone(f.Attached(p.router)), func(t fabric.TerminalID) bool { return f.Terminals()[t].Internal })
	}
	for t := range f.Hosts() {
		hosts = append(hosts, fabric.TerminalID(t))
	}
	return hosts
}

// names finds the routers and hosts of a fabric by name, or by GUID.
type names struct {
	fabric        *fabric.Fabric
	ports         map[fabric.RouterID]map[string]fabric.Port
	portNames     map[string]bool // of all routers
	exact, folded map[string][]place
	patterns      map[string][]fabric.TerminalID
	adapters      map[string][]fabric.TerminalID // the ports HOST/PORT, by host
}

func namesOf(t *Topology) *names {
	f := t.Fabric
	n := &names{
		fabric:    f,
		ports:     t.named,
		portNames: map[string]bool{},
		exact:     map[string][]place{},
		folded:    map[string][]place{},
		patterns:  map[string][]fabric.TerminalID{},
		adapters:  map[string][]fabric.TerminalID{},
	}
	for _, ports := range t.named {
		for name := range ports {
			n.portNames[name] = true
		}
	}
	add := func(name string, guid uint64, p place) {
		n.exact[name] = append(n.exact[name], p)
		n.folded[strings.ToLower(name)] = append(n.folded[strings.ToLower(name)], p)
		if guid != 0 {
			n.folded[fmt.Sprintf("0x%016x", guid)] = []place{p}
		}
	}
	for r, router := range f.Routers() {
		add(router.Name, router.GUID, routerPlace(fabric.RouterID(r)))
		if router.ShortName() != router.Name {
			short := strings.ToLower(router.ShortName())
			n.folded[short] = append(n.folded[short], routerPlace(fabric.RouterID(r)))
		}
	}
	for t, host := range f.Hosts() {
		if at := strings.LastIndexByte(host.Name, '/'); at > 0 {
			n.adapters[host.Name[:at]] = append(n.adapters[host.Name[:at]], fabric.TerminalID(t))
		}
		// A router's only host may bear its name, and then the two are one place.
		if host.Name != f.Routers()[host.Router].Name || len(f.Attached(host.Router)) > 1 {
			add(host.Name, host.GUID, place{router: host.Router, terminal: fabric.TerminalID(t)})
		}
	}
	for id, name := range t.aliases {
		if n.matches(id) == nil && name != "" {
			n.folded[strings.ToLower(id)] = n.exact[name]
		}
	}
	return n
}

func (n *names) matches(name string) []place {
	if found := n.exact[name]; found != nil {
		return found
	}
	if found := n.folded[strings.ToLower(name)]; found != nil {
		return found
	}
	return n.exact[strings.TrimSuffix(name, ".0")] // a number from a spreadsheet
}

func (n *names) find(name string) (place, error) {
	switch found := n.matches(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return place{}, fmt.Errorf("%d routers or hosts are called %.60q; rename them, or give a GUID", len(found), name)
	case name == "":
		return place{}, fmt.Errorf("a name is missing")
	}
	return place{}, fmt.Errorf("the topology has no router or host %.60q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(n.exact))))
}

func isWildcard(text string) bool { return text == "*" || strings.EqualFold(text, "any") }

// findOrAny takes * for everywhere.
func (n *names) findOrAny(name string) (place, error) {
	if isWildcard(name) && n.matches(name) == nil {
		return everywhere, nil
	}
	return n.find(name)
}

// step is one item of a list of hops: name[@port][:lane].
type step struct {
	name string
	port string // empty if not stated
	lane int    // keepLane if not stated
}

const keepLane = -1

// steps cuts a field into steps. A field that is one name, spaces and all, stays whole.
func (n *names) steps(field string) ([]step, error) {
	// In "b@2 c" all that follows the @ would pass for one port.
	if one, err := n.step(field); err == nil && n.matches(one.name) != nil && n.isOnePort(one.port) {
		return []step{one}, nil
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

func (n *names) step(word string) (s step, err error) {
	s = step{name: word, port: "", lane: keepLane}
	if at := strings.LastIndexByte(s.name, ':'); at >= 0 && n.matches(s.name) == nil {
		if s.lane, err = textio.Int("lane", s.name[at+1:], 0, fabric.MaxLanes-1); err != nil {
			return s, err
		}
		s.name = s.name[:at]
	}
	if at := strings.LastIndexByte(s.name, '@'); at >= 0 && n.matches(s.name) == nil {
		s.name, s.port = s.name[:at], s.name[at+1:]
	}
	return s, nil
}

// isName reports whether a word of a row stands for routers or hosts.
func (n *names) isName(word string) bool {
	s, err := n.step(word)
	return isWildcard(word) || err == nil && n.matches(s.name) != nil
}

// port finds a port of router at. Where the topology names ports, their
// numbers are our own, and no file can mean them.
func (n *names) port(at fabric.RouterID, text string) (fabric.Port, error) {
	if named := n.ports[at]; named != nil {
		if port, ok := named[text]; ok && port != fabric.NoPort {
			return port, nil
		}
		return 0, fmt.Errorf("the topology calls the ports of %q by names such as %q, and %.40q names no single one; write those names, or the neighbours'",
			n.fabric.Routers()[at].Name, slices.Min(slices.Collect(maps.Keys(named))), text)
	}
	port, err := textio.Int("port", text, 0, int(fabric.NoPort)-1)
	return fabric.Port(port), err
}

// portToward is the port of router at that a step leaves by. It is NoPort if no cable leads there.
func (n *names) portToward(at fabric.RouterID, s step) (fabric.Port, error) {
	f := n.fabric
	to, err := n.find(s.name)
	if err != nil {
		return fabric.NoPort, err
	}
	stated := fabric.NoPort
	if s.port != "" {
		if stated, err = n.port(at, s.port); err != nil {
			return fabric.NoPort, err
		}
	}
	if to.terminal != fabric.NoTerminal && to.router == at {
		port := f.Terminals()[to.terminal].Port
		if stated != fabric.NoPort && stated != port {
			return fabric.NoPort, nil
		}
		return port, nil
	}
	port := fabric.NoPort
	first, end := f.Out(at)
	for _, c := range f.Channels()[first:end] {
		if routerPlace(c.To) != to || stated != fabric.NoPort && stated != c.FromPort {
			continue
		}
		if port != fabric.NoPort {
			return port, fmt.Errorf("several cables lead from %q to %q; name the port, as in %s@%d", f.Routers()[at].Name, s.name, s.name, port)
		}
		port = c.FromPort
	}
	return port, nil
}

// hostsLike lists in order the hosts that a name stands for. A * in it matches any text.
func (n *names) hostsLike(name string) (hosts []fabric.TerminalID, err error) {
	if !strings.Contains(name, "*") || name == "*" || n.matches(name) != nil {
		p, err := n.findOrAny(name)
		if ports := n.adapters[name]; ports != nil && n.matches(name) == nil {
			return ports, nil
		}
		if err != nil {
			return nil, err
		}
		hosts = p.hosts(n.fabric)
		if len(hosts) == 0 {
			return nil, fmt.Errorf("the router %q has no hosts", name)
		}
		return hosts, nil
	}
	if hosts, known := n.patterns[name]; known {
		return hosts, nil
	}
	pattern, err := regexp.Compile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*") + "$")
	for t, host := range n.fabric.Hosts() {
		if router := n.fabric.Routers()[host.Router]; err == nil && slices.ContainsFunc([]string{host.Name, router.Name, router.ShortName()}, pattern.MatchString) {
			hosts = append(hosts, fabric.TerminalID(t))
		}
	}
	if hosts == nil {
		return nil, fmt.Errorf("%.60q matches no host, nor a router that has one", name)
	}
	n.patterns[name] = hosts
	return hosts, nil
}

// HostsLike lists the hosts that a name or a pattern stands for, as in a file of flows.
func HostsLike(f *fabric.Fabric, name string) ([]fabric.TerminalID, error) {
	return namesOf(&Topology{Fabric: f}).hostsLike(name)
}
