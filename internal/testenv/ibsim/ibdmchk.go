package ibsim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// Report is what ibdmchk prints. Its exit status means nothing: it crashes after either verdict.
type Report string

// IsLoopFree reports whether ibdmchk has followed every path between hosts, and found no loop.
func (r Report) IsLoopFree() bool { return strings.Contains(string(r), "no credit loops found") }

// HasLoop reports whether it has found one.
func (r Report) HasLoop() bool { return strings.Contains(string(r), "credit loops in routing") }

// Ibdmchk has ibdmchk judge tables with their multicast groups, from files in the layouts of OpenSM's dumps.
func Ibdmchk(t testing.TB, tables *route.Forwarding) Report {
	s := &Subnet{TB: t, Folder: t.TempDir()}
	args := []string{
		"-oL", testenv.Program(t, "ibdmchk"),
		"-s", s.Save("subnet.lst", subnetList(tables.Fabric())),
		"-f", s.Save("switches.fdbs", fdbs(tables)),
		"-m", s.Save("switches.mcfdbs", mcfdbs(tables)),
		"-M",
	}
	report, _ := s.Command(t.Context(), "stdbuf", args...).CombinedOutput()
	return Report(report)
}

func subnetList(f *fabric.Fabric) string {
	const end = "{ %s Ports:%02X SystemGUID:%016x NodeGUID:%016x PortGUID:%016x VenID:000000 DevID:0000 Rev:00000000 " +
		"{%s} LID:%04X PN:%02X }"
	switchEnd := func(r fabric.RouterID, port fabric.Port) string {
		router := f.Routers()[r]
		var lid int
		for _, id := range f.Attached(r) {
			if own := f.Terminals()[id]; own.Port == 0 {
				lid = int(own.Address)
			}
		}
		return fmt.Sprintf(end, "SW", router.Ports, router.GUID, router.GUID, router.GUID, router.Name, lid, port)
	}

	var list strings.Builder
	cable := func(near, far string) { fmt.Fprintf(&list, "%s %s PHY=4x LOG=ACT SPD=2.5\n", near, far) }
	for _, c := range f.Channels() {
		cable(switchEnd(c.From, c.FromPort), switchEnd(c.To, c.ToPort))
	}
	for _, h := range f.Hosts() {
		host := fmt.Sprintf(end, "CA", h.NodePort, h.NodeGUID, h.NodeGUID, h.GUID, h.Name, int(h.Address), h.NodePort)
		cable(host, switchEnd(h.Router, h.Port))
		cable(switchEnd(h.Router, h.Port), host)
	}
	return list.String()
}

func fdbs(tables *route.Forwarding) string {
	var text strings.Builder
	for r, router := range tables.Fabric().Routers() {
		fmt.Fprintf(&text, "dump_ucast_routes: Switch 0x%016x\nLID    : Port : Hops : Optimal\n", router.GUID)
		for lid, port := range tables.Ports(fabric.RouterID(r)) {
			if port != fabric.NoPort {
				fmt.Fprintf(&text, "0x%04X : %03d  : 00   : yes\n", lid, port)
			}
		}
	}
	return text.String()
}

func mcfdbs(tables *route.Forwarding) string {
	var text strings.Builder
	last := fabric.RouterID(-1)
	tables.EachGroup(func(r fabric.RouterID, lid fabric.Address, ports []fabric.Port) {
		if r != last {
			fmt.Fprintf(&text, "\nSwitch 0x%016x\nLID    : Out Port(s)\n", tables.Fabric().Routers()[r].GUID)
			last = r
		}
		fmt.Fprintf(&text, "0x%04X :", int(lid))
		for _, port := range ports {
			fmt.Fprintf(&text, " 0x%03X ", port)
		}
		text.WriteString("\n")
	})
	return text.String()
}
