package study

import (
	"fmt"
	"slices"
)

// scale is the settings of the paper's experiments on one size of mesh.
type scale struct {
	routers        int // each with as many terminals
	buffer         int // flits a lane
	seeds          int
	warmup, cycles int
	precision      float64 // of the saturation point
	uniformLoads   []float64
	worstLoads     []float64
	packets        []int
	totalBuffers   []int // flits behind a channel, over all its lanes
	shrink         int64 // divides the applications' messages
}

// paperRouters is the size of the paper's larger mesh.
const paperRouters = 32

var (
	fullScales = []scale{{
		routers:      8,
		buffer:       128,
		seeds:        5,
		warmup:       2000,
		cycles:       4000,
		precision:    0.01,
		shrink:       1,
		uniformLoads: []float64{0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1},
		worstLoads:   []float64{0.02, 0.1, 0.2, 0.3, 0.35, 0.4, 0.45, 0.5, 1},
		packets:      []int{1, 2, 4, 8, 16},
		totalBuffers: []int{32, 64, 96, 128, 256, 512},
	}, {
		// A run of 1,024 terminals averages over so many packets that one seed serves.
		routers:      paperRouters,
		buffer:       512,
		seeds:        1,
		warmup:       2000,
		cycles:       3000,
		precision:    0.01,
		shrink:       1,
		uniformLoads: []float64{0.05, 0.25, 0.45, 0.65, 0.8, 0.9, 0.96, 1},
		worstLoads:   []float64{0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 1},
		packets:      []int{1, 4, 16},
		totalBuffers: []int{32, 64, 128, 256, 512, 1024},
	}}
	quickScale = scale{
		routers:      8,
		buffer:       128,
		seeds:        1,
		warmup:       200,
		cycles:       400,
		precision:    0.05,
		shrink:       32,
		uniformLoads: []float64{0.3, 0.9, 1},
		worstLoads:   []float64{0.1, 0.3, 1},
		packets:      []int{1, 8},
		totalBuffers: []int{64, 256},
	}
)

// scales are those that the options ask for, the smallest first.
func (o Options) scales() ([]scale, error) {
	available := fullScales
	if o.Quick {
		available = []scale{quickScale}
	}

	var sizes []int
	var chosen []scale
	for _, s := range available {
		sizes = append(sizes, s.routers)
		if o.includes(s.routers) {
			chosen = append(chosen, s)
		}
	}
	for _, routers := range o.Routers {
		if !slices.Contains(sizes, routers) {
			return nil, fmt.Errorf("this study has meshes of %v routers, not %d; `boomgate sweep` takes any", sizes, routers)
		}
	}
	return chosen, nil
}

func (o Options) includes(routers int) bool {
	return len(o.Routers) == 0 || slices.Contains(o.Routers, routers)
}
