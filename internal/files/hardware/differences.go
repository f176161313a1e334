package hardware

import (
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// Differences tells where l treats a packet otherwise than a routing on the same network does.
// If that has rows, all of them count, and otherwise only the packets that it can send.
func (l *Lookup) Differences(meant *route.Design, limit int) (first []string, count int, err error) {
	return l.differences(meant, limit, meant.HasRows)
}

func (l *Lookup) differences(meant *route.Design, limit int, everyInput bool) (first []string, count int, err error) {
	differ := func(what string) {
		count++
		if count <= limit {
			first = append(first, what)
		}
	}
	own := withLoans(route.DesignOf(l))
	var got []route.Hop
	senders, err := rules.EachDecision(withLoans(meant), everyInput, func(d rules.Decision) error {
		got = got[:0]
		if uint(d.Header.Tag) < uint(l.TagCount) && int(d.From.Lane) < l.LaneCount {
			got = own.Next(got, d.At, d.From, d.Header)
		}
		if !slices.Equal(d.Hops, got) && !sameWays(d.Hops, got, meant.Plan != nil, l.plan != nil) {
			differ(d.Describe(l.Network))
		}
		return nil
	})
	if err == nil && !l.hasSenders(senders) {
		differ("who sends with which tags, or whether a hash picks among hops")
	}
	if !routefile.SameLeases(l.plan, meant.Plan) {
		differ("the OFC plan")
	}
	return first, count, err
}

// sameWays compares two lists of lending. A mask keeps no order, but for the preferred way.
func sameWays(want, got []route.Hop, wantPlanned, gotPlanned bool) bool {
	alike := func(a, b []route.Hop) bool {
		return len(a) == len(b) && !slices.ContainsFunc(a, func(hop route.Hop) bool { return !slices.Contains(b, hop) })
	}
	ways, loans := splitLoans(want, wantPlanned)
	gotWays, gotLoans := splitLoans(got, gotPlanned)
	return alike(ways, gotWays) && alike(loans, gotLoans) && ways[0] == gotWays[0]
}

func (l *Lookup) hasSenders(t *rules.Table) bool {
	return t.Hashing == l.Hashing &&
		reflect.DeepEqual([]any{t.TagSets, t.Senders, t.Destinations}, []any{l.TagSets, l.Senders, l.Destinations})
}

// Equal reports whether two memories have the same words, which mean the same.
func (l *Lookup) Equal(other *Lookup) bool {
	return slices.Equal(l.limbs, other.limbs) && reflect.DeepEqual(l.shape, other.shape) && l.LaneCount == other.LaneCount &&
		l.hasSenders(other.Table) && routefile.SameLeases(l.plan, other.plan) && routefile.SameCables(l.Network, other.Network)
}
