package traffic

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file turns the sendings of a protocol into packets.

// numberSendings gives p a batch of packets for each sending, and the effects that list those.
func (p *protocol) numberSendings(c *chains) error {
	batches := make([]route.Batch, len(c.sendings))
	for place, s := range c.sendings {
		headers, err := p.headersOf(c, s)
		if err != nil {
			return c.ErrorAt(s.row, "%w", err)
		}
		batches[place] = route.Batch{Headers: headers, Port: route.PortOf(c.fabric, s.src)}
	}
	if err := p.gatherMulticasts(c, batches); err != nil {
		return err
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
		if h.Dest == src {
			continue
		}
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

	if c.hasOwnCopy(s) {
		own := p.numberOne(packet{header: route.Header{Dest: s.src}, kind: int32(s.row), effect: c.effectAt(s, s.src)})
		headers = append(headers, route.Header{Dest: s.src, Tag: own})
		p.hasOwnRoutes = true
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
