package fib

import (
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// search is a lookup in one table.
type search struct {
	*lookup
	suppressBelow int
	// mayPass says that the table may leave the packet to the next rule.
	mayPass bool
}

// inTable adds what a table may do with the packet, and reports whether it may leave it to the next rule.
func (l *lookup) inTable(table switchfile.Table, suppressBelow int) (mayPass bool) {
	s := search{lookup: l, suppressBelow: suppressBelow}
	s.run(table)
	return s.mayPass
}

// run gives the length of the shortest prefix that has a say, or -1 if the search may find none.
func (s *search) run(table switchfile.Table) (length int) {
	for _, prefix := range s.packet.To.Around {
		first, end := s.routesAt(prefix, table)
		if first < end && s.endsAmong(first, end) {
			return s.sw.Prefixes.All[prefix].Bits()
		}
	}
	s.mayPass = true
	return -1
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
		if s.family == ipv6 && s.followsDeadRoute(place, first) {
			s.takeLater(place, end)
		}
		return !s.mayBeMissed(place, first)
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
		if !s.areRivals(best, place) {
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

func (s *search) areRivals(best, other int32) bool {
	return s.applies(s.actionAt(other)) && s.actionAt(other).From == s.actionAt(best).From
}

// followsDeadRoute reports whether the best live route has a higher metric than another for the same sources.
func (s *search) followsDeadRoute(best, first int32) bool {
	for place := first; place < best; place++ {
		if s.actionAt(place).From == s.actionAt(best).From && s.sw.Routes[place].Metric < s.sw.Routes[best].Metric {
			return true
		}
	}
	return false
}

// takeLater allows for IPv6, once its lowest metric is dead, ranking the rest by preference before their metrics.
// The preference is not among a route's traits.
func (s *search) takeLater(best, end int32) {
	for place := best + 1; place < end; place++ {
		if s.areRivals(best, place) {
			s.Doubt = "several routes behind a dead one"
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
