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

// EachDecision is Walk with each rule shown as a Decision, whose Hops are valid until visit returns.
func EachDecision(design *route.Design, everyInput bool, visit func(Decision) error) (*Table, error) {
	f := design.Fabric()
	arrivals := arrivalsOf(f)
	network := Table{Network: f}

	var d Decision
	return Walk(design, everyInput, func(h route.Header, rules []Rule, choices [][]Output) error {
		for _, rule := range rules {
			d.At = fabric.RouterID(rule.Router)
			d.From = arrivals[rule.Router][rule.Port]
			d.From.Lane = fabric.Lane(max(0, rule.Lane))
			d.Header = h
			d.Hops = network.Hops(d.Hops[:0], d.At, h.Dest, choices[rule.Choice])
			if err := visit(d); err != nil {
				return err
			}
		}
		return nil
	})
}

// arrivalsOf gives, by router and port, the hop by which a packet comes in on lane 0.
func arrivalsOf(f *fabric.Fabric) [][]route.Hop {
	arrivals := make([][]route.Hop, len(f.Routers()))
	for id, router := range f.Routers() {
		arrivals[id] = make([]route.Hop, int(router.Ports)+1)
	}
	for id, c := range f.Channels() {
		arrivals[c.To][c.ToPort] = route.Over(fabric.ChannelID(id), 0)
	}
	for id, t := range f.Terminals() {
		arrivals[t.Router][t.Port] = route.AtTerminal(fabric.TerminalID(id))
	}
	return arrivals
}
