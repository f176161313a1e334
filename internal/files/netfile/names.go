package netfile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/suggest"
)

// place is one host, all hosts of a router, or everywhere.
type place struct {
	router   fabric.RouterID   // −1 for everywhere
	terminal fabric.TerminalID // NoTerminal for all of a router's
}

var everywhere = place{router: -1, terminal: fabric.NoTerminal}

func routerPlace(r fabric.RouterID) place { return place{router: r, terminal: fabric.NoTerminal} }

// isHost reports whether p is one host, by its own name.
func (p place) isHost() bool { return p.terminal != fabric.NoTerminal }

// placesOf lists the places that hold t, the narrowest first.
func placesOf(f *fabric.Fabric, t fabric.TerminalID) [3]place {
	r := f.Terminals()[t].Router
	return [3]place{{router: r, terminal: t}, routerPlace(r), everywhere}
}

// hosts lists the hosts at p.
func (p place) hosts(f *fabric.Fabric) []fabric.TerminalID {
	if p.terminal != fabric.NoTerminal {
		return []fabric.TerminalID{p.terminal}
	}
	if p != everywhere {
		isInternal := func(t fabric.TerminalID) bool { return f.Terminals()[t].Internal }
		return slices.DeleteFunc(slices.Clone(f.Attached(p.router)), isInternal)
	}

	hosts := make([]fabric.TerminalID, len(f.Hosts()))
	for t := range hosts {
		hosts[t] = fabric.TerminalID(t)
	}
	return hosts
}

// names finds the routers and hosts of a fabric by name, or by GUID.
type names struct {
	fabric    *fabric.Fabric
	ports     map[fabric.RouterID]map[string]fabric.Port // as Topology.named
	portNames map[string]bool                            // of all routers
	exact     map[string][]place
	folded    map[string][]place             // in lower case, with short names, aliases and GUIDs
	patterns  map[string][]fabric.TerminalID // those that have been looked up
	adapters  map[string][]fabric.TerminalID // the ports HOST/PORT, by host
}

func namesOf(t *Topology) *names {
	n := &names{
		fabric:    t.Fabric,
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
	n.addRouters()
	n.addHosts()
	for alias, name := range t.aliases {
		if n.matches(alias) == nil && name != "" {
			n.folded[strings.ToLower(alias)] = n.exact[name]
		}
	}
	return n
}

func (n *names) addRouters() {
	for r, router := range n.fabric.Routers() {
		p := routerPlace(fabric.RouterID(r))
		n.add(router.Name, router.GUID, p)
		if router.ShortName() != router.Name {
			short := strings.ToLower(router.ShortName())
			n.folded[short] = append(n.folded[short], p)
		}
	}
}

func (n *names) addHosts() {
	f := n.fabric
	for i, host := range f.Hosts() {
		t := fabric.TerminalID(i)
		if host.Host != "" {
			n.adapters[host.Host] = append(n.adapters[host.Host], t)
		} else if slash := strings.LastIndexByte(host.Name, '/'); slash > 0 {
			adapter := host.Name[:slash]
			n.adapters[adapter] = append(n.adapters[adapter], t)
		}
		// A router's only host may bear its name, and then the two are one place.
		if host.Name != f.Routers()[host.Router].Name || len(f.Attached(host.Router)) > 1 {
			n.add(host.Name, host.GUID, place{router: host.Router, terminal: t})
		}
	}
}

func (n *names) add(name string, guid uint64, p place) {
	lower := strings.ToLower(name)
	n.exact[name] = append(n.exact[name], p)
	n.folded[lower] = append(n.folded[lower], p)
	if guid != 0 {
		n.folded[fmt.Sprintf("0x%016x", guid)] = []place{p}
	}
}

// matches lists all that bear a name: exactly, or else in some other spelling.
func (n *names) matches(name string) []place {
	if found := n.exact[name]; found != nil {
		return found
	}
	if found := n.folded[strings.ToLower(name)]; found != nil {
		return found
	}
	return n.exact[strings.TrimSuffix(name, ".0")] // a number from a spreadsheet
}

// find requires that a name has exactly one match.
func (n *names) find(name string) (place, error) {
	found := n.matches(name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return place{}, fmt.Errorf("%d routers or hosts are called %.60q; rename them, or give a GUID", len(found), name)
	case name == "":
		return place{}, errors.New("a name is missing")
	}
	hint := suggest.Hint(name, slices.Sorted(maps.Keys(n.exact)))
	return place{}, fmt.Errorf("the topology has no router or host %.60q%s", name, hint)
}

func isWildcard(text string) bool { return text == "*" || strings.EqualFold(text, "any") }

// findOrAny takes * for everywhere.
func (n *names) findOrAny(name string) (place, error) {
	if isWildcard(name) && n.matches(name) == nil {
		return everywhere, nil
	}
	return n.find(name)
}

// hostsLike lists in order the hosts that a name stands for. A * in it matches any text.
func (n *names) hostsLike(name string) ([]fabric.TerminalID, error) {
	if n.matches(name) == nil {
		if strings.Contains(name, "*") && name != "*" {
			return n.hostsMatching(name)
		}
		if ports := n.adapters[name]; ports != nil {
			return ports, nil
		}
	}

	p, err := n.findOrAny(name)
	if err != nil {
		return nil, err
	}
	hosts := p.hosts(n.fabric)
	if len(hosts) == 0 {
		return nil, fmt.Errorf("the router %q has no hosts", name)
	}
	return hosts, nil
}

// hostsMatching lists the hosts whose name, or whose router's name, fits a pattern.
func (n *names) hostsMatching(pattern string) ([]fabric.TerminalID, error) {
	if hosts, known := n.patterns[pattern]; known {
		return hosts, nil
	}

	var hosts []fabric.TerminalID
	expression, err := regexp.Compile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	if err == nil { // a pattern that is not valid text matches nothing
		for t, host := range n.fabric.Hosts() {
			router := n.fabric.Routers()[host.Router]
			if slices.ContainsFunc([]string{host.Name, router.Name, router.ShortName()}, expression.MatchString) {
				hosts = append(hosts, fabric.TerminalID(t))
			}
		}
	}
	if hosts == nil {
		return nil, fmt.Errorf("%.60q matches no host, nor a router that has one", pattern)
	}
	n.patterns[pattern] = hosts
	return hosts, nil
}

// HostsLike lists the hosts that a name or a pattern stands for, as in a file of flows.
func HostsLike(f *fabric.Fabric, name string) ([]fabric.TerminalID, error) {
	return namesOf(&Topology{Fabric: f}).hostsLike(name)
}
