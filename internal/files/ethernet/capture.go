// Package ethernet makes a routing of what Ethernet switches print. Its terminals are the servers' subnets and the
// ends of tunnels. A subnet on several switches becomes a router of its own behind them, which passes nothing on.
//
// The packages below this one read the files of each switch, and package fib looks packets up in them.
// Start with [Read], which lists the further steps. [Capture.Captured] then gives the routes as the switches
// have them, and [Capture.Settled] those that a protocol would find after a failure.
//
// What the files leave open is of two kinds. Past a gap nothing is known, so packets are followed no further and
// nothing is proved. A doubt has only a few readings, such as a subnet with servers or without. A proof covers
// them all, and a fault counts only if it needs none: see [forwarding.decisiveReading].
package ethernet

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// These limits keep a capture within memory and time.
const (
	maxSubnets = 1 << 15
	maxFlows   = 1 << 12 // to one subnet
	maxChoices = 1 << 26 // the entrances times the flows to all subnets
	maxLookups = 1 << 28
)

// File is one of a switch, which is called as its folder is.
type File struct {
	*textio.Source
	Format *switchfile.Format
}

// Options says what to read.
type Options struct {
	// Subnets, unless empty, keeps the servers' subnets and the tunnel ends that lie within these.
	// One that holds no servers' subnet makes tunnel ends of the loopback addresses in it.
	Subnets []netip.Prefix
	// Topology, if set, gives the cables of switches that have no LLDP. TopologyName is that of its file.
	Topology     *netfile.Topology
	TopologyName string
}

// Capture is what the folders of a fabric say. Once read, it may be used concurrently.
type Capture struct {
	// Fabric has the switches first, in the order of their names.
	Fabric *fabric.Fabric
	// Scope holds for the captured routes and for any others. Each design adds its gaps.
	Scope route.Scope
	// UsedTopology says that some cables come from Options.Topology.
	UsedTopology bool

	opt      Options
	devices  []*device
	prefixes *switchfile.Prefixes
	// addresses are those that the switches keep for themselves.
	addresses map[netip.Addr][]ownAddress
	entrances []entrance
	// neighbourships are the ways from an interface to a switch that routes cross.
	neighbourships []neighbourship

	subnets  []*subnet                 // those that are checked, in the order of their prefixes
	subnetAt map[fabric.Outlet]*subnet // by the outlet of its terminal
	owners   []*owner                  // of all those
	leaves   []fabric.RouterID         // the switches that have servers, whether or not those are checked
	outside  []string                  // the subnets that the capture shows to lie outside the fabric
	overlay  overlay

	senders    []*senders
	unfollowed []unfollowed
	lacks      gapSet // the gaps that do not depend on the routes which traffic takes
	captured   *reading

	whatIf whatIf
}

// Read reads the files of all switches.
func Read(ctx context.Context, files []File, opt Options) (*Capture, error) {
	c := &Capture{opt: opt, prefixes: new(switchfile.Prefixes), lacks: gapSet{}}
	if err := c.readFiles(ctx, files); err != nil {
		return nil, err
	}

	for _, step := range []func() error{c.joinCables, c.findExits, c.findSubnets, c.buildFabric} {
		if err := step(); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	c.findMissedServers()
	c.findUnfollowed()
	c.findStaticBases()

	actual, err := c.lookUpFlows(ctx)
	if err != nil {
		return nil, err
	}
	c.captured = actual.decisiveReading()
	c.describeScope()
	c.prepareWhatIf()
	return c, ctx.Err()
}

// Captured gives the routes as the switches have them, on the Fabric or on a part that has lost no route.
func (c *Capture) Captured(f *fabric.Fabric) *route.Design { return c.captured.designOn(f, c.Scope) }

func (c *Capture) readFiles(ctx context.Context, files []File) error {
	byName := map[string]*device{}
	for _, file := range files {
		d, err := c.deviceOf(file, byName)
		if err != nil {
			return err
		}
		if err := file.Format.Read(d.Switch, file.Source); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}

	c.addresses = map[netip.Addr][]ownAddress{}
	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNaturally) {
		d := byName[name]
		if err := c.refuseIncomplete(d); err != nil {
			return err
		}
		if err := c.addDevice(d); err != nil {
			return err
		}
	}
	return nil
}

// deviceOf finds the switch of a file by its folder, or adds it.
func (c *Capture) deviceOf(file File, byName map[string]*device) (*device, error) {
	folder, err := filepath.Abs(filepath.Dir(file.Name))
	if err != nil {
		return nil, err
	}
	if file.Name == textio.StdinName {
		return nil, textio.Errorf(file.Name, 0, "a switch is known by its folder, so save this in one")
	}

	name := textio.Printable(filepath.Base(folder))
	if byName[name] == nil {
		byName[name] = &device{Switch: switchfile.New(name, c.prefixes), folder: folder}
	}
	if byName[name].folder != folder {
		return nil, textio.Errorf(file.Name, 0, "the switch %q has another folder too; give one capture at a time", name)
	}
	return byName[name], nil
}

func (c *Capture) refuseIncomplete(d *device) error {
	if d.RouteFiles == nil {
		return textio.Errorf(cmp.Or(d.NeighbourFile, d.folder), 0,
			"the switch %q has no routes beside this: the output of `ip route` is missing, empty or cut off", d.Name)
	}
	if d.NeighbourFile == "" && c.opt.Topology == nil {
		return textio.Errorf(d.RouteFiles[0].Name, 0, "the switch %q has no neighbours beside this; add the output of "+
			"`lldpctl -f json`, or a topology with the ports' names. Each switch needs a folder of its own", d.Name)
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
