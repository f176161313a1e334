package files

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// A stage of a change loads forwarding tables into a subnet, and nothing else. Whatever
// came with the new tables, the switches use them with the SLs, maps and trees that they have.

// filesToReload is the subnet's dumps, with the new forwarding tables in place of the old.
func (f *infiniBandFamily) filesToReload(r *Replacement) ([]input, error) {
	inputs := r.gathered.inputs
	if !f.hasSubnet() {
		return nil, refuseTablesWithoutSubnet(r)
	}
	hasTables := slices.ContainsFunc(inputs, func(in input) bool { return kindOfDump(in).IsUnicast() })
	if r.HasOwnNetwork && !hasTables {
		return nil, nil // routes in another format, which refuseReplacement will see
	}

	var files []input
	for _, in := range inputs {
		kind := kindOfDump(in)
		switch {
		case staysInChange(kind, r.old.Options):
			if !f.hasDumpLike(in) {
				return nil, textio.Errorf(in.Name, 0, "the subnet does not have these %s now, "+
					"and a change covers forwarding tables alone; name just those", kind)
			}
		case !r.HasOwnNetwork:
			files = append(files, in)
		case kind.IsUnicast() || kind.IsAside():
			again, err := in.reopened() // ReadAlone reads it first
			if err != nil {
				return nil, err
			}
			files = append(files, again)
		}
	}

	for _, dump := range f.dumps {
		if kindOfDump(dump).IsUnicast() {
			continue
		}
		again, err := dump.reopened()
		if err != nil {
			return nil, err
		}
		files = append(files, again)
	}
	return files, nil
}

func refuseTablesWithoutSubnet(r *Replacement) error {
	isNamedTables := func(in input) bool { return in.named && kindOfDump(in).IsUnicast() }
	if r.HasOwnNetwork || !slices.ContainsFunc(r.gathered.inputs, isNamedTables) {
		return nil
	}
	return fmt.Errorf("%s: tables for OpenSM need the dumps of the subnet, and not %s", r.Names(), r.old.Names())
}

// staysInChange reports whether a kind of dump counts, and no stage can load it.
func staysInChange(kind infiniband.Kind, opt Options) bool {
	if kind == infiniband.MulticastTables {
		return !opt.UnicastOnly
	}
	return kind == infiniband.PathLevels || kind == infiniband.LaneMaps
}

func (f *infiniBandFamily) hasDumpLike(in input) bool {
	kind := kindOfDump(in)
	return slices.ContainsFunc(f.dumps, func(dump input) bool {
		return kindOfDump(dump) == kind && textio.SameText(dump.Source, in.Source)
	})
}

// refuseReplacement takes routes in another format only where lanes play no part, before or after.
func (f *infiniBandFamily) refuseReplacement(old, replacement *route.Design) error {
	if !f.hasSubnet() {
		return nil
	}
	tables := route.ForwardingOf(old)
	if tables != nil && tables.LaneMap == nil && replacement.Lanes() <= 1 {
		return nil
	}
	return fmt.Errorf("a subnet takes forwarding tables, and keeps its own lanes; "+
		"write them with %s, and give that file", option.Save.With(option.Format.Is("opensm")))
}
