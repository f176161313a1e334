// Package ethernet reads the routes and neighbours of Ethernet switches, as ip and lldpctl print them,
// and gives them as a routing whose terminals are the servers' subnets. A subnet on several switches
// becomes a router of its own behind them, which passes nothing on.
//
// Start with [Read], which lists the steps. [Capture.Captured] then gives the routes as the switches
// have them, and [Capture.Settled] those that a protocol would find after a failure.
package ethernet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// These limits keep a capture within memory.
const (
	maxFile    = 256 << 20 // bytes of JSON
	maxRoutes  = 1 << 25   // of all switches together
	maxSubnets = 1 << 15
	maxClasses = 1 << 12 // of one subnet's addresses
	maxChoices = 1 << 26 // the switches times the classes of all subnets
)

// File is one of a switch, which is called as its folder is.
type File struct {
	*textio.Source
	Kind Kind
}

// Options says what to read.
type Options struct {
	// Subnets, unless empty, keeps the servers' subnets that lie within these.
	Subnets []netip.Prefix
	// Topology, if set, gives the cables of switches that have no LLDP. TopologyName is that of its file.
	Topology     *netfile.Topology
	TopologyName string
}

// Capture is what the folders of a fabric say.
type Capture struct {
	// Fabric has the switches first, in the order of their names.
	Fabric *fabric.Fabric
	Scope  route.Scope
	// UsedTopology says that some cables come from Options.Topology.
	UsedTopology bool

	opt      Options
	devices  []*device
	prefixes []netip.Prefix         // of all routes
	numbers  map[netip.Prefix]int32 // the places of those
	routes   int                    // of all switches

	subnets  []*subnet                 // of servers, in the order of their prefixes
	subnetAt map[fabric.Outlet]*subnet // by the outlet of its terminal
	leaves   []fabric.RouterID         // the switches that have servers, whether or not those are checked
	managed  []string                  // the subnets that are taken for those of management
	unused   []string                  // and those of a link's size that are announced to nobody

	carriesRoutes []bool               // by channel: routes are known to cross its cable
	gaps          map[gapKind][]string // the places of each kind

	mutex      sync.Mutex
	departures map[string]string // of each model from the capture, once it has been asked for
}

// device is a switch with all that its files say.
type device struct {
	name, folder string
	routeFile    string
	lldpFile     string // or the topology that stands in for it

	// From its routes and links.
	rows            []row             // of the main table
	groups          []group           // that the rows name
	foreignTables   map[string]string // by interface: a routing table other than the main one that has it
	foreignSubnets  []attachment      // in those tables
	addresses       []netip.Prefix    // its own
	links           map[string]link   // by interface
	tunnel          string            // the interface of one, if it has any
	showsEveryTable bool              // its routes name their tables

	neighbours map[string][]neighbour // by port

	// What follows from those.
	hasGatewayOn map[string]bool        // by interface: a route other than the default has a gateway there
	cables       map[string]cableEnd    // by port: the far end
	ports        map[string]fabric.Port // by name
	exits        []exit                 // by group, and then further ones
	exitNumbers  map[string]int32       // the places of those that numberExit has added
	overlaps     map[int32]bool         // by prefix, as far as Capture.knows has been asked
}

func newDevice(name, folder string) *device {
	return &device{
		name:          name,
		folder:        folder,
		foreignTables: map[string]string{},
		links:         map[string]link{},
		cables:        map[string]cableEnd{},
		exitNumbers:   map[string]int32{},
		overlaps:      map[int32]bool{},
	}
}

// Read reads the files of all switches.
func Read(ctx context.Context, files []File, opt Options) (*Capture, error) {
	c := &Capture{
		opt:        opt,
		numbers:    map[netip.Prefix]int32{},
		gaps:       map[gapKind][]string{},
		departures: map[string]string{},
	}
	if err := c.readFiles(ctx, files); err != nil {
		return nil, err
	}

	for _, step := range []func() error{c.joinCables, c.findSubnets, c.buildFabric} {
		if err := step(); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if err := c.matchPrefixes(ctx); err != nil {
		return nil, err
	}

	c.markRoutedCables()
	c.findGapsOfTraffic()
	c.findMissedServers()
	c.describeScope()
	return c, ctx.Err()
}

func (c *Capture) readFiles(ctx context.Context, files []File) error {
	byName := map[string]*device{}
	for _, file := range files {
		d, err := deviceOf(file, byName)
		if err != nil {
			return err
		}
		if err := c.readFile(d, file); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}

	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNaturally) {
		d := byName[name]
		if err := c.refuseIncomplete(d); err != nil {
			return err
		}
		c.devices = append(c.devices, d)
	}
	return nil
}

// deviceOf finds the switch of a file by its folder, or adds it.
func deviceOf(file File, byName map[string]*device) (*device, error) {
	folder, err := filepath.Abs(filepath.Dir(file.Name))
	if err != nil {
		return nil, err
	}
	if file.Name == textio.StdinName {
		return nil, textio.Errorf(file.Name, 0, "a switch is known by its folder, so save this in one")
	}

	name := textio.Printable(filepath.Base(folder))
	if byName[name] == nil {
		byName[name] = newDevice(name, folder)
	}
	if byName[name].folder != folder {
		return nil, textio.Errorf(file.Name, 0, "the switch %q has another folder too; give one capture at a time", name)
	}
	return byName[name], nil
}

func (c *Capture) readFile(d *device, file File) error {
	switch file.Kind {
	case Neighbours:
		if d.lldpFile != "" {
			return fmt.Errorf("%s and %s both list neighbours; each switch needs a folder of its own", d.lldpFile, file.Name)
		}
		d.lldpFile = file.Name
		return d.readLLDP(file.Source)
	case Links:
		return file.Read(d.readLinks)
	case JSONLinks:
		return d.readJSONLinks(file.Source)
	case JSONRoutes:
		d.routeFile = file.Name
		return newTableReader(c, d).readJSON(file.Source)
	}
	d.routeFile = file.Name
	return file.Read(newTableReader(c, d).readText)
}

func (c *Capture) refuseIncomplete(d *device) error {
	if d.routeFile == "" {
		return textio.Errorf(cmp.Or(d.lldpFile, d.folder), 0,
			"the switch %q has no routes beside this: the output of `ip route` is missing, empty or cut off", d.name)
	}
	if d.lldpFile == "" && c.opt.Topology == nil {
		return textio.Errorf(d.routeFile, 0, "the switch %q has no neighbours beside this; add the output of "+
			"`lldpctl -f json`, or a topology with the ports' names. Each switch needs a folder of its own", d.name)
	}
	return nil
}

var digits = textio.LazyRegexp(`\d+`)

// compareNaturally puts swp2 before swp10.
func compareNaturally(a, b string) int {
	const width = 10 // more digits than a name has
	pad := func(number string) string { return strings.Repeat("0", max(0, width-len(number))) + number }
	byNumbers := cmp.Compare(digits().ReplaceAllStringFunc(a, pad), digits().ReplaceAllStringFunc(b, pad))
	return cmp.Or(byNumbers, cmp.Compare(a, b))
}
