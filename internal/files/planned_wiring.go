package files

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// wiring is a network as far as its files state it. A Fabric also has the ports and hosts that a reader made up.
type wiring struct {
	switches, hosts []*device
	cables          []*cable
	// namesHosts is false if hosts are at most counted, and countsHosts if they are not even that.
	namesHosts, countsHosts bool
}

// device is a switch, or one port of a host.
type device struct {
	name       string
	guid       uint64 // of a switch or of a host's port; 0 if unstated
	adapter    uint64 // the GUID of a host's adapter; 0 if unstated
	isHost     bool
	sharesName bool // with another device, so that only its GUID tells which is meant
	cables     []*cable
	nameless   int // hosts that a switch has, and that are only counted
	// twin is the same device in the other wiring, or nil.
	twin *device
	// place is that of a planned switch among them all, which its twin takes on.
	place int
}

// cable joins two devices. A host is at its second end.
type cable struct {
	ends   [2]cableEnd
	oneWay bool
	rate   fabric.Rate
	// twin is what the other wiring has in its place, or nil.
	twin *cable
}

type cableEnd struct {
	*device
	port string // a number or a name; "" if unstated
}

func (d *device) String() string {
	guid := cmp.Or(d.guid, d.adapter)
	if guid == 0 || guidInName(d.name) != 0 {
		return d.name
	}
	return fmt.Sprintf("%s (0x%016x)", d.name, guid)
}

func (e cableEnd) String() string {
	name := e.name
	if e.sharesName {
		name = e.device.String()
	}
	if e.port == "" {
		return name
	}
	return name + " port " + e.port
}

func (c *cable) String() string {
	if c.oneWay {
		return fmt.Sprintf("%v → %v", c.ends[0], c.ends[1])
	}
	return fmt.Sprintf("%v – %v", c.ends[0], c.ends[1])
}

// far is the end that is not at d.
func (c *cable) far(d *device) cableEnd {
	if c.ends[0].device == d {
		return c.ends[1]
	}
	return c.ends[0]
}

// guidName is a GUID as the InfiniBand tools, and the DOT that we write, spell it for a name.
var guidName = textio.LazyRegexp(`^(?:0x|[SHR]-)([0-9a-fA-F]{12,16})(?:/\d+)?$`)

func guidInName(name string) uint64 {
	m := guidName().FindStringSubmatch(name)
	if m == nil {
		return 0
	}
	guid, _ := strconv.ParseUint(m[1], 16, 64)
	return guid
}

func wiringOf(c *Contents) *wiring {
	f := c.Network()
	w := &wiring{}
	for r, router := range f.Routers()[:f.Switches()] {
		guid := cmp.Or(router.GUID, c.statedGUID(router.Name), guidInName(router.Name))
		w.switches = append(w.switches, &device{name: router.Name, guid: guid, place: r})
	}
	end := func(r fabric.RouterID, p fabric.Port) cableEnd {
		return cableEnd{device: w.switches[r], port: c.statedPort(r, p)}
	}

	for id, channel := range f.Channels() {
		back := f.Reverse(fabric.ChannelID(id))
		oneWay := back == fabric.NoChannel
		if f.IsCable(channel) && (oneWay || int(back) > id) {
			ends := [2]cableEnd{end(channel.From, channel.FromPort), end(channel.To, channel.ToPort)}
			w.add(&cable{ends: ends, oneWay: oneWay, rate: f.Rate(channel.From, channel.FromPort)})
		}
	}

	w.countsHosts = c.statesHosts()
	for _, t := range f.Terminals() {
		switch {
		case !w.countsHosts || isInsideSwitch(t):
		case c.topology != nil && !c.topology.NamesHost(t):
			w.switches[t.Router].nameless++
		default:
			w.addHost(end(t.Router, t.Port), c.hostEnd(t), f.Rate(t.Router, t.Port))
		}
	}
	w.markSharedNames()
	return w
}

func (w *wiring) markSharedNames() {
	for _, group := range singlesBy(slices.Concat(w.switches, w.hosts), byName) {
		for _, d := range group {
			d.sharesName = len(group) > 1
		}
	}
}

func (w *wiring) add(c *cable) {
	w.cables = append(w.cables, c)
	for _, end := range c.ends {
		end.cables = append(end.cables, c)
	}
}

func (w *wiring) addHost(at, host cableEnd, rate fabric.Rate) {
	w.namesHosts = true
	w.hosts = append(w.hosts, host.device)
	w.add(&cable{ends: [2]cableEnd{at, host}, rate: rate})
}

// isInsideSwitch also knows an aggregation node in a plan, which has no LIDs.
func isInsideSwitch(t fabric.Terminal) bool {
	return t.Internal && t.Port == 0 || strings.Contains(strings.ToLower(t.Name), "aggregation node")
}

// isBare reports whether no file has described the ports and the hosts.
func (c *Contents) isBare() bool {
	table := route.TableOf(c.Routes)
	return c.builtIn != "" || table != nil && table.IsPlain()
}

// statesHosts is false for an Ethernet capture too, whose terminals are IP subnets.
func (c *Contents) statesHosts() bool {
	f := c.Network()
	if f.Technology() == fabric.Ethernet && f.PortName(0, 1) != "" {
		return false
	}
	if c.topology != nil {
		return c.topology.StatesHosts
	}
	return !c.isBare()
}

func (c *Contents) statedGUID(name string) uint64 {
	if c.topology == nil {
		return 0
	}
	return c.topology.GUIDs[name]
}

func (c *Contents) statedPort(r fabric.RouterID, p fabric.Port) string {
	if name := c.Network().PortName(r, p); name != "" {
		return name
	}
	switch {
	case c.topology != nil && !c.topology.StatesPort(r, p):
		return c.topology.NameOfPort(r, p)
	case c.topology == nil && c.isBare():
		return ""
	}
	return strconv.Itoa(int(p))
}

// hostEnd is the host's end of a terminal's cable.
func (c *Contents) hostEnd(t fabric.Terminal) cableEnd {
	host := &device{name: t.Name, isHost: true, guid: t.GUID, adapter: cmp.Or(t.NodeGUID, c.statedGUID(t.Name))}
	if t.NodePort != 0 {
		return cableEnd{device: host, port: strconv.Itoa(int(t.NodePort))}
	}

	host.guid = cmp.Or(host.guid, guidInName(t.Name))
	// A topology names the ports of a host that has several HOST/PORT.
	slash := strings.LastIndexByte(t.Name, '/')
	if slash <= 0 || !isNumber(t.Name[slash+1:]) {
		return cableEnd{device: host}
	}
	host.name = t.Name[:slash]
	return cableEnd{device: host, port: t.Name[slash+1:]}
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
