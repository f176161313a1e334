package iproute

import (
	"bytes"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file tells the kinds of file by how they start.

const (
	// signLength is how far into a file a sign is sought. A capture may have thousands of files.
	signLength = 4096

	preamble      = `^(?:\s*(?:#.*|` + promptPattern + `)\n)*\s*` // comments, and the terminal's own lines
	prefixPattern = `(?:default|[0-9a-f]*[.:][0-9a-f.:]+(?:/\d+)?)`
	// droppingRoute may have no more than two words.
	droppingRoute = `(?:blackhole|unreachable|prohibit|throw)[ \t]+` + prefixPattern + `\s`
	otherRoute    = `(?:(?:unicast|local|broadcast|anycast|multicast|nat|xresolve|\d)[ \t]+)?` + prefixPattern +
		`(?:[ \t]+(?:via|dev|proto|nhid|metric|from|tos|dsfield|encap|table|vrf|scope|src)[ \t]+\S|[\s\\]+nexthop )`
)

var (
	routeSign  = textio.LazyRegexp(preamble + `(?:` + droppingRoute + `|` + otherRoute + `)`)
	ruleSign   = textio.LazyRegexp(preamble + `\d+:[ \t]+(?:not )?from (?:all|[0-9a-f.:/]+) `)
	objectSign = textio.LazyRegexp(preamble + `id \d+ +(?:(?:via|dev|encap|scope) \S|group \d|blackhole\s)`)
	linkSign   = textio.LazyRegexp(preamble + `\d+: (?:\S+: <|\S+ +inet6? [0-9a-f]*[.:])`)
	// addressLine is in the output of ip address, and not in that of ip link.
	addressLine = textio.LazyRegexp(`(?m)^(?:\d+: \S+)? +inet6? `)
	// oldVLANSign is for the releases that made each interface a key.
	oldVLANSign = textio.LazyRegexp(`^\s*\{(?:\s*"[^"]+"\s*:\s*\[\s*\]\s*,)*\s*"[^"]+"\s*:\s*` +
		`\[\s*\{\s*"vlan"\s*:\s*\d+\s*(?:\}|,\s*"(?:flags|vlanEnd)")`)
	jsonPrefix = textio.LazyRegexp(`^"` + prefixPattern + `"$`)
)

func hasSign(head []byte, sign *regexp.Regexp) bool {
	return sign.Match(uncoloured(head[:min(len(head), signLength)]))
}

func isRouteText(head []byte) bool  { return hasSign(head, routeSign()) }
func isRuleText(head []byte) bool   { return hasSign(head, ruleSign()) }
func isObjectText(head []byte) bool { return hasSign(head, objectSign()) }

func isLinkText(head []byte) bool {
	return hasSign(head, linkSign()) && !hasSign(head, addressLine())
}

func isAddressText(head []byte) bool {
	return hasSign(head, linkSign()) && hasSign(head, addressLine())
}

func isVLANJSON(head []byte) bool {
	return listKindOf(head) == vlanList || hasSign(head, oldVLANSign())
}

// listKind is what a JSON list holds.
type listKind int

const (
	otherList listKind = iota
	routeList
	ruleList
	objectList
	linkList
	addressList
	vlanList
)

func isJSON(kind listKind) func(head []byte) bool {
	return func(head []byte) bool { return listKindOf(head) == kind }
}

func listKindOf(head []byte) listKind {
	item := firstItem(head[:min(len(head), signLength)])
	switch {
	case item.has("ifname", "ifindex"):
		return item.interfaceListKind()
	case item.has("priority") && item.has("src") && item.has("table", "l3mdev", "action", "goto", "nop"):
		return ruleList
	case item.isObject():
		return objectList
	case item.isRoute():
		return routeList
	}
	return otherList
}

// sampleItem has the first value of each of an item's own keys. A value that is cut off is empty.
type sampleItem map[string]jsontext.Value

// firstItem is the first object of a list that is not empty, as far as it can be read.
func firstItem(head []byte) sampleItem {
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")) {
		return nil
	}
	decoder := newDecoder(head)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if token.Kind() == '{' && decoder.PeekKind() == '"' {
			return sampleFrom(decoder)
		}
	}
}

func sampleFrom(decoder *jsontext.Decoder) sampleItem {
	item := sampleItem{}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			break
		}
		key := name.String()
		value, err := decoder.ReadValue()
		isOfTunnel := item.has("encap") && (key == "id" || key == "dst")
		if !item.has(key) && !isOfTunnel {
			item[key] = value.Clone()
		}
		if err != nil {
			break
		}
	}
	return item
}

// has reports whether the item has any of the keys.
func (s sampleItem) has(keys ...string) bool {
	for _, key := range keys {
		if _, isThere := s[key]; isThere {
			return true
		}
	}
	return false
}

func (s sampleItem) interfaceListKind() listKind {
	switch {
	case s.has("vlans"):
		return vlanList
	case s.has("addr_info"):
		return addressList
	case s.has("mac", "maddr"): // as in bridge fdb and ip maddress
		return otherList
	case s.has("ifindex", "flags", "linkinfo", "master"):
		return linkList
	}
	return otherList
}

func (s sampleItem) isObject() bool {
	hasMembers := bytes.Contains(s["group"], []byte(`"id"`))
	return s["id"].Kind() == '0' && (hasMembers || s.has("blackhole", "dev", "fdb"))
}

func (s sampleItem) isRoute() bool {
	isNeighbour := s.has("lladdr", "state", "mac") // ip neighbour and bridge fdb have a dst too
	_, hasType := routeTypes[textOf(s["type"])]
	hasWay := s.has("dev", "gateway", "via", "nexthops", "nhid", "flags", "protocol")
	return jsonPrefix().Match(s["dst"]) && (hasType || hasWay) && !isNeighbour
}
