package fabric

import "slices"

// Bond is some cabled ports of a router that its operators know by one name, as a port channel.
type Bond struct {
	Router RouterID
	Name   string
	Ports  []Port
}

// WithBonds is f with these. It takes them over.
func (f *Fabric) WithBonds(bonds []Bond) *Fabric {
	with := *f
	with.bonds = bonds
	return &with
}

// BondName is that of the bond which a port belongs to, or "".
func (f *Fabric) BondName(r RouterID, p Port) string {
	for _, bond := range f.bonds {
		if bond.Router == r && slices.Contains(bond.Ports, p) {
			return bond.Name
		}
	}
	return ""
}
