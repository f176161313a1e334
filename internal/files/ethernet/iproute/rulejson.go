package iproute

import (
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip -json rule.

var (
	ruleScalarKeys = setOf("priority src dst iif oif table suppress_prefixlen suppress_ifgroup flow_from flow_to " +
		"nat_gateway goto action protocol")
	// ruleFlagKeys have null for a value.
	ruleFlagKeys = setOf("not iif_detached oif_detached l3mdev masquerade unresolved nop")
)

func readRuleJSON(sw *switchfile.Switch, file *textio.Source) error {
	lists := ruleLists{sw: sw}
	return switchfile.EachItem(file, nil, func(i *item) error {
		if i.isFirst {
			lists.isOpen = false
		}
		members, err := membersOf(i.text)
		if err != nil {
			return err
		}

		var r memberReader
		for _, m := range members {
			if err := r.readRuleMember(m); err != nil {
				return err
			}
		}
		return lists.add(r.fields)
	})
}

func (r *memberReader) readRuleMember(m member) error {
	switch {
	case ruleScalarKeys[m.key] || otherConditions[m.key] != "":
		return r.addScalar(m, m.key)
	case ruleFlagKeys[m.key]:
		if kind := m.value.Kind(); kind != 'n' && kind != 't' {
			return m.errKind()
		}
		r.add(field{key: m.key})
	case m.key == "srclen" || m.key == "dstlen":
		r.addLength(m)
	default:
		r.add(unknown("key", m.key))
	}
	return nil
}

// addLength completes the prefix whose address has just been read.
func (r *memberReader) addLength(m member) {
	last := len(r.fields) - 1
	if last < 0 || r.fields[last].key != strings.TrimSuffix(m.key, "len") {
		r.add(field{key: m.key})
		return
	}
	r.fields[last].value += "/" + textOf(m.value)
}
