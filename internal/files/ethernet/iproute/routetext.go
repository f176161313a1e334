package iproute

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip route.

var wholeRouteLine = textio.LazyRegexp(`\s(?:(?:weight|metric) \d+|pref (?:low|medium|high)|scope link` +
	`|src (?:\d+\.){3}\d+|proto (?:bgp|ospf|static|zebra)|onlink|linkdown|dead|(?:rt_)?(?:offload|trap)` +
	`|rt_offload_failed)$`)

// routeTextReader gathers each route from its own line and those below it.
type routeTextReader struct {
	*routeTable
	parts partReader

	dst       string
	route     printedRoute
	listed    []listedHop
	routeLine int // where the route starts; 0 before the first

	// A switch has few different lines, once their destinations are taken out.
	routeOfText map[string]*printedRoute
	hopOfText   map[string]listedHop
	objectDoubt map[string]doubt
	key         []byte // kept to spare allocations
}

func readRouteText(sw *switchfile.Switch, file *textio.Source) error {
	return file.Read(func(name string, r io.Reader) error {
		t := &routeTextReader{
			routeTable:  newRouteTable(sw, name),
			routeOfText: map[string]*printedRoute{},
			hopOfText:   map[string]listedHop{},
			objectDoubt: map[string]doubt{},
		}
		t.parts = partReader{file: name, lines: newLines(name, r), visit: t.readPart}
		return t.readAll()
	})
}

func (t *routeTextReader) readAll() error {
	lines := t.parts.lines
	lines.Skim(t.skimHops)
	if err := t.parts.readAll(wholeRouteLine); err != nil {
		return err
	}

	// With its ending, this would be a route that has only an nhid.
	endsInRoute := lines.Unterminated() && lines.Number() == t.routeLine
	if endsInRoute && t.route.needsHop() && t.route.own.Dev == "" && len(t.listed) == 0 {
		return atLine(t.parts.file, t.routeLine, errNoHop)
	}
	return t.finishRoute()
}

// skimHops takes the lines of next hops that have been met before. They make up nearly all of the text.
func (t *routeTextReader) skimHops(ahead []byte) (size, lines int) {
	for t.parts.held == nil && size < len(ahead) && ahead[size] == '\t' {
		length := bytes.IndexByte(ahead[size:], '\n')
		if length < 0 {
			break
		}
		hop, isKnown := t.hopOfText[string(bytes.TrimSuffix(ahead[size+1:size+length], []byte(" ")))]
		if !isKnown {
			break
		}
		t.listed = append(t.listed, hop)
		size += length + 1
		lines++
	}
	return size, lines
}

func (t *routeTextReader) readPart(part []byte, line int) error {
	first, rest := cutWord(part)
	isBelowRoute := string(first) == "nexthop" || string(first) == "nh_info" || string(first) == "cache"
	if !isBelowRoute {
		if err := t.finishRoute(); err != nil {
			return err
		}
		t.routeLine = line
		return t.startRoute(first, rest)
	}

	switch {
	case t.routeLine == 0:
		return errors.New("the line belongs to no route: the start of the file is cut off")
	case string(first) == "nexthop":
		return t.readHop(part, rest)
	case string(first) == "nh_info":
		return t.readObject(rest)
	}
	fields, err := fieldsOfText(part)
	if err != nil {
		return err
	}
	return t.route.setAll(fields)
}

func cutWord(text []byte) (word, rest []byte) {
	end := bytes.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, nil
	}
	return text[:end], bytes.TrimSpace(text[end:])
}

func fieldsOfText(text []byte) ([]field, error) { return fieldsOfWords(strings.Fields(string(text))) }

func (t *routeTextReader) startRoute(first, rest []byte) error {
	var kind []byte
	dst := first
	second, afterSecond := cutWord(rest)
	if startsWithType(first, second) {
		kind = first
		dst = second
		rest = afterSecond
	}
	t.dst = string(dst)
	t.listed = t.listed[:0]

	t.key = append(t.key[:0], kind...)
	t.key = append(t.key, ' ')
	t.key = append(t.key, rest...)
	if known := t.routeOfText[string(t.key)]; known != nil {
		t.route = *known
		return nil
	}

	route, err := parseRouteText(string(kind), rest)
	if err != nil {
		return err
	}
	remember(t.routeOfText, t.key, route)
	t.route = *route
	return nil
}

// startsWithType minds that a number may be a type, under -Numeric, or a label of MPLS.
func startsWithType(first, second []byte) bool {
	isPrefix := func(word []byte) bool { return string(word) == "default" || bytes.ContainsAny(word, ".:/") }
	if isPrefix(first) || len(second) == 0 {
		return false
	}
	return !isDecimal(string(first)) || isPrefix(second) || isDecimal(string(second))
}

func parseRouteText(kind string, text []byte) (route *printedRoute, err error) {
	route = &printedRoute{}
	route.traits.Type, err = typeOf(kind)
	if err != nil {
		return nil, err
	}
	fields, err := fieldsOfText(text)
	if err != nil {
		return nil, err
	}
	return route, route.setAll(fields)
}

func (t *routeTextReader) readHop(part, afterFirst []byte) error {
	hop, isKnown := t.hopOfText[string(part)]
	if !isKnown {
		fields, err := fieldsOfText(afterFirst)
		if err != nil {
			return err
		}
		hop, err = listHop(t.writer, fields)
		if err != nil {
			return err
		}
		remember(t.hopOfText, part, hop)
	}
	t.listed = append(t.listed, hop)
	return nil
}

func (t *routeTextReader) readObject(text []byte) error {
	reason, isKnown := t.objectDoubt[string(text)]
	if !isKnown {
		fields, err := fieldsOfText(text)
		if err != nil {
			return err
		}
		reason, err = addObject(t.sw, fields)
		if err != nil {
			return err
		}
		remember(t.objectDoubt, text, reason)
	}
	t.route.own.doubt.raise(string(reason))
	return nil
}

func (t *routeTextReader) finishRoute() error {
	if t.routeLine == 0 {
		return nil
	}
	return atLine(t.parts.file, t.routeLine, t.add(t.dst, t.route, t.listed))
}
