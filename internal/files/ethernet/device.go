package ethernet

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// device is a switch, with what follows from its files.
type device struct {
	*switchfile.Switch
	folder string
	id     fabric.RouterID
	fib    *fib.FIB

	addresses   []netip.Addr // its own, but for those of broadcast and anycast
	attachments []attachment
	uses        map[string]use             // by interface, of each that a route names
	interfaces  []string                   // all that a file names, in order
	knownLinks  map[string]switchfile.Link // of those
	undersides  map[string]underside       // as far as below has been asked
	members     map[string][]string        // by bond or bridge
	stacked     map[string][]string        // by interface: the VLANs and aliases on it

	isFromTopology bool                   // its neighbours are those of Options.Topology
	cables         map[string]cableEnd    // by port: the far end
	ports          map[string]fabric.Port // of those cables, by name
	heardSwitches  map[string][]*device   // by port, of those that hear captured switches and have no known cable
	routedWires    map[wire]bool          // an interface with routes lies on it, and no bridge between

	entrances    map[string]int32 // by the name that fib gives them
	entranceList []int32          // the same, in order
	// staticBase, if valid, is the prefix of a static route on which the switch's next hops in BGP may rest.
	staticBase netip.Prefix
	exits      []exit // by action; their local hops are yet to be decided
}

// use is how much the routes make of an interface. Each includes those before it.
type use uint8

const (
	unnamed    use = iota
	named          // if only by the routes that IPv6 gives to any interface
	routed         // it has a route for addresses beyond its link, or a link's subnet in IPv4
	forGateway     // a route other than the default has a gateway there
)

// attachment is a prefix that a switch reaches on an interface, without a gateway.
type attachment struct {
	prefix netip.Prefix
	dev    string
	action int32
	isDown bool
	// isConnected says that the switch has an address in it. Otherwise someone may just have pointed a route there.
	isConnected bool
}

// ownAddress is one that a switch keeps for itself.
type ownAddress struct {
	device *device
	dev    string // "" if it is not known
	vrf    string
	// isShared marks a broadcast or anycast address, which names no switch.
	isShared bool
}

func (c *Capture) addDevice(d *device) error {
	d.id = fabric.RouterID(len(c.devices))
	if err := d.addLocalPrefixes(); err != nil {
		return err
	}
	d.fib = fib.New(d.Switch)
	d.cables = map[string]cableEnd{}
	c.devices = append(c.devices, d)

	d.findUses()
	d.indexLinks()
	for _, r := range d.Routes {
		c.noteRoute(d, r)
	}
	for _, dev := range slices.Sorted(maps.Keys(d.Links)) {
		for _, address := range d.Links[dev].Addresses {
			c.addAddress(address.Addr(), ownAddress{device: d, dev: dev, vrf: d.vrfOf(dev)})
		}
		// Where the local table is shown, a tunnel's address that it lacks is a slip.
		if local := d.Links[dev].Local; local.IsValid() && !d.fib.ShowsEveryTable() {
			c.addAddress(local, ownAddress{device: d})
		}
	}
	return nil
}

// addLocalPrefixes adds what the kernel makes of an IPv4 address on lo: it takes the whole subnet for its own.
// That route is in the local table, which the files may lack.
func (d *device) addLocalPrefixes() error {
	isShown := func(r switchfile.Route) bool {
		return r.Table == switchfile.LocalTable && d.RouteFiles[r.File].IsKernel
	}
	if d.Links[fib.Own].Addresses == nil || slices.ContainsFunc(d.Routes, isShown) {
		return nil
	}
	for _, address := range d.Links[fib.Own].Addresses {
		if !address.Addr().Is4() || address.IsSingleIP() || !isRoutable(address) {
			continue
		}
		entry := switchfile.Entry{Prefix: address.Masked(), Table: "local"}
		entry.Type = switchfile.Local
		if err := d.StartRoutes(switchfile.RouteFile{Name: d.folder}).Add(&entry); err != nil {
			return err
		}
	}
	return nil
}

