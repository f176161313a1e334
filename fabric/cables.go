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
