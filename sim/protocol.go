package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/sendable"
	"github.com/boomgate/boomgate/route"
)

// protocol is what a run must know of a design's messages before it lays out the network.
type protocol struct {
	sendQueues []int // the design's numbers for those that are in use, in order

	longest       int    // of the stated lengths, or 0
	longestName   string // a message of that length
	leavesLengths bool   // some packet has no stated length
}

// addProtocol looks at every packet that hosts can send, if the design has messages.
func (s *setup) addProtocol(ctx context.Context) error {
	messages := s.design.Messages
	if messages == nil {
		return nil
	}
	p := new(protocol)
	err := sendable.Walk(ctx, s.design, func(packet sendable.Packet, _ *sendable.Packet) {
		queue := s.design.SendQueue(packet.Source, packet.Header)
		if place, known := slices.BinarySearch(p.sendQueues, queue); !known {
			p.sendQueues = slices.Insert(p.sendQueues, place, queue)
		}

		flits := messages.Flits(packet.Header)
		p.leavesLengths = p.leavesLengths || flits == 0
		if flits > p.longest {
			p.longest = flits
			p.longestName = messageName(messages, packet.Header)
		}
	})
	if err != nil {
		return err
	}
	s.protocol = p
	return s.checkLengths()
}

// messageName is empty for a packet that is no named message.
func messageName(messages *route.Messages, h route.Header) string {
	if kind := messages.Kind(h); kind >= 0 {
		return messages.Kinds[kind].Name
	}
	return ""
}

func (s *setup) checkLengths() error {
	flits := s.protocol.longest
	message := "a message"
	if s.protocol.longestName != "" {
		message = fmt.Sprintf("the message %.40q", s.protocol.longestName)
	}

	switch {
	case flits > limits.Buffer:
		return fmt.Errorf("%s has %d flits, more than the limit of %d", message, flits, limits.Buffer)
	case len(s.Rings) > 0 && s.Buffer < 2*flits:
		return fmt.Errorf("bubble flow control needs room for two packets, but the buffer has %d flits and %s has %d",
			s.Buffer, message, flits)
	case s.flowControl() != route.Wormhole && s.Buffer < flits:
		return fmt.Errorf("cut-through needs room for a whole packet, but the buffer has %d flits and %s has %d",
			s.Buffer, message, flits)
	}
	return nil
}

// longestWith is the most flits of any packet, if those without a stated length have so many.
func (p *protocol) longestWith(packet int) int {
	if p == nil {
		return packet
	}
	if p.leavesLengths {
		return max(p.longest, packet)
	}
	return max(p.longest, 1)
}

// longest is Config.LongestPacket with the lengths that messages state.
func (s *setup) longest() int { return s.protocol.longestWith(s.LongestPacket()) }
