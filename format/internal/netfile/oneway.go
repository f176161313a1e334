package netfile

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// OneWayHost is a host whose link carries one direction only.
type OneWayHost struct {
	outlet fabric.Outlet // of its router
	sends  bool          // the link leads away from the host, and not to it
	file   string
	line   int
}

// oneWayHosts are those that take part in a network, by terminal.
type oneWayHosts map[fabric.TerminalID]OneWayHost

// CheckDirections refuses traffic on f that would cross a host's link the wrong way.
// Without a routing, every host is taken to send to every other.
func CheckDirections(ctx context.Context, hosts []OneWayHost, f *fabric.Fabric, r route.Routing) error {
	oneWay := oneWayHosts{}
	for _, h := range hosts {
		if _, t := f.AtPort(h.outlet.Router, h.outlet.Port); t != fabric.NoTerminal {
			oneWay[t] = h
		}
	}
	if len(oneWay) == 0 {
		return nil
	}
	if r == nil {
		r = route.NewForwarding(f)
	}
	for src, h := range route.Packets(ctx, r) {
		if err := oneWay.check(f, src, h.Dest); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (o oneWayHosts) check(f *fabric.Fabric, src, dst fabric.TerminalID) error {
	const advice = "add the link the other way, or name a file of flows that leaves such traffic out"
	from, to := f.Terminals()[src].Name, f.Terminals()[dst].Name
	if h, isOneWay := o[src]; isOneWay && !h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only into %q, which has to send to %q; %s", from, to, advice)
	}
	if h, isOneWay := o[dst]; isOneWay && h.sends {
		return textio.Errorf(h.file, h.line, "this link leads only out of %q, to which %q has to send; %s", to, from, advice)
	}
	return nil
}
