package iproute

import (
	"errors"
	"io"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip rule.

var wholeRuleLine = textio.LazyRegexp(`^(?:32766:\s+from all lookup main|32767:\s+from all lookup default)$`)

var (
	// keyOfRuleWord has the words that one value follows.
	keyOfRuleWord = map[string]string{
		"from": "src", "to": "dst", "tos": "tos", "dsfield": "tos", "dscp": "dscp", "flowlabel": "flowlabel",
		"fwmark": "fwmark", "iif": "iif", "oif": "oif", "uidrange": "uid_start", "ipproto": "ipproto",
		"sport": "sport", "dport": "dport", "tun_id": "tun_id", "lookup": "table", "realms": "flow_to",
		"suppress_prefixlength": "suppress_prefixlen", "suppress_ifgroup": "suppress_ifgroup",
		"map-to": "nat_gateway", "nat": "nat_gateway", "goto": "goto", "proto": "protocol",
	}
	keyOfRuleFlag = map[string]string{
		"not": "not", "l3mdev": "l3mdev", "masquerade": "masquerade", "nop": "nop", "[unresolved]": "unresolved",
	}
)

func readRuleText(sw *switchfile.Switch, file *textio.Source) error {
	lists := ruleLists{sw: sw}
	return file.Read(func(name string, r io.Reader) error {
		return eachLine(name, newLines(name, r), wholeRuleLine, func(line []byte) error {
			fields, err := fieldsOfRuleText(string(line))
			if err != nil {
				return err
			}
			return lists.add(fields)
		})
	})
}

func fieldsOfRuleText(line string) ([]field, error) {
	priority, rest, hasPriority := strings.Cut(line, ":")
	if !hasPriority {
		return nil, errors.New("the line does not start with a priority, as those of `ip rule` do")
	}
	r := wordReader{rest: strings.Fields(rest), fields: []field{{key: "priority", value: priority}}}
	for len(r.rest) > 0 {
		if err := r.readRuleField(r.take()); err != nil {
			return nil, err
		}
	}
	return r.fields, nil
}

func (r *wordReader) readRuleField(word string) error {
	switch {
	case word == "lookup" && r.skip("[l3mdev-table]"):
		r.add(field{key: "l3mdev"})
	case word == "iif" || word == "oif":
		err := r.addValue(word, word)
		if r.skip("[detached]") {
			r.add(field{key: word + "_detached"})
		}
		return err
	case keyOfRuleWord[word] != "":
		return r.addValue(word, keyOfRuleWord[word])
	case keyOfRuleFlag[word] != "":
		r.add(field{key: keyOfRuleFlag[word]})
	case routeTypes[word] != "":
		r.add(field{key: "action", value: word})
	default:
		r.add(unknown("word", word))
	}
	return nil
}
