// Package infiniband reads the files that OpenSM, ibdiagnet and the
// infiniband-diags write about a subnet, and joins them into one fabric and one
// routing. It keeps account of what the files leave unsaid.
package infiniband

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// File is a file whose Kind has been recognized.
type File struct {
	Name string
	Kind Kind
	// Read calls its argument once, with the name and the raw bytes.
	Read func(func(name string, r io.Reader) error) error
	// Start is the first bytes as they are stored.
	Start []byte
}

// Options chooses the traffic, and supplies what the files do not state.
type Options struct {
	SwitchLIDs bool
	// Multicast tables count whenever they are given. Multicast demands that there are some, and UnicastOnly leaves them out.
	Multicast, UnicastOnly bool
	// IgnoreAbsent accepts that ports named by the tables have left the topology.
	IgnoreAbsent         bool
	LMC, SL, MulticastSL *int
	// SLToVL is the map of every port. A list shorter than 16 repeats.
	SLToVL []int
	// AdaptiveRouting is "", "off", or a rule of Adaptive.
	AdaptiveRouting string
	// AggregationHosts counts the aggregation nodes as hosts.
	AggregationHosts bool
}

// Subnet is what the files say together.
type Subnet struct {
	Fabric *fabric.Fabric
	// Tables is nil if there was only a topology.
	Tables *route.Forwarding
	// Trees has the multicast groups alone, for other unicast routes. It is nil if there are none.
	Trees *route.Forwarding
	Scope route.Scope
	// Lanes is the fewest operational lanes of a cable between switches.
	Lanes int
}

// joiner holds the parts while they are put together.
type joiner struct {
	Subnet
	*directory
	ctx      context.Context
	opt      Options
	unicast  *tables
	levels   *pathLevels
	maps     *laneMaps
	groups   *groups
	settings settings
	// ofRoutes is set once the caveats no longer concern the network itself.
	ofRoutes bool
}

// Read joins the files of one subnet, given in any order.
func Read(ctx context.Context, files []File, opt Options) (*Subnet, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	j := &joiner{ctx: ctx, opt: opt}
	if err := j.readTopologies(files); err != nil {
		return nil, err
	}
	tableFiles := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.Kind.IsUnicast() })
	if err := j.readRest(files); err != nil {
		return nil, err
	}
	if err := cmp.Or(j.unicast.checkWhole(tableFiles), j.assignLIDs(), j.unicast.checkDisputes()); err != nil {
		return nil, err
	}
	var err error
	if j.Fabric, err = j.fabric(opt.AggregationHosts); err != nil {
		return nil, err
	}
	j.Lanes = j.fewestLanes()
	j.noteTopology()
	j.noteOptions()
	j.noteAdaptivity()
	if len(tableFiles) > 0 {
		err = j.joinRouting(tableFiles)
	} else {
		err = j.joinWithoutTables(files)
	}
	if err != nil {
		return nil, err
	}
	return new(j.Subnet), nil
}

func (opt Options) check() error {
	within := func(name option.Name, value *int, limit int) error {
		if value != nil && (*value < 0 || *value > limit) {
			return fmt.Errorf("%s takes 0 to %d, not %d", name, limit, *value)
		}
		return nil
	}
	err := cmp.Or(within(option.LMC, opt.LMC, maxLMC), within(option.SL, opt.SL, route.Levels-1), within(option.MulticastSL, opt.MulticastSL, route.Levels-1))
	if opt.UnicastOnly && (opt.Multicast || opt.MulticastSL != nil) {
		return fmt.Errorf("%s leaves multicast out, so it takes no %s", option.UnicastOnly, option.MulticastSL)
	}
	if opt.SLToVL != nil && (len(opt.SLToVL) == 0 || len(opt.SLToVL) > route.Levels) {
		return fmt.Errorf("%s takes 1 to %d lanes, not %d", option.SLToVL, route.Levels, len(opt.SLToVL))
	}
	for _, lane := range opt.SLToVL {
		err = cmp.Or(err, within(option.SLToVL, &lane, dropLane))
	}
	return err
}

