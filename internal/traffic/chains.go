package traffic

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/suggest"
)

// This file follows the chains in a list of messages, to find all that its hosts can send.

// arrival is a row's message at a host. It is from nobody if none of its causes goes back to the sender.
type arrival struct {
	row      int
	at, from fabric.TerminalID
}

// sending is a row's message from a port: back to the sender of its cause, or if
// that is nobody, to the row's destinations.
type sending struct {
	row         int
	src, sender fabric.TerminalID
}

const nobody = fabric.NoTerminal

// caused is a sending that an arrival brings about.
type caused struct {
	sending
	// outside says that it waits in the room of a sink, and so holds up no queue.
	outside bool
}

// chains works out who sends what in a list of messages. Each sending becomes a batch of packets.
type chains struct {
	*List
	fabric   *fabric.Fabric
	rowsOf   map[string][]int // by message
	starters []string         // the messages that start chains

	sendings []sending // all that can happen, each once
	placeOf  map[sending]int32
	roots    []caused // the sendings of a host's own accord
	followed int      // how many sendings have the effects of their arrivals

	effects  [][]caused
	effectOf map[arrival]int32
	size     int // the arrivals and the items of their effects
}

// maxChainSize bounds chains.size: the arrivals of all packets, and as much again for what they cause.
const maxChainSize = 2 * maxPackets

func followChains(list *List, f *fabric.Fabric) (*chains, error) {
	c := &chains{
		List:     list,
		fabric:   f,
		rowsOf:   map[string][]int{},
		placeOf:  map[sending]int32{},
		effectOf: map[arrival]int32{},
	}
	for i, row := range list.Rows {
		c.rowsOf[row.Message] = append(c.rowsOf[row.Message], i)
		if err := c.checkAgreesWithFirst(i); err != nil {
			return nil, err
		}
	}

	isCaused, err := c.causedMessages()
	if err != nil {
		return nil, err
	}
	if err := c.refuseSlips(isCaused); err != nil {
		return nil, err
	}

	// Hosts send the messages that nothing causes, and then whatever else is listed and would never be sent.
	if err := c.startAllBut(isCaused); err != nil {
		return nil, err
	}
	if err := c.startAllBut(nil); err != nil {
		return nil, err
	}
	return c, c.refuseUnsent()
}

func (c *chains) firstRow(message string) int { return c.rowsOf[message][0] }

// checkAgreesWithFirst holds a row to the first one of its message.
func (c *chains) checkAgreesWithFirst(i int) error {
	row := &c.Rows[i]
	first := &c.Rows[c.firstRow(row.Message)]
	var differs string
	switch {
	case row.Class != first.Class && !ClassesCountAsOne(c.fabric):
		differs = "class"
	case row.Plane != first.Plane:
		differs = "plane"
	case row.Queue != first.Queue:
		differs = "queue"
	case row.Multicast && first.Multicast && row.Flits != first.Flits:
		differs = "length"
	default:
		return nil
	}
	return c.ErrorAt(i, "line %d gives %s another %s; a message has one", first.Line, row.Message, differs)
}

// causedMessages has those that some row names under causes. Each needs a row of its own.
func (c *chains) causedMessages() (map[string]bool, error) {
	isCaused := map[string]bool{}
	for i, row := range c.Rows {
		for _, cause := range row.Causes {
			if c.rowsOf[cause] == nil {
				hint := suggest.Hint(cause, slices.Sorted(maps.Keys(c.rowsOf)))
				return nil, c.ErrorAt(i, "no row has the message %.40q%s", cause, hint)
			}
			isCaused[cause] = true
		}
	}
	return isCaused, nil
}

// refuseSlips refuses a message that nothing causes, if its name is like that of one that something does.
// A slip in one of several rows would lose what waits for that row.
func (c *chains) refuseSlips(isCaused map[string]bool) error {
	names := slices.Sorted(maps.Keys(isCaused))
	for i, row := range c.Rows {
		if isCaused[row.Message] || c.firstRow(row.Message) < i {
			continue
		}
		if like, ok := suggest.FirstAlike(names, row.Message); ok {
			return c.ErrorAt(i, "nothing causes %.40q, which may be a slip for %.40q; otherwise rename it", row.Message, like)
		}
	}
	return nil
}

