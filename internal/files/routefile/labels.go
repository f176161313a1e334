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
}

var plainName = textio.LazyRegexp(`^[\pL\pN_](?:[\pL\pM\pN_ .:;/#()\[\]'+-]*[\pL\pM\pN_.)\]])?$`)

func labelsOf(f *fabric.Fabric) labels {
	uses := nameUses{"local": 1, "any": 1} // words with a meaning of their own in next hops
	for _, r := range f.Routers() {
		uses[strings.ToLower(r.Name)]++
	}
	for _, host := range f.Hosts() {
		if !standsForRouter(f, host) {
			uses[strings.ToLower(host.Name)]++
		}
	}

	var l labels
	for id, r := range f.Routers() {
		l.routers = append(l.routers, uses.label(r.Name, "router", id, r.GUID))
	}
	for id, host := range f.Hosts() {
		if standsForRouter(f, host) {
			l.hosts = append(l.hosts, l.routers[host.Router])
		} else {
			l.hosts = append(l.hosts, uses.label(host.Name, "host", id, host.GUID))
		}
	}
	return l
}

// nameUses counts the routers and hosts that bear each name, in lower case.
type nameUses map[string]int

// label is the name if that will do, or else an unused one made from the GUID or the number.
func (uses nameUses) label(name, kind string, id int, guid uint64) string {
	if uses[strings.ToLower(name)] == 1 && plainName().MatchString(name) {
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

// standsForRouter reports whether a host is its router's only one, and bears its name.
func standsForRouter(f *fabric.Fabric, host fabric.Terminal) bool {
	return host.Name == f.Routers()[host.Router].Name && len(f.Attached(host.Router)) == 1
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
	}

	labelled, err := fabric.New(routers, slices.Clone(f.Channels()), terminals)
	if err != nil {
		return nil, err
	}
	return labelled.WithTechnologyOf(f), nil
}
