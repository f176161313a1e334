// Package files reads networks and their routings from files, and writes them.
// A family of files is one value in one list. Each file, row and option that is
// given shapes the Contents, is named in their Scope, or is refused.
//
// The package searches for nothing and proves nothing, so a checker can rest on
// it. To write only what is proved, use the module's root.
package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/script"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// family is a group of file kinds that are read together, and the ways to write them.
type family struct {
	claims func(input) bool
	// read adds the claimed files, of which there is at least one.
	read    func(ctx context.Context, c *reading, files []input) error
	writers []writer
}

// writer writes one format. Families may share a format, and then the first that fits is used.
type writer struct {
	names []string                 // the format's own, then others and the endings of its files
	fits  func(*route.Design) bool // nil fits all
	draft drafter
}

// drafter refuses what the format cannot hold, or else leaves that to the writing.
type drafter func(*Contents, WriteOptions) (*draft, error)

// families are asked to claim a file, and then to read, in this order. Images
// are compared with a table, and next hops apply to any topology.
var families = []family{ethernetFamily, scriptFamily, tableFamily, routesFamily, imageFamily, infiniBandFamily, networkFamily}

// Error is a fault in a file, with the fields File, Line and Cause. Line is 0
// when no one line is at fault.
type Error = textio.Error

// Contents is what some files say together.
type Contents struct {
	// Design is nil for a topology alone, and Fabric for a table on a plain mesh. Once read, the Design has the whole Scope.
	Design *route.Design
	Fabric *fabric.Fabric
	// Shape names the full meshes of the network, where they are known.
	Shape *route.Shape
	Scope route.Scope
	// Algorithm names the routing or the script that has made the routes. It is "" if they come from a file.
	Algorithm string
	// Settles, for an Ethernet capture, is the model by which its routes settle after a failure.
	Settles string
	// OperationalLanes, unless 0, is how many lanes every cable has.
	OperationalLanes int
	// Image is set if the routing is that of memory images.
	Image *Image
	// Replaced is a digest of the plan that Options.OFC set aside, if it did.
	Replaced string

	// Conditions are those that the files state, or those of a proof. Every file that is written states them.
	Conditions Conditions

	Files      []File
	PassedOver []string

	oneWay []netfile.OneWayHost
	trees  *route.Forwarding // a subnet's multicast groups, if it has any

	isScripted bool
	// carry, if set, puts a routing of these files on the network that they were read for.
	carry    func(*route.Design) (*route.Design, error)
	hasFlows bool     // the Routing is under a file of flows
	held     *input   // flows, under HoldFlows
	unrouted *reading // as it was once the files had been read
}

// File is a file that was read, and the kind that its content showed.
type File struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
}

// reading is Contents under way.
type reading struct {
	Contents
	*Reader
	builtIn      string            // the name of the topology, if it has no file
	topology     *netfile.Topology // if a file of that family gave it
	topologyName string
	portMaps     []input // beside a network's image
	inputs       []input
	unusedMaps   string // SL-to-VL maps that came without forwarding tables
	meantName    string // of the routes that an image is compared with
	switchFiles  []input
	capture      *ethernet.Capture
	isAnynet     bool
	isSubnet     bool
	dumps        []input        // of the subnet
	whole        *fabric.Fabric // before any damage; nil until that is done
	further      fabric.Damage  // beyond that of the Options
	flows        []input
	scriptPath   string
	script       *script.Script
	anyLanes     int // as in a script.Script
}

func (c *reading) used(path, kind string) { c.Files = append(c.Files, File{Path: path, Kind: kind}) }

func (c *reading) isEmpty() bool { return c.Design == nil && c.Fabric == nil }

// names lists what has been read so far.
func (c *reading) names() string {
	names := strings.Fields(c.builtIn)
	for i, f := range c.Files {
		if c.capture != nil && i == 2 {
			return strings.Join(names, ", ") + ", …"
		}
		names = append(names, f.Path)
	}
	return strings.Join(names, ", ")
}

