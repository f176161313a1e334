package iproute

import (
	"errors"
	"io"
	"reflect"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip nexthop, as text and as JSON.

var (
	wholeObjectLine = textio.LazyRegexp(`\s(?:proto (?:zebra|bgp|static)|scope link|onlink|linkdown|dead|blackhole` +
		`|offload|trap|fdb)$`)
	// counterLine is what ip -statistics prints below a group.
	counterLine = textio.LazyRegexp(`^(?:stats:|id \d+ packets \d+(?: packets_hw \d+)?)$`)
)

func readObjectText(sw *switchfile.Switch, file *textio.Source) error {
	visit := func(part []byte, _ int) error {
		if counterLine().Match(part) {
			return nil
		}
		// ip leaves no space after "fdb".
		text := strings.Replace(string(part), " fdbhw_stats", " fdb hw_stats", 1)
		fields, err := fieldsOfWords(strings.Fields(text))
		if err != nil {
			return err
		}
		_, err = addObject(sw, fields)
		return err
	}
	return file.Read(func(name string, r io.Reader) error {
		parts := partReader{file: name, lines: newLines(name, r), visit: visit}
		return parts.readAll(wholeObjectLine)
	})
}

func readObjectJSON(sw *switchfile.Switch, file *textio.Source) error {
	return switchfile.EachItem(file, nil, func(i *item) error {
		members, err := readMembers(i.text)
		if err != nil {
			return err
		}
		_, err = addObject(sw, members.fields)
		return err
	})
}

// printedObject is a next-hop object as ip prints it.
type printedObject struct {
	id          uint32
	own         printedHop
	isBlackhole bool
	members     []uint32
}

// addObject returns the doubt that the fields themselves raise.
func addObject(sw *switchfile.Switch, fields []field) (doubt, error) {
	var printed printedObject
	for _, f := range fields {
		if err := printed.set(f); err != nil {
			return "", err
		}
	}
	if err := printed.check(); err != nil {
		return "", err
	}

	object := switchfile.Object{
		Hop:         printed.own.Hop,
		IsBlackhole: printed.isBlackhole,
		Members:     printed.members,
		Unknown:     string(printed.own.doubt),
	}
	if known, isKnown := sw.Objects[printed.id]; isKnown && !reflect.DeepEqual(known, object) {
		object.Unknown = "is listed twice, and not alike"
	}
	sw.Objects[printed.id] = object
	return printed.own.doubt, nil
}

func (o *printedObject) set(f field) (err error) {
	switch f.key {
	case "id":
		o.id, err = parseNumber("id", f.value)
	case "group":
		o.members, err = parseGroup(f.value)
	case "blackhole":
		o.isBlackhole = true
	case "fdb":
		o.own.doubt.raise("is for a bridge's table (fdb)")
	case "type":
		if f.value != "mpath" && f.value != "resilient" {
			o.own.doubt.raiseFor(unknown("type", f.value))
		}
	case "scope", "protocol", "resilient_args", "buckets", "idle_timer", "unbalanced_timer", "unbalanced_time",
		"hw_stats", "used", "group_stats":
	default:
		return o.own.set(f)
	}
	return err
}

// parseGroup takes members with their weights, as in 1,3/2.
func parseGroup(text string) ([]uint32, error) {
	var members []uint32
	for member := range strings.SplitSeq(text, "/") {
		id, weight, hasWeight := strings.Cut(member, ",")
		number, err := parseNumber("member", id)
		if err == nil && hasWeight {
			_, err = parseNumber("weight", weight)
		}
		if err != nil {
			return nil, err
		}
		members = append(members, number)
	}
	return members, nil
}

// check demands that it is just one of a hop, a black hole and a group.
func (o *printedObject) check() error {
	isGroup := o.members != nil
	isHop := !isGroup && !o.isBlackhole
	marksHop := o.own.Hop != switchfile.Hop{}
	switch {
	case o.id == 0:
		return errors.New("the next hop has no id")
	case isHop && o.own.Dev == "" && o.own.doubt == "":
		return errNoDev
	case isGroup && (o.isBlackhole || marksHop), o.isBlackhole && o.own.HasGateway():
		o.own.doubt.raise("is more than one of a hop, a black hole and a group")
	case o.own.chip == switchfile.NotInChip:
		o.own.doubt.raise("could not be loaded into the chip")
	}
	return nil
}
