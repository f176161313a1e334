package ethernet

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func captureOfClos(t *testing.T, opt Options, edits ...edit) route.Routing {
	t.Helper()
	capture := readClos(t, opt, edits...)
	return capture.Captured(capture.Fabric)
}

func TestEachGapWithdrawsTheProof(t *testing.T) {
	for _, c := range gapCases {
		t.Run(c.name, func(t *testing.T) {
			wantProofWithoutGaps(t, captureOfClos(t, Options{}, c.given))

			changed := captureOfClos(t, Options{}, c.given, c.change)
			gaps := gapsIn(changed)
			want := gapWords[c.kind].missing + " (" + c.where + ")"
			if len(gaps) != 1 || gaps[0].Missing != want {
				t.Fatalf("got the gaps %q, want only %q", gaps, want)
			}
			// Packets are not followed past a gap, so a cycle that is found is a true one.
			if gap := gaps[0]; !gap.WithholdsProof() || gap.Loop {
				t.Errorf("Proof is %t and Loop is %t, want only Proof", gap.WithholdsProof(), gap.Loop)
			}
			wantVerdict(t, changed, verify.Undecided)
		})
	}
}

func TestEveryKindOfGapHasACase(t *testing.T) {
	for kind, words := range gapWords {
		isOfKind := func(c gapCase) bool { return c.kind == gapKind(kind) }
		saysIt := func(c verdictCase) bool { return strings.Contains(c.says, words.missing) }
		if !slices.ContainsFunc(gapCases, isOfKind) && !slices.ContainsFunc(allVerdictCases(), saysIt) {
			t.Errorf("there is no case in which %s", words.missing)
		}
	}
}

func TestNamingTheSubnetsSettlesWhereTheServersAre(t *testing.T) {
	opt := Options{Subnets: []netip.Prefix{netip.MustParsePrefix("172.16.0.0/23")}}
	for _, c := range serverGaps {
		t.Run(c.name, func(t *testing.T) {
			wantProofWithoutGaps(t, captureOfClos(t, opt, c.given, c.change))
		})
	}
}

func TestWhatNoTrafficMeetsIsNoGap(t *testing.T) {
	cases := []struct {
		name   string
		change edit
	}{
		{
			name:   "a next hop that is down is also dead",
			change: replace("leaf0/route.txt", "dev swp3 weight 1", "dev swp3 weight 1 dead linkdown"),
		},
		{
			name:   "the route to an unknown port has the worse metric",
			change: add("leaf0/route.txt", "172.16.1.0/24 via inet6 fe80::99 dev swp4 metric 500"),
		},
		{
			name:   "longer prefixes hide a route for one TOS",
			change: add("leaf0/route.txt", "default tos 0x10 via inet6 fe80::20 dev swp2"),
		},
		{
			name: "no switch sends through the one with the gap",
			change: together(
				replace("leaf0/route.txt", "\tnexthop via inet6 fe80::21 dev swp3 weight 1\n", ""),
				replace("spine1/route.txt", "172.16.1.0/24", "172.16.1.0/24 tos 0x10"),
			),
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wantProofWithoutGaps(t, captureOfClos(t, Options{}, c.change))
		})
	}
}
