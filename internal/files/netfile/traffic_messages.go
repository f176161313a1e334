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

// This file follows the chains in a file of messages, to find all that its hosts can send.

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

// arrival is a row's message at a host. It is from nobody if none of its causes goes back to the sender.
type arrival struct {
	row      int
	at, from fabric.TerminalID
}

// sending is a row's message from a host: back to the sender of its cause, or if
// that is nobody, to one of the row's destinations.
type sending struct {
	row         int
	src, sender fabric.TerminalID
}

const nobody = fabric.NoTerminal

// chains works out who sends what in a file of messages. Each sending becomes a batch of the traffic.
type chains struct {
	*flowFile
	rowsOf   map[string][]int // by message
	starters []string         // the messages that start chains

	sendings []sending // all that can happen, each once
	placeOf  map[sending]int32
	roots    []int32 // the sendings of a host's own accord
	followed int     // how many sendings have the effects of their arrivals

	effects  [][]int32 // each lists sendings
	effectOf map[arrival]int32
	size     int // the arrivals and the items of their effects
}

// maxChainSize bounds chains.size: the arrivals of all packets, and as much again for what they cause.
const maxChainSize = 2 * maxPackets

func (fl *flowFile) protocol(ctx context.Context) (*route.Design, error) {
	c := &chains{
		flowFile: fl,
		rowsOf:   map[string][]int{},
		placeOf:  map[sending]int32{},
		effectOf: map[arrival]int32{},
	}
	for i, row := range fl.rows {
		c.rowsOf[row.message] = append(c.rowsOf[row.message], i)
		first := fl.rows[c.firstRow(row.message)]
		if row.class != first.class {
			return nil, c.errorAt(i, "line %d gives %s another class; a message has one", first.line, row.message)
		}
	}

	caused, err := c.causedMessages()
	if err != nil {
		return nil, err
	}
	if err := c.refuseSlips(caused); err != nil {
		return nil, err
	}

	// Hosts send the messages that nothing causes, and then whatever else is listed and would never be sent.
	if err := c.startAllBut(caused); err != nil {
		return nil, err
	}
	if err := c.startAllBut(nil); err != nil {
		return nil, err
	}
	if err := c.refuseUnsent(); err != nil {
		return nil, err
	}
	return c.design(ctx)
}

func (c *chains) firstRow(message string) int { return c.rowsOf[message][0] }

func (c *chains) errorAt(row int, format string, args ...any) error {
	return textio.Errorf(c.name, c.rows[row].line, format, args...)
}

func (c *chains) host(t fabric.TerminalID) string { return c.network.Fabric().Terminals()[t].Name }

// causedMessages has those that some row names under causes. Each needs a row of its own.
func (c *chains) causedMessages() (map[string]bool, error) {
	caused := map[string]bool{}
	for i, row := range c.rows {
		for _, cause := range row.causes {
			if c.rowsOf[cause] == nil {
				hint := suggest.Hint(cause, slices.Sorted(maps.Keys(c.rowsOf)))
				return nil, c.errorAt(i, "no row has the message %.40q%s", cause, hint)
			}
			caused[cause] = true
		}
	}
	return caused, nil
}

// refuseSlips refuses a message that nothing causes, if its name is like that of one that something does.
// A slip in one of several rows would lose what waits for that row.
func (c *chains) refuseSlips(caused map[string]bool) error {
	names := slices.Sorted(maps.Keys(caused))
	for i, row := range c.rows {
		if caused[row.message] || c.firstRow(row.message) < i {
			continue
		}
		if like, ok := firstAlike(names, row.message); ok {
			return c.errorAt(i, "nothing causes %.40q, which may be a slip for %.40q; otherwise rename it", row.message, like)
		}
	}
	return nil
}

// startAllBut starts the chains of every row that names its destinations, but for some messages.
func (c *chains) startAllBut(skipped map[string]bool) error {
	for i, row := range c.rows {
		if row.dst == nil || skipped[row.message] {
			continue
		}
		for _, src := range row.src {
			if err := c.start(sending{row: i, src: src, sender: nobody}); err != nil {
				return err
			}
		}
		if err := c.follow(); err != nil {
			return err
		}
	}
	return nil
}

