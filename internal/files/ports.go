package files

import (
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/files/hardware"
	"github.com/boomgate/boomgate/route"
)

// This file gives a bundle the ports that an image of its design has.

// Rewired is routes on the ports of a port map.
func Rewired(routes *route.Design, portMap string) (*route.Design, error) {
	wiring, err := readRewiring(portMap, routes.Fabric())
	if err != nil {
		return nil, err
	}
	return wiring.Carry(routes), nil
}

// MeshPorts lists the ports of each router of a table: those of the port map if there is one, or else of the image
// that it was read from, or of its network. It is nil if port p leads to router p.
func MeshPorts(table *route.Table, image *Image, portMap string) ([][]bundle.Port, error) {
	isOfImage := image != nil && image.StoredLayout != nil
	if portMap == "" && !isOfImage {
		return portsOfNetwork(table), nil
	}

	out := &Output{Image: image}
	ports, err := out.portsOf(table, WriteOptions{PortMap: portMap})
	if err != nil || ports == nil {
		return nil, err
	}
	layout, err := hardware.NewLayout(table, ports)
	if err != nil {
		return nil, err
	}
	all := make([][]bundle.Port, table.Routers())
	for router := range all {
		for port, neighbour := range layout.Neighbours(router) {
			all[router] = append(all[router], bundle.Port{Number: port, Neighbour: neighbour})
		}
	}
	return all, nil
}

// portsOfNetwork takes ports that are too high for an image too.
func portsOfNetwork(table *route.Table) [][]bundle.Port {
	if table.IsPlain() {
		return nil
	}
	all := make([][]bundle.Port, table.Routers())
	for _, c := range table.Fabric().Channels() {
		all[c.From] = append(all[c.From], bundle.Port{Number: int(c.FromPort), Neighbour: int(c.To)})
	}
	return all
}
