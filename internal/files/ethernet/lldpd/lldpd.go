// Package lldpd reads a switch's neighbours from the output of lldpctl, in its formats json and json0.
package lldpd

import (
	"cmp"
	"errors"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

var sign = textio.LazyRegexp(`^\s*\{\s*"lldp"\s*:`)

// Formats has the one kind of file that this package reads.
func Formats() []switchfile.Format {
	return []switchfile.Format{{Kind: "LLDP neighbours", Matches: matches, Read: read}}
}

func matches(head []byte) bool { return sign().Match(head) }

func read(sw *switchfile.Switch, file *textio.Source) error {
	if err := sw.StartNeighbours(file.Name); err != nil {
		return err
	}
	return switchfile.EachItem(file, nil, func(top *map[string]any) error {
		for port, item := range namedItems(member((*top)["lldp"], "interface"), "chassis") {
			neighbour := neighbourIn(item)
			if port == "" || neighbour.Name == "" {
				return errors.New("an interface has no name or no chassis; this is not the output of `lldpctl -f json`")
			}
			sw.Hear(port, neighbour)
		}
		return nil
	})
}

// neighbourIn takes the item of an interface.
func neighbourIn(item any) switchfile.Neighbour {
	var n switchfile.Neighbour
	for name, chassis := range namedItems(member(item, "chassis"), "id") {
		n.Name = cmp.Or(name, textOf(member(chassis, "id")))
	}

	farPort := member(item, "port")
	id := member(farPort, "id")
	// An ID of the type local is an alias, which on SONiC may be the name of another port.
	if idType := textOf(member(id, "type")); idType != "local" && idType != "mac" {
		n.Ports[0] = textOf(id)
	}
	n.Ports[1] = textOf(member(farPort, "descr"))
	return n
}
