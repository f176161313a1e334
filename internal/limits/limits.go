// Package limits has the largest sizes of a network and of a run.
// A reader checks them before it takes the memory.
package limits

import (
	"errors"
	"fmt"
)

// The most that one network may have of each.
const (
	Routers    = 1 << 16
	Channels   = 1 << 22
	Terminals  = 1 << 17
	Width      = 64 // flits that a channel carries in a cycle
	Dimensions = 16 // of a grid
)

// The routers that a full mesh may have.
const (
	LeastMeshRouters = 2
	MeshRouters      = 2048
)

// Levels is how many service levels there are.
const Levels = 16

// The most that one OFC plan may have of each.
const (
	Reservations = 1 << 24
	Buffer       = 1<<16 - 1 // flits of a buffer, and so of a packet
)

// The most that the model checker explores.
const (
	ModelRouters       = 4
	ModelBuffer        = 16      // flits
	DefaultModelStates = 1 << 23 // of one part, unless more are asked for
)

// Cycles is the most that a simulation's warm-up and its measured window may each last.
const Cycles = 1 << 28

// The most that one sweep may have of each.
const (
	SweepTasks = 100_000 // points, and searches for saturation
	SweepSeeds = 10_000
)

// CheckSize refuses counts past the limits, and a network without routers.
func CheckSize(routers, channels, terminals int) error {
	switch {
	case routers < 1:
		return errors.New("the network has no routers")
	case routers > Routers:
		return fmt.Errorf("%d routers are more than the limit of %d", routers, Routers)
	case channels > Channels:
		return fmt.Errorf("%d channels are more than the limit of %d", channels, Channels)
	case terminals > Terminals:
		return fmt.Errorf("%d terminals are more than the limit of %d", terminals, Terminals)
	}
	return nil
}

// CheckMesh refuses a full mesh of too few routers, or too many.
func CheckMesh(routers int) error {
	if routers < LeastMeshRouters || routers > MeshRouters {
		return fmt.Errorf("a full mesh has %d to %d routers, not %d", LeastMeshRouters, MeshRouters, routers)
	}
	return nil
}
