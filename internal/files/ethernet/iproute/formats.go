// Package iproute reads what iproute2 prints of a switch: routes, rules, next hops, interfaces and VLANs.
//
// Each has a reader of text and one of JSON. Both only cut their input into [field]s, or into a [printedLink],
// and a third file gives those their meaning, so that the two forms cannot come to differ.
// Start at route.go.
package iproute

import (
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// Formats lists the kinds of file. No file matches two of them.
func Formats() []switchfile.Format {
	return []switchfile.Format{
		{Kind: "ip route", Matches: isRouteText, Read: readRouteText},
		{Kind: "ip route, as JSON", Matches: isJSON(routeList), Read: readRouteJSON},
		{Kind: "ip rule", Matches: isRuleText, Read: readRuleText},
		{Kind: "ip rule, as JSON", Matches: isJSON(ruleList), Read: readRuleJSON},
		{Kind: "ip nexthop", Matches: isObjectText, Read: readObjectText},
		{Kind: "ip nexthop, as JSON", Matches: isJSON(objectList), Read: readObjectJSON},
		{Kind: "ip link", Matches: isLinkText, Read: readLinkText},
		{Kind: "ip link, as JSON", Matches: isJSON(linkList), Read: readLinkJSON},
		{Kind: "ip address", Matches: isAddressText, Read: readLinkText},
		{Kind: "ip address, as JSON", Matches: isJSON(addressList), Read: readLinkJSON},
		{Kind: "bridge vlan, as JSON", Matches: isVLANJSON, Read: readVLANJSON},
	}
}

var telltale = textio.LazyRegexp(`(?m)\sdev \S+.*\s(?:proto|metric|weight|scope)\s` + // routes
	`|^\s*\d+:\s+(?:not )?from \S+ .*(?:lookup|goto|nop|blackhole|unreachable|prohibit)\b` + // rules
	`|^\s*id \d+ (?:via \S+ |dev \S|group \d|blackhole\b)` + // next hops
	`|\d: \S+: <[A-Z_,-]*> mtu \d` + // links
	`|"(?:nexthops|chassis|ifindex|ifname|addr_info|prefsrc|nhid)"\s*:` +
	`|"priority"\s*:\s*\d+\s*,\s*"(?:src|not)"\s*:` +
	`|"id"\s*:\s*\d+\s*,\s*"(?:gateway"\s*:|group"\s*:\s*\[\s*\{)`)

// Resembles reports whether a file of no Format holds what could be routes, rules, next hops, links or neighbours.
func Resembles(head []byte) bool { return telltale().Match(uncoloured(head)) }
