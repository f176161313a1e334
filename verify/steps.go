package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// describe puts into words a packet that lies in the last buffer of its path
// and waits for the buffer awaited.
func describe(r *route.Design, packet check.Packet, awaited route.Buffer) Step {
	f, buffers := r.Fabric(), r.Buffers()
	step := Step{Packet: packet}
	src := packet.Source
	h := route.Header{Dest: packet.Dest, Tag: packet.Tag}
	path := packet.Path
	if r.Messages.AreChains() {
		kind := func(h route.Header) route.Message {
			if m := r.Messages.Kind(h); m >= 0 {
				return r.Messages.Kinds[m]
			}
			return route.Message{}
		}
		// The step speaks of the last message of the chain.
		for _, caused := range packet.Then {
			if queue := slices.IndexFunc(path, buffers.IsQueue); queue < len(path)-1 {
				src = h.Dest
				h = route.Header(caused)
				path = path[queue+1:]
			} else {
				step.Sends = kind(route.Header(caused)).Name + " to " + terminalName(f, caused.Dest)
			}
		}
		step.Message, step.Class = kind(h).Name, kind(h).Class
	}
	step.Source, step.Destination, step.Route = terminalName(f, src), terminalName(f, h.Dest), []string{f.Routers()[f.Terminals()[src].Router].Name}
	for _, b := range append(slices.Clip(path), awaited) {
		step.Route = append(step.Route, nameAfter(f, buffers.Hop(b)))
	}
	hop := buffers.Hop(packet.Path[len(packet.Path)-1])
	step.To, step.ToName, step.Lane = hop.Router(f), nameAfter(f, hop), hop.Lane
	if hop.Channel == fabric.NoChannel {
		step.From, step.Port = step.To, f.Terminals()[hop.Terminal].Port
	} else {
		step.From, step.Port = f.Channels()[hop.Channel].From, f.Channels()[hop.Channel].FromPort
	}
	step.FromName, step.GUID = f.Routers()[step.From].Name, GUID(f.Routers()[step.From].GUID)
	step.PortName = f.PortName(step.From, step.Port)
	step.Prefix, _ = r.Explain(step.From, h)
	return step
}

// PortText is the port's name, or else its number.
func (s Step) PortText() string { return cmp.Or(s.PortName, strconv.Itoa(int(s.Port))) }

func nameAfter(f *fabric.Fabric, hop route.Hop) string {
	if hop.Channel == fabric.NoChannel {
		return "the queue of " + terminalName(f, hop.Terminal)
	}
	return f.Routers()[hop.Router(f)].Name
}

// terminalName adds the LID in InfiniBand, where names are often not unique.
func terminalName(f *fabric.Fabric, id fabric.TerminalID) string {
	if id == fabric.NoTerminal {
		return "a multicast group"
	}
	t := f.Terminals()[id]
	isMadeUp := t.GUID == 0 // by Fabric.WithHosts, so no subnet manager has seen it
	if !f.HasLIDs() || isMadeUp {
		return t.Name
	}
	return fmt.Sprintf("%s (LID %d)", t.Name, t.Address)
}

// entryOf names the entry of router at for the terminal dest.
func entryOf(f *fabric.Fabric, at fabric.RouterID, dest fabric.TerminalID) Entry {
	return Entry{Router: f.Routers()[at].Name, GUID: GUID(f.Routers()[at].GUID), Destination: terminalName(f, dest)}
}

// PacketText says which packet holds the buffer, and in a protocol what it waits to send.
func (s Step) PacketText() string {
	text := fmt.Sprintf("from %s to %s, by %s", s.Source, s.Destination, strings.Join(s.Route, " → "))
	if s.Prefix != "" {
		text += ", on the route for " + s.Prefix
	}
	if s.Message != "" {
		text = fmt.Sprintf("%s (class %s) %s", s.Message, s.Class, text)
	}
	if s.Sends != "" {
		text += "; it leaves only with " + s.Sends
	}
	return text
}

// RingText lists the routers of a ring, with the lane wherever that changes.
func RingText(ring []RingBuffer) string {
	text := fmt.Sprintf("lane %d: %s", ring[0].Lane, ring[0].From)
	for i, b := range ring {
		text += " → " + b.To
		if i > 0 && b.Lane != ring[i-1].Lane {
			text += fmt.Sprintf(" (onto lane %d)", b.Lane)
		}
	}
	return text
}
