package routefile

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// SenderKeys are those that ReadSenders reads.
var SenderKeys = []string{"grid", "lane_count", "hashed", "tag_sets", "senders", "destinations"}

var decisionKeys = append([]string{"choices", "rules"}, SenderKeys...)

// WriteSenders continues a JSON object with all of t but its network and its rules.
func WriteSenders(out *bufio.Writer, t *rules.Table) {
	writeGrid(out, t.Network)
	fmt.Fprintf(out, ",\n \"lane_count\": %d,\n \"hashed\": %t", t.LaneCount, t.Hashing != route.NoHash)
	writeList(out, "tag_sets", t.TagSets, asJSON)
	writeList(out, "senders", t.Senders, asJSON)
	writeList(out, "destinations", t.Destinations, asJSON)
}

func writeDecisions(out *bufio.Writer, t *rules.Table) {
	WriteSenders(out, t)
	writeList(out, "choices", t.Choices, asJSON)
	writeList(out, "rules", t.Rules, func(line []byte, _ int, rules []rules.Rule) []byte {
		line = append(line, '[')
		for i, r := range rules {
			line = fmt.Appendf(line, "%s[%d,%d,%d,%d]", ","[:min(i, 1)], r.Router, r.Port, r.Lane, r.Choice)
		}
		return append(line, ']')
	})
}

func asJSON[T any](line []byte, _ int, item T) []byte { return appendJSON(line, item) }

// listsOf reads a list of lists, with at most rules.MaxRules items in all.
func listsOf[T any](file *textio.Object, key string, into *[][]T, read func(item textio.Value, before []T) (T, error)) error {
	total := 0
	_, err := eachOf(file, key, rules.MaxRules, func(_ int, list textio.Value) error {
		items := []T{}
		err := list.Each(func(_ int, item textio.Value) error {
			total++
			if total > rules.MaxRules {
				return item.Errorf("%q has more than %d entries", key, rules.MaxRules)
			}
			value, err := read(item, items)
			items = append(items, value)
			return err
		})
		*into = append(*into, items)
		return err
	})
	return err
}

func number(item textio.Value, what string, low, high int) (int32, error) {
	value, err := textio.Int(what, string(item.Raw()), low, high)
	if err != nil {
		err = item.Errorf("%w", err)
	}
	return int32(value), err
}

func readDecisions(file *textio.Object, f *fabric.Fabric) (*route.Design, error) {
	t, err := readTable(file, f, readSenders, readRules, readDestinations)
	if err != nil {
		return nil, err
	}
	return route.DesignOf(t), nil
}

// ReadSenders reads what WriteSenders has written.
func ReadSenders(file *textio.Object, f *fabric.Fabric) (*rules.Table, error) {
	return readTable(file, f, readSenders, readDestinations)
}

func readTable(file *textio.Object, f *fabric.Fabric, parts ...func(*textio.Object, *rules.Table) error) (_ *rules.Table, err error) {
	t := new(rules.Table)
	if t.Network, err = readGrid(file, f); err != nil {
		return nil, err
	}
	// "hashed" is needed, as a routing that lost it could be proved although it deadlocks.
	var hashed bool
	if err := cmp.Or(file.Need("lane_count", &t.LaneCount), file.Need("hashed", &hashed)); err != nil {
		return nil, err
	}
	if hashed {
		t.Hashing = route.Hashed
	}
	if stated, _ := file.Get("lane_count"); t.LaneCount < 1 || t.LaneCount > fabric.MaxLanes {
		return nil, stated.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, t.LaneCount)
	}
	for _, read := range parts {
		if err := read(file, t); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func readSenders(file *textio.Object, t *rules.Table) error {
	err := listsOf(file, "tag_sets", &t.TagSets, func(item textio.Value, _ []int32) (int32, error) {
		return number(item, "a tag", math.MinInt32, math.MaxInt32)
	})
	if err != nil {
		return err
	}
	return listsOf(file, "senders", &t.Senders, func(item textio.Value, _ []int32) (int32, error) {
		return number(item, "a tag set", 0, len(t.TagSets)-1)
	})
}

func readRules(file *textio.Object, t *rules.Table) error {
	err := listsOf(file, "choices", &t.Choices, func(item textio.Value, _ []rules.Output) (out rules.Output, err error) {
		err = numbers(item, "a port or lane", len(out), rules.Deliver, int(fabric.NoPort)-1, func(i, value int) { out[i] = int32(value) })
		if err == nil && uint(out[1]) >= uint(t.LaneCount) {
			err = item.Errorf("an output is [port, lane], and the lanes are 0 to %d", t.LaneCount-1)
		}
		return out, err
	})
	if err != nil {
		return err
	}
	return listsOf(file, "rules", &t.Rules, func(item textio.Value, before []rules.Rule) (rules.Rule, error) {
		var v [4]int32
		err := numbers(item, "a rule's value", len(v), rules.AnyHost, rules.MaxRules, func(i, value int) { v[i] = int32(value) })
		r := rules.Rule{Router: v[0], Port: v[1], Lane: v[2], Choice: v[3]}
		switch {
		case err != nil:
		case uint(r.Router) >= uint(len(t.Network.Routers())) || r.Port > int32(t.Network.Routers()[r.Router].Ports) ||
			r.Lane < rules.Any || int(r.Lane) >= t.LaneCount || uint(r.Choice) >= uint(len(t.Choices)):
			err = item.Errorf("a rule is [router, port, lane, choice], and one of these does not exist")
		case len(before) == 0:
		case r.Router < before[len(before)-1].Router || before[len(before)-1] == rules.Rule{
			Router: r.Router,
			Port:   rules.Any,
			Lane:   rules.Any,
			Choice: before[len(before)-1].Choice,
		}:
			err = item.Errorf("rules stand in the order of their routers, and the one for any input comes last")
		}
		return r, err
	})
}

func readDestinations(file *textio.Object, t *rules.Table) error {
	terminals := len(t.Network.Terminals())
	hosts := len(t.Network.Hosts())
	count, err := eachOf(file, "destinations", terminals, func(dst int, item textio.Value) error {
		d := rules.Destination{Senders: -1}
		if err := decodeStrictly(item, &d); err != nil {
			return err
		}
		if bytes.Count(item.Raw(), []byte(":")) > 2+len(d.Rules) {
			return item.Errorf("a key or a tag stands twice")
		}
		if uint(d.Senders) >= uint(len(t.Senders)) || len(t.Senders[d.Senders]) != terminals {
			return item.Errorf("\"senders\" names no list with an entry for each of the %d terminals", terminals)
		}
		for tag, rules := range d.Rules {
			if uint(rules) >= uint(len(t.Rules)) {
				return item.Errorf("the rules of tag %d do not exist", tag)
			}
		}
		for src, set := range t.Senders[d.Senders] {
			if src != dst && max(src, dst) >= hosts && slices.ContainsFunc(t.TagSets[set], func(tag int32) bool { return tag < 0 }) {
				return item.Errorf("only hosts take tags below 0")
			}
		}
		t.Destinations = append(t.Destinations, d)
		return nil
	})
	if list, _ := file.Get("destinations"); err == nil && count < terminals {
		return list.Errorf("\"destinations\" has %d entries, and there are %d terminals", count, terminals)
	}
	return err
}
