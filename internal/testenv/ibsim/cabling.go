package ibsim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// Cabling is a network for ibsim, whose router r is the node "Sr" and whose host h is "Hh".
// Its ports are those of the network plus one, since port 0 is a switch's own.
type Cabling struct {
	Network *fabric.Fabric
	// GUIDs has one for each router.
	GUIDs []uint64
	// ManagerIn is the router at which programs attach, or -1 for the first host.
	ManagerIn fabric.RouterID
}

const (
	firstHostGUID = 0x0002c90300b00000
	guidsAHost    = 0x10
)

// NetFile is the text for Start.
func (c Cabling) NetFile() string {
	var hosts, switches []string
	for h, host := range c.Network.Hosts() {
		hosts = append(hosts, fmt.Sprintf("caguid=%#x\nCa 1 \"H%d\" # \"node%d HCA-1\"\n[1] \"S%d\"[%d]\n",
			firstHostGUID+h*guidsAHost, h, h, host.Router, host.Port+1))
	}
	for r := range c.Network.Routers() {
		switches = append(switches, c.switchRecord(fabric.RouterID(r)))
	}

	records := slices.Concat(hosts, switches)
	if c.ManagerIn >= 0 {
		manager := len(hosts) + int(c.ManagerIn)
		records[0], records[manager] = records[manager], records[0]
	}
	return strings.Join(records, "\n") + "\n"
}

func (c Cabling) switchRecord(r fabric.RouterID) string {
	f := c.Network
	router := f.Routers()[r]
	record := fmt.Sprintf("switchguid=%#x\nSwitch %d \"S%d\" # \"%s\"\n", c.GUIDs[r], router.Ports+1, r, router.Name)
	for port := range router.Ports + 1 {
		channel, host := f.AtPort(r, port)
		if channel != fabric.NoChannel {
			far := f.Channels()[channel]
			record += fmt.Sprintf("[%d] \"S%d\"[%d]\n", port+1, far.To, far.ToPort+1)
		} else if host != fabric.NoTerminal {
			record += fmt.Sprintf("[%d] \"H%d\"[1]\n", port+1, host)
		}
	}
	return record
}

// GroupFile is the text of an sa_db_file in which hosts, given by their numbers, have joined multicast groups.
// The first is the broadcast group of IP over InfiniBand.
func GroupFile(groups [][]int) string {
	var text strings.Builder
	for i, members := range groups {
		mlid := 0xc000 + i
		fmt.Fprintf(&text, "MC Group %#x (well known): mgid=0xff12401bffff0000:%#016x port_gid=0x0:0x0 qkey=0x00000b1b "+
			"mlid=%#x mtu=0x84 tclass=0x00 pkey=0xffff rate=0x83 pkt_life=0x92 sl_flow_hop=0x00000000 "+
			"scope_state=0x21 proxy_join=0x0\n\n", mlid, 0xffffffff-i, mlid)
		for _, h := range members {
			fmt.Fprintf(&text, "mcm_port: port_gid=0xfe80000000000000:%#016x scope_state=0x21 proxy_join=0x0\n\n",
				firstHostGUID+h*guidsAHost+1)
		}
	}
	return text.String()
}
