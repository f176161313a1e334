package ethernet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip route.

const (
	typePattern   = `unicast|blackhole|unreachable|prohibit|throw|local|broadcast|anycast|multicast|nat`
	prefixPattern = `(?:default|[0-9a-f]*[.:][0-9a-f.:]+(?:/\d+)?)`
	// promptPattern is a line of the terminal that the output was copied from.
	promptPattern = `(?:\S+@\S+[$#]|\$)(?: .*)?`
)

var (
	prompt = textio.LazyRegexp(`^` + promptPattern + `$`)
	// wholeLine is how the lines of ip end, and a line that is cut off seldom does.
	wholeLine = textio.LazyRegexp(`\s(?:(?:weight|metric) \d+|pref (?:low|medium|high)|scope link` +
		`|src (?:\d+\.){3}\d+|proto (?:bgp|ospf|static|zebra)|onlink|linkdown|dead|(?:rt_)?(?:offload|trap))$`)
	colour = textio.LazyRegexp(`\x1b\[[0-9;]*m`)
)

var errNoDev = errors.New("the next hop has no dev: the file is cut off")

// uncoloured undoes what ip does for a terminal.
func uncoloured(text []byte) []byte {
	const escape = 0x1b
	if bytes.IndexByte(text, escape) < 0 {
		return text
	}
	return colour().ReplaceAll(text, nil)
}

// textReader adds the routes of one file to a table. A route has a line of its own, and perhaps one for each next hop.
type textReader struct {
	*tableReader
	name  string
	lines *textio.Lines

	route     printedRoute
	routeLine int // where that starts; 0 before the first
	// hopOfLine has the lines of next hops that have been met. They make up nearly all of the text.
	hopOfLine map[string]int32
}

func (t *tableReader) readText(name string, r io.Reader) error {
	lines := textio.NewLines(name, r)
	lines.Clean = uncoloured
	reader := &textReader{tableReader: t, name: name, lines: lines, hopOfLine: map[string]int32{}}

	for lines.Next() {
		line := lines.Bytes()
		if lines.Unterminated() && !wholeLine().Match(line) && !prompt().Match(line) {
			return lines.Errorf("the last line has no ending, so the file may be cut off; if it is whole, add a newline")
		}
		// ip -oneline joins the lines of a route by backslashes.
		for part := range bytes.SplitSeq(line, []byte(`\`)) {
			if err := reader.readLine(bytes.TrimSpace(part)); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}

	// Elsewhere this is a route that names only its group. At the end, its next hops may have been cut off.
	if reader.route.hasGroupID && len(reader.route.hops) == 0 {
		return textio.Errorf(name, reader.routeLine, "%w", errNoHop)
	}
	return reader.finishRoute()
}

func (t *textReader) readLine(line []byte) error {
	if hop, isKnown := t.hopOfLine[string(line)]; isKnown {
		t.route.hops = append(t.route.hops, hop)
		return nil
	}
	words := strings.Fields(string(line))
	if len(words) == 0 || strings.ContainsAny(words[0], "@$") && prompt().Match(line) {
		return nil
	}

	if words[0] == "nexthop" && t.routeLine > 0 {
		return t.atLine(t.readNextHop(line, words[1:]))
	}
	if err := t.finishRoute(); err != nil {
		return err
	}
	return t.atLine(t.startRoute(words))
}

// atLine gives an error the current line. It may be nil.
func (t *textReader) atLine(err error) error {
	if err == nil {
		return nil
	}
	return t.lines.Errorf("%w", err)
}

func (t *textReader) readNextHop(line []byte, words []string) error {
	before := len(t.route.hops)
	if err := t.readWords(words); err != nil {
		return err
	}
	if len(t.route.hops) == before {
		return errNoDev
	}
	t.hopOfLine[string(line)] = t.route.hops[before]
	return nil
}

func (t *textReader) startRoute(words []string) error {
	t.route = printedRoute{hops: t.route.hops[:0]}
	t.routeLine = t.lines.Number()

	isPrefix := words[0] == "default" || strings.ContainsAny(words[0], ".:")
	if !isPrefix && len(words) > 1 {
		t.route.kind = words[0]
		words = words[1:]
	}
	t.route.dst = words[0]
	return t.readWords(words[1:])
}

func (t *textReader) finishRoute() error {
	if t.routeLine == 0 {
		return nil
	}
	if err := t.add(&t.route); err != nil {
		return textio.Errorf(t.name, t.routeLine, "%w", err)
	}
	return nil
}

// readWords takes what follows a prefix or the word nexthop. What it does not know has no say in where packets go.
func (t *textReader) readWords(words []string) error {
	var hop nextHop
	for len(words) > 0 {
		key := words[0]
		words = words[1:]
		if !takesValue(key) {
			hop.setFlag(key)
			continue
		}

		// As in "via inet6 fe80::1", for a gateway of another family than the route's.
		isOtherFamily := key == "via" && len(words) > 0 && strings.HasPrefix(words[0], "inet")
		if isOtherFamily {
			words = words[1:]
		}
		if len(words) == 0 {
			return fmt.Errorf("%s has no value: the file is cut off", key)
		}
		if err := t.set(&hop, key, words[0], isOtherFamily); err != nil {
			return err
		}
		words = words[1:]
	}

	if hop.dev != "" {
		t.route.hops = append(t.route.hops, t.numberHop(hop))
	} else if hop.hasGateway() {
		return errNoDev
	}
	return nil
}

// takesValue also lists keys that mean nothing here, so that their values are not taken for keys.
func takesValue(key string) bool {
	switch key {
	case "via", "dev", "table", "vrf", "metric", "nhid", "from", "tos", "dsfield", "pref",
		"proto", "scope", "src", "weight":
		return true
	}
	return false
}

func (h *nextHop) setFlag(word string) {
	switch word {
	case "dead":
		h.dead = true
	case "linkdown":
		h.linkDown = true
	case "encap", "as":
		h.encapsulated = true
	}
}

// set clones what it keeps, so that the line is not kept with it.
func (t *textReader) set(hop *nextHop, key, value string, isOtherFamily bool) error {
	switch key {
	case "via":
		return hop.setGateway(value, isOtherFamily)
	case "dev":
		name, err := textio.Name(value)
		hop.dev = textio.Printable(strings.Clone(name))
		return err
	case "table", "vrf":
		t.route.table = textio.Printable(strings.Clone(value))
	case "metric":
		metric, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			return fmt.Errorf("the metric %.40q is no number", value)
		}
		t.route.metric = uint32(metric)
	case "nhid":
		t.route.hasGroupID = true
	case "from", "tos", "dsfield":
		// After "encap", these describe the outer packet.
		if !hop.encapsulated {
			t.route.isSelective = true
		}
	case "pref":
		t.route.isV6 = true
	}
	return nil
}