func (j *joiner) readTopologies(files []File) (err error) {
	var whole *topology
	for _, file := range files {
		if !file.Kind.IsTopology() {
			continue
		}
		err := file.Read(func(name string, r io.Reader) error {
			t, err := readTopology(file.Kind, name, r)
			if err == nil && whole != nil {
				return whole.merge(t)
			}
			whole = t
			return err
		})
		if err = cmp.Or(err, j.ctx.Err()); err != nil {
			return err
		}
	}
	if whole == nil {
		return fmt.Errorf("%s (%s) needs a topology beside it: the output of ibnetdiscover, or opensm-subnet.lst", files[0].Name, files[0].Kind)
	}
	j.directory, err = newDirectory(whole, j.opt.LMC)
	return err
}

func (j *joiner) readRest(files []File) (err error) {
	if j.unicast, err = newTables(j.ctx, j.directory); err != nil {
		return err
	}
	j.levels = &pathLevels{directory: j.directory, width: j.unicast.width, rows: map[guid][]uint8{}}
	j.maps = &laneMaps{directory: j.directory, of: map[*station][]*laneSet{}, distinct: map[laneSet]*laneSet{}}
	j.groups = &groups{directory: j.directory, of: map[*station]map[int][]fabric.Port{}}
	unicast := j.unicast.readUnicast
	readers := map[Kind]func(string, io.Reader) error{
		FDBs: j.unicast.readFDBs, OpenSMTables: unicast, DumpFTs: unicast, IBRoute: unicast, Loadable: unicast,
		PathLevels: j.levels.read, LaneMaps: j.maps.read, MulticastTables: j.groups.read, Settings: j.settings.read,
	}
	for _, file := range files {
		if file.Kind == AdaptiveSign {
			j.settings.adaptive = cmp.Or(j.settings.adaptive, file.Name+" is there")
		} else if read := readers[file.Kind]; read != nil {
			if err := cmp.Or(file.Read(read), j.ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// joinWithoutTables keeps what the other files mean for any routes.
func (j *joiner) joinWithoutTables(files []File) error {
	if err := j.noteLackOfTables(files); err != nil {
		return err
	}
	m, lanes, err := j.laneMap()
	if err != nil {
		return err
	}
	if lanes>>dropLane != 0 {
		j.Scope.Caveats = append(j.Scope.Caveats, j.dropsUnderNewRoutes(m))
	}
	return j.joinGroups()
}

func (j *joiner) joinRouting(files []File) error {
	j.Tables = route.NewForwarding(j.Fabric)
	j.Tables.Internal = j.opt.SwitchLIDs
	j.noteOwners()
	j.ofRoutes = true
	j.joinTables()
	j.noteLoading(files)
	if err := j.joinGroups(); err != nil {
		return err
	}
	if j.Trees != nil {
		j.Tables = j.Tables.WithGroupsOf(j.Trees)
	}
	j.Scope.IfBroken = []string{"If the tables and the topology were taken at one time, mend these entries, or have the subnet manager route again."}
	err := j.joinLanes()
	j.Tables.Stated = j.Scope
	return err
}

// joinTables hands the entries over. A LID on which some table is silent is left out.
func (j *joiner) joinTables() {
	silent := make([]bool, j.Fabric.Addresses())
	for id, sw := range j.switches {
		ports := j.unicast.of[sw].ports[:len(silent)]
		for lid, port := range ports {
			if port == untold {
				ports[lid] = fabric.NoPort
				silent[lid] = true
			}
		}
		j.Tables.SetPorts(fabric.RouterID(id), ports)
	}
	var omitted []int
	for lid := range silent {
		if owner := j.Fabric.Owner(fabric.Address(lid)); silent[lid] && owner != fabric.NoTerminal && (int(owner) < len(j.Fabric.Hosts()) || j.opt.SwitchLIDs) {
			j.Tables.Omit(fabric.Address(lid))
			omitted = append(omitted, lid)
		}
	}
	j.noteOmitted(omitted)
}
