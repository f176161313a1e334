package netfile

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// OneWayHost is a link of a host that carries one direction only.
type OneWayHost struct {
	host   string
	outlet fabric.Outlet // of its router
	sends  bool          // the link leads away from the host, and not to it
	file   string
	line   int
}

// directions knows the one-way links of the hosts that take part in a routing.
type directions struct {
	routing *route.Design
	oneWay  map[fabric.TerminalID]OneWayHost
	ofHost  map[string][]fabric.TerminalID
}

// CheckDirections refuses traffic on f that would cross a host's link the wrong way.
// Without a routing, every host is taken to send to every other.
func CheckDirections(ctx context.Context, hosts []OneWayHost, f *fabric.Fabric, r *route.Design) error {
	d := directions{routing: r, oneWay: map[fabric.TerminalID]OneWayHost{}, ofHost: map[string][]fabric.TerminalID{}}
	for _, h := range hosts {
		if _, t := f.AtPort(h.outlet.Router, h.outlet.Port); t != fabric.NoTerminal {
			d.oneWay[t] = h
			d.ofHost[h.host] = append(d.ofHost[h.host], t)
		}
	}
	if len(d.oneWay) == 0 {
		return nil
	}
	if r == nil {
		d.routing = route.DesignOf(route.NewForwarding(f))
	}
	for src, h := range d.routing.Packets(ctx) {
		if err := d.check(src, h.Dest); err != nil && !d.isAlsoSentRightly(src, h.Dest) {
			return err
		}
	}
	return ctx.Err()
}

func (d directions) check(src, dst fabric.TerminalID) error {
	terminals := d.routing.Fabric().Terminals()
	from := terminals[src].Name
	to := terminals[dst].Name
	if h, isOneWay := d.oneWay[src]; isOneWay && !h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only into %q, which has to send to %q; %s", from, to, d.advice(src))
	}
	if h, isOneWay := d.oneWay[dst]; isOneWay && h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only out of %q, to which %q has to send; %s", to, from, d.advice(dst))
	}
	return nil
}

func (d directions) advice(t fabric.TerminalID) string {
	if d.linksOf(t, !d.oneWay[t].sends) != nil {
		return "a host's ports do not send for each other, so draw its way in and its way out as one cable"
	}
	return "add the link the other way, or name a file of flows that leaves such traffic out"
}

// linksOf is t if that has the direction, or else the other links of its host that have.
func (d directions) linksOf(t fabric.TerminalID, sends bool) (links []fabric.TerminalID) {
	h, isOneWay := d.oneWay[t]
	if !isOneWay || h.sends == sends {
		return []fabric.TerminalID{t}
	}
	for _, other := range d.ofHost[h.host] {
		if d.oneWay[other].sends == sends {
			links = append(links, other)
		}
	}
	return links
}

// isAlsoSentRightly reports whether the two hosts have this traffic on the links that can carry it.
// The packet is then one too many, which hides nothing. But a reply would leave by the wrong port.
func (d directions) isAlsoSentRightly(src, dst fabric.TerminalID) bool {
	if d.routing.Messages != nil {
		return false
	}
	for _, from := range d.linksOf(src, true) {
		for _, to := range d.linksOf(dst, false) {
			if from != to && d.routing.Headers(nil, from, to) != nil {
				return true
			}
		}
	}
	return false
}
