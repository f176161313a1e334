package ethernet

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// neighbour is what is heard on a port.
type neighbour struct {
	name string
	// ports are the words by which it may be naming its port: the ID, and the description.
	ports   [2]string
	planned bool
}

// The format json0 has a list for every value. The format json has one only for several, and makes a name the key of what bears it.

func listOf(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}

func member(value any, key string) any {
	for _, item := range listOf(value) {
		if object, ok := item.(map[string]any); ok && object[key] != nil {
			return object[key]
		}
	}
	return nil
}

func textOf(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return textio.Printable(text)
	}
	return textOf(member(value, "value"))
}

// eachNamed visits the items of a list, in either format. An item itself has the key own.
func eachNamed(value any, own string, visit func(name string, item any)) {
	for _, item := range listOf(value) {
		object, _ := item.(map[string]any)
		if object[own] != nil && member(object[own], own) == nil {
			visit(textOf(object["name"]), item)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			visit(textio.Printable(name), object[name])
		}
	}
}

func (d *device) readLLDP(file *textio.Source) error {
	d.heard = map[string][]neighbour{}
	return eachItem(file, nil, func(top *map[string]any) (err error) {
		eachNamed(member((*top)["lldp"], "interface"), "chassis", func(port string, item any) {
			n, far := neighbour{}, member(item, "port")
			eachNamed(member(item, "chassis"), "id", func(name string, chassis any) { n.name = cmp.Or(name, textOf(member(chassis, "id"))) })
			n.ports = [2]string{textOf(member(far, "id")), textOf(member(far, "descr"))}
			if port == "" || n.name == "" {
				err = errors.New("an interface has no name or no chassis; this is not the output of `lldpctl -f json`")
			}
			// An ID of the type local is an alias, which on SONiC may be the name of another port.
			if kind := textOf(member(member(far, "id"), "type")); kind == "local" || kind == "mac" {
				n.ports[0] = ""
			}
			// LLDP and CDP may both tell of one neighbour.
			if !slices.ContainsFunc(d.heard[port], func(known neighbour) bool { return known.name == n.name }) {
				d.heard[port] = append(d.heard[port], n)
			}
		})
		return err
	})
}
