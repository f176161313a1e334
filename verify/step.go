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
	Lane     fabric.Lane     `json:"lane"`           // on its Plane, if messages name planes
	Plane    string          `json:"plane,omitempty"`
	// Host is set for a receive queue.
	Host string `json:"host,omitempty"`
	// PortName, and the Prefix of the route that takes the packet there, are set in Ethernet.
	PortName string `json:"port_name,omitempty"`
	Prefix   string `json:"prefix,omitempty"`

	Source      string `json:"source"`
	Destination string `json:"destination"`
	// Message and Class are the protocol's names for the packet.
	// In a queue, Sends names what it has to cause, and to whom, and Behind what stands before that in its send queue.
	Message string `json:"message,omitempty"`
	Class   string `json:"class,omitempty"`
	Sends   string `json:"sends,omitempty"`
	Behind  string `json:"behind,omitempty"`
	// Stalled, for a copy of a multicast packet, says which of its siblings waits for the next buffer.
	Stalled string `json:"stalled,omitempty"`
	// Worm numbers the long packets of a deadlock from 1. The steps of one stand together, the tail first.
	Worm int `json:"worm,omitempty"`
	// Route names the routers that the packet passes, up to the one that it waits to enter.
	Route []string `json:"route"`
	// Packet is the same in numbers, for tools that replay it.
	Packet check.Packet `json:"-"`
}

// PortText is the port's name, or else its number.
func (s Step) PortText() string { return cmp.Or(s.PortName, strconv.Itoa(int(s.Port))) }

// LaneText is the lane, with its plane if it has one.
func (s Step) LaneText() string {
	if s.Plane == "" {
		return fmt.Sprintf("lane %d", s.Lane)
	}
	return fmt.Sprintf("lane %d of plane %s", s.Lane, s.Plane)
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
	if s.Behind != "" {
		text += ", which waits in its send queue behind " + s.Behind
	}
	if s.Stalled != "" {
		text += "; it stays while " + s.Stalled
	}
	return text
}

// describeStep puts into words a packet that lies in the last buffer of its path, and waits for the buffer awaited.
func describeStep(design *route.Design, packet check.Packet, awaited route.Buffer) Step {
	f := design.Fabric()
	buffers := design.Buffers()
	message := lastMessage(design, packet)
	kind := kindOfMessage(design, message.header)

	held := buffers.Hop(lastBuffer(packet))
	if held.Channel == fabric.NoChannel {
		held.Terminal = message.header.Dest // the queue goes by the host's first port, which need not be this one
	}
	from, port := originOf(f, held)
	step := Step{
		From:        from,
		To:          held.Router(f),
		FromName:    f.Routers()[from].Name,
		ToName:      nameAfter(f, held),
		GUID:        GUID(f.Routers()[from].GUID),
		Port:        port,
		PortName:    f.PortName(from, port),
		Source:      terminalName(f, message.source),
		Destination: terminalName(f, message.header.Dest),
		Message:     kind.Name,
		Class:       kind.Class,
		Packet:      packet,
	}
	step.Prefix, _ = design.Explain(from, message.header)
	step.Plane, step.Lane = planeAndLane(design.Messages, held.Lane)
	if held.Channel == fabric.NoChannel {
		step.Host = f.HostName(held.Terminal)
	}
	if message.awaits != nil {
		step.Sends, step.Behind = describeSending(design, message.header, *message.awaits)
	}

	step.Route = routeNames(design, message.source, append(slices.Clip(message.path), awaited))
	return step
}

// routeNames names the router of a source, and where each buffer of a path lies.
func routeNames(design *route.Design, source fabric.TerminalID, path []route.Buffer) []string {
	f := design.Fabric()
	buffers := design.Buffers()
	names := []string{f.Routers()[f.Terminals()[source].Router].Name}
	for _, b := range path {
		names = append(names, nameAfter(f, buffers.Hop(b)))
	}
	return names
}

func planeAndLane(messages *route.Messages, lane fabric.Lane) (string, fabric.Lane) {
	if messages == nil || len(messages.Planes) == 0 {
		return "", lane
	}
	plane, within := messages.PlaneOf(lane)
	return messages.Planes[plane].Name, within
}

// describeSending names what a message in a receive queue has to send, given the packet that it waits for.
// If it does not cause that one, it names that too.
func describeSending(design *route.Design, cause route.Header, awaited sentPacket) (sends, behind string) {
	f := design.Fabric()
	name := func(h route.Header, unnamed string) string {
		return cmp.Or(kindOfMessage(design, h).Name, unnamed) + " to " + terminalName(f, h.Dest)
	}

	for _, batch := range design.Messages.Causes(nil, cause) {
		for _, h := range batch.Headers {
			effect := sentPacket{terminal: batch.Sender(f, cause.Dest), header: h}
			switch {
			case batch.Outside:
			case effect == awaited:
				return name(h, "a packet"), ""
			case sends == "" && sendQueueOf(design, effect) == sendQueueOf(design, awaited):
				sends = name(h, "a packet")
			}
		}
	}
	return sends, name(awaited.header, "another packet")
}

// chainLink is one message of a chain.
type chainLink struct {
	source fabric.TerminalID
	header route.Header
	path   []route.Buffer
	// awaits is what has to be sent before it can go, if it lies in a queue.
	awaits *sentPacket
}

// lastMessage is the message that lies at the end of a packet's path. The path runs
// through a queue wherever one message causes the next.
func lastMessage(design *route.Design, packet check.Packet) chainLink {
	buffers := design.Buffers()
	link := chainLink{source: packet.Source, header: headerOf(packet), path: packet.Path}
	for _, onward := range packet.Then {
		source := route.Batch{Port: onward.Port}.Sender(design.Fabric(), link.header.Dest)
		queue := slices.IndexFunc(link.path, buffers.IsQueue)
		if queue == len(link.path)-1 {
			link.awaits = &sentPacket{terminal: source, header: onward.Header}
			continue
		}
		link.source = source
		link.header = onward.Header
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
		return "the queue of " + hostName(f, hop.Terminal)
	}
	return f.Routers()[hop.Router(f)].Name
}

// hostName is terminalName without the port, since a host's ports share its queues.
func hostName(f *fabric.Fabric, id fabric.TerminalID) string {
	return cmp.Or(f.Terminals()[id].Host, terminalName(f, id))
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
