package topology

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// anyPort stands for all the ports of a router.
const anyPort = "*"

// FindRouter finds a router by its name or short name, its GUID, or else its number.
func FindRouter(f *fabric.Fabric, name string) (fabric.RouterID, error) {
	found := routersCalled(f, name)
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("there is no router %.60q; the first is called %.60q", name, f.Routers()[0].Name)
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("%d routers are called %.60q; give a GUID", len(found), name)
	}
}

// FindDamage finds the part of a fabric that a user names as failed:
//
//	A              a router, named as for FindRouter
//	A-B, A:B       the cable between two routers, or their one bond
//	A@P            the cable at a router's port, or all those of its bond P
//	A->B, A@P->B   one direction of a cable
func FindDamage(f *fabric.Fabric, word string) (fabric.Damage, error) {
	routers := routersCalled(f, word)
	from, to, directed := strings.Cut(strings.ReplaceAll(word, "→", "->"), "->")
	var channels []fabric.ChannelID
	if directed {
		channels = directionsCalled(f, from, to)
	} else {
		channels = cablesCalled(f, word)
	}

	switch {
	case len(routers) > 0 && len(channels) > 0:
		return fabric.Damage{}, fmt.Errorf(
			"%.80q could be a router or a cable; name the cable by its port, as in %s, or give the router another name",
			word, portName(f, channels[0]))
	case len(routers) > 0:
		r, err := FindRouter(f, word)
		return fabric.Damage{Routers: []fabric.RouterID{r}}, err
	case len(channels) == 0:
		return fabric.Damage{}, fmt.Errorf("%w; nor is there such a router", noSuchCable(f, word))
	case len(channels) > 1 && (directed || !areOneBond(f, channels)):
		return fabric.Damage{}, fmt.Errorf("%d cables fit %.80q; name one by its port, as in %s",
			len(channels), word, portName(f, channels[0]))
	case directed:
		return f.Direction(channels[0]), nil
	default:
		return f.Cable(channels...), nil
	}
}

func areOneBond(f *fabric.Fabric, channels []fabric.ChannelID) bool {
	first := f.Channels()[channels[0]]
	name := f.BondName(first.From, first.FromPort)
	return name != "" && !slices.ContainsFunc(channels, func(id fabric.ChannelID) bool {
		c := f.Channels()[id]
		return c.From != first.From || f.BondName(c.From, c.FromPort) != name
	})
}

// Word is the inverse of FindDamage: the plainest word that names d, which is one router or one cable.
func Word(f *fabric.Fabric, d fabric.Damage) string {
	var words []string
	if len(d.Routers) > 0 {
		words = routerWords(f, d.Routers[0])
	} else {
		words = cableWords(f, d.Outlets[0].Router, d.Outlets[0].Port)
	}

	for _, word := range words {
		found, err := FindDamage(f, word)
		if err == nil && slices.Equal(found.Outlets, d.Outlets) && slices.Equal(found.Routers, d.Routers) {
			return word
		}
	}
	return words[0]
}

// routerWords lists the ways to name a router, the plainest first.
func routerWords(f *fabric.Fabric, r fabric.RouterID) []string {
	router := f.Routers()[r]
	return []string{router.ShortName(), fmt.Sprintf("0x%016x", router.GUID), strconv.Itoa(int(r))}
}

// cableWords lists the ways to name the cable at a port, the plainest first.
func cableWords(f *fabric.Fabric, r fabric.RouterID, port fabric.Port) []string {
	c, _ := f.AtPort(r, port)
	far := f.Channels()[c].To
	words := []string{f.Routers()[r].ShortName() + "-" + f.Routers()[far].ShortName()}
	for _, name := range routerWords(f, r) {
		words = append(words, name+"@"+f.PortText(r, port))
	}
	return words
}

