package verify

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// describe puts into words a packet that lies in the last buffer of its path
// and waits for the buffer awaited.
func describe(r route.Routing, packet check.Packet, awaited route.Buffer) Step {
	f, buffers := r.Fabric(), route.BuffersOf(r)
	source := f.Terminals()[packet.Source]
	step := Step{Source: terminalName(f, packet.Source), Destination: terminalName(f, packet.Dest),
		Route: []string{f.Routers()[source.Router].Name}, Packet: packet}
	for _, b := range packet.Path {
		step.Route = append(step.Route, nameAfter(f, buffers.Hop(b)))
	}
	step.Route = append(step.Route, nameAfter(f, buffers.Hop(awaited)))
	hop := buffers.Hop(packet.Path[len(packet.Path)-1])
	step.To, step.ToName, step.Lane = routerAfter(f, hop), nameAfter(f, hop), hop.Lane
	if hop.Channel == fabric.NoChannel {
		step.From, step.Port = step.To, f.Terminals()[hop.Terminal].Port
	} else {
		step.From, step.Port = f.Channels()[hop.Channel].From, f.Channels()[hop.Channel].FromPort
	}
	step.FromName, step.GUID = f.Routers()[step.From].Name, GUID(f.Routers()[step.From].GUID)
	return step
}

func nameAfter(f *fabric.Fabric, hop route.Hop) string {
	if hop.Channel == fabric.NoChannel {
		return "the queue of " + terminalName(f, hop.Terminal)
	}
	return f.Routers()[routerAfter(f, hop)].Name
}

// terminalName adds the LID in InfiniBand, where names are often not unique.
func terminalName(f *fabric.Fabric, id fabric.TerminalID) string {
	if id == fabric.NoTerminal {
		return "a multicast group"
	}
	t := f.Terminals()[id]
	if t.GUID == 0 {
		return t.Name
	}
	return fmt.Sprintf("%s (LID %d)", t.Name, t.Address)
}

// entryOf names the entry of router at for the terminal dest.
func entryOf(f *fabric.Fabric, at fabric.RouterID, dest fabric.TerminalID) Entry {
	return Entry{Router: f.Routers()[at].Name, GUID: GUID(f.Routers()[at].GUID), Destination: terminalName(f, dest)}
}