// startAllBut starts the chains of every row that names its destinations, but for some messages.
func (c *chains) startAllBut(skipped map[string]bool) error {
	for i, row := range c.Rows {
		if row.Dst == nil || skipped[row.Message] {
			continue
		}
		for _, src := range row.Src {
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
	message := c.Rows[s.row].Message
	if !slices.Contains(c.starters, message) {
		c.starters = append(c.starters, message)
	}

	own, err := c.withLocalEffects([]caused{{sending: s}})
	c.roots = append(c.roots, own...)
	return err
}

// refuseUnsent refuses a row that is never sent, unless damage may have taken its hosts.
func (c *chains) refuseUnsent() error {
	if c.IsDamaged {
		return nil
	}

	isSent := make([]bool, len(c.Rows))
	for _, s := range c.sendings {
		isSent[s.row] = true
	}
	if i := slices.Index(isSent, false); i >= 0 {
		return c.ErrorAt(i, "%s goes to the sender of its cause, and no message to these hosts causes it", c.Rows[i].Message)
	}
	return nil
}

// addressees are the ports that a sending is meant for.
func (c *chains) addressees(s sending) []fabric.TerminalID {
	if s.sender != nobody {
		return c.fabric.PortsOf(s.sender)
	}
	return c.Rows[s.row].Dst
}

// destinations yields those that it reaches through the network.
func (c *chains) destinations(s sending) func(yield func(fabric.TerminalID) bool) {
	row := &c.Rows[s.row]
	loopsRound := row.Loopback && !c.hasOwnCopy(s) // through the network, to another port
	return func(yield func(fabric.TerminalID) bool) {
		for _, dst := range c.addressees(s) {
			skipsItself := row.Multicast && !loopsRound && areOneHost(c.fabric, s.src, dst)
			if !skipsItself && c.fabric.Joins(s.src, dst) && !yield(dst) {
				return
			}
		}
	}
}

// hasOwnCopy reports whether the router sends a copy straight back to the port that it came from.
func (c *chains) hasOwnCopy(s sending) bool {
	row := &c.Rows[s.row]
	return row.Multicast && row.Loopback && has(row.Dst, s.src) && c.fabric.Terminals()[s.src].Way == fabric.BothWays
}

// arrivalOf keeps the sender only if it matters, so that other arrivals at a host share their packets.
func (c *chains) arrivalOf(s sending, dst fabric.TerminalID) arrival {
	goesToSender := func(row int) bool { return c.Rows[row].Dst == nil }
	for _, cause := range c.Rows[s.row].Causes {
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
		row := &c.Rows[s.row]
		addressees := c.addressees(s)
		c.size += len(addressees)
		if c.size > maxChainSize {
			return c.ErrorAt(s.row, "%w", ErrTooManyFlows)
		}
		for _, dst := range addressees {
			if err := checkJoined(c.fabric, s.src, dst, row.Src, addressees); err != nil {
				return c.ErrorAt(s.row, "%w", err)
			}
		}

		if len(row.Causes) == 0 {
			continue
		}
		receivers := slices.Collect(c.destinations(s))
		if c.hasOwnCopy(s) {
			receivers = append(receivers, s.src)
		}
		for _, dst := range receivers {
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
	direct, err := c.causedBy(a, false)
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

// causedBy lists what the host sends for each cause of an arrival, by any of its ports. It must have a row for each.
// If the arrival waits outside the network, so does all that.
func (c *chains) causedBy(a arrival, outside bool) ([]caused, error) {
	var all []caused
	for _, cause := range c.Rows[a.row].Causes {
		sends := false
		for _, row := range c.rowsOf[cause] {
			for _, src := range portsAmong(c.fabric, a.at, c.Rows[row].Src) {
				sends = true
				s := caused{sending: sending{row: row, src: src, sender: nobody}, outside: outside || c.Rows[a.row].Sink}
				if c.Rows[row].Dst == nil {
					s.sender = a.from
				}
				if !slices.Contains(all, s) {
					all = append(all, s)
				}
			}
		}
		if !sends {
			return nil, c.ErrorAt(a.row, "%s reaches %q and causes %s, but no row of %s has that host under src",
				c.Rows[a.row].Message, c.fabric.HostName(a.at), cause, cause)
		}
	}
	return all, nil
}

// withLocalEffects notes that a host sends these. What it sends to itself
// stays out of the network, so it sends the effects of that too.
func (c *chains) withLocalEffects(all []caused) ([]caused, error) {
	for i := 0; i < len(all); i++ {
		s := all[i]
		if _, happens := c.placeOf[s.sending]; !happens {
			c.placeOf[s.sending] = int32(len(c.sendings))
			c.sendings = append(c.sendings, s.sending)
		}

		if c.Rows[s.row].Multicast || portsAmong(c.fabric, s.src, c.addressees(s.sending)) == nil {
			continue
		}
		if c.Note != nil {
			c.Note("has messages from a host to itself, which are taken to pass no queue, though what they cause is sent")
		}
		further, err := c.causedBy(c.arrivalOf(s.sending, s.src), s.outside)
		if err != nil {
			return nil, err
		}
		for _, next := range further {
			if !slices.Contains(all, next) {
				all = append(all, next)
			}
		}
	}
	return all, nil
}
