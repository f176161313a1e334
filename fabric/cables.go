package fabric

import (
	"fmt"
	"slices"
	"strconv"
)

// Without is f less the cables of the given channels, in both directions.
// Routers, terminals and ports keep their numbers; channels do not.
func (f *Fabric) Without(failed ...ChannelID) (*Fabric, error) {
	var d Damage
	for _, c := range failed {
		if c < 0 || int(c) >= len(f.channels) {
			return nil, fmt.Errorf("there is no channel %d to fail", c)
		}
		d.Outlets = append(d.Outlets, f.Cable(c).Outlets...)
	}
	return f.Damaged(d)
}

// Direct lists the channel a→b at a*routers+b, or NoChannel. It is nil if a
// channel has no place of its own there, as with parallel cables.
func (f *Fabric) Direct() []ChannelID {
	n := len(f.routers)
	direct := slices.Repeat([]ChannelID{NoChannel}, n*n)
	for id, c := range f.channels {
		place := &direct[int(c.From)*n+int(c.To)]
		if c.From == c.To || *place != NoChannel {
			return nil
		}
		*place = ChannelID(id)
	}
	return direct
}

// WithHosts is f with so many hosts on each router, in place of its terminals.
// They are named by their numbers, and take the ports after those of the cables.
func (f *Fabric) WithHosts(each int) (*Fabric, error) {
	if each < 1 || each > MaxTerminals/len(f.routers) {
		return nil, fmt.Errorf("each of %d routers has 1 to %d hosts, not %d", len(f.routers), MaxTerminals/len(f.routers), each)
	}
	last := make([]int, len(f.routers))
	for _, c := range f.channels {
		last[c.From], last[c.To] = max(last[c.From], int(c.FromPort)), max(last[c.To], int(c.ToPort))
	}
	var hosts []Terminal
	for t := range each * len(f.routers) {
		hosts = append(hosts, Terminal{
			Name:   strconv.Itoa(t),
			Router: RouterID(t / each),
			Port:   Port(min(last[t/each]+1+t%each, int(NoPort))),
		})
	}
	return f.rewired(slices.Clone(f.channels), hosts)
}
