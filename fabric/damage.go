package fabric

import "slices"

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

// With is the damage of d and of more together.
func (d Damage) With(more Damage) Damage {
	return Damage{Outlets: slices.Concat(d.Outlets, more.Outlets), Routers: slices.Concat(d.Routers, more.Routers)}
}

// Direction is the failure of channel c alone.
func (f *Fabric) Direction(c ChannelID) Damage {
	return Damage{Outlets: []Outlet{f.outlet(c)}}
}

// Cable is the failure of each given channel and of its reverse.
func (f *Fabric) Cable(channels ...ChannelID) Damage {
	var d Damage
	for _, c := range channels {
		d.Outlets = append(d.Outlets, f.outlet(c))
		if back := f.Reverse(c); back != NoChannel {
			d.Outlets = append(d.Outlets, f.outlet(back))
		}
	}
	return d
}

func (f *Fabric) outlet(c ChannelID) Outlet {
	return Outlet{Router: f.channels[c].From, Port: f.channels[c].FromPort}
}

// Damaged is what is left of f. A failed router keeps its number, and loses its cables and terminals.
// But a host that lives on elsewhere keeps its last way to send or to receive, so that such traffic shows as lost.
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
	terminals := make([]Terminal, 0, len(f.terminals))
	for id, t := range f.terminals {
		if !dead[t.Router] || f.isMissed(TerminalID(id), dead) {
			terminals = append(terminals, t)
		}
	}
	return f.rewired(channels, terminals)
}

// isMissed reports whether t's host has ports on routers that are not dead, and those lack a direction that t has.
func (f *Fabric) isMissed(t TerminalID, dead []bool) bool {
	var sends, receives bool
	for _, id := range f.PortsOf(t) {
		if port := f.terminals[id]; !dead[port.Router] {
			sends = sends || port.Sends()
			receives = receives || port.Receives()
		}
	}
	livesOn := sends || receives
	return livesOn && (f.terminals[t].Sends() && !sends || f.terminals[t].Receives() && !receives)
}

// IsDead reports whether a router has neither terminals nor channels that leave it.
func (f *Fabric) IsDead(r RouterID) bool {
	return len(f.attached[r]) == 0 && f.firstOut[r] == f.firstOut[r+1]
}
