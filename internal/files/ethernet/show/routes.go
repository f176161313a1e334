package show

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// Route is the one route that a program has chosen for a prefix.
type Route struct {
	switchfile.Traits
	Prefix netip.Prefix
	// Table is as in [switchfile.Entry].
	Table  string
	Metric uint32
	Hops   []switchfile.Hop
}

// Routes adds those of one file to a switch. A file without routes is not listed among the switch's RouteFiles.
type Routes struct {
	sw     *switchfile.Switch
	file   string
	writer *switchfile.RouteWriter
	// places are in the switch's Routes.
	places map[destination]int
}

type destination struct {
	table        string
	prefix, from netip.Prefix
}

// NewRoutes begins a file.
func NewRoutes(sw *switchfile.Switch, file string) *Routes {
	return &Routes{sw: sw, file: file, places: map[destination]int{}}
}

// Add keeps each hop once, and each route too, since the outputs of two commands may overlap.
// It refuses two routes that disagree, as they are of different switches or times.
func (r *Routes) Add(route *Route) error {
	if r.writer == nil {
		r.writer = r.sw.StartRoutes(switchfile.RouteFile{Name: r.file})
	}
	entry := switchfile.Entry{Traits: route.Traits, Prefix: route.Prefix, Table: route.Table, Metric: route.Metric}
	for _, hop := range route.Hops {
		entry.Hops = append(entry.Hops, r.writer.Number(hop))
	}
	slices.Sort(entry.Hops)
	entry.Hops = slices.Compact(entry.Hops)
	if err := r.writer.Add(&entry); err != nil {
		return err
	}

	key := destination{table: route.Table, prefix: route.Prefix, from: route.From}
	last := len(r.sw.Routes) - 1
	first, isRepeated := r.places[key]
	if !isRepeated {
		r.places[key] = last
		return nil
	}
	if r.sw.Routes[first].Action != r.sw.Routes[last].Action {
		return fmt.Errorf("%v is listed twice in one table, with different routes", route.Prefix)
	}
	r.sw.Routes = r.sw.Routes[:last]
	return nil
}
