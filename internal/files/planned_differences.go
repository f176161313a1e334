package files

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/words"
)

// Cabling is how a network differs from its planned topology.
type Cabling struct {
	File string `json:"file"`
	// Differs says that something planned is missing or miswired.
	Differs bool `json:"differs"`
	// Differences are in the order of their kinds, the gravest first.
	Differences []Difference `json:"differences"`
}

// Difference is one switch, host or cable that is not as planned.
type Difference struct {
	Kind string `json:"kind"`
	// Text is a sentence on it.
	Text string `json:"text"`
	// Planned and Found name the thing on either side, where it is there.
	Planned string `json:"planned,omitempty"`
	Found   string `json:"found,omitempty"`
	// Hosts are those that are missing or unplanned along with their switch.
	Hosts []string `json:"hosts,omitempty"`
}

// The kinds of Difference.
const (
	missingSwitch   = "missing switch"
	missingHost     = "missing host"
	missingCable    = "missing cable"
	miswiredCable   = "miswired cable"
	slowerCable     = "slower cable"
	replacedSwitch  = "replaced switch"
	replacedHost    = "replaced host"
	renamedSwitch   = "renamed switch"
	unplannedSwitch = "unplanned switch"
	unplannedHost   = "unplanned host"
	unplannedCable  = "unplanned cable"
)

var (
	failingKinds = []string{missingSwitch, missingHost, missingCable, miswiredCable}
	allKinds     = append(slices.Clone(failingKinds),
		slowerCable, replacedSwitch, replacedHost, renamedSwitch, unplannedSwitch, unplannedHost, unplannedCable)
)

// Fails reports whether something planned is missing or miswired.
func (d Difference) Fails() bool { return slices.Contains(failingKinds, d.Kind) }

// ChangesRoutes reports whether tables for the planned network may fail for more than a host that is gone.
func (d Difference) ChangesRoutes() bool {
	return d.Fails() && d.Kind != missingHost || d.Kind == replacedSwitch
}

// ByKind groups the Differences.
func (c *Cabling) ByKind() [][]Difference {
	var groups [][]Difference
	for i, d := range c.Differences {
		if i == 0 || c.Differences[i-1].Kind != d.Kind {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], d)
	}
	return groups
}

// Answer is the headline of the comparison.
func (c *Cabling) Answer() string {
	if c.Differs {
		return "not as planned"
	}
	return "as planned"
}

// Summary counts the Differences of each kind.
func (c *Cabling) Summary() string {
	var counts []string
	for _, group := range c.ByKind() {
		counts = append(counts, words.Count(len(group), group[0].Kind))
	}
	list := strings.Join(counts, ", ")
	switch {
	case c.Differs:
		return list
	case counts == nil:
		return "nothing is missing or miswired"
	}
	return "nothing is missing or miswired; " + list
}

func (m *match) cabling(path string) *Cabling {
	all := slices.Concat(m.switchDifferences(), m.hostDifferences(), m.cableDifferences())
	slices.SortStableFunc(all, func(a, b Difference) int {
		return cmp.Compare(slices.Index(allKinds, a.Kind), slices.Index(allKinds, b.Kind))
	})
	return &Cabling{
		File:        path,
		Differs:     slices.ContainsFunc(all, Difference.Fails),
		Differences: append([]Difference{}, all...), // a list in JSON, even if empty
	}
}

func (m *match) switchDifferences() []Difference {
	var all []Difference
	for _, sw := range m.planned.switches {
		if !hasTwin(sw) {
			d := withItsHosts(missingSwitch, sw)
			d.Planned = sw.String()
			all = append(all, d)
			continue
		}
		if isReplaced(sw) {
			all = append(all, replacement(replacedSwitch, sw))
		}
		if isRenamed(sw) {
			all = append(all, replacement(renamedSwitch, sw))
		}
		want, have := sw.hostCount(), sw.twin.hostCount()
		if m.countsHostsOf(sw) && have < want {
			text := fmt.Sprintf("%v has %d of its %s", sw.twin, have, words.Count(want, "host"))
			all = append(all, Difference{Kind: missingHost, Text: text, Planned: sw.String()})
		}
	}
	for _, sw := range m.found.switches {
		if !hasTwin(sw) {
			d := withItsHosts(unplannedSwitch, sw)
			d.Found = sw.String()
			all = append(all, d)
		}
	}
	return all
}

