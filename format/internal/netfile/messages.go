package netfile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// maxMessages bounds the names in a file of messages.
const maxMessages = 1 << 10

func (fl *flowFile) readMessage(row *flowRow) error {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }
	if row.message = fl.Plain(flowMessage); row.message == "" || strings.ContainsFunc(row.message, separates) {
		return fmt.Errorf("a message has a name of one word, and not %.40q", row.message)
	}
	if fl.messages[row.message] == 0 {
		if fl.messages[row.message] = len(fl.messages) + 1; len(fl.messages) > maxMessages {
			return fmt.Errorf("more than the limit of %d messages", maxMessages)
		}
	}
	if causes := fl.Plain(flowCauses); causes != "-" {
		row.causes = strings.FieldsFunc(causes, separates)
	}
	return nil
}

// chains works out who sends what in a protocol.
type chains struct {
	*flowFile
	rowsOf   map[string][]int
	effects  map[arrival][]sending
	sendings []sending // all that can happen, each once
	happens  map[sending]bool
	followed int       // the sendings whose arrivals have their effects
	roots    []sending // of a host's own accord
	first    []string  // the messages that start chains
	size     int
}

func (fl *flowFile) protocol(ctx context.Context) (route.Routing, error) {
	c := &chains{flowFile: fl, rowsOf: map[string][]int{}, effects: map[arrival][]sending{}, happens: map[sending]bool{}}
	for i, row := range fl.rows {
		if c.rowsOf[row.message] = append(c.rowsOf[row.message], i); row.class != fl.rows[c.rowsOf[row.message][0]].class {
			return nil, c.errorAt(i, "line %d gives %s another class; a message has one", fl.rows[c.rowsOf[row.message][0]].line, row.message)
		}
	}
	if err := c.start(); err != nil {
		return nil, err
	}
	return c.routing(ctx)
}

func (c *chains) errorAt(row int, format string, args ...any) error {
	return textio.Errorf(c.name, c.rows[row].line, format, args...)
}

func (c *chains) host(t fabric.TerminalID) string { return c.network.Fabric().Terminals()[t].Name }

// start has hosts send the messages that nothing causes, and then whatever else is listed and would never be sent.
func (c *chains) start() error {
	caused := map[string]bool{}
	for i, row := range c.rows {
		for _, cause := range row.causes {
			if caused[cause] = true; c.rowsOf[cause] == nil {
				return c.errorAt(i, "no row has the message %.40q%s", cause, suggest.Hint(cause, slices.Sorted(maps.Keys(c.rowsOf))))
			}
		}
	}
	if err := c.refuseSlips(caused); err != nil {
		return err
	}
	for _, evenIfCaused := range []bool{false, true} {
		for i, row := range c.rows {
			for _, src := range row.src {
				if s := (sending{i, src, noReply}); row.dst != nil && !c.happens[s] && (evenIfCaused || !caused[row.message]) {
					if !slices.Contains(c.first, row.message) {
						c.first = append(c.first, row.message)
					}
					own, err := c.withLocalEffects([]sending{s})
					if c.roots = append(c.roots, own...); err != nil {
						return err
					}
				}
			}
			if err := c.follow(); err != nil {
				return err
			}
		}
	}
	used := map[int]bool{}
	for _, s := range c.sendings {
		used[s.row] = true
	}
	for i, row := range c.rows {
		if !used[i] && c.known.fabric == c.network.Fabric() {
			return c.errorAt(i, "%s goes to the sender of its cause, and no message to these hosts causes it", row.message)
		}
	}
	return nil
}

// refuseSlips refuses a message that nothing causes, if its name is like that of one that something does.
// A slip in one of several rows would lose what waits for that row.
func (c *chains) refuseSlips(caused map[string]bool) error {
	effects := slices.Sorted(maps.Keys(caused))
	for i, row := range c.rows {
		if caused[row.message] || c.rowsOf[row.message][0] < i {
			continue
		}
		if like := slices.IndexFunc(effects, func(effect string) bool { return areAlike(effect, row.message) }); like >= 0 {
			return c.errorAt(i, "nothing causes %.40q, which may be a slip for %.40q; otherwise rename it", row.message, effects[like])
		}
	}
	return nil
}

func (c *chains) destinations(s sending) []fabric.TerminalID {
	if s.sender != noReply {
		return []fabric.TerminalID{s.sender}
	}
	return c.rows[s.row].dst
}

func (c *chains) arrivalOf(s sending, dst fabric.TerminalID) arrival {
	for _, cause := range c.rows[s.row].causes {
		if slices.ContainsFunc(c.rowsOf[cause], func(row int) bool { return c.rows[row].dst == nil }) {
			return arrival{s.row, dst, s.src}
		}
	}
	return arrival{s.row, dst, noReply}
}

