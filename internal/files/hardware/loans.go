package hardware

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// ErrPlan refuses reserved credits for anything but one full mesh.
var ErrPlan = fmt.Errorf("memh, sv and c hold a static OFC plan only for one full mesh; for a larger network use %s, or write json", option.RouteLeased)

// checkPlan takes leases, which are the same few numbers at every router.
func checkPlan(plan *route.Plan) error {
	if plan == nil {
		return nil
	}
	if !plan.Leased() || len(plan.Buffers) > 0 {
		return ErrPlan
	}
	return plan.CheckLeases()
}

// Plan is the OFC plan, or nil.
func (l *Lookup) Plan() *route.Plan { return l.plan }

// Describe implements route.Described.
func (l *Lookup) Describe() route.Traits {
	traits := l.Table.Describe()
	traits.Plan = l.plan
	traits.Opened = l.opened
	return traits
}

// opened is [route.Traits.Opened]. Wherever the second router may send a packet that has a loan, that is a detour.
func (l *Lookup) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	word := l.entryFor(at, from, h)
	if l.plan == nil || word == nil {
		return buf
	}
	for _, out := range l.appendMask(nil, word, l.loanBit()) {
		first := l.Hops(nil, at, h.Dest, []rules.Output{out})
		if first == nil || first[0].Channel == fabric.NoChannel {
			continue // no router is there to lend
		}
		for _, second := range l.Next(nil, first[0].Router(l.Network), first[0], h) {
			if second.Channel != fabric.NoChannel {
				buf = append(buf, [2]route.Hop{first[0], second})
			}
		}
	}
	return buf
}

// lending lists, after a routing's hops, the preferred one again and then the first hops of its illegal detours.
// That lets one survey follow both.
type lending struct{ *route.Design }

func (r lending) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	hops := r.Routing.Next(buf, at, from, h)
	if r.Plan == nil || len(hops) == len(buf) {
		return hops
	}
	hops = append(hops, hops[len(buf)])
	for _, detour := range r.Opened(nil, at, from, h) {
		// The second router knows nothing of the loan, so its table must lead to the buffer that was lent.
		if slices.Equal(r.Routing.Next(nil, detour[0].Router(r.Fabric()), detour[0], h), detour[1:]) {
			hops = append(hops, detour[0])
		}
	}
	return hops
}

// withLoans is the design whose Next is that of lending.
func withLoans(d *route.Design) *route.Design { return d.WithRouting(lending{d}) }

// splitLoans parts a list of lending.
func splitLoans[T comparable](list []T, planned bool) (ways, loans []T) {
	if !planned || len(list) == 0 {
		return list, nil
	}
	again := 1 + slices.Index(list[1:], list[0])
	return list[:again], list[again+1:]
}
