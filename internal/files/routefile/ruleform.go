package routefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file has the form of a routes file that holds any routing: a rules.Table.

// SenderKeys are those that ReadSenders reads.
var SenderKeys = []string{"grid", "lane_count", "hashed", "tag_sets", "senders", "destinations"}

var ruleKeys = append([]string{"choices", "rules"}, SenderKeys...)

func ruleForm(design *route.Design) (form, error) {
	if err := Spellable(design); err != nil {
		return form{}, err
	}
	t, err := rules.Of(design)
	if err != nil {
		return form{}, err
	}
	if design.Plan != nil {
		return form{}, errors.New("an OFC plan is written only with the routes of full meshes alone")
	}
	return form{version: withRules, write: func(out *bufio.Writer) { writeRules(out, t) }}, nil
}

// WriteSenders continues a JSON object with all of t but its network and its rules.
func WriteSenders(out *bufio.Writer, t *rules.Table) {
	writeGrid(out, t.Network)
	fmt.Fprintf(out, ",\n \"lane_count\": %d,\n \"hashed\": %t", t.LaneCount, t.Hashing != route.NoHash)
	writeList(out, "tag_sets", t.TagSets, asJSON)
	writeList(out, "senders", t.Senders, asJSON)
	writeList(out, "destinations", t.Destinations, asJSON)
}

func writeRules(out *bufio.Writer, t *rules.Table) {
	WriteSenders(out, t)
	writeList(out, "choices", t.Choices, asJSON)
	writeList(out, "rules", t.Rules, func(line []byte, _ int, list []rules.Rule) []byte {
		line = append(line, '[')
		for i, r := range list {
			if i > 0 {
				line = append(line, ',')
			}
			line = fmt.Appendf(line, "[%d,%d,%d,%d]", r.Router, r.Port, r.Lane, r.Choice)
		}
		return append(line, ']')
	})
}

func readRules(file *textio.Object, f *fabric.Fabric) (*route.Design, error) {
	t, err := startTable(file, f)
	if err != nil {
		return nil, err
	}

	t.Choices, err = listsOf(file, "choices", func(item textio.Value, _ []rules.Output) (rules.Output, error) {
		return readOutput(item, t.LaneCount)
	})
	if err != nil {
		return nil, err
	}
	t.Rules, err = listsOf(file, "rules", func(item textio.Value, before []rules.Rule) (rules.Rule, error) {
		return readRule(item, before, t)
	})
	if err != nil {
		return nil, err
	}

	if err := readDestinations(file, t); err != nil {
		return nil, err
	}
	return route.DesignOf(t), nil
}

// ReadSenders reads what WriteSenders has written.
func ReadSenders(file *textio.Object, f *fabric.Fabric) (*rules.Table, error) {
	t, err := startTable(file, f)
	if err != nil {
		return nil, err
	}
	if err := readDestinations(file, t); err != nil {
		return nil, err
	}
	return t, nil
}

