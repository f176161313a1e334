package rules

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Source is a route.Routing that may fail. It is asked about the destinations of one router after another.
type Source interface {
	Fabric() *fabric.Fabric
	Lanes() int
	Headers(buf []route.Header, src, dst fabric.TerminalID) ([]route.Header, error)
	Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) ([]route.Hop, error)
}

type infallible struct{ route.Routing }

func (r infallible) Headers(buf []route.Header, src, dst fabric.TerminalID) ([]route.Header, error) {
	return r.Routing.Headers(buf, src, dst), nil
}

func (r infallible) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) ([]route.Hop, error) {
	return r.Routing.Next(buf, at, from, h), nil
}

// Of spells out the unicast routes of r, with every row if it has rows.
func Of(r *route.Design) (*Table, error) { return Walk(r, r.HasRows, nil) }

// OnLanes spells out what r does at every input, on so many lanes.
func OnLanes(r *route.Design, lanes int) (*Table, error) {
	return Walk(r.WithRouting(widened{Routing: r.Routing, lanes: lanes}), true, nil)
}

type widened struct {
	route.Routing
	lanes int
}

func (w widened) Lanes() int { return w.lanes }

// pool keeps each list once.
type pool[T comparable] struct {
	lists  [][]T
	byHash map[uint64][]int32
	size   int
}

var seed = maphash.MakeSeed()

func (p *pool[T]) place(list []T) int32 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, item := range list {
		maphash.WriteComparable(&h, item)
	}
	sum := h.Sum64()
	for _, i := range p.byHash[sum] {
		if slices.Equal(p.lists[i], list) {
			return i
		}
	}
	if p.byHash == nil {
		p.byHash = map[uint64][]int32{}
	}
	i := int32(len(p.lists))
	p.lists = append(p.lists, append([]T{}, list...))
	p.byHash[sum] = append(p.byHash[sum], i)
	p.size = p.size + len(list)
	return i
}

type tabulator struct {
	Source
	fabric           *fabric.Fabric
	everyInput       bool
	senders, tagSets pool[int32]
	rules            pool[Rule]
	choices          pool[Output]

	reached []bool // by lane of a channel
	found   []Rule
	hops    []route.Hop
	outputs []Output
}

// Tabulate follows every packet that s can send. With everyInput, it also asks what would become of those at each other input.
func Tabulate(ctx context.Context, s Source, everyInput bool) (*Table, error) {
	return tabulate(ctx, s, everyInput, nil)
}

// Visitor is shown a rule for each way in which packets with a header come to a router. Those from a terminal have the lane Any.
type Visitor func(h route.Header, rules []Rule, choices [][]Output) error

// Walk is Tabulate with the rules shown to visit, and not kept.
func Walk(r *route.Design, everyInput bool, visit Visitor) (*Table, error) {
	t, err := tabulate(context.Background(), infallible{r.Routing}, everyInput, visit)
	if err == nil {
		t.Hashing = min(r.Hashing, route.Hashed)
	}
	return t, err
}

func tabulate(ctx context.Context, s Source, everyInput bool, visit Visitor) (*Table, error) {
	f := s.Fabric()
	t := &tabulator{Source: s, fabric: f, everyInput: everyInput, reached: make([]bool, len(f.Channels())*s.Lanes())}
	destinations := make([]Destination, len(f.Terminals()))
	for r := range fabric.RouterID(len(f.Routers())) {
		for _, dst := range f.Attached(r) {
			senders, starts, err := t.sendersTo(dst)
			if err != nil {
				return nil, err
			}
			destinations[dst] = Destination{Senders: senders, Rules: map[int32]int32{}}
			for _, tag := range slices.Sorted(maps.Keys(starts)) {
				if err := cmp.Or(t.follow(route.Header{Dest: dst, Tag: tag}, starts[tag]), ctx.Err()); err != nil {
					return nil, err
				}
				if visit == nil {
					destinations[dst].Rules[tag] = t.rules.place(t.merged())
				} else if err := visit(route.Header{Dest: dst, Tag: tag}, t.found, t.choices.lists); err != nil {
					return nil, err
				}
				if max(t.rules.size, t.senders.size, t.tagSets.size, t.choices.size) > MaxRules {
					return nil, fmt.Errorf("spelt out for each router, destination and tag, the routing has more than the limit of %d entries", MaxRules)
				}
			}
		}
	}
	return &Table{
		Network:      f,
		LaneCount:    s.Lanes(),
		Partial:      !everyInput,
		Destinations: destinations,
		Senders:      t.senders.lists,
		TagSets:      t.tagSets.lists,
		Rules:        t.rules.lists,
		Choices:      t.choices.lists,
	}, nil
}

