package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// Error is a fault in a file, with the fields File, Line and Cause. Line is 0 when no one line is at fault.
type Error = textio.Error

// Source is a file that has been opened, whose Head shows its kind.
type Source = textio.Source

// Reader reads the files of one design.
type Reader struct {
	Options
	// Seed picks a random built-in topology.
	Seed uint64
	// Recalled says that the Options come from evidence, which may have been
	// made from other files of the same design. Those that do not apply are then no error.
	Recalled bool
	// Divert, if set, may take files that are no part of a design. Nothing else need then be there.
	Divert func(*Source) bool
	// Compared, if set, is told how the network differs from a planned topology. Without it, none is taken.
	Compared func(*Cabling)
}

// Read takes files, folders and the name of a built-in topology, in any order. It
// knows each file by its content, gzipped or not, and "-" is standard input. In a
// folder, files of no known kind are passed over; a named file must be understood.
func (reader Reader) Read(ctx context.Context, paths []string) (*Contents, error) {
	r := reader.start(newFamilies())
	if err := r.gather(paths); err != nil {
		return nil, err
	}
	r.setPlannedAside()
	return r.readAll(ctx)
}

// reading is the Contents while the families add to them.
type reading struct {
	Contents
	divert func(*Source) bool
	paths  []string // as they were given
	inputs []input  // the files among and in them

	// takeTopology is set by a family whose files may have a topology beside them. It puts
	// their routes on that network, or refuses it. Without it, a second network is refused.
	takeTopology func(f *fabric.Fabric, path string) error

	// impliedFlows is set by a family whose network comes with traffic.
	impliedFlows *FlowFile

	compared func(*Cabling)
	planned  *input // a topology that is named beside the dumps of a subnet
}

func (reader Reader) start(families []family) *reading {
	contents := Contents{
		Options:  reader.Options,
		Recalled: reader.Recalled,
		seed:     reader.Seed,
		families: membersOf(families),
	}
	return &reading{Contents: contents, divert: reader.Divert, compared: reader.Compared}
}

// readAll reads the inputs that have been gathered.
func (r *reading) readAll(ctx context.Context) (*Contents, error) {
	for _, in := range r.inputs {
		if stamp, isPipe := in.StampOfPipe(); isPipe {
			r.pipes = append(r.pipes, stamp)
		}
		if err := r.assign(in); err != nil {
			return nil, err
		}
	}
	for _, family := range r.families.inReadingOrder() {
		if err := family.read(ctx, r, family.claimed); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}

	needsNetwork := r.divert == nil || r.Script != ""
	if r.IsEmpty() && needsNetwork {
		return nil, fmt.Errorf("%s: no table or topology is there", strings.Join(r.paths, ", "))
	}
	if err := r.placeHosts(); err != nil {
		return nil, err
	}

	r.noteGaps()
	r.inheritConditions()
	r.chooseFlows()
	if err := r.compareWithPlanned(ctx); err != nil {
		return nil, err
	}
	return new(r.Contents), nil
}

// assign gives a file to its family. One that has none is refused if it was named, and otherwise passed over.
func (r *reading) assign(in input) error {
	if r.divert != nil && r.divert(in.Source) {
		return nil
	}

	if bundle.Is(in.Head) {
		return r.setBundleAside(in)
	}

	family := r.families.claimant(in)
	if in.named && (family == nil || kindOfDump(in) == "" && isLooselyClaimed(in)) {
		if err := refuseForeign(in.Source); err != nil {
			return err
		}
	}

	switch {
	case family != nil:
		family.claimed = append(family.claimed, in)
	case in.named:
		return refuseUnknown(in.Source)
	default:
		r.passOver(in.Name)
	}
	return nil
}

// setBundleAside keeps the lines of a bundle from being taken for those of a topology.
func (r *reading) setBundleAside(in input) error {
	if in.named {
		return textio.Errorf(in.Name, 0, "it is a bundle, which is checked and not read as a design")
	}
	r.passOver(in.Name)
	return nil
}

// placeHosts gives a table Options.Hosts. A built-in topology has been built with them.
func (r *reading) placeHosts() error {
	hosts := r.Options.Hosts
	if hosts == 0 || r.builtIn != "" {
		return nil
	}

	table := route.TableOf(r.Routes)
	switch {
	case table == nil && r.Recalled:
		return nil
	case table == nil:
		return errors.New("the number of hosts can be set only for a built-in topology or a full mesh; " +
			"this fabric has its own")
	case table.IsPlain():
		return r.setTable(table.WithHosts(hosts))
	}

	network, err := table.Fabric().WithHosts(hosts)
	if err != nil {
		return err
	}
	r.network = network
	r.note(route.Caveat{
		OfFiles: true,
		Assumed: fmt.Sprintf("each router has %s, as %s says, in place of those in the files",
			words.Count(hosts, "host"), option.Hosts),
	})
	return r.setTable(table.On(network))
}

// The rest of this file is what families use as they read.

// used records that a file has been read, and its kind in the words of a report.
func (r *reading) used(path, kind string) {
	r.Files = append(r.Files, File{Path: path, Kind: kind})
}

// passOver records that files or folders are not read. strays.go will look at them.
func (r *reading) passOver(paths ...string) {
	r.PassedOver = append(r.PassedOver, paths...)
}

// note adds an assumption or a gap to the scope.
func (r *reading) note(caveat route.Caveat) {
	r.Scope.Caveats = append(r.Scope.Caveats, caveat)
}

// refuseSecond refuses a file that describes a network when another already has.
func (r *reading) refuseSecond(path string) error {
	if r.IsEmpty() {
		return nil
	}
	return textio.Errorf(path, 0, "it describes a network, and so does %s; give one at a time", r.Names())
}

// readEach reads files that each hold a network with its routes, and so refuses a second one.
func (r *reading) readEach(files []input, kind string, parse func(string, io.Reader) (*route.Design, error)) error {
	for _, in := range files {
		if err := r.refuseSecond(in.Name); err != nil {
			return err
		}
		routes, err := textio.Parse(in.Source, parse)
		if err != nil {
			return err
		}
		r.Routes = routes
		r.network = routes.Fabric()
		r.used(in.Name, kind)
	}
	return nil
}

// setTable takes the results of a function that makes a table.
func (r *reading) setTable(table *route.Table, err error) error {
	if err != nil {
		return err
	}
	r.Routes = route.DesignOf(table)
	return nil
}

// hasBareTable reports whether the routes are a table, and no file has described its network.
func (r *reading) hasBareTable() bool {
	return r.network == nil && route.TableOf(r.Routes) != nil
}

// awaitsLastReader reports whether a family that reads last has files, and so may yet give the network.
func (r *reading) awaitsLastReader() bool {
	return slices.ContainsFunc(r.families, func(m *member) bool { return m.readsLast && len(m.claimed) > 0 })
}
