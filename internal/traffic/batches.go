package traffic

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file turns the sendings of a protocol into packets.

// numberSendings gives p a batch of packets for each sending, and the effects that list those.
func (p *protocol) numberSendings(c *chains) error {
	batches := make([]route.Batch, len(c.sendings))
	placeOf := map[multicastKey]int{}
	for place, s := range c.sendings {
		headers, err := p.headersOf(c, s)
		if err != nil {
			return c.ErrorAt(s.row, "%w", err)
		}
		batches[place] = route.Batch{Headers: headers, Port: portOf(c.fabric, s.src)}
		if c.Rows[s.row].Multicast {
			if err := p.addMulticast(c, s, headers, placeOf); err != nil {
				return err
			}
		}
	}

	for _, effect := range c.effects {
		var sent []route.Batch
		for _, s := range effect {
			place := c.placeOf[s.sending]
			sent = append(sent, numbered(batches[place], place, s.outside))
		}
		p.effects = append(p.effects, sent)
	}

	isRoot := make([]bool, len(c.sendings))
	for _, s := range c.roots {
		isRoot[c.placeOf[s.sending]] = true
	}
	for place, s := range c.sendings {
		if isRoot[place] {
			p.sendUnprompted(s.src, batches[place].Headers)
		}
	}
	if len(p.sent) == 0 {
		return c.errNothingSent()
	}
	return nil
}

func (p *protocol) sendUnprompted(src fabric.TerminalID, headers []route.Header) {
	for _, h := range headers {
		ends := Pair{src, h.Dest}
		p.sent[ends] = append(p.sent[ends], h.Tag)
	}
}

// numbered is the batch of the sending at a place, as an effect lists it.
func numbered(batch route.Batch, place int32, outside bool) route.Batch {
	batch.Outside = outside
	if len(batch.Headers) > 1 {
		batch.Number = 2*place + 1
		if outside {
			batch.Number++
		}
	}
	return batch
}

// headersOf numbers the packets of a sending.
func (p *protocol) headersOf(c *chains, s sending) ([]route.Header, error) {
	var headers []route.Header
	var numbers []int32
	for dst := range c.destinations(s) {
		var err error
		numbers, err = p.number(numbers[:0], s.src, dst, s.row, c.effectAt(s, dst))
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			headers = append(headers, route.Header{Dest: dst, Tag: number})
		}
	}
	return headers, nil
}

// effectAt is that of a sending at one of its destinations.
func (c *chains) effectAt(s sending, dst fabric.TerminalID) int32 {
	if effect, hasEffect := c.effectOf[c.arrivalOf(s, dst)]; hasEffect {
		return effect
	}
	return noEffect
}

// multicastKey is a message from one port. Its rows are one packet, since only they can list an irregular group.
type multicastKey struct {
	message int
	src     fabric.TerminalID
}

// addMulticast adds the headers of a sending to their packet. placeOf has the places in p.multicasts.
func (p *protocol) addMulticast(c *chains, s sending, headers []route.Header, placeOf map[multicastKey]int) error {
	if s.sender != nobody {
		return c.ErrorAt(s.row, "the sender is one host, so a multicast cannot go to it; list the hosts under dst")
	}
	if c.hasOwnCopy(s) {
		own := p.numberOne(packet{header: route.Header{Dest: s.src}, kind: int32(s.row), effect: c.effectAt(s, s.src)})
		headers = append(slices.Clip(headers), route.Header{Dest: s.src, Tag: own})
		p.hasOwnRoutes = true
	}
	if len(headers) == 0 {
		return nil
	}
	if missed := c.hostMissedBy(s); missed != nobody {
		return c.ErrorAt(s.row, "a multicast packet leaves by one port, and no path leads from %q to %q; "+
			"name the port under src, and give each plane a row", c.fabric.Terminals()[s.src].Name, c.fabric.HostName(missed))
	}

	hasChoice := func(h route.Header) bool { return p.hasChoiceOfFirstLane(s.src, h) }
	if slices.ContainsFunc(headers, hasChoice) {
		p.kinds[s.row].choosesFirstLane = true
	}

	key := multicastKey{message: p.messageOf[s.row], src: s.src}
	if _, isKnown := placeOf[key]; !isKnown {
		placeOf[key] = len(p.multicasts)
		p.multicasts = append(p.multicasts, route.Multicast{Source: s.src})
	}
	packet := &p.multicasts[placeOf[key]]
	packet.Headers = append(packet.Headers, headers...)
	return nil
}

// hasChoiceOfFirstLane reports whether the routing beneath offers a packet several lanes as it leaves its source.
func (p *protocol) hasChoiceOfFirstLane(src fabric.TerminalID, h route.Header) bool {
	sent := p.packet(h)
	if h.Dest == src {
		return false
	}
	from := route.AtTerminal(src)
	hops := p.kinds[sent.kind].routing.Next(nil, from.Router(p.Fabric()), from, sent.header)
	return slices.ContainsFunc(hops, func(hop route.Hop) bool { return hop.Lane != hops[0].Lane })
}

// hostMissedBy is a port of a host that a sending is meant for and does not reach, or nobody.
func (c *chains) hostMissedBy(s sending) fabric.TerminalID {
	addressees := c.addressees(s)
	for _, dst := range addressees {
		reached := joinedPairs(c.fabric, []fabric.TerminalID{s.src}, portsAmong(c.fabric, dst, addressees))
		if reached == nil && !areOneHost(c.fabric, s.src, dst) {
			return dst
		}
	}
	return nobody
}