func (d *device) findUses() {
	byAction := make([]use, len(d.Actions))
	for _, r := range d.Routes {
		prefix := d.Prefixes.All[r.Prefix]
		level := forGateway
		if isDefault(prefix) {
			level = routed
		} else if prefix.Addr().Is6() && !prefix.Addr().IsGlobalUnicast() {
			level = named
		}
		byAction[r.Action] = max(byAction[r.Action], level)
	}

	d.uses = map[string]use{}
	for i, level := range byAction {
		for _, hop := range d.Actions[i].Hops {
			most := routed
			if hop.HasGateway() {
				most = forGateway
			}
			d.uses[hop.Dev] = max(d.uses[hop.Dev], min(level, most))
		}
	}
}

// noteRoute takes from a route the addresses and the subnets of its switch.
func (c *Capture) noteRoute(d *device, r switchfile.Route) {
	action := &d.Actions[r.Action]
	prefix := c.prefixes.All[r.Prefix]
	own := ownAddress{device: d, vrf: d.vrfOfTable(r.Table)}
	isDirect := len(action.Hops) == 1 && !action.Hops[0].HasGateway()
	if isDirect {
		own.dev = action.Hops[0].Dev
	}

	if action.Source.IsValid() {
		c.addAddress(action.Source, own)
	}
	switch {
	case isForSwitch(action.Type) && prefix.IsSingleIP():
		own.isShared = action.Type != switchfile.Local
		c.addAddress(prefix.Addr(), own)
	case action.Type == switchfile.Unicast && isDirect && !isWrapped(action.Hops[0]):
		hop := action.Hops[0]
		a := attachment{prefix: prefix, dev: hop.Dev, action: r.Action}
		a.isDown = hop.IsDead || hop.IsLinkDown || d.link(hop.Dev).IsDown
		a.isConnected = action.Protocol == "kernel" || prefix.Contains(action.Source)
		d.attachments = append(d.attachments, a)
		if a.isConnected && prefix.IsSingleIP() && d.leadsNowhere(hop.Dev) {
			c.addAddress(prefix.Addr(), own)
		}
	}
}

func (c *Capture) addAddress(address netip.Addr, own ownAddress) {
	// An address on very many switches, such as 127.0.0.1, is met again only among the last few.
	known := c.addresses[address]
	for i := len(known) - 1; i >= 0 && known[i].device == own.device; i-- {
		if known[i] == own {
			return
		}
	}
	c.addresses[address] = append(known, own)
	if !own.isShared {
		own.device.addresses = append(own.device.addresses, address)
	}
}

// holdersOf lists the switches' interfaces that have an address.
func (c *Capture) holdersOf(address netip.Addr) []ownAddress {
	var holders []ownAddress
	for _, own := range c.addresses[address] {
		if !own.isShared {
			holders = append(holders, own)
		}
	}
	return holders
}

func isForSwitch(t switchfile.Type) bool {
	return t == switchfile.Local || t == switchfile.Broadcast || t == switchfile.Anycast
}

// isWrapped reports whether the route itself says that its packets enter a tunnel.
func isWrapped(hop switchfile.Hop) bool { return hop.IsEncapsulated || hop.Tunnel.IsValid() }

// vrfOf is "" for an interface in none.
func (d *device) vrfOf(dev string) string { return nameOfVRF(d.fib.VRFOf(dev)) }

func (d *device) vrfOfTable(table switchfile.Table) string {
	if table <= switchfile.DefaultTable {
		return ""
	}
	return nameOfVRF(d.fib.VRFOfTable(table))
}

func nameOfVRF(vrf *fib.VRF) string {
	if vrf == nil {
		return ""
	}
	return vrf.Name
}

// place names an interface in a message.
func (d *device) place(dev string) string { return d.Name + " " + dev }
