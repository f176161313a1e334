package fabric

import (
	"cmp"
	"strconv"
)

// Labels are the words of a fabric whose operators know ports by name.
type Labels struct {
	// Ports has the name of each port, by router.
	Ports [][]string
	// Switches is how many of the routers are real. Each of the others stands for a subnet on several switches.
	Switches int
}

// WithLabels is f with labels, which it takes over. Every part of it keeps them.
func (f *Fabric) WithLabels(l Labels) *Fabric {
	with := *f
	with.labels = &l
	return &with
}

// PortName is "" for a port that is known only by its number.
func (f *Fabric) PortName(r RouterID, p Port) string {
	if f.labels == nil || int(r) >= len(f.labels.Ports) || int(p) >= len(f.labels.Ports[r]) {
		return ""
	}
	return f.labels.Ports[r][p]
}

// PortText is a port's name, or else its number.
func (f *Fabric) PortText(r RouterID, p Port) string {
	return cmp.Or(f.PortName(r, p), strconv.Itoa(int(p)))
}

// Switches counts the routers that are real. They come first.
func (f *Fabric) Switches() int {
	if f.labels == nil {
		return len(f.routers)
	}
	return f.labels.Switches
}

// IsCable reports whether c joins two real routers.
func (f *Fabric) IsCable(c Channel) bool { return int(max(c.From, c.To)) < f.Switches() }
