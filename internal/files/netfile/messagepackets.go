package netfile

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file makes packets of all that the hosts of a protocol send.

// routing numbers the packets of all that is sent.
func (c *chains) routing(ctx context.Context) (*route.Design, error) {
	p := &protocol{messages: make([]route.Message, len(c.messages))}
	var kinds []kind
	var scope route.Scope
	for i, row := range c.rows {
		m := c.messages[row.message] - 1
		p.messageOf = append(p.messageOf, m)
		if c.rowsOf[row.message][0] < i {
			kinds = append(kinds, kinds[c.rowsOf[row.message][0]])
			continue
		}
		listed := c.pairsOf(row.message)
		if c.beside && i == 0 {
			listed = nil // the traffic beside the list goes as the first message does
		}
		routing, err := c.network.Routing(ctx, row.message, listed)
		if err != nil {
			return nil, err
		}
		p.messages[m] = route.Message{Name: row.message, Class: c.classes[row.class]}
		kinds = append(kinds, kind{routing: routing, class: row.class})
		scope = scope.With(route.Scope{Caveats: routing.Scope.Caveats})
	}
	p.flows = c.newFlows(kinds)
	_, alike := c.network.(routed)
	p.byMessage = !alike
	if err := c.number(p); err != nil {
		return nil, err
	}
	p.describe("messages", c.countPairs())
	p.what = scope.With(p.what)
	p.what.Covers += "; hosts send " + strings.Join(c.first, ", ") + " of their own accord"
	return p.design(), nil
}

// pairsOf yields the pairs of hosts between which a message goes, some perhaps twice.
func (c *chains) pairsOf(message string) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for _, s := range c.sendings {
			if c.rows[s.row].message != message {
				continue
			}
			for _, dst := range c.destinations(s) {
				if dst != s.src && !yield(pair{s.src, dst}) {
					return
				}
			}
		}
	}
}

// countPairs counts those between which any message goes.
func (c *chains) countPairs() (pairs int) {
	reached := make([][]fabric.TerminalID, len(c.network.Fabric().Terminals()))
	for _, s := range c.sendings {
		reached[s.src] = append(reached[s.src], c.destinations(s)...)
	}
	for src, hosts := range reached {
		slices.Sort(hosts)
		for _, dst := range slices.Compact(hosts) {
			if int(dst) != src {
				pairs++
			}
		}
	}
	return pairs
}

func (c *chains) number(p *protocol) (err error) {
	own := make([]bool, len(c.sendings))
	for _, place := range c.roots {
		own[place] = true
	}
	var numbers []int32
	p.batches = make([]route.Batch, len(c.sendings))
	for place, s := range c.sendings {
		batch := &p.batches[place]
		for _, dst := range c.destinations(s) {
			if dst == s.src {
				continue
			}
			a := c.arrivalOf(s, dst)
			numbers, err = p.number(numbers[:0], s.src, dst, s.row, int32(a.from))
			if err != nil {
				return c.errorAt(s.row, "%w", err)
			}
			for _, number := range numbers {
				batch.Headers = append(batch.Headers, route.Header{Dest: dst, Tag: number})
			}
			for len(p.effects) < len(p.packets) { // which are new, and all of this arrival
				p.effects = append(p.effects, c.effects[a])
			}
			if own[place] {
				p.sent[pair{s.src, dst}] = append(p.sent[pair{s.src, dst}], numbers...)
			}
		}
		if len(batch.Headers) > 1 {
			batch.Number = int32(place + 1)
		}
	}
	if len(p.sent) == 0 {
		return c.Errorf(noFlows)
	}
	return nil
}
