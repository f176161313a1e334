package netfile

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// protocol is the traffic of a file of messages. Each row is a kind, and several rows may have one message.
type protocol struct {
	*traffic
	messages  []route.Message
	messageOf []int // by row
}

func (p *protocol) design() *route.Design {
	messages := &route.Messages{Causes: p.causes, Kinds: p.messages, KindOf: p.kindOf}
	if !p.shared {
		messages.WithClasses = p.withClasses
	}
	return p.traffic.design(messages)
}

// kindOf is [route.Messages.KindOf].
func (p *protocol) kindOf(h route.Header) int {
	row := p.packet(h).kind
	if row == unlisted {
		return -1
	}
	return p.messageOf[row]
}

// withClasses is [route.Messages.WithClasses]. The copy shares the packets.
func (p *protocol) withClasses(class []int) *route.Design {
	with := &protocol{traffic: new(*p.traffic), messages: slices.Clone(p.messages), messageOf: p.messageOf}
	with.kinds = slices.Clone(p.kinds)
	with.classes = nil
	for c := range slices.Max(class) + 1 {
		with.classes = append(with.classes, strconv.Itoa(c))
	}

	for m := range with.messages {
		with.messages[m].Class = with.classes[class[m]]
	}
	for row := range with.kinds {
		with.kinds[row].class = class[p.messageOf[row]]
	}
	return with.design()
}

// design numbers the packets of all that is sent.
func (c *chains) design(ctx context.Context) (*route.Design, error) {
	kinds, caveats, err := c.kinds(ctx)
	if err != nil {
		return nil, err
	}
	p := &protocol{traffic: c.newTraffic(kinds), messages: make([]route.Message, len(c.messages))}
	for _, row := range c.rows {
		m := c.messages[row.message] - 1
		p.messages[m] = route.Message{Name: row.message, Class: c.classes[row.class]}
		p.messageOf = append(p.messageOf, m)
	}
	_, areRoutedAlike := c.network.(routed)
	p.byMessage = !areRoutedAlike

	if err := c.number(p.traffic); err != nil {
		return nil, err
	}
	p.describe("messages", c.countPairs())
	p.stated = caveats.With(p.stated)
	p.stated.Covers += "; hosts send " + strings.Join(c.starters, ", ") + " of their own accord"
	return p.design(), nil
}

// kinds gives each row the routing of its message, and collects the caveats of those routings.
func (c *chains) kinds(ctx context.Context) ([]kind, route.Scope, error) {
	var kinds []kind
	var caveats route.Scope
	for i, row := range c.rows {
		if first := c.firstRow(row.message); first < i {
			kinds = append(kinds, kinds[first])
			continue
		}

		listed := c.pairsOf(row.message)
		if c.beside && i == 0 {
			listed = nil // the traffic beside the list goes as the first message does
		}
		routing, err := c.network.Routing(ctx, row.message, listed)
		if err != nil {
			return nil, route.Scope{}, err
		}
		kinds = append(kinds, kind{routing: routing, class: row.class})
		caveats = caveats.With(route.Scope{Caveats: routing.Scope.Caveats})
	}
	return kinds, caveats, nil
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
func (c *chains) countPairs() int {
	reached := make([][]fabric.TerminalID, len(c.network.Fabric().Terminals()))
	for _, s := range c.sendings {
		reached[s.src] = append(reached[s.src], c.destinations(s)...)
	}

	pairs := 0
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

// number gives t a batch of packets for each sending.
func (c *chains) number(t *traffic) error {
	isRoot := make([]bool, len(c.sendings))
	for _, place := range c.roots {
		isRoot[place] = true
	}
	t.effects = c.effects
	t.batches = make([]route.Batch, len(c.sendings))

	var numbers []int32
	for place, s := range c.sendings {
		batch := &t.batches[place]
		for _, dst := range c.destinations(s) {
			if dst == s.src {
				continue
			}
			effect, hasEffect := c.effectOf[c.arrivalOf(s, dst)]
			if !hasEffect {
				effect = noEffect
			}

			var err error
			numbers, err = t.number(numbers[:0], s.src, dst, s.row, effect)
			if err != nil {
				return c.errorAt(s.row, "%w", err)
			}
			for _, number := range numbers {
				batch.Headers = append(batch.Headers, route.Header{Dest: dst, Tag: number})
			}
			if isRoot[place] {
				ends := pair{s.src, dst}
				t.sent[ends] = append(t.sent[ends], numbers...)
			}
		}
		if len(batch.Headers) > 1 {
			batch.Number = int32(place + 1)
		}
	}

	if len(t.sent) == 0 {
		return c.Errorf(noFlows)
	}
	return nil
}
