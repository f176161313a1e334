package topology

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// FindRouter finds a router by its name, its GUID, or else its number.
func FindRouter(f *fabric.Fabric, name string) (fabric.RouterID, error) {
	switch found := routersCalled(f, name); len(found) {
	case 0:
		return 0, fmt.Errorf("there is no router %.60q; the first is called %.60q", name, f.Routers()[0].Name)
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("%d routers are called %.60q; give a GUID", len(found), name)
	}
}

func routersCalled(f *fabric.Fabric, name string) (found []fabric.RouterID) {
	name = strings.TrimSpace(name)
	digits, isHex := strings.CutPrefix(strings.ToLower(name), "0x")
	guid, _ := strconv.ParseUint(digits, 16, 64)
	for r, router := range f.Routers() {
		if router.Name == name || isHex && guid != 0 && router.GUID == guid {
			found = append(found, fabric.RouterID(r))
		}
	}
	// Where names are numbers, a position would be taken for a name.
	numbered := slices.ContainsFunc(f.Routers(), func(r fabric.Router) bool { _, err := strconv.Atoi(r.Name); return err == nil })
	if r, err := strconv.ParseUint(name, 10, 31); err == nil && !numbered && int(r) < len(f.Routers()) {
		found = append(found, fabric.RouterID(r))
	}
	return found
}

// FindCable finds a channel of the cable named "A-B", by its two routers, or
// "A@P", by a router and a port. Routers are named as for FindRouter.
func FindCable(f *fabric.Fabric, name string) (fabric.ChannelID, error) {
	var found []fabric.ChannelID
	for at, separator := range name {
		if !strings.ContainsRune("-:@", separator) {
			continue
		}
		far := routersCalled(f, name[at+1:])
		for _, r := range routersCalled(f, name[:at]) {
			for c, end := f.Out(r); c < end; c++ {
				channel := f.Channels()[c]
				if separator == '@' && name[at+1:] == strconv.Itoa(int(channel.FromPort)) || separator != '@' && slices.Contains(far, channel.To) {
					found = append(found, c)
				}
			}
		}
	}
	switch {
	case len(found) > 1:
		return 0, fmt.Errorf("%d cables fit %.80q; name one by its port, as in %s", len(found), name, portName(f, found[0]))
	case len(found) == 1:
		return found[0], nil
	case len(f.Channels()) == 0:
		return 0, fmt.Errorf("there is no cable %.80q, nor any other between routers", name)
	}
	first := f.Channels()[0]
	return 0, fmt.Errorf("there is no cable %.80q; name one by its routers, as in %s-%s, or by a port, as in %s",
		name, f.Routers()[first.From].Name, f.Routers()[first.To].Name, portName(f, 0))
}

func portName(f *fabric.Fabric, c fabric.ChannelID) string {
	channel := f.Channels()[c]
	if guid := f.Routers()[channel.From].GUID; guid != 0 {
		return fmt.Sprintf("0x%016x@%d", guid, channel.FromPort)
	}
	return fmt.Sprintf("%s@%d", f.Routers()[channel.From].Name, channel.FromPort)
}

// RandomCables picks a channel of each of count cables that can fail together
// without splitting f.
func RandomCables(f *fabric.Fabric, count int, seed uint64) ([]fabric.ChannelID, error) {
	// The cables that are met last and join nothing new are spare.
	var spare []fabric.ChannelID
	joined := newGroups(len(f.Routers()))
	for _, id := range rand.New(rand.NewPCG(seed, 1)).Perm(len(f.Channels())) {
		c := f.Channels()[id]
		if f.Reverse(fabric.ChannelID(id)) > fabric.ChannelID(id) && !joined.merge(int(c.From), int(c.To)) {
			spare = append(spare, fabric.ChannelID(id))
		}
	}
	if count < 0 || count > len(spare) {
		return nil, fmt.Errorf("0 to %d cables can fail without splitting the network, not %d", len(spare), count)
	}
	return slices.Sorted(slices.Values(spare[len(spare)-count:])), nil
}

// groups tracks which routers have been joined.
type groups struct {
	leader []int
	count  int
}

func newGroups(routers int) *groups {
	g := &groups{make([]int, routers), routers}
	for r := range g.leader {
		g.leader[r] = r
	}
	return g
}

func (g *groups) find(r int) int {
	for ; g.leader[r] != r; r = g.leader[r] {
		g.leader[r] = g.leader[g.leader[r]]
	}
	return r
}

// merge reports whether x and y were apart.
func (g *groups) merge(x, y int) bool {
	if x, y = g.find(x), g.find(y); x != y {
		g.leader[x] = y
		g.count--
	}
	return x != y
}
