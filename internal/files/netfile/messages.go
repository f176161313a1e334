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
	row.message = fl.Plain(flowMessage)
	if row.message == "" || strings.ContainsFunc(row.message, separates) {
		return fmt.Errorf("a message has a name of one word, and not %.40q", row.message)
	}
	if fl.messages[row.message] == 0 {
		fl.messages[row.message] = len(fl.messages) + 1
		if len(fl.messages) > maxMessages {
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
	sendings []sending // all that can happen, each once
	// These hold places in sendings.
	effects  map[arrival][]int32
	placeOf  map[sending]int32
	roots    []int32  // of a host's own accord
	followed int      // the sendings whose arrivals have their effects
	first    []string // the messages that start chains
	size     int
}

func (fl *flowFile) protocol(ctx context.Context) (*route.Design, error) {
	c := &chains{
		flowFile: fl,
		rowsOf:   map[string][]int{},
		effects:  map[arrival][]int32{},
		placeOf:  map[sending]int32{},
	}
	for i, row := range fl.rows {
		c.rowsOf[row.message] = append(c.rowsOf[row.message], i)
		if row.class != fl.rows[c.rowsOf[row.message][0]].class {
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
			caused[cause] = true
			if c.rowsOf[cause] == nil {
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
				s := sending{row: i, src: src, sender: noReply}
				if _, happens := c.placeOf[s]; row.dst != nil && !happens && (evenIfCaused || !caused[row.message]) {
					if !slices.Contains(c.first, row.message) {
						c.first = append(c.first, row.message)
					}
					own, err := c.withLocalEffects([]sending{s})
					c.roots = append(c.roots, own...)
					if err != nil {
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
			return arrival{row: s.row, at: dst, from: s.src}
		}
	}
	return arrival{row: s.row, at: dst, from: noReply}
}

// follow finds the effects of all that is sent, and theirs.
func (c *chains) follow() error {
	for ; c.followed < len(c.sendings); c.followed++ {
		s := c.sendings[c.followed]
		for _, dst := range c.destinations(s) {
			a := c.arrivalOf(s, dst)
			c.size++
			if c.size > 4*maxFlows {
				return c.errorAt(s.row, "%w", errTooManyFlows)
			}
			if dst == s.src || len(c.rows[s.row].causes) == 0 || c.effects[a] != nil {
				continue
			}
			direct, err := c.causedBy(a)
			if err != nil {
				return err
			}
			effects, err := c.withLocalEffects(direct)
			if err != nil {
				return err
			}
			c.effects[a] = effects
			c.size += len(effects)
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
			s := sending{row: row, src: a.at, sender: noReply}
			sends = true
			if c.rows[row].dst == nil {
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

// withLocalEffects notes that a host sends these, and gives their places. What it sends to itself
// stays out of the network, so it sends the effects of that too.
func (c *chains) withLocalEffects(all []sending) (places []int32, err error) {
	for i := 0; i < len(all); i++ {
		s := all[i]
		place, happens := c.placeOf[s]
		if !happens {
			place = int32(len(c.sendings))
			c.placeOf[s] = place
			c.sendings = append(c.sendings, s)
		}
		places = append(places, place)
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
	return places, nil
}
