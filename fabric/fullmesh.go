package fabric

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/limits"
)

// FullMesh joins every two of the routers by a cable. Routers and terminals are
// named by their numbers, and terminal t sits on router t/terminalsEach. Port b
// of a router leads to router b, and the terminals follow from port routers on.
func FullMesh(routers, terminalsEach int) (*Fabric, error) {
	return PartialMesh(routers, terminalsEach, func(a, b int) bool { return true })
}

// PartialMesh is FullMesh with only the channels a→b for which linked holds.
func PartialMesh(routers, terminalsEach int, linked func(a, b int) bool) (*Fabric, error) {
	if routers > limits.Routers || terminalsEach < 0 || terminalsEach >= int(NoPort)-routers {
		return nil, fmt.Errorf("no mesh has %d routers with %d terminals each", routers, terminalsEach)
	}
	if err := limits.CheckSize(routers, routers*(routers-1), routers*terminalsEach); err != nil {
		return nil, err
	}

	named := make([]Router, routers)
	channels := make([]Channel, 0, routers*(routers-1))
	terminals := make([]Terminal, 0, routers*terminalsEach)
	for a := range routers {
		named[a].Name = strconv.Itoa(a)
		for b := range routers {
			if a != b && linked(a, b) {
				c := Channel{From: RouterID(a), To: RouterID(b), FromPort: Port(b), ToPort: Port(a)}
				channels = append(channels, c)
			}
		}
		for i := range terminalsEach {
			terminals = append(terminals, Terminal{
				Name:   strconv.Itoa(len(terminals)),
				Router: RouterID(a),
				Port:   Port(routers + i),
			})
		}
	}
	return New(named, channels, terminals)
}

// IsFullMesh reports whether one cable joins every two routers, and there are as many as a numbering can have.
func (f *Fabric) IsFullMesh() bool {
	n := len(f.routers)
	return limits.CheckMesh(n) == nil && len(f.channels) == n*(n-1) && f.Direct() != nil
}

// Direct lists the channel a→b at a*routers+b, or NoChannel. It is nil if a
// channel has no place of its own there, as with parallel cables.
func (f *Fabric) Direct() []ChannelID {
	n := len(f.routers)
	direct := slices.Repeat([]ChannelID{NoChannel}, n*n)
	for id, c := range f.channels {
		place := int(c.From)*n + int(c.To)
		if c.From == c.To || direct[place] != NoChannel {
			return nil
		}
		direct[place] = ChannelID(id)
	}
	return direct
}
