package routefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// labels are names for the routers and hosts that are unique, and plain text
// in DOT and in a spreadsheet. Names that already are so stay as they are.
type labels struct {
	routers, hosts []string
	// parts has the two halves of the label HOST/PORT, for each port of a host that has several.
	parts map[fabric.TerminalID]portLabel
}

type portLabel struct{ host, port string }

// plainPort is a number, or a name that is too long for one of DOT's compass points.
var plainPort = textio.LazyRegexp(`^(?:0|[1-9]\d{0,3}|in|[A-Za-z]\d|[A-Za-z][\w/.-]+\w)$`)

var plainName = textio.LazyRegexp(`^[\pL\pN_](?:[\pL\pM\pN_ .:;/#()\[\]'+-]*[\pL\pM\pN_.)\]])?$`)

func labelsOf(f *fabric.Fabric) labels {
	uses := nameUses{"local": 1, "any": 1} // words with a meaning of their own in next hops
	for _, r := range f.Routers() {
		uses[strings.ToLower(r.Name)]++
	}
	for id, host := range f.Hosts() {
		if !standsForRouter(f, host) {
			uses[strings.ToLower(host.Name)]++
		}
		if ports := f.PortsOf(fabric.TerminalID(id)); len(ports) > 1 && int(ports[0]) == id {
			uses[strings.ToLower(host.Host)]++
		}
	}

	l := labels{parts: map[fabric.TerminalID]portLabel{}}
	for id, r := range f.Routers() {
		l.routers = append(l.routers, uses.label(r.Name, "router", id, r.GUID))
	}
	for id, host := range f.Hosts() {
		t := fabric.TerminalID(id)
		ports := f.PortsOf(t)
		switch {
		case len(ports) > 1:
			if ports[0] == t {
				l.labelPorts(f, ports, uses)
			}
			l.hosts = append(l.hosts, l.parts[t].host+"/"+l.parts[t].port)
		case standsForRouter(f, host):
			l.hosts = append(l.hosts, l.routers[host.Router])
		default:
			l.hosts = append(l.hosts, uses.label(host.Name, "host", id, host.GUID))
		}
	}
	return l
}

// labelPorts keeps the names of a host and its ports if all of them will do, and else goes by numbers.
func (l labels) labelPorts(f *fabric.Fabric, ports []fabric.TerminalID, uses nameUses) {
	host := f.HostName(ports[0])
	willDo := uses.willDo(host)
	for _, t := range ports {
		name := f.Terminals()[t].Name
		port, hasHost := strings.CutPrefix(name, host+"/")
		willDo = willDo && hasHost && plainPort().MatchString(port) && uses.willDo(name)
		l.parts[t] = portLabel{host: host, port: port}
	}
	if willDo {
		return
	}

	host = "host" + strconv.Itoa(int(ports[0]))
	for uses.hasHostOrPort(host, len(ports)) {
		host += "_"
	}
	uses[host]++
	for i, t := range ports {
		l.parts[t] = portLabel{host: host, port: strconv.Itoa(i + 1)}
	}
}

// nameUses counts the routers and hosts that bear each name, in lower case.
type nameUses map[string]int

func (uses nameUses) willDo(name string) bool {
	return uses[strings.ToLower(name)] == 1 && plainName().MatchString(name)
}

// hasHostOrPort reports whether a host's name is in use, or that of one of its numbered ports.
func (uses nameUses) hasHostOrPort(host string, ports int) bool {
	for port := range ports {
		if uses[host+"/"+strconv.Itoa(port+1)] > 0 {
			return true
		}
	}
	return uses[host] > 0
}

// label is the name if that will do, or else an unused one made from the GUID or the number.
func (uses nameUses) label(name, kind string, id int, guid uint64) string {
	if uses.willDo(name) {
		return name
	}

	label := fmt.Sprintf("0x%016x", guid)
	if guid == 0 {
		label = kind + strconv.Itoa(id)
	}
	for uses[label] > 0 {
		label += "_"
	}
	uses[label]++
	return label
}

// standsForRouter reports whether a plain host is its router's only one, and bears its name.
func standsForRouter(f *fabric.Fabric, host fabric.Terminal) bool {
	isPlain := host.Host == "" && host.Way == fabric.BothWays
	return isPlain && host.Name == f.Routers()[host.Router].Name && len(f.Attached(host.Router)) == 1
}

// withLabels is f with its routers and hosts named by their labels.
func withLabels(f *fabric.Fabric) (*fabric.Fabric, error) {
	l := labelsOf(f)
	routers := slices.Clone(f.Routers())
	for r, label := range l.routers {
		routers[r].Name = label
	}
	terminals := slices.Clone(f.Terminals())
	for t, label := range l.hosts {
		terminals[t].Name = label
		terminals[t].Host = l.parts[fabric.TerminalID(t)].host
	}

	labelled, err := fabric.New(routers, slices.Clone(f.Channels()), terminals)
	if err != nil {
		return nil, err
	}
	return labelled.WithTechnologyOf(f), nil
}