// routersCalled lists every router that a name could mean.
func routersCalled(f *fabric.Fabric, name string) []fabric.RouterID {
	name = strings.TrimSpace(name)
	digits, isHex := strings.CutPrefix(strings.ToLower(name), "0x")
	guid, _ := strconv.ParseUint(digits, 16, 64)
	isGUID := isHex && guid != 0

	var found []fabric.RouterID
	for r, router := range f.Routers() {
		hasName := router.Name == name || router.ShortName() == name
		if hasName || isGUID && router.GUID == guid {
			found = append(found, fabric.RouterID(r))
		}
	}

	// Where some names are numbers, a position would be mistaken for a name.
	position, err := strconv.ParseUint(name, 10, 31)
	if err == nil && int(position) < len(f.Routers()) && !hasNumericNames(f) {
		found = append(found, fabric.RouterID(position))
	}
	return found
}

func hasNumericNames(f *fabric.Fabric) bool {
	return slices.ContainsFunc(f.Routers(), func(r fabric.Router) bool {
		_, err := strconv.Atoi(r.Name)
		return err == nil
	})
}

// cablesCalled lists a channel of every cable that a name could mean.
// The names of routers may hold the separators too, so it tries every place to cut.
func cablesCalled(f *fabric.Fabric, name string) []fabric.ChannelID {
	var found []fabric.ChannelID
	for at, separator := range name {
		before := name[:at]
		after := name[at+1:]
		switch {
		case separator == '@' && after != anyPort:
			found = append(found, channelsAt(f, before, after)...)
		case separator == '-' || separator == ':':
			found = append(found, channelsBetween(f, before, after)...)
		}
	}
	return found
}

// directionsCalled lists every channel that "from->to" could mean.
func directionsCalled(f *fabric.Fabric, from, to string) []fabric.ChannelID {
	found := channelsBetween(f, from, to)
	if at := strings.LastIndexByte(from, '@'); at >= 0 {
		byPort := channelsAt(f, from[:at], from[at+1:])
		found = append(found, leadingTo(f, byPort, to)...)
	}
	return found
}

// channelsAt lists the channels that leave a router by a port, which may be anyPort.
func channelsAt(f *fabric.Fabric, router, port string) []fabric.ChannelID {
	var found []fabric.ChannelID
	for _, r := range routersCalled(f, router) {
		first, end := f.Out(r)
		for c := first; c < end; c++ {
			if port == anyPort || isPortCalled(f, r, f.Channels()[c].FromPort, strings.TrimSpace(port)) {
				found = append(found, c)
			}
		}
	}
	return found
}

func isPortCalled(f *fabric.Fabric, r fabric.RouterID, port fabric.Port, name string) bool {
	return name == f.PortText(r, port) || name != "" && name == f.BondName(r, port)
}

func channelsBetween(f *fabric.Fabric, from, to string) []fabric.ChannelID {
	return leadingTo(f, channelsAt(f, from, anyPort), to)
}

// leadingTo keeps those of the channels that end at a router.
func leadingTo(f *fabric.Fabric, channels []fabric.ChannelID, router string) []fabric.ChannelID {
	far := routersCalled(f, router)
	return slices.DeleteFunc(channels, func(c fabric.ChannelID) bool {
		return !slices.Contains(far, f.Channels()[c].To)
	})
}

// noSuchCable shows how to name a cable, with the fabric's first as the example.
func noSuchCable(f *fabric.Fabric, name string) error {
	if len(f.Channels()) == 0 {
		return fmt.Errorf("there is no cable %.80q, nor any other between routers", name)
	}
	first := f.Channels()[0]
	return fmt.Errorf("there is no cable %.80q; name one by its routers, as in %s-%s, or by a port, as in %s",
		name, f.Routers()[first.From].Name, f.Routers()[first.To].Name, portName(f, 0))
}

// portName names a cable by the port at which channel c starts.
func portName(f *fabric.Fabric, c fabric.ChannelID) string {
	channel := f.Channels()[c]
	router := f.Routers()[channel.From]
	if router.GUID != 0 {
		return fmt.Sprintf("0x%016x@%d", router.GUID, channel.FromPort)
	}
	return router.Name + "@" + f.PortText(channel.From, channel.FromPort)
}
