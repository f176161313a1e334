package fabric

// Technology is a kind of network whose switches are bought, and not designed. They forward whole packets,
// keep no bubble rule, and give a class of messages no lanes of its own.
type Technology string

// The technologies. Any other network has Custom.
const (
	Custom     Technology = ""
	InfiniBand Technology = "InfiniBand"
	Ethernet   Technology = "Ethernet"
)

// WithTechnology is f with switches of that kind.
func (f *Fabric) WithTechnology(t Technology) *Fabric {
	if t == f.Technology() {
		return f
	}
	labels := Labels{Switches: len(f.routers)}
	if f.labels != nil {
		labels = *f.labels
	}
	labels.Technology = t
	return f.WithLabels(labels)
}

// Technology tells what the switches of f are.
func (f *Fabric) Technology() Technology {
	switch {
	case f.routers[0].GUID != 0:
		return InfiniBand
	case f.labels != nil:
		return f.labels.Technology
	}
	return Custom
}
