package fabric

import (
	"fmt"
	"slices"
)

// Without is f less the cables of the given channels, in both directions.
// Routers, terminals and ports keep their numbers; channels do not.
func (f *Fabric) Without(failed ...ChannelID) (*Fabric, error) {
	gone := make([]bool, len(f.channels))
	for _, c := range failed {
		if c < 0 || int(c) >= len(gone) {
			return nil, fmt.Errorf("there is no channel %d to fail", c)
		}
		gone[c] = true
		if back := f.Reverse(c); back != NoChannel {
			gone[back] = true
		}
	}
	var channels []Channel
	for id, c := range f.channels {
		if !gone[id] {
			channels = append(channels, c)
		}
	}
	return New(slices.Clone(f.routers), channels, f.terminals)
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