func (t *tabulator) sendersTo(dst fabric.TerminalID) (_ int32, starts map[int32][]route.Hop, err error) {
	sets := make([]int32, len(t.fabric.Terminals()))
	starts = map[int32][]route.Hop{}
	var headers []route.Header
	var tags []int32
	for src := range fabric.TerminalID(len(sets)) {
		if src == dst {
			continue
		}
		if headers, err = t.Headers(headers[:0], src, dst); err != nil {
			return 0, nil, err
		}
		tags = tags[:0]
		for _, h := range headers {
			tags, starts[h.Tag] = append(tags, h.Tag), append(starts[h.Tag], route.AtTerminal(src))
		}
		sets[src] = t.tagSets.place(tags)
	}
	// Nobody asks what a terminal sends to itself, and with a neighbour's value most lists are equal.
	if len(sets) > 1 {
		sets[dst] = sets[max(dst-1, 1-dst)]
	} else {
		t.tagSets.place(nil)
	}
	return t.senders.place(sets), starts, nil
}

// follow finds a rule for each way in which a packet can come to a router.
func (t *tabulator) follow(h route.Header, todo []route.Hop) (err error) {
	sources := len(todo)
	mark := func(hop route.Hop) *bool { return &t.reached[int(hop.Channel)*t.Lanes()+int(hop.Lane)] }
	t.found = t.found[:0]
	for i := 0; t.everyInput && i < len(t.reached); i++ {
		t.reached[i] = true
		todo = append(todo, route.Over(fabric.ChannelID(i/t.Lanes()), fabric.Lane(i%t.Lanes())))
	}
	for i := 0; i < len(todo); i++ {
		from := todo[i]
		at := from.Router(t.fabric)
		if t.hops, err = t.Next(t.hops[:0], at, from, h); err != nil {
			return err
		}
		t.outputs = t.outputs[:0]
		for _, hop := range t.hops {
			switch {
			case hop.Channel != fabric.NoChannel:
				t.outputs = append(t.outputs, Output{int32(t.fabric.Channels()[hop.Channel].FromPort), int32(hop.Lane)})
				if !*mark(hop) {
					*mark(hop), todo = true, append(todo, hop)
				}
			case hop.Terminal == h.Dest:
				t.outputs = append(t.outputs, Output{Deliver, 0})
			default:
				t.outputs = append(t.outputs, Output{int32(t.fabric.Terminals()[hop.Terminal].Port), 0})
			}
		}
		rule := Rule{
			Router: int32(at),
			Port:   int32(from.InPort(t.fabric)),
			Lane:   int32(from.Lane),
			Choice: t.choices.place(t.outputs),
		}
		if i < sources {
			rule.Lane = Any
		}
		t.found = append(t.found, rule)
	}
	for _, hop := range todo[sources:] {
		*mark(hop) = false
	}
	return nil
}

// merged gives each router a rule for any input, after the exceptions. Its hosts share one if they agree.
func (t *tabulator) merged() []Rule {
	// The hosts come first, so the last arrival is by a channel, if any is, and the most like the rest.
	slices.SortFunc(t.found, func(a, b Rule) int {
		if a.Router != b.Router {
			return int(a.Router - b.Router)
		}
		return cmp.Or(int(min(a.Lane, 0)-min(b.Lane, 0)), int(a.Port-b.Port), int(a.Lane-b.Lane))
	})
	rules := t.found[:0]
	for rest := t.found; len(rest) > 0; {
		first := rest[0]
		count := 0
		hostsAgree := true
		for ; count < len(rest) && rest[count].Router == first.Router; count++ {
			hostsAgree = hostsAgree && (rest[count].Lane != Any || rest[count].Choice == first.Choice)
		}
		usual := rest[count-1].Choice
		for i, r := range rest[:count] {
			if r.Lane == Any && hostsAgree {
				r.Port = AnyHost
			}
			if r.Choice != usual && (i == 0 || r.Port != AnyHost) {
				rules = append(rules, r)
			}
		}
		rules = append(rules, Rule{Router: first.Router, Port: Any, Lane: Any, Choice: usual})
		rest = rest[count:]
	}
	return rules
}
