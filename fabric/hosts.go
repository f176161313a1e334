package fabric

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/limits"
)

// WithHosts is f with so many hosts on each router, in place of its terminals.
// They are named by their numbers, and take the ports after those of the cables.
func (f *Fabric) WithHosts(each int) (*Fabric, error) {
	most := limits.Terminals / len(f.routers)
	if each < 1 || each > most {
		return nil, fmt.Errorf("each of %d routers has 1 to %d hosts, not %d", len(f.routers), most, each)
	}

	lastCabled := make([]int, len(f.routers))
	for _, c := range f.channels {
		lastCabled[c.From] = max(lastCabled[c.From], int(c.FromPort))
		lastCabled[c.To] = max(lastCabled[c.To], int(c.ToPort))
	}

	var hosts []Terminal
	for r, last := range lastCabled {
		for i := range each {
			hosts = append(hosts, Terminal{
				Name:   strconv.Itoa(len(hosts)),
				Router: RouterID(r),
				Port:   Port(min(last+1+i, int(NoPort))), // New refuses NoPort
			})
		}
	}
	return f.rewired(slices.Clone(f.channels), hosts)
}

// Aside is f with some hosts made Internal. They keep their ports and addresses, but not their numbers.
func (f *Fabric) Aside(hosts []TerminalID) (*Fabric, error) {
	terminals := slices.Clone(f.terminals)
	for _, t := range hosts {
		terminals[t].Internal = true
	}
	return f.rewired(slices.Clone(f.channels), terminals)
}

// Same is the terminal of f that is cabled where t is in another form of the network, or NoTerminal.
func (f *Fabric) Same(t Terminal) TerminalID {
	_, same := f.AtPort(t.Router, t.Port)
	return same
}
