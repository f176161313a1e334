package bundle

import (
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// cableReader reads the routers, channels and terminals of a network.
type cableReader struct {
	*scanner
	routers []fabric.Router
	// farEnd has, for each port in use, the other end of its cable. That of a terminal is the port itself.
	farEnd map[fabric.Outlet]fabric.Outlet
}

// readFabric is nil after an error.
func readFabric(s *scanner) *fabric.Fabric {
	r := &cableReader{scanner: s, farEnd: map[fabric.Outlet]fabric.Outlet{}}
	for s.takesLineUpTo("router", len(r.routers), limits.Routers) {
		r.routers = append(r.routers, fabric.Router{Name: s.text()})
	}
	if len(r.routers) == 0 {
		s.needLine("router")
	}
	channels := r.readChannels()
	terminals := r.readTerminals()
	if s.err != nil {
		return nil
	}

	f, err := fabric.New(r.routers, channels, terminals)
	if err != nil {
		s.fail("%w", err)
	}
	return f
}

func (r *cableReader) outlet() fabric.Outlet {
	return fabric.Outlet{
		Router: fabric.RouterID(r.index("router", len(r.routers))),
		Port:   fabric.Port(r.within("port", 0, highestPort)),
	}
}

func (r *cableReader) twoCables(at fabric.Outlet) {
	r.fail("port %d of router %d has two cables", at.Port, at.Router)
}

func (r *cableReader) plug(at, farEnd fabric.Outlet) {
	if known, isUsed := r.farEnd[at]; isUsed && known != farEnd {
		r.twoCables(at)
	}
	r.farEnd[at] = farEnd
}

func (r *cableReader) readChannels() []fabric.Channel {
	var channels []fabric.Channel
	last := fabric.Outlet{Router: -1}
	for r.takesLineUpTo("channel", len(channels), limits.Channels) {
		from := r.outlet()
		to := r.outlet()
		r.needRising("channels", last.Router < from.Router || last.Router == from.Router && last.Port < from.Port)
		last = from

		r.plug(from, to)
		r.plug(to, from)
		c := fabric.Channel{From: from.Router, FromPort: from.Port, To: to.Router, ToPort: to.Port}
		channels = append(channels, c)
	}
	return channels
}

func (r *cableReader) readTerminals() []fabric.Terminal {
	var terminals []fabric.Terminal
	var hosts []int
	for r.takesLineUpTo("terminal", len(terminals), limits.Terminals) {
		at := r.outlet()
		if _, isUsed := r.farEnd[at]; isUsed {
			r.twoCables(at)
		}
		r.plug(at, at)

		own := len(terminals)
		host := r.within("host", 0, own)
		hosts = append(hosts, host)
		if hosts[host] != host {
			r.fail("terminal %d is not the first of its host", host)
		}
		terminals = append(terminals, fabric.Terminal{Name: r.text(), Router: at.Router, Port: at.Port})
		if host != own {
			// A fabric knows the ports of one host by a name that they share.
			terminals[host].Host = strconv.Itoa(host)
			terminals[own].Host = terminals[host].Host
		}
	}
	return terminals
}
