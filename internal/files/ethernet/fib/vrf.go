package fib

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// VRF is a set of interfaces with a table of their own.
type VRF struct {
	Name  string
	table tableRef
	// isNamedByTable says that no file has the name of its own interface.
	isNamedByTable bool
	// entrance stands for the members that no rule names. No interface has a name with a space.
	entrance string
}

// Entrance is the [Packet.In] of what comes by any of its interfaces that no rule names.
func (v *VRF) Entrance() string { return v.entrance }

// IsUnseen reports whether the files have none of its routes.
func (v *VRF) IsUnseen() bool { return v.table.isUnseen }

// VRFOf is nil for an interface that is in none.
func (f *FIB) VRFOf(dev string) *VRF { return f.vrfs[dev] }

// VRFOfTable is nil for a table that is no VRF's.
func (f *FIB) VRFOfTable(table switchfile.Table) *VRF {
	return f.vrfs[entranceOfTable(f.sw.Tables[table])]
}

func entranceOfTable(table string) string { return "table " + table }

func (f *FIB) findVRFs() {
	f.vrfs = map[string]*VRF{}
	tables := f.tablesOfInterfaces()
	for _, dev := range slices.Sorted(maps.Keys(f.sw.Links)) {
		link := f.sw.Links[dev]
		if master := f.sw.Links[link.Master]; master.Kind == switchfile.VRF {
			f.join(dev, link.Master, f.tableOfVRF(link.Master, tables[dev]))
		}
	}
	for _, dev := range slices.Sorted(maps.Keys(tables)) {
		// An interface that is listed without a master is in no VRF, wherever its routes have been copied to.
		link, isListed := f.sw.Links[dev]
		if f.vrfs[dev] == nil && (!isListed || link.Kind == switchfile.VRF || link.Master != "") {
			f.join(dev, "", f.findTable(tables[dev]))
		}
	}

	for table := range switchfile.Table(len(f.sw.Tables)) {
		if table > switchfile.DefaultTable && f.VRFOfTable(table) == nil {
			f.looseTables = append(f.looseTables, table)
		}
	}
}

// tablesOfInterfaces goes by the routes that the kernel makes for an interface, which it puts in that of its VRF.
func (f *FIB) tablesOfInterfaces() map[string]string {
	tables := map[string]string{}
	isOutside := map[string]bool{}
	for _, r := range f.sw.Routes {
		action := &f.sw.Actions[r.Action]
		if action.Protocol != "kernel" || len(action.Hops) != 1 || action.Hops[0].HasGateway() {
			continue
		}
		dev := action.Hops[0].Dev
		if r.Table > switchfile.DefaultTable {
			tables[dev] = f.sw.Tables[r.Table]
		} else {
			isOutside[dev] = true
		}
	}
	maps.DeleteFunc(tables, func(dev, _ string) bool { return isOutside[dev] || dev == Own })
	return tables
}

// tableOfVRF allows for ip link printing the number of a table, and ip route its name.
// The table of a member's own routes may be "".
func (f *FIB) tableOfVRF(name, ofMember string) tableRef {
	for _, candidate := range []string{f.sw.Links[name].Table, ofMember, name} {
		if _, hasRoutes := f.sw.FindTable(candidate); hasRoutes && candidate != "" {
			return f.findTable(candidate)
		}
	}
	return tableRef{name: name, isUnseen: true}
}

// join puts an interface in the VRF that has a table. The VRF's name is "" if it is not known.
func (f *FIB) join(dev, name string, table tableRef) {
	entrance := entranceOfTable(table.name)
	if f.vrfs[entrance] == nil {
		vrf := &VRF{Name: name, table: table, entrance: entrance}
		if name == "" {
			vrf.Name = table.name
			vrf.isNamedByTable = true
		} else {
			f.vrfs[name] = vrf
		}
		f.vrfs[entrance] = vrf
	}
	f.vrfs[dev] = f.vrfs[entrance]
}
