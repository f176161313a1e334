package rules

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Decision is what a router does with a packet.
type Decision struct {
	At     fabric.RouterID
	From   route.Hop
	Header route.Header
	Hops   []route.Hop
}

// Describe says which packet it is about.
func (d Decision) Describe(f *fabric.Fabric) string {
	return fmt.Sprintf("router %q, for a packet to %q that comes by port %d on lane %d",
		f.Routers()[d.At].Name, f.Terminals()[d.Header.Dest].Name, d.From.InPort(f), d.From.Lane)
}

// EachDecision shows visit those of Walk. Their Hops are valid until it returns.
func EachDecision(r *route.Design, everyInput bool, visit func(Decision) error) (*Table, error) {
	f := r.Fabric()
	arrivals := make([][]route.Hop, len(f.Routers())) // by router and port
	for id, router := range f.Routers() {
		arrivals[id] = make([]route.Hop, int(router.Ports)+1)
	}
	for id, c := range f.Channels() {
		arrivals[c.To][c.ToPort] = route.Over(fabric.ChannelID(id), 0)
	}
	for id, t := range f.Terminals() {
		arrivals[t.Router][t.Port] = route.AtTerminal(fabric.TerminalID(id))
	}
	network := Table{Network: f}
	var d Decision
	return Walk(r, everyInput, func(h route.Header, rules []Rule, choices [][]Output) error {
		for _, rule := range rules {
			d.At = fabric.RouterID(rule.Router)
			d.From = arrivals[rule.Router][rule.Port]
			d.Header = h
			d.From.Lane = fabric.Lane(max(0, rule.Lane))
			d.Hops = network.Hops(d.Hops[:0], d.At, h.Dest, choices[rule.Choice])
			if err := visit(d); err != nil {
				return err
			}
		}
		return nil
	})
}
