package files

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// match is a planned wiring and the one that was found, whose devices and cables know their twins.
type match struct {
	planned, found *wiring
	// miswired are the planned cables whose twins go elsewhere.
	miswired map[*cable]bool
}

func matchWirings(planned, found *wiring) *match {
	m := &match{planned: planned, found: found, miswired: map[*cable]bool{}}
	for _, key := range []deviceKey{byGUID, byName, byShortName, byNameAndNeighbours} {
		pairUnique(planned.switches, found.switches, key)
	}

	m.findUntypedHosts()
	if m.comparesHosts() {
		m.pairHosts()
	}
	m.pairCables()
	return m
}

func (m *match) sharesSwitch() bool { return slices.ContainsFunc(m.planned.switches, hasTwin) }

func (m *match) comparesHosts() bool { return m.planned.namesHosts && m.found.namesHosts }

func hasTwin(d *device) bool { return d.twin != nil }

// deviceKey is something by which a device is known in both wirings, or "" if it lacks that.
type deviceKey func(*device) string

func guidKey(guid uint64) string {
	if guid == 0 {
		return ""
	}
	return fmt.Sprintf("%x", guid)
}

func byGUID(d *device) string    { return guidKey(d.guid) }
func byAdapter(d *device) string { return guidKey(cmp.Or(d.adapter, d.guid)) }
func byName(d *device) string    { return d.name }

// byShortName is the host name within a description, as in "MF0;sw1:MQM8700/U1" or "node1 HCA-1".
func byShortName(d *device) string {
	name := fabric.Router{Name: d.name}.ShortName()
	if d.isHost {
		name, _, _ = strings.Cut(name, " ")
	}
	return strings.ToLower(name)
}

// byNameAndNeighbours tells apart new switches that all bear their maker's name.
func byNameAndNeighbours(d *device) string {
	var neighbours []string
	for _, c := range d.cables {
		if far := c.far(d); hasTwin(far.device) {
			neighbours = append(neighbours, pairKey(far.device)+far.port)
		}
	}
	if neighbours == nil {
		return ""
	}
	slices.Sort(neighbours)
	return fmt.Sprint(d.name, neighbours)
}

// pairKey is the same for a switch and its twin, and differs for all others.
func pairKey(d *device) string {
	if !hasTwin(d) {
		return ""
	}
	return fmt.Sprintf("%d ", d.place)
}

// singlesBy groups the devices that have no twin yet.
func singlesBy(devices []*device, key deviceKey) map[string][]*device {
	groups := map[string][]*device{}
	for _, d := range devices {
		if hasTwin(d) {
			continue
		}
		if k := key(d); k != "" {
			groups[k] = append(groups[k], d)
		}
	}
	return groups
}

// pairUnique makes twins of the devices that alone have a key, on either side.
func pairUnique(planned, found []*device, key deviceKey) {
	candidates := singlesBy(found, key)
	for k, group := range singlesBy(planned, key) {
		if len(group) == 1 && len(candidates[k]) == 1 {
			pair(group[0], candidates[k][0])
		}
	}
}

// pairAlike makes twins of as many devices with one key as there are.
func pairAlike(planned, found []*device, key deviceKey) {
	candidates := singlesBy(found, key)
	for k, group := range singlesBy(planned, key) {
		for i := range min(len(group), len(candidates[k])) {
			pair(group[i], candidates[k][i])
		}
	}
}

func pair(planned, found *device) {
	planned.twin = found
	found.twin = planned
	found.place = planned.place
}

// pairHosts goes from the surest key to the loosest. The ports of one host share
// its name and its adapter, and are told apart by their numbers or by where they are cabled.
func (m *match) pairHosts() {
	planned, found := m.planned.hosts, m.found.hosts
	pairUnique(planned, found, byGUID)
	for _, key := range []deviceKey{byAdapter, byName, byShortName} {
		pairUnique(planned, found, both(key, byOwnPort))
		pairUnique(planned, found, both(key, bySwitchPort))
		pairAlike(planned, found, both(key, bySwitch))
		pairUnique(planned, found, key)
	}
}

func both(a, b deviceKey) deviceKey {
	return func(d *device) string {
		first, second := a(d), b(d)
		if first == "" || second == "" {
			return ""
		}
		return first + "\n" + second
	}
}

func byOwnPort(host *device) string { return host.cables[0].ends[1].port }

func bySwitch(host *device) string { return pairKey(host.cables[0].ends[0].device) }

func bySwitchPort(host *device) string {
	at := host.cables[0].ends[0]
	if at.port == "" || !hasTwin(at.device) {
		return ""
	}
	return pairKey(at.device) + at.port
}

