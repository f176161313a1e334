package iproute

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file gives the fields of a rule their meaning.

// otherConditions are those on neither addresses nor interfaces, by their keys in JSON.
var otherConditions = map[string]string{
	"tos": "tos", "dscp": "dscp", "dscp_mask": "dscp", "flowlabel": "flowlabel", "flowlabel_mask": "flowlabel",
	"fwmark": "fwmark", "fwmask": "fwmark", "uid_start": "uidrange", "uid_end": "uidrange", "ipproto": "ipproto",
	"sport": "sport", "sport_start": "sport", "sport_end": "sport", "sport_mask": "sport",
	"dport": "dport", "dport_start": "dport", "dport_end": "dport", "dport_mask": "dport", "tun_id": "tun_id",
}

// printedRule is a rule as ip prints it.
type printedRule struct {
	switchfile.Rule
	doubt        doubt
	hasPriority  bool
	actions      int // other than Lookup
	isUnresolved bool
}

// ruleLists adds the rules of one file to a switch.
type ruleLists struct {
	sw *switchfile.Switch
	// isOpen says that the switch's last list may go on.
	isOpen bool
}

func (l *ruleLists) add(fields []field) error {
	rule, err := parseRule(fields)
	if err != nil {
		return err
	}

	last := len(l.sw.RuleLists) - 1
	if l.isOpen {
		list := l.sw.RuleLists[last]
		if list[len(list)-1].Priority <= rule.Priority {
			l.sw.RuleLists[last] = append(list, rule)
			return nil
		}
	}
	l.sw.RuleLists = append(l.sw.RuleLists, switchfile.RuleList{rule})
	l.isOpen = true
	return nil
}

func parseRule(fields []field) (switchfile.Rule, error) {
	markRepeats(fields)
	var r printedRule
	for _, f := range fields {
		if err := r.setCondition(f); err != nil {
			return switchfile.Rule{}, err
		}
	}
	if !r.hasPriority {
		return switchfile.Rule{}, errors.New("the rule has no priority")
	}
	r.settleAction()
	r.Unknown = string(r.doubt)
	return r.Rule, nil
}

// setCondition passes any other field on to setAction.
func (r *printedRule) setCondition(f field) (err error) {
	if name := otherConditions[f.key]; name != "" {
		r.OtherCondition = cmp.Or(r.OtherCondition, name)
		return nil
	}
	switch f.key {
	case "priority":
		r.Priority, err = parseNumber("priority", f.value)
		r.hasPriority = true
	case "not":
		r.IsInverted = true
	case "src":
		r.From = r.selected(f.value)
	case "dst":
		r.To = r.selected(f.value)
	case "iif":
		r.In, err = interfaceOf(f.value)
	case "oif":
		r.Out, err = interfaceOf(f.value)
	case "iif_detached", "oif_detached":
		r.IsDetached = true
	case "l3mdev":
		r.ForVRF = true
	default:
		return r.setAction(f)
	}
	return err
}

// interfaceOf refuses an empty name, which would read as no condition.
func interfaceOf(text string) (string, error) {
	if text == "" {
		return "", errors.New("an interface has no name")
	}
	return nameOf(text)
}

func (r *printedRule) selected(text string) netip.Prefix {
	prefix, err := switchfile.ParsePrefix(text)
	if err != nil && text != "all" {
		r.doubt.raise(fmt.Sprintf("is for the addresses %.60q, which are no prefix", text))
	}
	return prefix
}

func (r *printedRule) setAction(f field) (err error) {
	switch f.key {
	case "table":
		r.Table, err = nameOf(f.value)
	case "suppress_prefixlen":
		return r.setSuppression(f.value)
	case "goto":
		return r.setTarget(f.value)
	case "unresolved":
		r.isUnresolved = true
	case "nop":
		r.act(switchfile.Nop)
	case "action":
		r.setDrop(f.value)
	case "suppress_ifgroup":
		r.doubt.raise("suppresses routes by the group of their interface")
	case "nat_gateway", "masquerade":
		r.doubt.raise("translates addresses")
	case "protocol", "flow_from", "flow_to":
	default:
		r.doubt.raiseFor(f)
	}
	return err
}

func (r *printedRule) act(action switchfile.RuleAction) {
	r.Action = action
	r.actions++
}

func (r *printedRule) setSuppression(text string) error {
	const longestPrefix = 128
	length, err := parseNumber("suppress_prefixlength", text)
	r.SuppressBelow = int(min(length, longestPrefix)) + 1
	return err
}

func (r *printedRule) setTarget(text string) (err error) {
	r.act(switchfile.Goto)
	if text == "none" {
		r.doubt.raise("has a goto without a target")
		return nil
	}
	r.Target, err = parseNumber("target", text)
	return err
}

func (r *printedRule) setDrop(action string) {
	switch routeTypes[action] {
	case switchfile.Blackhole, switchfile.Unreachable, switchfile.Prohibit:
		r.act(switchfile.Drop)
	default:
		r.doubt.raiseFor(unknown("action", action))
	}
}

// settleAction keeps only what the action uses. ip prints a table with any action, if the rule was given one.
func (r *printedRule) settleAction() {
	needsTable := r.Action == switchfile.Lookup && !r.ForVRF
	switch {
	case r.actions > 1, r.ForVRF && r.Table != "", r.isUnresolved && r.Action != switchfile.Goto:
		r.doubt.raise("has more than one action")
	case needsTable && r.Table == "":
		r.doubt.raise("has neither a table nor an action")
	case r.isUnresolved:
		// No rule has the target's priority, so the kernel goes on to the next rule.
		r.Action = switchfile.Nop
		r.Target = 0
	}

	if needsTable && r.Table != "" {
		r.Table = switchfile.TableName(r.Table)
	} else {
		r.Table = ""
	}
}
