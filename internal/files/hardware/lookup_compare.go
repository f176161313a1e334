package hardware

import (
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// Differences counts where l treats a packet otherwise than a design on the same network does, and lists up to limit
// of those. If the design has rows, all of them count, and otherwise only the packets that it can send.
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
		hasInput := l.hasTag(d.Header.Tag) && int(d.From.Lane) < l.LaneCount
		if hasInput {
			got = own.Next(got, d.At, d.From, d.Header)
		}
		if !slices.Equal(d.Hops, got) && !sameOutputs(d.Hops, got, meant.Plan != nil, l.plan != nil) {
			differ(d.Describe(l.Network))
		}
		return nil
	})

	if err == nil && !l.sameSenders(senders) {
		differ("who sends with which tags, or whether a hash picks among hops")
	}
	if !routefile.SameLeases(l.plan, meant.Plan) {
		differ("the OFC plan")
	}
	return first, count, err
}

func (l *Lookup) hasTag(tag int32) bool { return tag >= 0 && int(tag) < l.TagCount }

// sameOutputs compares two lists from withLoans. A mask keeps no order, so only the preferred way must be in its place.
func sameOutputs(want, got []route.Hop, wantHasPlan, gotHasPlan bool) bool {
	wantWays, wantLoans := splitLoans(want, wantHasPlan)
	gotWays, gotLoans := splitLoans(got, gotHasPlan)
	return sameHops(wantWays, gotWays) && sameHops(wantLoans, gotLoans) && wantWays[0] == gotWays[0]
}

// sameHops compares two sets.
func sameHops(a, b []route.Hop) bool {
	isMissing := func(hop route.Hop) bool { return !slices.Contains(b, hop) }
	return len(a) == len(b) && !slices.ContainsFunc(a, isMissing)
}

func (l *Lookup) sameSenders(t *rules.Table) bool {
	return t.Hashing == l.Hashing &&
		reflect.DeepEqual(t.TagSets, l.TagSets) &&
		reflect.DeepEqual(t.Senders, l.Senders) &&
		reflect.DeepEqual(t.Destinations, l.Destinations)
}

// Equal reports whether two lookups have the same words, which mean the same.
func (l *Lookup) Equal(other *Lookup) bool {
	sameWords := slices.Equal(l.limbs, other.limbs) && reflect.DeepEqual(l.shape, other.shape)
	sameNetwork := l.LaneCount == other.LaneCount && routefile.SameCables(l.Network, other.Network)
	return sameWords && sameNetwork && l.sameSenders(other.Table) && routefile.SameLeases(l.plan, other.plan)
}
