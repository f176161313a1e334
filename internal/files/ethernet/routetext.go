package ethernet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	typePattern   = `unicast|blackhole|unreachable|prohibit|throw|local|broadcast|anycast|multicast|nat`
	prefixPattern = `(?:default|[0-9a-f]*[.:][0-9a-f.:]+(?:/\d+)?)`
	// promptPattern is a line of the terminal that the output was copied from.
	promptPattern = `(?:\S+@\S+[$#]|\$)(?: .*)?`
)

var (
	prompt = regexp.MustCompile(`^` + promptPattern + `$`)
	// wholeLine is how the lines of ip end, and a line that is cut off seldom does.
	wholeLine = regexp.MustCompile(`\s(?:(?:weight|metric) \d+|pref (?:low|medium|high)|scope link|src (?:\d+\.){3}\d+|proto (?:bgp|ospf|static|zebra)|onlink|linkdown|dead|(?:rt_)?(?:offload|trap))$`)
)

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// uncoloured undoes what ip does for a terminal.
func uncoloured(text []byte) []byte {
	if bytes.IndexByte(text, 0x1b) < 0 {
		return text
	}
	return colour.ReplaceAll(text, nil)
}

func (t *tableReader) readText(name string, r io.Reader) error {
	lines := textio.NewLines(name, r)
	known := map[string]int32{}
	lines.Clean = uncoloured
	var route stated
	start := 0
	finish := func(isLast bool) error {
		if start == 0 {
			return nil
		}
		err := errNoHop
		if !isLast || len(route.hops) > 0 || !route.hasID {
			err = t.add(&route)
		}
		if err != nil {
			return textio.Errorf(name, start, "%w", err)
		}
		return nil
	}
	for lines.Next() {
		if line := lines.Bytes(); lines.Unterminated() && !wholeLine.Match(line) && !prompt.Match(line) {
			return lines.Errorf("the last line has no ending, so the file may be cut off; if it is whole, add a newline")
		}
		// ip -oneline joins the lines of a route by backslashes.
		for line := range bytes.SplitSeq(lines.Bytes(), []byte(`\`)) {
			line = bytes.TrimSpace(line)
			if id, ok := known[string(line)]; ok {
				route.hops = append(route.hops, id)
				continue
			}
			var err error
			switch words := strings.Fields(string(line)); {
			case len(words) == 0 || strings.ContainsAny(words[0], "@$") && prompt.Match(line):
			case words[0] == "nexthop" && start > 0:
				count := len(route.hops)
				err = t.readWords(&route, words[1:])
				if err == nil && len(route.hops) == count {
					err = errors.New("the next hop has no dev: the file is cut off")
				} else if err == nil {
					known[string(line)] = route.hops[count]
				}
			default:
				if err := finish(false); err != nil {
					return err
				}
				route, start = stated{dst: words[0], hops: route.hops[:0]}, lines.Number()
				if len(words) > 1 && !strings.ContainsAny(words[0], ".:") && words[0] != "default" {
					route.kind = words[0]
					route.dst = words[1]
					words = words[1:]
				}
				err = t.readWords(&route, words[1:])
			}
			if err != nil {
				return lines.Errorf("%w", err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return finish(true)
}

// readWords takes what follows a prefix or the word nexthop. What it does not know has no say in where packets go.
func (t *tableReader) readWords(route *stated, words []string) (err error) {
	var hop nextHop
	for ; len(words) > 0 && err == nil; words = words[1:] {
		switch key := words[0]; key {
		case "dead":
			hop.dead = true
		case "linkdown":
			hop.linkDown = true
		case "encap", "as":
			hop.encapsulated = true
		case "via", "dev", "table", "vrf", "metric", "nhid", "from", "tos", "dsfield", "pref", "proto", "scope", "src", "weight":
			otherFamily := key == "via" && len(words) > 1 && strings.HasPrefix(words[1], "inet")
			words = words[1:]
			if otherFamily {
				words = words[1:]
			}
			if len(words) == 0 {
				return fmt.Errorf("%s has no value: the file is cut off", key)
			}
			err = route.set(&hop, key, words[0], otherFamily)
		}
	}
	if hop.dev != "" {
		route.hops = append(route.hops, t.hopID(hop))
	} else if hop.gateway.IsValid() && err == nil {
		return errors.New("the next hop has no dev: the file is cut off")
	}
	return err
}

func (s *stated) set(hop *nextHop, key, value string, otherFamily bool) error {
	switch key {
	case "via":
		return hop.setGateway(value, otherFamily)
	case "dev":
		name, err := textio.Name(value)
		hop.dev = textio.Printable(strings.Clone(name))
		return err
	case "table", "vrf":
		s.table = textio.Printable(strings.Clone(value))
	case "metric":
		metric, err := strconv.ParseInt(value, 10, 64)
		s.metric = uint32(metric)
		if err != nil {
			return fmt.Errorf("the metric %.40q is no number", value)
		}
	case "nhid":
		s.hasID = true
	case "from", "tos", "dsfield":
		s.selective = s.selective || !hop.encapsulated
	case "pref":
		s.isV6 = true
	}
	return nil
}
