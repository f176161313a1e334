package rules

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// OfMessage is a table that routes one kind of message.
type OfMessage struct {
	Message string
	*Table
}

// Join makes one table that routes the packets of each of some tables as that does. They have one network and
// the same lanes. It fails if two messages come to a router alike and leave it differently.
func Join(ctx context.Context, tables []OfMessage) (*Table, error) {
	if len(tables) == 1 {
		return tables[0].Table, nil
	}
	all, err := Tabulate(ctx, &joined{tables: tables}, false)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		all.Hashing = max(all.Hashing, t.Hashing)
		all.Stated = all.Stated.With(t.Stated)
	}
	return all, nil
}

// joined is the Source of Join. A table has rules for more inputs than its packets come by, and
// those mean nothing. So it follows the packets of each table, for one header at a time.
type joined struct {
	tables  []OfMessage
	header  route.Header
	answers map[route.Hop]answer // for that header, by the hop that a packet has come by
}

// answer is the hops of a packet, and a message that takes them.
type answer struct {
	hops    []route.Hop
	message string
}

func (j *joined) Fabric() *fabric.Fabric { return j.tables[0].Network }

func (j *joined) Lanes() int { return j.tables[0].LaneCount }

func (j *joined) Headers(buf []route.Header, src, dst fabric.TerminalID) ([]route.Header, error) {
	var tags []int32
	for _, t := range j.tables {
		tags = append(tags, t.Tags(src, dst)...)
	}
	slices.Sort(tags)
	for _, tag := range slices.Compact(tags) {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return buf, nil
}

func (j *joined) Next(buf []route.Hop, _ fabric.RouterID, from route.Hop, h route.Header) ([]route.Hop, error) {
	if j.answers == nil || h != j.header {
		j.header = h
		j.answers = map[route.Hop]answer{}
		for _, t := range j.tables {
			if err := j.follow(t); err != nil {
				return nil, err
			}
		}
	}
	return append(buf, j.answers[from].hops...), nil
}

// follow adds the answers of one table for the header in hand.
func (j *joined) follow(t OfMessage) error {
	f := j.Fabric()
	var todo []route.Hop
	for src := range fabric.TerminalID(len(f.Terminals())) {
		if src != j.header.Dest && slices.Contains(t.Tags(src, j.header.Dest), j.header.Tag) {
			todo = append(todo, route.AtTerminal(src))
		}
	}

	reached := map[route.Hop]bool{}
	for i := 0; i < len(todo); i++ {
		d := Decision{At: todo[i].Router(f), From: todo[i], Header: j.header}
		d.Hops = t.Next(nil, d.At, d.From, d.Header)
		if known, isKnown := j.answers[d.From]; isKnown && !slices.Equal(known.hops, d.Hops) {
			return fmt.Errorf("the messages %.40q and %.40q take different hops at %s", known.message, t.Message, d.Describe(f))
		}
		j.answers[d.From] = answer{hops: d.Hops, message: t.Message}

		for _, hop := range d.Hops {
			if hop.Channel != fabric.NoChannel && !reached[hop] {
				reached[hop] = true
				todo = append(todo, hop)
			}
		}
	}
	return nil
}
