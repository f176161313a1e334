package study

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// saturationsAt are one scheme's saturation points. Without a table, it is not run under worst traffic.
type saturationsAt struct {
	routing                    string
	ofc                        sim.OFC
	uniform, nextRouter, worst float64
}

// paperLike are results under which every claim holds.
var paperLike = map[string]saturationsAt{
	minimal: {routing: minimal, uniform: 0.95, nextRouter: 0.03},
	valiant: {routing: valiant, uniform: 0.5, nextRouter: 0.5},
	ugal:    {routing: ugal, uniform: 0.95, nextRouter: 0.48},
	rinr:    {routing: rinr, uniform: 0.95, nextRouter: 0.04, worst: 0.04},
	brinr:   {routing: brinr, uniform: 0.95, nextRouter: 0.2, worst: 0.2},
	static:  {routing: brinr, ofc: sim.Static, uniform: 0.95, nextRouter: 0.45, worst: 0.45},
	dynamic: {routing: brinr, ofc: sim.Dynamic, uniform: 0.95, nextRouter: 0.47, worst: 0.47},
	leased:  {routing: brinr, ofc: sim.Leased, uniform: 0.95, nextRouter: 0.49, worst: 0.49},
}

func (s saturationsAt) curve(traffic sim.Pattern, saturation float64) sweep.Curve {
	return sweep.Curve{
		Setting:    sweep.Setting{Routing: s.routing, OFC: cmp.Or(s.ofc, sim.Off), Traffic: string(traffic), Buffer: 128},
		Saturation: &sweep.Saturation{Load: saturation},
	}
}

func curvesOf(results map[string]saturationsAt) measured {
	var m measured
	for _, scheme := range slices.Sorted(maps.Keys(results)) {
		s := results[scheme]
		m.uniform = append(m.uniform, s.curve(uniformTraffic, s.uniform))
		m.worstCase = append(m.worstCase, s.curve(sim.NextRouter, s.nextRouter))
		if s.worst > 0 {
			m.worstCase = append(m.worstCase, s.curve(worstTraffic, s.worst))
		}
	}
	return m
}

// refuted lists the claims that do not hold, each with its traffic.
func refuted(results map[string]saturationsAt) []string {
	var claims []string
	for _, c := range testClaims(curvesOf(results).standings()) {
		if !c.Seen {
			claims = append(claims, string(c.Traffic)+": "+c.Claim)
		}
	}
	return claims
}

func TestThePapersFiguresBearOutEveryClaim(t *testing.T) {
	if claims := refuted(paperLike); claims != nil {
		t.Errorf("refuted: %q", claims)
	}
}

func TestEachClaimCanFailAlone(t *testing.T) {
	const closeToUGAL = " OFC is close to UGAL on half the buffers"
	type change struct {
		scheme     string
		saturation float64
		claim      string
	}
	uniformChanges := []change{
		{scheme: dynamic, saturation: 0.8, claim: "all but Valiant saturate high"},
		{scheme: valiant, saturation: 0.9, claim: "all but Valiant saturate high"},
	}
	worstCaseChanges := []change{
		{scheme: rinr, saturation: 0.15, claim: "RINR is near MIN"},
		{scheme: brinr, saturation: 0.04, claim: "bRINR is better than RINR"},
		{scheme: brinr, saturation: 0.45, claim: "bRINR is well below Valiant"},
		{scheme: static, saturation: 0.4, claim: "static" + closeToUGAL},
		{scheme: dynamic, saturation: 0.4, claim: "dynamic" + closeToUGAL},
		{scheme: leased, saturation: 0.4, claim: "leased" + closeToUGAL},
	}

	tested := map[string]bool{}
	try := func(traffic sim.Pattern, c change, set func(*saturationsAt)) {
		results := maps.Clone(paperLike)
		changed := results[c.scheme]
		set(&changed)
		results[c.scheme] = changed

		want := string(traffic) + ": " + c.claim
		tested[want] = true
		if got := refuted(results); !slices.Equal(got, []string{want}) {
			t.Errorf("%s at %v refutes %q, want only %q", c.scheme, c.saturation, got, want)
		}
	}
	for _, c := range uniformChanges {
		try(uniformTraffic, c, func(s *saturationsAt) { s.uniform = c.saturation })
	}
	for _, c := range worstCaseChanges {
		try(sim.NextRouter, c, func(s *saturationsAt) { s.nextRouter = c.saturation })
		try(worstTraffic, c, func(s *saturationsAt) { s.worst = c.saturation })
	}

	if all := testClaims(curvesOf(paperLike).standings()); len(tested) != len(all) {
		t.Errorf("only %d of %d claims were made to fail", len(tested), len(all))
	}
}

func TestStandingsCountEveryLanesBuffer(t *testing.T) {
	standings := curvesOf(map[string]saturationsAt{ugal: paperLike[ugal]}).standings()
	want := Standing{
		Scheme:     ugal,
		Buffer:     256,
		Uniform:    Limit{Saturation: 0.95},
		NextRouter: Limit{Saturation: 0.48},
		Worst:      Limit{Saturation: 0.48},
	}
	if !slices.Equal(standings, []Standing{want}) {
		t.Errorf("got %+v, want %+v", standings, want)
	}
}
