package iproute

import (
	"slices"
	"strings"
)

// This file passes over what follows "encap". That describes the outer packet, partly by the same keys as a route.

// encapsulation has the keys of one type. Text and JSON spell some of them differently.
type encapsulation struct {
	// hasOperand says that in text a value without a key comes first.
	hasOperand     bool
	valued, single map[string]bool
}

const tunnelOptions = " geneve_opts vxlan_opts erspan_opts"

var encapsulations = map[string]encapsulation{
	"mpls": {hasOperand: true, valued: setOf("dst ttl")},
	"ip":   {valued: setOf("id src dst ttl tos" + tunnelOptions), single: setOf("key csum seq")},
	"ip6":  {valued: setOf("id src dst hoplimit tc" + tunnelOptions), single: setOf("key csum seq")},
	"ila": {hasOperand: true,
		valued: setOf("locator csum-mode csum_mode ident-type ident_type hook-type hook_type")},
	"bpf":  {valued: setOf("in out xmit headroom")},
	"seg6": {valued: setOf("mode tunsrc segs hmac")},
	"seg6local": {valued: setOf("action srh segs hmac table vrftable nh4 nh6 iif oif endpoint " +
		"packets bytes errors stats64 flavors lblen nflen")},
	"rpl":   {valued: setOf("segs")},
	"ioam6": {valued: setOf("freq freqk freqn mode tunsrc tundst type ns size"), single: setOf("trace prealloc")},
	"xfrm":  {valued: setOf("if_id link_dev")},
}

// afterEncapsulation has the keys that ip may print next.
var afterEncapsulation = setOf("tos dsfield as to via gateway realm realms flow dev table proto protocol scope " +
	"metric flags fdb")

// openEncapsulation follows the keys of one, to find where it ends.
type openEncapsulation struct {
	encapsulation
	seen []string
}

// startEncapsulation also gives the fields that stand for it.
func startEncapsulation(kind string) (*openEncapsulation, []field) {
	keys, isKnown := encapsulations[kind]
	fields := []field{{key: "encap"}}
	if !isKnown {
		fields = append(fields, unknown("encapsulation", kind))
	}
	return &openEncapsulation{encapsulation: keys}, fields
}

// claim reports whether the next key is one of its own.
func (e *openEncapsulation) claim(key, value string) bool {
	// A route's TOS is in hexadecimal, or a name.
	isOfRoute := key == "tos" && !isDecimal(value)
	isListed := e.valued[key] || e.single[key]
	if isOfRoute || !isListed || slices.Contains(e.seen, key) {
		return false
	}
	e.seen = append(e.seen, key)
	return true
}

func isDecimal(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func (r *wordReader) readEncapsulation() error {
	kind := r.take()
	if kind == "" {
		return errNoValue("encap")
	}
	open, fields := startEncapsulation(kind)
	r.fields = append(r.fields, fields...)
	if open.hasOperand && !afterEncapsulation[r.peek()] {
		r.take()
	}

	for len(r.rest) > 0 {
		word := r.peek()
		value := strings.Join(r.rest[1:min(2, len(r.rest))], "")
		switch {
		case open.claim(word, value):
			r.skipOuterField(open)
		case afterEncapsulation[word]:
			return nil
		case kind == "bpf" && isDecimal(word): // the headroom, which has no key in text
			r.take()
		default:
			r.add(unknown("word", r.take()))
		}
	}
	return nil
}

func (r *wordReader) skipOuterField(open *openEncapsulation) {
	key := r.take()
	if open.valued[key] {
		r.take()
	}
	// As in "segs 2 [ fc00::1 fc00::2 ]".
	if key == "segs" && r.peek() == "[" {
		r.rest = r.rest[slices.Index(r.rest, "]")+1:]
	}
}

// readFlatEncapsulation takes the members after "encap" in the releases that do not nest them, and returns the rest.
func (r *memberReader) readFlatEncapsulation(kind string, rest []member) []member {
	open, fields := startEncapsulation(kind)
	r.fields = append(r.fields, fields...)
	for i, m := range rest {
		switch {
		case open.claim(m.key, string(m.value)):
		case afterEncapsulation[m.key]:
			return rest[i:]
		default:
			r.add(unknown("key", m.key))
		}
	}
	return nil
}

func (r *memberReader) readNestedEncapsulation(members []member) {
	kind := ""
	if len(members) > 0 && members[0].key == "encap_type" {
		kind = textOf(members[0].value)
		members = members[1:]
	}
	for _, m := range r.readFlatEncapsulation(kind, members) {
		r.add(unknown("key", m.key))
	}
}
