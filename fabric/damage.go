package fabric

import (
	"slices"
	"strings"
)

// Outlet is a router's port, and the channel that leaves by it.
type Outlet struct {
	Router RouterID
	Port   Port
}

// Damage is what has failed. It means the same in a fabric and in any part of it.
type Damage struct {
	Outlets []Outlet // one for each direction of a cable
	Routers []RouterID
}

// With is both together.
func (d Damage) With(more Damage) Damage {
	return Damage{Outlets: slices.Concat(d.Outlets, more.Outlets), Routers: slices.Concat(d.Routers, more.Routers)}
}

// Direction is the failure of channel c alone.
func (f *Fabric) Direction(c ChannelID) Damage {
	return Damage{Outlets: []Outlet{{Router: f.channels[c].From, Port: f.channels[c].FromPort}}}
}

// Cable is the failure of c and of its reverse.
func (f *Fabric) Cable(c ChannelID) Damage {
	if back := f.Reverse(c); back != NoChannel {
		return f.Direction(c).With(f.Direction(back))
	}
	return f.Direction(c)
}

// Damaged is what is left of f. A failed router keeps its number, and loses its cables and terminals.
func (f *Fabric) Damaged(d Damage) (*Fabric, error) {
	dead := make([]bool, len(f.routers))
	cut := make([]bool, len(f.channels))
	for _, r := range d.Routers {
		dead[r] = true
	}
	for _, o := range d.Outlets {
		if c, _ := f.AtPort(o.Router, o.Port); c != NoChannel {
			cut[c] = true
		}
	}
	channels := make([]Channel, 0, len(f.channels))
	for id, c := range f.channels {
		if !cut[id] && !dead[c.From] && !dead[c.To] {
			channels = append(channels, c)
		}
	}
	return f.rewired(channels, slices.DeleteFunc(slices.Clone(f.terminals), func(t Terminal) bool { return dead[t.Router] }))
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

// IsDead reports whether a router has neither terminals nor channels that leave it.
func (f *Fabric) IsDead(r RouterID) bool {
	return len(f.attached[r]) == 0 && f.firstOut[r] == f.firstOut[r+1]
}

// ShortName is the host name within a switch's description, as sw1 in "MF0;sw1:MQM8700/U1". Other names stay whole.
func (r Router) ShortName() string {
	if _, rest, managed := strings.Cut(r.Name, ";"); managed && strings.HasPrefix(r.Name, "MF") {
		if name, _, found := strings.Cut(rest, ":"); found && name != "" {
			return name
		}
	}
	return r.Name
}
