package infiniband

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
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
	Site  opensm.Site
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
	if err := j.readOthers(files); err != nil {
		return nil, err
	}
	tableFiles := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.Kind.IsUnicast() })
	if err := j.checkTables(tableFiles); err != nil {
		return nil, err
	}
	if err := j.joinNetwork(); err != nil {
		return nil, err
	}

	var err error
	if len(tableFiles) > 0 {
		err = j.joinRouting(tableFiles)
	} else {
		err = j.joinWithoutTables(files)
	}
	if err != nil {
		return nil, err
	}
	// A copy, so that the caller does not keep the joiner's memory alive.
	return new(j.Subnet), nil
}

// readFile reads one file, and stops if the context has ended meanwhile.
func (j *joiner) readFile(file File, read func(name string, r io.Reader) error) error {
	if err := file.Read(read); err != nil {
		return err
	}
	return j.ctx.Err()
}

// readTopologies merges the files of cables, and makes the directory against which the others are read.
func (j *joiner) readTopologies(files []File) error {
	var whole *topology
	for _, file := range files {
		if !file.Kind.IsTopology() {
			continue
		}
		err := j.readFile(file, func(name string, r io.Reader) error {
			t, err := readTopology(file.Kind, name, r)
			if err != nil {
				return err
			}
			if whole == nil {
				whole = t
				return nil
			}
			return whole.merge(t)
		})
		if err != nil {
			return err
		}
	}
	if whole == nil {
		return fmt.Errorf("%s (%s) needs a topology beside it: the output of ibnetdiscover, or opensm-subnet.lst",
			files[0].Name, files[0].Kind)
	}

	var err error
	j.directory, err = newDirectory(whole, j.opt.LMC)
	return err
}

// readOthers reads every file that is no topology.
func (j *joiner) readOthers(files []File) error {
	unicast, err := newTables(j.ctx, j.directory)
	if err != nil {
		return err
	}
	unicast.ignoresAbsent = j.opt.IgnoreAbsent
	j.unicast = unicast
	j.levels = &pathLevels{directory: j.directory, width: unicast.width, rows: map[guid][]uint8{}}
	j.maps = &laneMaps{directory: j.directory, of: map[*station][]*laneSet{}, distinct: map[laneSet]*laneSet{}}
	j.groups = &groups{directory: j.directory, of: map[*station]map[int][]fabric.Port{}}

	for _, file := range files {
		switch file.Kind {
		case FDBs:
			err = j.readFile(file, j.unicast.readFDBs)
		case OpenSMTables, DumpFTs, IBRoute, Loadable:
			err = j.readFile(file, j.unicast.readUnicast)
		case PathLevels:
			err = j.readFile(file, j.levels.read)
		case LaneMaps:
			err = j.readFile(file, j.maps.read)
		case MulticastTables:
			err = j.readFile(file, j.groups.read)
		case Settings:
			err = j.readFile(file, j.settings.read)
		case ManagerInfo:
			err = j.readFile(file, j.readManagerInfo)
		case AdaptiveSign:
			j.settings.adaptive = cmp.Or(j.settings.adaptive, file.Name+" is there")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkTables refuses tables that are not whole, or that contradict each other.
func (j *joiner) checkTables(files []File) error {
	if err := j.unicast.checkWhole(files); err != nil {
		return err
	}
	// The tables may have shown ports to own more LIDs than the topology states.
	if err := j.assignLIDs(); err != nil {
		return err
	}
	return j.unicast.checkDisputes()
}

// joinNetwork makes the fabric, with the caveats that hold under any routes.
func (j *joiner) joinNetwork() error {
	f, err := j.fabric(j.opt.AggregationHosts)
	if err != nil {
		return err
	}
	j.Fabric = f
	j.Lanes = j.fewestLanes()
	j.Site.Settings = j.settings.all
	j.Site.ListsGroups = j.groups.file != ""
	j.findManagers()
	j.noteTopology()
	j.noteOptions()
	j.noteAdaptivity()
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
	if lanes.drops() {
		j.Scope.Caveats = append(j.Scope.Caveats, j.dropsUnderNewRoutes(m))
	}
	return j.joinGroups()
}

// joinRouting makes the Tables, with their groups and lanes.
func (j *joiner) joinRouting(files []File) error {
	j.Tables = route.NewForwarding(j.Fabric).WithServed(j.Site.Managers...)
	j.Tables.Internal = j.opt.SwitchLIDs
	j.noteOwners()

	j.ofRoutes = true
	j.joinTables()
	j.noteAdditions()
	j.noteLoading(files)
	if err := j.joinGroups(); err != nil {
		return err
	}
	if j.Trees != nil {
		j.Tables = j.Tables.WithGroupsOf(j.Trees)
	}
	j.Scope.IfBroken = []string{"If the tables and the topology were taken at one time, mend these entries, " +
		"or have the subnet manager route again."}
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
	for i, isSilent := range silent {
		lid := fabric.Address(i)
		if !isSilent || j.Fabric.Owner(lid) == fabric.NoTerminal {
			continue
		}
		j.Site.Untold = append(j.Site.Untold, lid)
		if j.Tables.Receives(lid) {
			j.Tables.Omit(lid)
			omitted = append(omitted, i)
		}
	}
	j.noteOmitted(omitted)
}
