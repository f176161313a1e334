package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/sim"
)

// Claim is a finding of the paper, tested on the saturation points under one traffic.
type Claim struct {
	Claim    string      `json:"claim"`
	Traffic  sim.Pattern `json:"traffic"`
	Seen     bool        `json:"seen"`
	Evidence string      `json:"evidence"`
}

// The paper's words, as figures.
const (
	high      = 0.85 // a saturation point that is high
	near      = 0.05 // two saturation points that are near each other
	wellBelow = 0.8  // as a share of another
	closeTo   = 0.9  // likewise
)

// saturations has the saturation point of each scheme under one traffic.
type saturations map[string]float64

func testClaims(standings []Standing) []Claim {
	nextRouter := saturations{}
	worst := saturations{}
	for _, s := range standings {
		nextRouter[s.Scheme] = s.NextRouter.Saturation
		worst[s.Scheme] = s.Worst.Saturation
	}
	return slices.Concat(
		[]Claim{uniformClaim(standings)},
		worstCaseClaims(sim.NextRouter, nextRouter),
		worstCaseClaims(worstTraffic, worst),
	)
}

func uniformClaim(standings []Standing) Claim {
	uniform := saturations{}
	lowest := "" // of all but Valiant
	for _, s := range standings {
		uniform[s.Scheme] = s.Uniform.Saturation
		if s.Scheme == valiant {
			continue
		}
		if lowest == "" || uniform[s.Scheme] < uniform[lowest] {
			lowest = s.Scheme
		}
	}
	return Claim{
		Claim:    "all but Valiant saturate high",
		Traffic:  uniformTraffic,
		Seen:     uniform[lowest] >= high && uniform[valiant] < high,
		Evidence: fmt.Sprintf("%s %.2f; lowest of the rest, %s %.2f", valiant, uniform[valiant], lowest, uniform[lowest]),
	}
}

func isNear(a, b float64) bool      { return math.Abs(a-b) <= near }
func isBetter(a, b float64) bool    { return a > b }
func isWellBelow(a, b float64) bool { return a <= wellBelow*b }
func comesClose(a, b float64) bool  { return a >= closeTo*b }

func worstCaseClaims(traffic sim.Pattern, saturation saturations) []Claim {
	compare := func(claim, a string, holds func(a, b float64) bool, b string) Claim {
		return Claim{
			Claim:    claim,
			Traffic:  traffic,
			Seen:     holds(saturation[a], saturation[b]),
			Evidence: fmt.Sprintf("%s %.2f, %s %.2f", a, saturation[a], b, saturation[b]),
		}
	}
	return []Claim{
		compare("RINR is near MIN", rinr, isNear, minimal),
		compare("bRINR is better than RINR", brinr, isBetter, rinr),
		compare("bRINR is well below Valiant", brinr, isWellBelow, valiant),
		compare("static OFC is close to UGAL on half the buffers", static, comesClose, ugal),
		compare("dynamic OFC is close to UGAL on half the buffers", dynamic, comesClose, ugal),
		compare("leased OFC is close to UGAL on half the buffers", leased, comesClose, ugal),
	}
}
