package study

import (
	"maps"
	"slices"
	"testing"
)

func TestEachClaimCanFail(t *testing.T) {
	paper := map[string][2]float64{
		minimal: {0.95, 0.03}, valiant: {0.5, 0.5}, ugal: {0.95, 0.48}, rinr: {0.95, 0.04},
		brinr: {0.95, 0.2}, static: {0.95, 0.45}, dynamic: {0.95, 0.47}, leased: {0.95, 0.49},
	}
	for _, c := range []struct {
		scheme     string
		saturation [2]float64
		fails      string
	}{
		{minimal, paper[minimal], ""},
		{dynamic, [2]float64{0.8, 0.47}, "all but Valiant saturate high"},
		{valiant, [2]float64{0.9, 0.5}, "all but Valiant saturate high"},
		{rinr, [2]float64{0.95, 0.15}, "RINR is near MIN"},
		{brinr, [2]float64{0.95, 0.04}, "bRINR is better than RINR"},
		{brinr, [2]float64{0.95, 0.45}, "bRINR is well below Valiant"},
		{static, [2]float64{0.95, 0.4}, "static OFC is close to UGAL on half the buffers"},
		{dynamic, [2]float64{0.95, 0.4}, "dynamic OFC is close to UGAL on half the buffers"},
		{leased, [2]float64{0.95, 0.4}, "leased OFC is close to UGAL on half the buffers"},
	} {
		results := maps.Clone(paper)
		results[c.scheme] = c.saturation
		var standings []Standing
		for _, scheme := range slices.Sorted(maps.Keys(results)) {
			uniform := Limit{Saturation: results[scheme][0]}
			worst := Limit{Saturation: results[scheme][1]}
			standings = append(standings, Standing{Scheme: scheme, Uniform: uniform, NextRouter: worst, Worst: worst})
		}
		for _, claim := range testClaims(standings) {
			if claim.Seen == (claim.Claim == c.fails) {
				t.Errorf("with %s at %v: %+v", c.scheme, c.saturation, claim)
			}
		}
	}
}
