// Package decided spells a routing out as data: who sends with which tags, and what each
// router does with every packet that can reach it. Scripts are run into this form, and files hold it.
package decided

import (
	"slices"
	"sort"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// MaxRules bounds the rules of a Table, and apart from them its senders.
const MaxRules = 1 << 24

// Table is a routing. What is equal for several destinations is stored once, and named by its place in a list.
type Table struct {
	Network   *fabric.Fabric
	LaneCount int
	ByHash    bool
	Stated    route.Scope
	// Partial is set if the rules are right only for the packets that the table itself sends their way.
	Partial bool

	Destinations []Destination // by terminal
	Senders      [][]int32     // each gives, by source, one of the TagSets
	TagSets      [][]int32
	Rules        [][]Rule // each in the order of its routers; the first rule that fits applies
	Choices      [][]Output
}

// Spelt is a Table, or a routing that takes its senders from one.
type Spelt interface {
	Tags(src, dst fabric.TerminalID) []int32
}

// Destination says who sends to a terminal, and which Rules its packets follow.
type Destination struct {
	Senders int32           `json:"senders"`
	Rules   map[int32]int32 `json:"rules"` // by tag
}

// Rule gives one of the Choices to packets that come to a router by a port and on a lane.
type Rule struct{ Router, Port, Lane, Choice int32 }

// Values of a Rule's Port and Lane, and of an Output's Port.
const (
	Any     = -1
	AnyHost = -2
	Deliver = -1
)

// Output is a port and a lane.
type Output [2]int32

func (t *Table) Fabric() *fabric.Fabric { return t.Network }
func (t *Table) Lanes() int             { return t.LaneCount }

// Describe implements route.Described.
func (t *Table) Describe() route.Traits {
	traits := route.Traits{Scope: t.scope(), HasRows: !t.Partial}
	if t.ByHash {
		traits.Hashing = route.Hashed
	}
	return traits
}

// Tags lists what src may write on a packet for dst.
func (t *Table) Tags(src, dst fabric.TerminalID) []int32 {
	return t.TagSets[t.Senders[t.Destinations[dst].Senders][src]]
}

func (t *Table) scope() route.Scope {
	hosts := len(t.Network.Hosts())
	for dst, d := range t.Destinations[:hosts] {
		for src, set := range t.Senders[d.Senders][:hosts] {
			if src != dst && len(t.TagSets[set]) == 0 {
				return t.Stated.With(route.Scope{Only: "the tagged pairs of hosts", Covers: "only the pairs of hosts that the routing gives a tag"})
			}
		}
	}
	return t.Stated
}

func (t *Table) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	for _, tag := range t.Tags(src, dst) {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return buf
}

func (t *Table) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	list, ok := t.Destinations[h.Dest].Rules[h.Tag]
	if !ok {
		return buf
	}
	rules := t.Rules[list]
	port := int32(from.InPort(t.Network))
	rules = rules[sort.Search(len(rules), func(i int) bool { return rules[i].Router >= int32(at) }):]
	i := slices.IndexFunc(rules, func(r Rule) bool {
		return r.Router != int32(at) ||
			(r.Port == Any || r.Port == port || r.Port == AnyHost && from.Channel == fabric.NoChannel) && (r.Lane == Any || r.Lane == int32(from.Lane))
	})
	if i < 0 || rules[i].Router != int32(at) {
		return buf
	}
	return t.Hops(buf, at, h.Dest, t.Choices[rules[i].Choice])
}

// Hops appends the hops through the outputs of a router, or none if one of them leads nowhere.
func (t *Table) Hops(buf []route.Hop, at fabric.RouterID, dst fabric.TerminalID, outputs []Output) []route.Hop {
	before := len(buf)
	for _, out := range outputs {
		channel, terminal := fabric.NoChannel, dst
		if out[0] != Deliver {
			channel, terminal = t.Network.AtPort(at, fabric.Port(out[0]))
		}
		if channel != fabric.NoChannel {
			buf = append(buf, route.Over(channel, fabric.Lane(out[1])))
		} else if terminal != fabric.NoTerminal && t.Network.Terminals()[terminal].Router == at {
			buf = append(buf, route.AtTerminal(terminal))
		} else {
			return buf[:before] // the packet may take the output that leads nowhere
		}
	}
	return buf
}
