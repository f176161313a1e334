package meshtest

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Ring has tables that send everything clockwise round three routers.
func Ring(t *testing.T) *route.Forwarding {
	t.Helper()
	f, err := fabric.FullMesh(3, 1)
	if err != nil {
		t.Fatal(err)
	}
	tables := route.NewForwarding(f)
	for at := range fabric.RouterID(3) {
		for _, host := range f.Hosts() {
			port := fabric.Port((at + 1) % 3)
			if host.Router == at {
				port = host.Port
			}
			tables.SetPort(at, host.Address, port)
		}
	}
	return tables
}

// WithoutCable is f less the cable between two routers.
func WithoutCable(t *testing.T, f *fabric.Fabric, from fabric.RouterID, to fabric.Port) *fabric.Fabric {
	t.Helper()
	channel, _ := f.AtPort(from, to)
	part, err := f.Damaged(f.Cable(channel))
	if err != nil {
		t.Fatal(err)
	}
	return part
}

// FirstPorts lists where the packets of one host for another may leave their first router.
func FirstPorts(d *route.Design, src fabric.TerminalID, h route.Header) []fabric.Port {
	var all []fabric.Port
	for _, hop := range d.Next(nil, d.Fabric().Terminals()[src].Router, route.AtTerminal(src), h) {
		all = append(all, d.Fabric().Channels()[hop.Channel].FromPort)
	}
	return all
}
