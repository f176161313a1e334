package traffic

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// multicastKey is a message from one port. Its rows are one packet, since only they can list an irregular group.
type multicastKey struct {
	message int
	src     fabric.TerminalID
}

// gatherMulticasts makes packets of the multicast sendings, given the batch of each sending.
func (p *protocol) gatherMulticasts(c *chains, batches []route.Batch) error {
	placeOf := map[multicastKey]int{}
	keyOf := func(s sending) multicastKey { return multicastKey{message: p.messageOf[s.row], src: s.src} }
	for i, s := range c.sendings {
		if !c.Rows[s.row].Multicast || len(batches[i].Headers) == 0 {
			continue
		}
		if _, isKnown := placeOf[keyOf(s)]; !isKnown {
			placeOf[keyOf(s)] = len(p.multicasts)
			p.multicasts = append(p.multicasts, route.Multicast{Source: s.src})
		}
		packet := &p.multicasts[placeOf[keyOf(s)]]
		packet.Headers = append(packet.Headers, batches[i].Headers...)

		hasChoice := func(h route.Header) bool { return p.hasChoiceOfFirstLane(s.src, h) }
		if slices.ContainsFunc(batches[i].Headers, hasChoice) {
			p.kinds[s.row].choosesFirstLane = true
		}
	}

	for i, s := range c.sendings {
		_, isSent := placeOf[keyOf(s)]
		if err := c.checkMulticast(s, batches[i].Headers, isSent); err != nil {
			return err
		}
	}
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

// checkMulticast refuses a multicast sending whose headers miss a host. A port that does not send
// the message at all misses none but its own, since other ports of its host then carry it.
func (c *chains) checkMulticast(s sending, headers []route.Header, isSent bool) error {
	row := &c.Rows[s.row]
	source := c.fabric.Terminals()[s.src]
	switch {
	case !row.Multicast || !source.Sends():
		return nil
	case s.sender != nobody:
		return c.ErrorAt(s.row, "the sender is one host, so a multicast cannot go to it; list the hosts under dst")
	}

	isReached := map[fabric.TerminalID]bool{} // by first port
	for _, h := range headers {
		isReached[c.fabric.FirstPort(h.Dest)] = true
	}
	for _, dst := range row.Dst {
		isMeant := isSent
		if areOneHost(c.fabric, s.src, dst) {
			isMeant = row.Loopback
		}
		if isMeant && !isReached[c.fabric.FirstPort(dst)] {
			return c.ErrorAt(s.row, "a multicast packet leaves by one port, and no route leads from %q to %q; "+
				"give each plane a row, and name its port under src", source.Name, c.fabric.HostName(dst))
		}
	}
	return nil
}