// countsHostsOf reports whether the hosts of a planned switch can be compared only by their number.
func (m *match) countsHostsOf(sw *device) bool {
	return m.found.countsHosts && (sw.nameless > 0 || !m.found.namesHosts)
}

func (d *device) hostCount() int {
	count := d.nameless
	for _, c := range d.cables {
		if c.ends[1].isHost {
			count++
		}
	}
	return count
}

// withItsHosts speaks of a switch that only one side has, and so of all that hangs on it.
func withItsHosts(kind string, sw *device) Difference {
	d := Difference{Kind: kind, Text: sw.String()}
	for _, c := range sw.cables {
		if far := c.ends[1]; far.isHost && !hasTwin(far.device) {
			d.Hosts = append(d.Hosts, far.name)
		}
	}
	if hosts := len(d.Hosts) + sw.nameless; hosts > 0 {
		d.Text += ", with " + words.Count(hosts, "host")
	}
	return d
}

// isReplaced reports whether a planned device and its twin both have GUIDs, and share none.
func isReplaced(d *device) bool {
	theirs := []uint64{d.twin.guid, d.twin.adapter}
	isShared := func(guid uint64) bool { return guid != 0 && slices.Contains(theirs, guid) }
	// An adapter's GUID says nothing against that of a port, which is all that some dumps have.
	areAlike := d.guid != 0 && d.twin.guid != 0 || d.adapter != 0 && d.twin.adapter != d.twin.guid
	return areAlike && !isShared(d.guid) && !isShared(d.adapter)
}

// isRenamed reports whether only its GUID shows a planned switch to be its twin.
// That is said, as their cables could otherwise seem to be named wrongly.
func isRenamed(sw *device) bool {
	return byShortName(sw) != byShortName(sw.twin) && guidInName(sw.name) == 0 && guidInName(sw.twin.name) == 0
}

func replacement(kind string, d *device) Difference {
	text := fmt.Sprintf("%v is now %v", d, d.twin)
	return Difference{Kind: kind, Text: text, Planned: d.String(), Found: d.twin.String()}
}

func (m *match) hostDifferences() []Difference {
	if !m.comparesHosts() {
		return nil
	}
	var all []Difference
	for _, host := range m.planned.hosts {
		at := host.cables[0].ends[0]
		switch {
		case hasTwin(host) && isReplaced(host):
			all = append(all, replacement(replacedHost, host))
		case !hasTwin(host) && hasTwin(at.device):
			text := fmt.Sprintf("%v, planned at %v", host, at)
			all = append(all, Difference{Kind: missingHost, Text: text, Planned: host.String()})
		}
	}
	for _, host := range m.found.hosts {
		at := host.cables[0].ends[0]
		if !hasTwin(host) && hasTwin(at.device) && at.twin.nameless == 0 {
			text := fmt.Sprintf("%v, at %v", host, at)
			all = append(all, Difference{Kind: unplannedHost, Text: text, Found: host.String()})
		}
	}
	return all
}

func (m *match) cableDifferences() []Difference {
	var all []Difference
	for _, c := range m.planned.cables {
		switch {
		case c.twin == nil && c.couldBeThere():
			all = append(all, Difference{Kind: missingCable, Text: c.String(), Planned: c.String()})
		case c.twin == nil:
		case m.miswired[c]:
			found := c.twinAsPlanned()
			text := fmt.Sprintf("planned %v, found %v", c, found)
			all = append(all, Difference{Kind: miswiredCable, Text: text, Planned: c.String(), Found: found.String()})
		case c.twin.rate.Gbps() > 0 && c.twin.rate.Gbps() < c.rate.Gbps():
			text := fmt.Sprintf("%v runs at %v, and is planned at %v", c.twin, c.twin.rate, c.rate)
			all = append(all, Difference{Kind: slowerCable, Text: text, Planned: c.String(), Found: c.twin.String()})
		}
	}
	for _, c := range m.found.cables {
		if c.twin == nil && hasTwin(c.ends[0].device) && hasTwin(c.ends[1].device) {
			all = append(all, Difference{Kind: unplannedCable, Text: c.String(), Found: c.String()})
		}
	}
	return all
}

// twinAsPlanned is c's twin, turned so that a device which both have stands on the same side.
func (c *cable) twinAsPlanned() *cable {
	found := *c.twin
	isTurned := found.ends[1].device == c.ends[0].twin || found.ends[0].device == c.ends[1].twin
	if isTurned && !found.oneWay {
		slices.Reverse(found.ends[:])
	}
	return &found
}