// refuseSecond refuses a file that describes a network when another already has.
func (c *reading) refuseSecond(path string) error {
	if c.isEmpty() {
		return nil
	}
	return textio.Errorf(path, 0, "it describes a network, and so does %s; give one at a time", c.names())
}

// Options supplies what files do not state, and says which traffic to cover. A
// certificate keeps them, so that its checker reads the files the same way.
type Options struct {
	// Routing is a name in package catalog or the path of a script, for a network that has none.
	Routing string `json:"routing,omitempty"`
	// Lanes, unless 0, is the most lanes that the routing may have.
	Lanes int `json:"lanes,omitempty"`
	// Hosts, unless 0, is the number on each router of a table or a built-in topology.
	Hosts int `json:"hosts,omitempty"`

	// Fail names what has failed, as topology.FindDamage takes it.
	Fail []string `json:"fail,omitempty"`
	// LeaveOut names hosts that send and receive nothing, or their routers. A * matches any text.
	LeaveOut []string `json:"leave_out,omitempty"`

	// OFC, if set, gives the routing a plan for opportunistic flow control: "leased",
	// or "static" or "dynamic", which have the same. Sizes that are 0 are those of the
	// routing's own plan, or else the defaults. That plan stays if it fits.
	// "off" adds none, and is refused if the files hold one.
	OFC         string `json:"ofc,omitempty"`
	Buffer      int    `json:"buffer,omitempty"`
	Packet      int    `json:"packet,omitempty"`
	LinkLatency int    `json:"link_latency,omitempty"`
	// Replaces is set by a certificate: the one plan in the files that OFC may set aside, as in
	// Contents.Replaced. Any other stays, so that evidence is never taken for a plan that it did not see.
	Replaces string `json:"replaces,omitempty"`

	// Subnets keeps the servers' subnets of an Ethernet capture that lie within these prefixes.
	Subnets []string `json:"subnets,omitempty"`
	// Settle replaces its routes by those of a model: "shortest" or "up-down". Under failures the first is the default.
	Settle string `json:"settle,omitempty"`

	// The rest concern InfiniBand.

	// SwitchLIDs adds the switches as senders and receivers.
	SwitchLIDs bool `json:"switch_lids,omitempty"`
	// Multicast tables count whenever they are given. Multicast demands that there are some, and UnicastOnly leaves them out.
	Multicast   bool `json:"multicast,omitempty"`
	UnicastOnly bool `json:"unicast_only,omitempty"`
	// LMC is that of every host port, for a topology that does not state it.
	LMC *int `json:"lmc,omitempty"`
	// SL is the service level of every path that no file gives one.
	SL *int `json:"sl,omitempty"`
	// MulticastSL is the service level of every multicast group.
	MulticastSL *int `json:"multicast_sl,omitempty"`
	// SLToVL is the lane for each service level at every port, in place of a
	// file of maps. A list shorter than 16 repeats.
	SLToVL []int `json:"sl_to_vl,omitempty"`
	// IgnoreAbsent accepts that ports which the tables name, and the topology
	// lacks, have left the subnet.
	IgnoreAbsent bool `json:"ignore_absent,omitempty"`
	// AdaptiveRouting is "off", or the rule by which switches may leave their tables: "up-down" or "min-hop".
	AdaptiveRouting string `json:"adaptive_routing,omitempty"`
	// Roots names the top switches of "up-down". Without them, up is away from the hosts.
	Roots []string `json:"roots,omitempty"`
	// Aggregation is set by a certificate: "aside", or "hosts" if aggregation nodes counted as such when it was made.
	Aggregation string `json:"aggregation,omitempty"`
}

// Recall is opt, under which c was read, with what evidence must add so that it is read alike.
func (c *Contents) Recall(opt Options) Options {
	opt.Replaces = c.Replaced
	if c.Fabric != nil && slices.ContainsFunc(c.Fabric.Terminals(), c.Fabric.IsAggregationNode) {
		opt.Aggregation = cmp.Or(opt.Aggregation, "aside")
	}
	opt.Multicast = opt.Multicast || c.Design != nil && c.Design.HasGroups()
	return opt
}
