package iproute

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip -json route.

// jsonRoute is all of an item but its destination.
type jsonRoute struct {
	printedRoute
	listed []listedHop
}

type routeJSONReader struct {
	*routeTable
	lists hopLists

	// A switch has few different items, once their destinations are taken out.
	routeOfText map[string]*jsonRoute
	hopsOfText  map[string][]listedHop
	hopOfText   map[string]listedHop
	key         []byte // kept to spare allocations
}

func readRouteJSON(sw *switchfile.Switch, file *textio.Source) error {
	j := &routeJSONReader{
		routeTable:  newRouteTable(sw, file.Name),
		lists:       hopLists{numbers: map[string]int{}},
		routeOfText: map[string]*jsonRoute{},
		hopsOfText:  map[string][]listedHop{},
		hopOfText:   map[string]listedHop{},
	}
	return switchfile.EachItem(file, j.lists.takeOut, j.addItem)
}

func (j *routeJSONReader) addItem(i *item) error {
	start, end := findDestination(i.text)
	j.key = append(j.key[:0], i.text[:start]...)
	j.key = append(j.key, i.text[end:]...)
	isFound := start < end
	if known := j.routeOfText[string(j.key)]; known != nil && isFound {
		return j.add(string(i.text[start:end]), known.printedRoute, known.listed)
	}

	dst, route, err := j.parseRoute(i.text)
	if err != nil {
		return err
	}
	if isFound {
		remember(j.routeOfText, j.key, route)
	}
	return j.add(dst, route.printedRoute, route.listed)
}

// findDestination finds the text of the route's own "dst", if it stands where ip puts it and has no escapes.
// Otherwise start and end are 0.
func findDestination(text []byte) (start, end int) {
	const key = `"dst":`
	before, after, hasKey := bytes.Cut(text, []byte(key))
	if !hasKey || !isStartOfRoute(before) {
		return 0, 0
	}
	value, isString := bytes.CutPrefix(bytes.TrimLeft(after, " "), []byte(`"`))
	length := bytes.IndexByte(value, '"')
	if !isString || length < 0 || bytes.IndexByte(value[:length], '\\') >= 0 {
		return 0, 0
	}
	start = len(text) - len(value)
	return start, start + length
}

var routeStart = textio.LazyRegexp(`^\{\s*(?:"type":\s*"\w+",\s*)?$`)

func isStartOfRoute(text []byte) bool {
	isUsual := string(bytes.TrimSpace(text)) == "{" || string(text) == `{"type":"unicast",`
	return isUsual || routeStart().Match(text)
}

func (j *routeJSONReader) parseRoute(text jsontext.Value) (dst string, route *jsonRoute, err error) {
	members, err := readMembers(text)
	if err != nil {
		return "", nil, err
	}

	route = &jsonRoute{}
	route.traits.Type = switchfile.Unicast
	for _, f := range members.fields {
		switch f.key {
		case "dst":
			dst = f.value
		case "type":
			route.traits.Type, err = typeOf(f.value)
		default:
			err = route.set(f)
		}
		if err != nil {
			return "", nil, err
		}
	}

	if err := j.readObject(route, members.object); err != nil {
		return "", nil, err
	}
	route.listed, err = j.listHops(members.nextHops)
	return dst, route, err
}

func (j *routeJSONReader) readObject(route *jsonRoute, text jsontext.Value) error {
	if text == nil {
		return nil
	}
	members, err := readMembers(text)
	if err != nil {
		return err
	}
	reason, err := addObject(j.sw, members.fields)
	route.own.doubt.raise(string(reason))
	return err
}

// listHops takes the value of "nexthops", which may be nil.
func (j *routeJSONReader) listHops(value jsontext.Value) ([]listedHop, error) {
	if hops, isKnown := j.hopsOfText[string(value)]; isKnown || value == nil {
		return hops, nil
	}
	list := j.lists.restore(value)
	if list.Kind() != '[' {
		return nil, errors.New("the next hops are not as ip writes them")
	}
	items, err := partsOf(list)
	if err != nil {
		return nil, err
	}

	hops := make([]listedHop, len(items))
	for i, text := range items {
		hops[i], err = j.readHop(text)
		if err != nil {
			return nil, err
		}
	}
	remember(j.hopsOfText, value, hops)
	return hops, nil
}

func (j *routeJSONReader) readHop(text jsontext.Value) (listedHop, error) {
	if hop, isKnown := j.hopOfText[string(text)]; isKnown {
		return hop, nil
	}
	members, err := readMembers(text)
	if err != nil {
		return listedHop{}, err
	}
	hop, err := listHop(j.writer, members.fields)
	if err == nil {
		remember(j.hopOfText, text, hop)
	}
	return hop, err
}
