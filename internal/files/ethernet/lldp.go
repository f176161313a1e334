package ethernet

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// neighbour is what is heard on a port.
type neighbour struct {
	name string
	// ports are the words by which it may be naming its port: the ID, and the description.
	ports [2]string
	// isFromTopology says that Options.Topology has it, and that it was not heard.
	isFromTopology bool
}

func (n neighbour) portWord() string { return cmp.Or(n.ports[0], n.ports[1]) }

// readLLDP reads the output of lldpctl, in its formats json and json0.
func (d *device) readLLDP(file *textio.Source) error {
	d.neighbours = map[string][]neighbour{}
	return eachItem(file, nil, func(top *map[string]any) error {
		for port, item := range namedItems(member((*top)["lldp"], "interface"), "chassis") {
			n := neighbourIn(item)
			if port == "" || n.name == "" {
				return errors.New("an interface has no name or no chassis; this is not the output of `lldpctl -f json`")
			}
			// LLDP and CDP may both tell of one neighbour.
			isSame := func(known neighbour) bool { return known.name == n.name }
			if !slices.ContainsFunc(d.neighbours[port], isSame) {
				d.neighbours[port] = append(d.neighbours[port], n)
			}
		}
		return nil
	})
}

// neighbourIn takes the item of an interface.
func neighbourIn(item any) neighbour {
	var n neighbour
	for name, chassis := range namedItems(member(item, "chassis"), "id") {
		n.name = cmp.Or(name, textOf(member(chassis, "id")))
	}

	farPort := member(item, "port")
	id := member(farPort, "id")
	// An ID of the type local is an alias, which on SONiC may be the name of another port.
	if idType := textOf(member(id, "type")); idType != "local" && idType != "mac" {
		n.ports[0] = textOf(id)
	}
	n.ports[1] = textOf(member(farPort, "descr"))
	return n
}

// The rest of this file takes decoded JSON in either format. json0 has a list for every value.
// json has one only for several, and makes a name the key of what bears it.

func listOf(value any) []any {
	if value == nil {
		return nil
	}
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// member is the value of a key in an object, or in the first of a list that has it.
func member(value any, key string) any {
	for _, item := range listOf(value) {
		object, _ := item.(map[string]any)
		if object[key] != nil {
			return object[key]
		}
	}
	return nil
}

// textOf is a string, or that under the key "value".
func textOf(value any) string {
	if value == nil {
		return ""
	}
	if text, isText := value.(string); isText {
		return textio.Printable(text)
	}
	return textOf(member(value, "value"))
}

// namedItems yields the items of a list with their names. An item is told from an object of names by its ownKey.
func namedItems(value any, ownKey string) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, item := range listOf(value) {
			object, _ := item.(map[string]any)
			// The key may also be the name of an item, which then has it again.
			isItem := object[ownKey] != nil && member(object[ownKey], ownKey) == nil
			if isItem {
				if !yield(textOf(object["name"]), item) {
					return
				}
				continue
			}
			for _, name := range slices.Sorted(maps.Keys(object)) {
				if !yield(textio.Printable(name), object[name]) {
					return
				}
			}
		}
	}
}
