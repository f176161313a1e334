package topology

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// FindRouter finds a router by its name or short name, its GUID, or else its number.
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
		if router.Name == name || router.ShortName() == name || isHex && guid != 0 && router.GUID == guid {
			found = append(found, fabric.RouterID(r))
		}
	}
	// Where names are numbers, a position would be taken for a name.
	numbered := slices.ContainsFunc(f.Routers(), func(r fabric.Router) bool {
		_, err := strconv.Atoi(r.Name)
		return err == nil
	})
	if r, err := strconv.ParseUint(name, 10, 31); err == nil && !numbered && int(r) < len(f.Routers()) {
		found = append(found, fabric.RouterID(r))
	}
	return found
}

// FindCable finds a channel of the cable named "A-B", by its two routers, or
// "A@P", by a router and a port. Routers are named as for FindRouter.
func FindCable(f *fabric.Fabric, name string) (fabric.ChannelID, error) {
	return onlyCable(f, name, cablesCalled(f, name))
}

func cablesCalled(f *fabric.Fabric, name string) (found []fabric.ChannelID) {
	for at, separator := range name {
		if separator == '@' && name[at+1:] != "*" {
			found = append(found, channelsAt(f, name[:at], name[at+1:])...)
		} else if separator == '-' || separator == ':' {
			found = append(found, channelsBetween(f, name[:at], name[at+1:])...)
		}
	}
	return found
}

// channelsAt lists those that leave a router by a port, or by any if that is "*".
func channelsAt(f *fabric.Fabric, router, port string) (found []fabric.ChannelID) {
	for _, r := range routersCalled(f, router) {
		for c, end := f.Out(r); c < end; c++ {
			if port == "*" || strings.TrimSpace(port) == f.PortText(r, f.Channels()[c].FromPort) {
				found = append(found, c)
			}
		}
	}
	return found
}

func channelsBetween(f *fabric.Fabric, from, to string) []fabric.ChannelID {
	return leadingTo(f, channelsAt(f, from, "*"), to)
}

func leadingTo(f *fabric.Fabric, channels []fabric.ChannelID, router string) []fabric.ChannelID {
	far := routersCalled(f, router)
	return slices.DeleteFunc(channels, func(c fabric.ChannelID) bool { return !slices.Contains(far, f.Channels()[c].To) })
}

// FindDamage finds what a word names: a cable as for FindCable, one direction as "A->B" or "A@P->B", or a router.
func FindDamage(f *fabric.Fabric, word string) (fabric.Damage, error) {
	routers := routersCalled(f, word)
	cables := cablesCalled(f, word)
	from, to, directed := strings.Cut(strings.ReplaceAll(word, "→", "->"), "->")
	if directed {
		cables = channelsBetween(f, from, to)
		if at := strings.LastIndexByte(from, '@'); at >= 0 {
			cables = append(cables, leadingTo(f, channelsAt(f, from[:at], from[at+1:]), to)...)
		}
	}
	if len(routers) > 0 && len(cables) > 0 {
		return fabric.Damage{}, fmt.Errorf("%.80q could be a router or a cable; name the cable by its port, as in %s, or give the router another name", word, portName(f, cables[0]))
	}
	if len(routers) > 0 {
		r, err := FindRouter(f, word)
		return fabric.Damage{Routers: []fabric.RouterID{r}}, err
	}
	switch c, err := onlyCable(f, word, cables); {
	case err != nil && len(cables) == 0:
		return fabric.Damage{}, fmt.Errorf("%w; nor is there such a router", err)
	case err != nil:
		return fabric.Damage{}, err
	case directed:
		return f.Direction(c), nil
	default:
		return f.Cable(c), nil
	}
}

// Word is the plainest word by which FindDamage finds a router, or else the cable of an outlet.
func Word(f *fabric.Fabric, d fabric.Damage) string {
	names := func(r fabric.RouterID) []string {
		return []string{f.Routers()[r].ShortName(), fmt.Sprintf("0x%016x", f.Routers()[r].GUID), strconv.Itoa(int(r))}
	}
	var words []string
	if len(d.Routers) > 0 {
		words = names(d.Routers[0])
	} else {
		o := d.Outlets[0]
		c, _ := f.AtPort(o.Router, o.Port)
		words = []string{names(o.Router)[0] + "-" + names(f.Channels()[c].To)[0]}
		for _, name := range names(o.Router) {
			words = append(words, name+"@"+f.PortText(o.Router, o.Port))
		}
	}
	for _, word := range words {
		if found, err := FindDamage(f, word); err == nil && slices.Equal(found.Outlets, d.Outlets) && slices.Equal(found.Routers, d.Routers) {
			return word
		}
	}
	return words[0]
}

func onlyCable(f *fabric.Fabric, name string, found []fabric.ChannelID) (fabric.ChannelID, error) {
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
	return f.Routers()[channel.From].Name + "@" + f.PortText(channel.From, channel.FromPort)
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
	g := &groups{leader: make([]int, routers), count: routers}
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
	x, y = g.find(x), g.find(y)
	if x != y {
		g.leader[x] = y
		g.count--
	}
	return x != y
}
