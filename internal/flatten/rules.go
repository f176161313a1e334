package flatten

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/route"
)

// ruleBook adds ways and rules to a network, each only once.
type ruleBook struct {
	*walker
	network *bundle.Network
	// These have the numbers of the ways and the rules, by their content.
	ways, rules map[string]uint32

	// decisions has, by router, each input that the header at hand can come by, with its way.
	decisions [][]bundle.Entry
	// content is kept only to save allocations.
	content []byte
}

func newRuleBook(w *walker, network *bundle.Network) *ruleBook {
	return &ruleBook{
		walker:    w,
		network:   network,
		ways:      map[string]uint32{},
		rules:     map[string]uint32{},
		decisions: make([][]bundle.Entry, len(w.fabric.Routers())),
	}
}

// routesOf gives the rules of a header. A rule goes on for as long as it fits the inputs that packets come by,
// and so past all routers that they do not reach.
func (b *ruleBook) routesOf(h route.Header, sources []fabric.TerminalID) ([]bundle.Entry, error) {
	var reached []fabric.RouterID
	err := b.walk(h, sources, func(c *choice) {
		if len(b.decisions[c.at]) == 0 {
			reached = append(reached, c.at)
		}
		b.decisions[c.at] = append(b.decisions[c.at], bundle.Entry{Key: b.input(c.from), Value: b.wayOf(c)})
	})
	if err != nil {
		return nil, err
	}

	slices.Sort(reached)
	var routes []bundle.Entry
	for _, at := range reached {
		decisions := b.decisions[at]
		if len(routes) == 0 || !b.fits(routes[len(routes)-1].Value, decisions) {
			routes = append(routes, bundle.Entry{Key: uint32(at), Value: b.ruleOf(decisions)})
		}
		b.decisions[at] = decisions[:0]
	}
	return routes, nil
}

func (b *ruleBook) fits(number uint32, decisions []bundle.Entry) bool {
	rule := b.network.Rules[number]
	return !slices.ContainsFunc(decisions, func(d bundle.Entry) bool { return rule.WayFor(d.Key) != d.Value })
}

func (b *ruleBook) addToContent(number uint32) {
	b.content = binary.LittleEndian.AppendUint32(b.content, number)
}

func (b *ruleBook) wayOf(c *choice) uint32 {
	b.content = b.content[:0]
	b.addToContent(uint32(len(c.hops)))
	for _, hop := range c.hops {
		b.addToContent(b.output(hop))
	}
	for _, hops := range c.opened {
		b.addToContent(b.output(hops[0]))
		b.addToContent(b.output(hops[1]))
	}
	if number, isKnown := b.ways[string(b.content)]; isKnown {
		return number
	}

	var way bundle.Way
	for _, hop := range c.hops {
		way.Outputs = append(way.Outputs, b.output(hop))
	}
	for _, hops := range c.opened {
		way.Opens = append(way.Opens, [2]uint32{b.output(hops[0]), b.output(hops[1])})
	}
	number := uint32(len(b.network.Ways))
	b.ways[string(b.content)] = number
	b.network.Ways = append(b.network.Ways, way)
	return number
}

func (b *ruleBook) ruleOf(decisions []bundle.Entry) uint32 {
	rule := bundle.Rule{Way: commonestWay(decisions)}
	for _, d := range decisions {
		if d.Value != rule.Way {
			rule.Exceptions = append(rule.Exceptions, d)
		}
	}
	slices.SortFunc(rule.Exceptions, func(x, y bundle.Entry) int { return cmp.Compare(x.Key, y.Key) })

	b.content = b.content[:0]
	b.addToContent(rule.Way)
	for _, exception := range rule.Exceptions {
		b.addToContent(exception.Key)
		b.addToContent(exception.Value)
	}
	number, isKnown := b.rules[string(b.content)]
	if !isKnown {
		number = uint32(len(b.network.Rules))
		b.rules[string(b.content)] = number
		b.network.Rules = append(b.network.Rules, rule)
	}
	return number
}

// commonestWay reorders the decisions. Of ways that are as common, it takes the lowest.
func commonestWay(decisions []bundle.Entry) uint32 {
	slices.SortFunc(decisions, func(x, y bundle.Entry) int { return cmp.Compare(x.Value, y.Value) })
	var commonest uint32
	var most, first int
	for i, d := range decisions {
		if d.Value != decisions[first].Value {
			first = i
		}
		if count := i - first + 1; count > most {
			most = count
			commonest = d.Value
		}
	}
	return commonest
}