// findUntypedHosts mends a plan that does not tell hosts from switches, as an edge list does not. A node is a host
// if the network has such a host. If some are, then so is any other unknown node with a single cable.
func (m *match) findUntypedHosts() {
	if m.planned.countsHosts {
		return
	}
	known := map[string]bool{}
	for _, host := range m.found.hosts {
		for _, key := range []deviceKey{byGUID, byAdapter, byName, byShortName} {
			known[strings.ToLower(key(host))] = true
		}
	}
	delete(known, "")
	isKnownHost := func(d *device) bool {
		return !hasTwin(d) && (known[byGUID(d)] || known[strings.ToLower(d.name)])
	}
	if !slices.ContainsFunc(m.planned.switches, isKnownHost) {
		return
	}

	var switches []*device
	for _, d := range m.planned.switches {
		mayBeHost := isKnownHost(d) || !hasTwin(d) && len(d.cables) == 1
		leadsToHost := slices.ContainsFunc(d.cables, func(c *cable) bool { return c.far(d).isHost })
		if mayBeHost && !leadsToHost {
			m.planned.makeHost(d)
		} else {
			switches = append(switches, d)
		}
	}
	m.planned.switches = switches
}

// makeHost gives each cable of what seemed a switch a host's port in its place.
func (w *wiring) makeHost(d *device) {
	w.namesHosts = true
	for _, c := range d.cables {
		if c.ends[0].device == d {
			slices.Reverse(c.ends[:])
		}
		c.oneWay = false
		c.ends[1].device = &device{name: d.name, guid: d.guid, isHost: true, cables: []*cable{c}}
		w.hosts = append(w.hosts, c.ends[1].device)
	}
}

// pairCables first finds the cables that are as planned, and then what has become of the others.
func (m *match) pairCables() {
	between := map[[2]*device][]*cable{}
	for _, c := range m.found.cables {
		a, b := c.ends[0].device, c.ends[1].device
		between[[2]*device{a, b}] = append(between[[2]*device{a, b}], c)
		between[[2]*device{b, a}] = append(between[[2]*device{b, a}], c)
	}
	alongside := func(c *cable) []*cable { return between[[2]*device{c.ends[0].twin, c.ends[1].twin}] }

	// A cable without ports fits any of its parallel ones, so it chooses last.
	planned := slices.Clone(m.planned.cables)
	slices.SortStableFunc(planned, func(a, b *cable) int { return cmp.Compare(b.statedPorts(), a.statedPorts()) })
	for _, c := range planned {
		c.pairWith(alongside(c), c.isMetBy)
	}

	planned = slices.DeleteFunc(planned, func(c *cable) bool { return c.twin != nil || !c.couldBeThere() })
	for _, end := range []int{1, 0} {
		for _, c := range planned {
			if at := c.ends[end]; hasTwin(at.device) {
				c.pairWith(at.twin.cables, at.holds)
			}
		}
	}
	for _, c := range planned {
		c.pairWith(alongside(c), func(*cable) bool { return true })
		m.miswired[c] = c.twin != nil
	}
}

// couldBeThere is false for a cable that is gone with its device. A host may outlive its switch.
func (c *cable) couldBeThere() bool {
	return hasTwin(c.ends[1].device) && (c.ends[1].isHost || hasTwin(c.ends[0].device))
}

func (c *cable) statedPorts() int { return min(1, len(c.ends[0].port)) + min(1, len(c.ends[1].port)) }

// pairWith gives c, if it has none, the first candidate that is free and fits for its twin.
func (c *cable) pairWith(candidates []*cable, fits func(*cable) bool) {
	for _, other := range candidates {
		if c.twin == nil && other.twin == nil && fits(other) {
			c.twin = other
			other.twin = c
		}
	}
}

// isMetBy reports whether a cable that was found is as c plans it.
func (c *cable) isMetBy(found *cable) bool {
	forth := c.ends[0].isMetBy(found.ends[0]) && c.ends[1].isMetBy(found.ends[1])
	back := c.ends[0].isMetBy(found.ends[1]) && c.ends[1].isMetBy(found.ends[0])
	if found.oneWay {
		return c.oneWay && forth
	}
	return forth || back
}

// isMetBy compares ports only if both have numbers, or both have names.
func (e cableEnd) isMetBy(found cableEnd) bool {
	areComparable := e.port != "" && found.port != "" && isNumber(e.port) == isNumber(found.port)
	return e.twin == found.device && (!areComparable || strings.EqualFold(e.port, found.port))
}

// holds reports whether a cable that was found is surely plugged in at this planned end.
func (e cableEnd) holds(found *cable) bool {
	return slices.ContainsFunc(found.ends[:], func(other cableEnd) bool {
		return e.twin == other.device && (e.isHost || e.port != "" && strings.EqualFold(e.port, other.port))
	})
}