// start has a host send a message of its own accord, unless it sends that already.
func (c *chains) start(s sending) error {
	if _, happens := c.placeOf[s]; happens {
		return nil
	}
	message := c.rows[s.row].message
	if !slices.Contains(c.starters, message) {
		c.starters = append(c.starters, message)
	}

	own, err := c.withLocalEffects([]sending{s})
	if err != nil {
		return err
	}
	c.roots = append(c.roots, own...)
	return nil
}

// refuseUnsent refuses a row that is never sent, unless damage may have taken its hosts.
func (c *chains) refuseUnsent() error {
	isDamaged := c.known.fabric != c.network.Fabric()
	if isDamaged {
		return nil
	}

	isSent := make([]bool, len(c.rows))
	for _, s := range c.sendings {
		isSent[s.row] = true
	}
	if i := slices.Index(isSent, false); i >= 0 {
		return c.errorAt(i, "%s goes to the sender of its cause, and no message to these hosts causes it", c.rows[i].message)
	}
	return nil
}

func (c *chains) destinations(s sending) []fabric.TerminalID {
	if s.sender != nobody {
		return []fabric.TerminalID{s.sender}
	}
	return c.rows[s.row].dst
}

// arrivalOf keeps the sender only if it matters, so that other arrivals at a host share their packets.
func (c *chains) arrivalOf(s sending, dst fabric.TerminalID) arrival {
	goesToSender := func(row int) bool { return c.rows[row].dst == nil }
	for _, cause := range c.rows[s.row].causes {
		if slices.ContainsFunc(c.rowsOf[cause], goesToSender) {
			return arrival{row: s.row, at: dst, from: s.src}
		}
	}
	return arrival{row: s.row, at: dst, from: nobody}
}

// follow finds the effects of all that is sent, and theirs.
func (c *chains) follow() error {
	for ; c.followed < len(c.sendings); c.followed++ {
		s := c.sendings[c.followed]
		for _, dst := range c.destinations(s) {
			c.size++
			if c.size > maxChainSize {
				return c.errorAt(s.row, "%w", errTooManyFlows)
			}
			if dst == s.src || len(c.rows[s.row].causes) == 0 {
				continue
			}
			if err := c.addEffect(c.arrivalOf(s, dst)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addEffect finds what an arrival makes its host send, unless that is known.
func (c *chains) addEffect(a arrival) error {
	if _, known := c.effectOf[a]; known {
		return nil
	}
	direct, err := c.causedBy(a)
	if err != nil {
		return err
	}
	effect, err := c.withLocalEffects(direct)
	if err != nil {
		return err
	}

	c.effectOf[a] = int32(len(c.effects))
	c.effects = append(c.effects, effect)
	c.size += len(effect)
	return nil
}

// causedBy lists what the host sends for each cause of an arrival. It must have a row for each.
func (c *chains) causedBy(a arrival) ([]sending, error) {
	var all []sending
	for _, cause := range c.rows[a.row].causes {
		sends := false
		for _, row := range c.rowsOf[cause] {
			if _, listed := slices.BinarySearch(c.rows[row].src, a.at); !listed {
				continue
			}
			sends = true
			s := sending{row: row, src: a.at, sender: nobody}
			if c.rows[row].dst == nil {
				s.sender = a.from
			}
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
		if !sends {
			return nil, c.errorAt(a.row, "%s reaches %q and causes %s, but no row of %s has that host under src",
				c.rows[a.row].message, c.host(a.at), cause, cause)
		}
	}
	return all, nil
}

// withLocalEffects notes that a host sends these, and gives their places. What it sends to itself
// stays out of the network, so it sends the effects of that too.
func (c *chains) withLocalEffects(all []sending) ([]int32, error) {
	var places []int32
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
		further, err := c.causedBy(c.arrivalOf(s, s.src))
		if err != nil {
			return nil, err
		}
		for _, next := range further {
			if !slices.Contains(all, next) {
				all = append(all, next)
			}
		}
	}
	return places, nil
}
