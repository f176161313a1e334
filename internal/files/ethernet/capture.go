// Package ethernet reads the routes and neighbours of Ethernet switches, as ip and lldpctl print them,
// and gives them as a routing whose terminals are the servers' subnets.
//
// A subnet on several switches becomes a router of its own behind them, which passes nothing on.
package ethernet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Kind is a kind of file in a switch's folder.
type Kind string

// The kinds.
const (
	Routes     Kind = "ip route"
	JSONRoutes Kind = "ip route, as JSON"
	Links      Kind = "ip link"
	JSONLinks  Kind = "ip link, as JSON"
	Neighbours Kind = "LLDP neighbours"
)

const (
	maxFile     = 256 << 20
	maxRoutes   = 1 << 25 // of all switches together
	maxSubnets  = 1 << 15
	maxDecision = 1 << 26 // switches times the ways in which subnets are routed
)

const lead = `^(?:\s*(?:#.*|` + promptPattern + `)\n)*\s*`

type sign struct {
	kind  Kind
	start *regexp.Regexp
}

// signs are compiled on first use, which spares the commands that read no files.
var signs = sync.OnceValue(func() []sign {
	return []sign{
		{kind: Neighbours, start: regexp.MustCompile(`^\s*\{\s*"lldp"\s*:`)},
		{kind: JSONLinks, start: regexp.MustCompile(`^\s*\[\s*(?:\{\s*\}\s*,\s*)*\{[^{}]*"ifindex"\s*:`)},
		{kind: JSONRoutes, start: regexp.MustCompile(`^\s*(?:\[\s*\]\s*)*\[\s*\{(?s:.*)"dst"\s*:\s*"(?:default|[0-9a-f]*[.:])`)},
		{kind: Links, start: regexp.MustCompile(lead + `\d+: \S+: <`)},
		{kind: Routes, start: regexp.MustCompile(lead + `(?:(?:` + typePattern + `)[ \t]+` + prefixPattern + `\s|` + prefixPattern + `[ \t]+(?:via|dev|proto|nhid|metric|from|tos|encap|table)\s)`)},
	}
})

// Recognize tells the kind of a file from its start. It is "" for any other file.
func Recognize(head []byte) Kind {
	head = uncoloured(head[:min(len(head), 4096)])
	for _, sign := range signs() {
		if sign.start.Match(head) {
			return sign.kind
		}
	}
	return ""
}

var routeWords = regexp.MustCompile(`\sdev \S+.*\s(?:proto|metric|weight|scope)\s|"(?:nexthops|chassis)"\s*:`)

// Resembles reports whether a file of no Kind holds what could be routes or neighbours.
func Resembles(head []byte) bool { return routeWords.Match(head) }

// File is one of a switch, which is called as its folder is.
type File struct {
	*textio.Source
	Kind Kind
}

// Options says what to read.
type Options struct {
	// Subnets, unless empty, keeps the servers' subnets that lie within these.
	Subnets []netip.Prefix
	// Plan, if set, gives the cables of switches that have no LLDP.
	Plan     *netfile.Topology
	PlanName string
}

// device is a switch with all that its files say.
type device struct {
	name, folder string
	routeFile    string
	lldpFile     string

	rows     []row             // of the main table
	groups   []group           // that rows name
	table    map[string]string // by interface: another table that has it
	others   []attachment      // subnets in other tables
	own      []netip.Prefix    // the switch's addresses
	links    map[string]link
	tunnel   string          // an interface of one
	learning map[string]bool // by interface: a route other than the default has a gateway there
	overlaps map[int32]bool  // by prefix, as far as Capture.knows was asked
	seesAll  bool            // other tables than the main one are shown

	heard   map[string][]neighbour // by port
	cables  map[string]cableEnd    // likewise
	ports   map[string]fabric.Port
	exits   []exit           // by group, and then further ones
	settled map[string]int32 // the places of some of those
}

// Capture is what the folders of a fabric say.
type Capture struct {
	Fabric *fabric.Fabric
	Scope  route.Scope
	// UsedPlan says that some cables come from Options.Plan.
	UsedPlan bool

	opt        Options
	devices    []*device
	prefixes   []netip.Prefix
	numbers    map[netip.Prefix]int32
	routes     int
	subnets    []*subnet
	subnetAt   map[fabric.Outlet]*subnet // of a terminal
	speaking   []bool                    // by channel: routes are known to cross its cable
	gaps       map[gapKind][]string
	leaves     []fabric.RouterID // the switches that have servers, whether or not those are checked
	mutex      sync.Mutex
	departures map[string]string // of each model from the capture
	managed    []string          // subnets that are taken for those of management
	unused     []string          // and those of a link's size that are announced to nobody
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
	for _, step := range []func(context.Context) error{c.cable, c.findSubnets, c.build, c.decide} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return nil, err
		}
	}
	c.noteSpeaking()
	c.followTraffic()
	c.findStrangers()
	c.describe()
	return c, ctx.Err()
}

func (c *Capture) readFiles(ctx context.Context, files []File) error {
	byName := map[string]*device{}
	for _, file := range files {
		folder, err := filepath.Abs(filepath.Dir(file.Name))
		if err != nil || file.Name == textio.StdinName {
			return cmp.Or(err, textio.Errorf(file.Name, 0, "a switch is known by its folder, so save this in one"))
		}
		name := textio.Printable(filepath.Base(folder))
		d := byName[name]
		if d == nil {
			d = &device{
				name:     name,
				folder:   folder,
				table:    map[string]string{},
				links:    map[string]link{},
				cables:   map[string]cableEnd{},
				settled:  map[string]int32{},
				overlaps: map[int32]bool{},
			}
			byName[name] = d
		} else if d.folder != folder {
			return textio.Errorf(file.Name, 0, "the switch %q has another folder too; give one capture at a time", name)
		}
		if err := cmp.Or(c.readFile(d, file), ctx.Err()); err != nil {
			return err
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(byName), naturally) {
		d := byName[name]
		c.devices = append(c.devices, d)
		if d.routeFile == "" {
			return textio.Errorf(cmp.Or(d.lldpFile, d.folder), 0, "the switch %q has no routes beside this: the output of `ip route` is missing, empty or cut off", name)
		}
		if d.lldpFile == "" && c.opt.Plan == nil {
			return textio.Errorf(d.routeFile, 0, "the switch %q has no neighbours beside this; add the output of `lldpctl -f json`, or a topology with the ports' names. Each switch needs a folder of its own", name)
		}
	}
	return nil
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

var digits = regexp.MustCompile(`\d+`)

// naturally puts swp2 before swp10.
func naturally(a, b string) int {
	pad := func(number string) string { return strings.Repeat("0", max(0, 10-len(number))) + number }
	return cmp.Or(cmp.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), cmp.Compare(a, b))
}
