package fabric

import (
	"cmp"
	"strconv"
)

// WithPortNames is f with the names by which its operators know the ports, by router and port. It takes them over.
func (f *Fabric) WithPortNames(names [][]string) *Fabric {
	with := *f
	with.portNames = names
	return &with
}

// PortName is "" for a port that is known only by its number.
func (f *Fabric) PortName(r RouterID, p Port) string {
	if int(r) >= len(f.portNames) || int(p) >= len(f.portNames[r]) {
		return ""
	}
	return f.portNames[r][p]
}

// PortText is a port's name, or else its number.
func (f *Fabric) PortText(r RouterID, p Port) string {
	return cmp.Or(f.PortName(r, p), strconv.Itoa(int(p)))
}

// WithSwitches is f with only its first count routers as real switches.
// Each of the others stands for an IP subnet that several switches share.
func (f *Fabric) WithSwitches(count int) *Fabric {
	with := *f
	with.switches = count
	return &with
}

// Switches counts the routers that are real. They come first.
func (f *Fabric) Switches() int { return f.switches }

// IsCable reports whether c joins two real routers.
func (f *Fabric) IsCable(c Channel) bool { return int(max(c.From, c.To)) < f.switches }