// startTable reads all of a table but its choices, rules and destinations.
func startTable(file *textio.Object, f *fabric.Fabric) (*rules.Table, error) {
	f, err := readGrid(file, f)
	if err != nil {
		return nil, err
	}
	t := &rules.Table{Network: f}

	if err := file.Need("lane_count", &t.LaneCount); err != nil {
		return nil, err
	}
	// "hashed" is needed, as a routing that lost it could be proved although it deadlocks.
	var hashed bool
	if err := file.Need("hashed", &hashed); err != nil {
		return nil, err
	}
	if hashed {
		t.Hashing = route.Hashed
	}
	if t.LaneCount < 1 || t.LaneCount > fabric.MaxLanes {
		stated, _ := file.Get("lane_count")
		return nil, stated.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, t.LaneCount)
	}

	t.TagSets, err = listsOf(file, "tag_sets", func(item textio.Value, _ []int32) (int32, error) {
		return number(item, "a tag", math.MinInt32, math.MaxInt32)
	})
	if err != nil {
		return nil, err
	}
	t.Senders, err = listsOf(file, "senders", func(item textio.Value, _ []int32) (int32, error) {
		return number(item, "a tag set", 0, len(t.TagSets)-1)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

func readOutput(item textio.Value, lanes int) (rules.Output, error) {
	var out rules.Output
	err := numbers(item, "a port or lane", len(out), rules.Deliver, int(fabric.NoPort)-1, func(i, value int) {
		out[i] = int32(value)
	})
	if err != nil {
		return out, err
	}
	if !isIndex(out.Lane(), lanes) {
		return out, item.Errorf("an output is [port, lane], and the lanes are 0 to %d", lanes-1)
	}
	return out, nil
}

// isIndex reports whether a list of that length has an item i.
func isIndex(i int32, length int) bool { return i >= 0 && int(i) < length }

func readRule(item textio.Value, before []rules.Rule, t *rules.Table) (rules.Rule, error) {
	var values [4]int32
	err := numbers(item, "a rule's value", len(values), rules.AnyHost, rules.MaxRules, func(i, value int) {
		values[i] = int32(value)
	})
	if err != nil {
		return rules.Rule{}, err
	}

	r := rules.Rule{Router: values[0], Port: values[1], Lane: values[2], Choice: values[3]}
	routers := t.Network.Routers()
	hasPort := isIndex(r.Router, len(routers)) && r.Port <= int32(routers[r.Router].Ports)
	hasLane := r.Lane == rules.Any || isIndex(r.Lane, t.LaneCount)
	if !hasPort || !hasLane || !isIndex(r.Choice, len(t.Choices)) {
		return r, item.Errorf("a rule is [router, port, lane, choice], and one of these does not exist")
	}
	if len(before) > 0 && !mayFollow(r, before[len(before)-1]) {
		return r, item.Errorf("rules stand in the order of their routers, and the one for any input comes last")
	}
	return r, nil
}

func mayFollow(r, previous rules.Rule) bool {
	if r.Router != previous.Router {
		return r.Router > previous.Router
	}
	takesAll := previous.Port == rules.Any && previous.Lane == rules.Any
	return !takesAll
}

func readDestinations(file *textio.Object, t *rules.Table) error {
	terminals := len(t.Network.Terminals())
	count, err := eachOf(file, "destinations", terminals, func(dst int, item textio.Value) error {
		d, err := readDestination(item, dst, t)
		t.Destinations = append(t.Destinations, d)
		return err
	})
	if err != nil {
		return err
	}
	if count < terminals {
		list, _ := file.Get("destinations")
		return list.Errorf(`"destinations" has %d entries, and there are %d terminals`, count, terminals)
	}
	return nil
}

func readDestination(item textio.Value, dst int, t *rules.Table) (rules.Destination, error) {
	d := rules.Destination{Senders: -1} // so that a missing key names no list
	if err := decodeStrictly(item, &d); err != nil {
		return d, err
	}
	// The decoder lets a later key replace an earlier one. Each key has one colon.
	const ownKeys = 2
	if bytes.Count(item.Raw(), []byte(":")) > ownKeys+len(d.Rules) {
		return d, item.Errorf("a key or a tag stands twice")
	}

	terminals := len(t.Network.Terminals())
	if !isIndex(d.Senders, len(t.Senders)) || len(t.Senders[d.Senders]) != terminals {
		return d, item.Errorf(`"senders" names no list with an entry for each of the %d terminals`, terminals)
	}
	for tag, list := range d.Rules {
		if !isIndex(list, len(t.Rules)) {
			return d, item.Errorf("the rules of tag %d do not exist", tag)
		}
	}

	hosts := len(t.Network.Hosts())
	isNegative := func(tag int32) bool { return tag < 0 }
	for src, set := range t.Senders[d.Senders] {
		areHosts := max(src, dst) < hosts
		if src != dst && !areHosts && slices.ContainsFunc(t.TagSets[set], isNegative) {
			return d, item.Errorf("only hosts take tags below 0")
		}
	}
	return d, nil
}
