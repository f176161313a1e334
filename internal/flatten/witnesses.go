package flatten

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// witnesses gives the packets of a counterexample the header numbers of the design's flat network.
func witnesses(design *route.Design, n *bundle.Network, packets []check.Packet) []bundle.Packet {
	var all []bundle.Packet
	for _, p := range packets {
		h := route.Header{Dest: p.Dest, Tag: p.Tag}
		sent := bundle.Sent{Sender: p.Source, Header: numberOf(n, h)}
		packet := bundle.Packet{Sent: sent, Holds: p.Holds, Path: p.Path}
		if p.Sibling != nil {
			packet.Sibling = &bundle.Sibling{Header: numberOf(n, p.Sibling.Header), Path: p.Sibling.Path}
		}

		then := p.Then
		if len(then) == 0 {
			then = unnamedReply(design, p)
		}
		for _, next := range then {
			sender := route.Batch{Port: next.Port}.Sender(n.Fabric, h.Dest)
			h = next.Header
			packet.Then = append(packet.Then, bundle.Sent{Sender: sender, Header: numberOf(n, h)})
		}
		all = append(all, packet)
	}
	return all
}

// unnamedReply is what a certificate may leave unsaid of a request whose path enters its receive queue.
func unnamedReply(design *route.Design, p check.Packet) []check.Onward {
	if design.Messages == nil || !design.Messages.OnlyReplies || p.Dest == fabric.NoTerminal {
		return nil
	}
	buffers := design.Buffers()
	arrives := false
	for _, b := range p.Path {
		arrives = arrives || buffers.IsQueue(b) && buffers.Hop(b).Terminal == design.Fabric().FirstPort(p.Dest)
	}
	if !arrives {
		return nil
	}

	for _, batch := range design.Messages.Causes(nil, route.Header{Dest: p.Dest, Tag: p.Tag}) {
		if len(batch.Headers) > 0 && !batch.Outside {
			return []check.Onward{{Header: batch.Headers[0], Port: batch.Port}}
		}
	}
	return nil
}
