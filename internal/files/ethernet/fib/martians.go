package fib

import (
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// claimsSources reports whether a route makes IPv4 addresses the switch's own that servers could have.
// A single address is one of the switch's interfaces, and no server's.
func claimsSources(prefix netip.Prefix, action *switchfile.Action) bool {
	isKept := action.Type == switchfile.Local || action.Type == switchfile.Broadcast || action.Type == switchfile.Anycast
	return isKept && prefix.Addr().Is4() && !prefix.IsSingleIP() && !prefix.Addr().IsLoopback()
}

// checkSource allows for IPv4 looking up the way back, even without rp_filter, and dropping a packet whose source
// is the switch's own. No file shows whether accept_local prevents that, so it is enough that any table has the route.
func (l *lookup) checkSource() {
	hasSource := func(claimed netip.Prefix) bool { return Contains(claimed, l.packet.From) }
	if l.packet.In == Own || !slices.ContainsFunc(l.claimedSources, hasSource) {
		return
	}

	isAccepted := func(o Outcome) bool { return o.Kind == Routed && !Discards(l.actionAt(o.Route).Type) }
	if slices.ContainsFunc(l.Outcomes, isAccepted) {
		l.Doubt = "a local route for the packet's source"
		l.add(Outcome{Kind: DroppedByRule, Route: NoPlace, Note: "the rule against local sources"})
	}
}
