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
	design *route.Design
	oneWay map[fabric.TerminalID]OneWayHost
	ofHost map[string][]fabric.TerminalID
}

// CheckDirections refuses traffic on f that would cross a host's link the wrong way.
// Without a design, every host is taken to send to every other.
func CheckDirections(ctx context.Context, hosts []OneWayHost, f *fabric.Fabric, design *route.Design) error {
	d := directions{
		design: design,
		oneWay: map[fabric.TerminalID]OneWayHost{},
		ofHost: map[string][]fabric.TerminalID{},
	}
	for _, h := range hosts {
		_, t := f.AtPort(h.outlet.Router, h.outlet.Port)
		if t != fabric.NoTerminal {
			d.oneWay[t] = h
			d.ofHost[h.host] = append(d.ofHost[h.host], t)
		}
	}
	if len(d.oneWay) == 0 {
		return nil
	}

	if design == nil {
		d.design = route.DesignOf(route.NewForwarding(f))
	}
	for src, h := range d.design.Packets(ctx) {
		err := d.check(src, h.Dest)
		if err != nil && !d.isAlsoSentRightly(src, h.Dest) {
			return err
		}
	}
	return ctx.Err()
}

func (d directions) check(src, dst fabric.TerminalID) error {
	terminals := d.design.Fabric().Terminals()
	from := terminals[src].Name
	to := terminals[dst].Name
	if h, isOneWay := d.oneWay[src]; isOneWay && !h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only into %q, which has to send to %q; %s",
			from, to, d.advice(src))
	}
	if h, isOneWay := d.oneWay[dst]; isOneWay && h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only out of %q, to which %q has to send; %s",
			to, from, d.advice(dst))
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
func (d directions) linksOf(t fabric.TerminalID, sends bool) []fabric.TerminalID {
	h, isOneWay := d.oneWay[t]
	if !isOneWay || h.sends == sends {
		return []fabric.TerminalID{t}
	}

	var links []fabric.TerminalID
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
	if d.design.Messages != nil {
		return false
	}
	for _, from := range d.linksOf(src, true) {
		for _, to := range d.linksOf(dst, false) {
			if from != to && d.design.Headers(nil, from, to) != nil {
				return true
			}
		}
	}
	return false
}
