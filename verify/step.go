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

// Step is a buffer in a cycle or a knot, with a packet that can wait there.
type Step struct {
	// From and To are the routers that the channel joins. For a terminal's
	// receive queue both are its router, and ToName names the terminal.
	From     fabric.RouterID `json:"from"`
	To       fabric.RouterID `json:"to"`
	FromName string          `json:"from_name"`
	ToName   string          `json:"to_name"`
	GUID     GUID            `json:"guid,omitempty"` // of From
	Port     fabric.Port     `json:"port"`           // of From
	Lane     fabric.Lane     `json:"lane"`
	// PortName, and the Prefix of the route that takes the packet there, are set in Ethernet.
	PortName string `json:"port_name,omitempty"`
	Prefix   string `json:"prefix,omitempty"`

	Source      string `json:"source"`
	Destination string `json:"destination"`
	// Message and Class are the protocol's names for the packet.
	// In a queue, Sends names what it has to cause, and to whom.
	Message string `json:"message,omitempty"`
	Class   string `json:"class,omitempty"`
	Sends   string `json:"sends,omitempty"`
	// Worm numbers the long packets of a deadlock from 1. The steps of one stand together, the tail first.
	Worm int `json:"worm,omitempty"`
	// Route names the routers that the packet passes, up to the one that it waits to enter.
	Route []string `json:"route"`
	// Packet is the same in numbers, for tools that replay it.
	Packet check.Packet `json:"-"`
}

// PortText is the port's name, or else its number.
func (s Step) PortText() string { return cmp.Or(s.PortName, strconv.Itoa(int(s.Port))) }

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

// describeStep puts into words a packet that lies in the last buffer of its path, and waits for the buffer awaited.
func describeStep(design *route.Design, packet check.Packet, awaited route.Buffer) Step {
	f := design.Fabric()
	buffers := design.Buffers()
	message := lastMessage(packet, buffers)
	kind := kindOfMessage(design, message.header)

	held := buffers.Hop(lastBuffer(packet))
	from, port := originOf(f, held)
	step := Step{
		From:        from,
		To:          held.Router(f),
		FromName:    f.Routers()[from].Name,
		ToName:      nameAfter(f, held),
		GUID:        GUID(f.Routers()[from].GUID),
		Port:        port,
		Lane:        held.Lane,
		PortName:    f.PortName(from, port),
		Source:      terminalName(f, message.source),
		Destination: terminalName(f, message.header.Dest),
		Message:     kind.Name,
		Class:       kind.Class,
		Packet:      packet,
	}
	step.Prefix, _ = design.Explain(from, message.header)
	if next := message.mustSend; next != nil {
		step.Sends = kindOfMessage(design, *next).Name + " to " + terminalName(f, next.Dest)
	}

	firstRouter := f.Terminals()[message.source].Router
	step.Route = []string{f.Routers()[firstRouter].Name}
	for _, b := range append(slices.Clip(message.path), awaited) {
		step.Route = append(step.Route, nameAfter(f, buffers.Hop(b)))
	}
	return step
}

// chainLink is one message of a chain.
type chainLink struct {
	source fabric.TerminalID
	header route.Header
	path   []route.Buffer
	// mustSend is what it has to cause, if it lies in a queue.
	mustSend *route.Header
}

// lastMessage is the message that lies at the end of a packet's path. The path runs
// through a queue wherever one message causes the next.
func lastMessage(packet check.Packet, buffers route.Buffers) chainLink {
	link := chainLink{source: packet.Source, header: headerOf(packet), path: packet.Path}
	for _, header := range packet.Then {
		queue := slices.IndexFunc(link.path, buffers.IsQueue)
		if queue == len(link.path)-1 {
			link.mustSend = &header
			continue
		}
		link.source = link.header.Dest
		link.header = header
		link.path = link.path[queue+1:]
	}
	return link
}

// kindOfMessage has empty names for a packet that is no named message.
func kindOfMessage(design *route.Design, h route.Header) route.Message {
	kind := design.Messages.Kind(h)
	if kind < 0 {
		return route.Message{}
	}
	return design.Messages.Kinds[kind]
}

func headerOf(p check.Packet) route.Header { return route.Header{Dest: p.Dest, Tag: p.Tag} }

func lastBuffer(p check.Packet) route.Buffer { return p.Path[len(p.Path)-1] }

// originOf is the router that a hop leaves, and the port.
func originOf(f *fabric.Fabric, hop route.Hop) (fabric.RouterID, fabric.Port) {
	if hop.Channel == fabric.NoChannel {
		terminal := f.Terminals()[hop.Terminal]
		return terminal.Router, terminal.Port
	}
	channel := f.Channels()[hop.Channel]
	return channel.From, channel.FromPort
}

// nameAfter names where a hop leads.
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

// addressName is terminalName with the very LID, which need not be its owner's first.
func addressName(f *fabric.Fabric, a fabric.Address) string {
	if owner := f.Owner(a); owner != fabric.NoTerminal {
		return fmt.Sprintf("%s (LID %d)", f.Terminals()[owner].Name, a)
	}
	return fmt.Sprintf("the multicast group %#04x", int(a))
}
