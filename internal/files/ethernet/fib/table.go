package fib

import (
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// search is a lookup in one table.
type search struct {
	*lookup
	suppressBelow int
	// mayPass says that the table may leave the packet to the next rule, though it has a route for it.
	mayPass bool
}

// inTable adds what a table may do with the packet, and reports whether it may leave it to the next rule.
func (l *lookup) inTable(table switchfile.Table, suppressBelow int) (mayPass bool) {
	s := search{lookup: l, suppressBelow: suppressBelow}
	for _, prefix := range l.packet.To.Around {
		first, end := l.routesAt(prefix, table)
		if first < end && s.endsAmong(first, end) {
			return s.mayPass
		}
	}
	return true
}

// endsAmong tries the routes of one prefix, and reports whether no shorter prefix can have a say.
func (s *search) endsAmong(first, end int32) bool {
	if s.meetsUnknown(first, end) {
		return true
	}

	for place := first; place < end; place++ {
		action := s.actionAt(place)
		if !s.applies(action) {
			continue
		}
		if action.HasTOS {
			s.doubt("a route for one TOS")
			s.take(place)
			continue
		}

		s.take(place)
		s.takeEquals(place, end)
		// Beside routes for other sources, some kernels pass over the one for any source.
		if s.actionAt(first).From.IsValid() && !action.From.IsValid() {
			s.doubt("a route for other sources")
			return false
		}
		return true
	}
	return false
}

// meetsUnknown adds a route that is not understood. It has its say whatever its metric, which it may override.
func (s *search) meetsUnknown(first, end int32) bool {
	for place := first; place < end; place++ {
		if why := s.actionAt(place).Unknown; why != "" {
			s.add(Outcome{Kind: UnknownRoute, Route: place, Note: why})
			return true
		}
	}
	return false
}

func (s *search) applies(action *switchfile.Action) bool {
	if action.From.IsValid() && !Contains(action.From, s.packet.From) {
		return false
	}
	isAlive := func(hop switchfile.Hop) bool { return !hop.IsDead }
	return len(action.Hops) == 0 || slices.ContainsFunc(action.Hops, isAlive)
}

// takeEquals takes the later routes of a prefix that the files do not rank below the best.
// In IPv4 the first of two with one metric wins. In IPv6 that depends on the kernel and on the neighbours.
func (s *search) takeEquals(best, end int32) {
	winner := s.sw.Routes[best]
	for place := best + 1; place < end; place++ {
		rival := s.sw.Routes[place]
		action := s.actionAt(place)
		if !s.applies(action) || action.From != s.actionAt(best).From {
			continue
		}

		hasSameMetric := rival.Metric == winner.Metric
		areRanked := s.sw.RouteFiles[rival.File].IsKernel && s.sw.RouteFiles[winner.File].IsKernel
		switch {
		case rival.File != winner.File && (hasSameMetric || !areRanked):
			s.Doubt = "routes for one prefix in two files"
			s.take(place)
		case hasSameMetric && (s.family == ipv6 || !areRanked):
			s.Doubt = "two routes with one prefix and metric"
			s.take(place)
		}
	}
}

// take adds what a route does.
func (s *search) take(place int32) {
	r := s.sw.Routes[place]
	action := s.actionAt(place)
	if s.isMissingInChip(r, action) {
		s.add(Outcome{Kind: NotInChip, Route: place})
		return
	}
	if action.Type == switchfile.Throw {
		s.mayPass = true
		return
	}

	isTooShort := s.sw.Prefixes.All[r.Prefix].Bits() < s.suppressBelow
	switch {
	case isTooShort && !Discards(action.Type):
		s.mayPass = true
		return
	case isTooShort && s.family == ipv6:
		// IPv4 drops the packet before it asks whether the route is suppressed. IPv6 has done both.
		s.doubt("a suppressed route that drops packets")
		s.mayPass = true
	}
	s.add(Outcome{Kind: Routed, Route: place})
}

// isMissingInChip also goes by the marks of the other routes, since older kernels mark no failure.
func (s *search) isMissingInChip(r switchfile.Route, action *switchfile.Action) bool {
	if action.Chip != switchfile.Unmarked || len(s.chipTables) == 0 {
		return action.Chip == switchfile.NotInChip
	}
	return hasGateway(action) && s.chipTables[s.tableOf(r)]
}

// Discards reports whether routes of a type drop their packets.
func Discards(t switchfile.Type) bool {
	return t == switchfile.Blackhole || t == switchfile.Unreachable || t == switchfile.Prohibit
}
