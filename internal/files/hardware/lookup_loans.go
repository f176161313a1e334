package hardware

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// Under a leased OFC plan, an entry of a Lookup has two sets of outputs. Its ways are those of the routing.
// Its loans are the first hops of illegal detours, which a packet takes only with credits that the next router lends.

// ErrPlan refuses reserved credits for anything but one full mesh.
var ErrPlan = fmt.Errorf("memh, sv and c hold a static OFC plan only for one full mesh; "+
	"for a larger network use %s, or write json", option.RouteLeased)

// checkLookupPlan takes no plan, or one of leases, which are the same few numbers at every router.
func checkLookupPlan(plan *route.Plan) error {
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
	if l.plan != nil {
		traits.Opened = l.opened
	}
	return traits
}

// opened is [route.Traits.Opened]. Wherever the second router may send a packet that has a loan, that is a detour.
func (l *Lookup) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	entry := l.entryFor(at, from, h)
	if l.plan == nil || entry == nil {
		return buf
	}
	for _, loan := range l.appendMasked(nil, entry, l.loansStart()) {
		hops := l.Hops(nil, at, h.Dest, []rules.Output{loan})
		if hops == nil || hops[0].Channel == fabric.NoChannel {
			continue // no router is there to lend
		}
		first := hops[0]
		for _, second := range l.Next(nil, first.Router(l.Network), first, h) {
			if second.Channel != fabric.NoChannel {
				buf = append(buf, [2]route.Hop{first, second})
			}
		}
	}
	return buf
}

// withLoans is a design whose Next lists the loans too, so that one walk of the packets follows both ways and loans.
// The ways come first. The preferred one is then repeated as a separator, at which splitLoans parts the list.
func withLoans(design *route.Design) *route.Design {
	return design.WithRouting(loanLister{Design: design})
}

type loanLister struct{ *route.Design }

func (r loanLister) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	hops := r.Routing.Next(buf, at, from, h)
	if r.Plan == nil || len(hops) == len(buf) {
		return hops
	}

	preferred := hops[len(buf)]
	hops = append(hops, preferred)
	for _, detour := range r.Opened(nil, at, from, h) {
		// The second router knows nothing of the loan, so its entry must lead to the buffer that was lent.
		first := detour[0]
		onward := r.Routing.Next(nil, first.Router(r.Fabric()), first, h)
		if slices.Equal(onward, detour[1:]) {
			hops = append(hops, first)
		}
	}
	return hops
}

// splitLoans parts the hops or outputs that a design from withLoans has listed.
func splitLoans[T comparable](list []T, hasPlan bool) (ways, loans []T) {
	if !hasPlan || len(list) == 0 {
		return list, nil
	}
	separator := 1 + slices.Index(list[1:], list[0])
	return list[:separator], list[separator+1:]
}