// follow finds the effects of all that is sent, and theirs.
func (c *chains) follow() error {
	for ; c.followed < len(c.sendings); c.followed++ {
		s := c.sendings[c.followed]
		for _, dst := range c.destinations(s) {
			a := c.arrivalOf(s, dst)
			if c.size++; c.size > 4*maxFlows {
				return c.errorAt(s.row, "%w", errTooManyFlows)
			} else if dst == s.src || c.effects[a] != nil || len(c.rows[s.row].causes) == 0 {
				continue
			}
			direct, err := c.causedBy(a)
			if err == nil {
				c.effects[a], err = c.withLocalEffects(direct)
			}
			if c.size += len(c.effects[a]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *chains) causedBy(a arrival) (all []sending, err error) {
	for _, cause := range c.rows[a.row].causes {
		sends := false
		for _, row := range c.rowsOf[cause] {
			if _, listed := slices.BinarySearch(c.rows[row].src, a.at); !listed {
				continue
			}
			s := sending{row, a.at, noReply}
			if sends = true; c.rows[row].dst == nil {
				s.sender = a.from
			}
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
		if !sends {
			return nil, c.errorAt(a.row, "%s reaches %q and causes %s, but no row of %[3]s has that host under src", c.rows[a.row].message, c.host(a.at), cause)
		}
	}
	return all, nil
}

// withLocalEffects notes that a host sends these. What it sends to itself stays out of the
// network, so it sends the effects of that too.
func (c *chains) withLocalEffects(all []sending) ([]sending, error) {
	for i := 0; i < len(all); i++ {
		s := all[i]
		if !c.happens[s] {
			c.happens[s], c.sendings = true, append(c.sendings, s)
		}
		if _, local := slices.BinarySearch(c.destinations(s), s.src); !local {
			continue
		}
		c.Notef("has messages from a host to itself, which are taken to pass no queue, though what they cause is sent")
		effects, err := c.causedBy(c.arrivalOf(s, s.src))
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(effects, func(e sending) bool { return slices.Contains(all, e) })...)
	}
	return all, nil
}

// routing numbers the packets of all that is sent.
func (c *chains) routing(ctx context.Context) (route.Routing, error) {
	pairs, everyPair := make([]map[pair]bool, len(c.messages)), map[pair]bool{}
	for m := range pairs {
		pairs[m] = map[pair]bool{}
	}
	for _, s := range c.sendings {
		for _, dst := range c.destinations(s) {
			if dst != s.src {
				pairs[c.messages[c.rows[s.row].message]-1][pair{s.src, dst}], everyPair[pair{s.src, dst}] = true, true
			}
		}
	}
	p := &protocol{messages: make([]route.Message, len(c.messages))}
	var kinds []kind
	var scope route.Scope
	for i, row := range c.rows {
		m := c.messages[row.message] - 1
		if p.messageOf = append(p.messageOf, m); c.rowsOf[row.message][0] < i {
			kinds = append(kinds, kinds[c.rowsOf[row.message][0]])
			continue
		}
		listed := maps.Keys(pairs[m])
		if c.beside && i == 0 {
			listed = nil // the traffic beside the list goes as the first message does
		}
		routing, err := c.network.Routing(ctx, row.message, listed)
		if err != nil {
			return nil, err
		}
		p.messages[m], kinds = route.Message{Name: row.message, Class: c.classes[row.class]}, append(kinds, kind{routing, row.class})
		scope = scope.With(route.Scope{Caveats: route.ScopeOf(routing).Caveats})
	}
	p.flows = c.newFlows(kinds)
	_, alike := c.network.(routed)
	p.byMessage = !alike
	if err := c.number(p); err != nil {
		return nil, err
	}
	p.describe("messages", len(everyPair))
	p.what = scope.With(p.what)
	p.what.Covers += "; hosts send " + strings.Join(c.first, ", ") + " of their own accord"
	return p, nil
}

func (c *chains) number(p *protocol) (err error) {
	own := map[sending]bool{}
	for _, s := range c.roots {
		own[s] = true
	}
	var numbers []int32
	batches := make(map[sending]route.Batch, len(c.sendings))
	for i, s := range c.sendings {
		var batch route.Batch
		for _, dst := range c.destinations(s) {
			if dst == s.src {
				continue
			}
			numbers, err = p.number(numbers[:0], s.src, dst, s.row, int32(c.arrivalOf(s, dst).from))
			if err != nil {
				return c.errorAt(s.row, "%w", err)
			}
			for _, number := range numbers {
				batch.Headers = append(batch.Headers, route.Header{Dest: dst, Tag: number})
			}
			if own[s] {
				p.sent[pair{s.src, dst}] = append(p.sent[pair{s.src, dst}], numbers...)
			}
		}
		if len(batch.Headers) > 1 {
			batch.Number = int32(i + 1)
		}
		batches[s] = batch
	}
	c.linkEffects(p, batches)
	if len(p.sent) == 0 {
		return c.Errorf(noFlows)
	}
	return nil
}

// linkEffects gives each arrival the packets of its effects.
func (c *chains) linkEffects(p *protocol, batches map[sending]route.Batch) {
	p.effects = make([]map[arrival][]route.Batch, len(c.network.Fabric().Terminals()))
	for a, sendings := range c.effects {
		if p.effects[a.at] == nil {
			p.effects[a.at] = map[arrival][]route.Batch{}
		}
		caused := make([]route.Batch, len(sendings))
		for i, s := range sendings {
			caused[i] = batches[s]
		}
		p.effects[a.at][a] = caused
	}
}
