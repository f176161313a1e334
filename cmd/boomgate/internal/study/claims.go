package study

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// measured is the curves of all experiments at one size.
type measured struct{ uniform, worstCase, packets, buffers, applications []sweep.Curve }

// Standing is one scheme's limits under each traffic.
type Standing struct {
	Scheme     string `json:"scheme"`
	Buffer     int    `json:"total_buffer"` // flits behind a channel, over all lanes
	Uniform    Limit  `json:"uniform"`
	NextRouter Limit  `json:"next_router"`
	Worst      Limit  `json:"worst"`
}

// Limit is where a scheme saturates, and what it delivers at load 1.
type Limit struct {
	Saturation  float64 `json:"saturation"`
	Accepted    float64 `json:"accepted"`
	AcceptedMin float64 `json:"accepted_min"`
}

func limitOf(c sweep.Curve) Limit {
	full, _ := c.At(1)
	return Limit{Saturation: c.Saturation.Load, Accepted: full.Accepted, AcceptedMin: full.AcceptedMin}
}

// under is the scheme's curve under a traffic. One without a table has no worst but next-router.
func (m measured) under(traffic sim.Pattern, scheme string) sweep.Curve {
	at := slices.IndexFunc(m.worstCase, func(c sweep.Curve) bool { return c.Traffic == string(traffic) && schemeOf(c.Setting) == scheme })
	if at < 0 {
		c := m.under(sim.NextRouter, scheme)
		c.Traffic = string(traffic)
		return c
	}
	return m.worstCase[at]
}

func (m measured) standings() (standings []Standing) {
	for _, c := range m.uniform {
		scheme := schemeOf(c.Setting)
		standings = append(standings, Standing{
			Scheme:     scheme,
			Buffer:     c.Buffer * lanesOf(c.Routing),
			Uniform:    limitOf(c),
			NextRouter: limitOf(m.under(sim.NextRouter, scheme)),
			Worst:      limitOf(m.under(sim.Worst, scheme)),
		})
	}
	return standings
}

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

func testClaims(standings []Standing) []Claim {
	uniform := map[string]float64{}
	nextRouter := map[string]float64{}
	worst := map[string]float64{}
	lowest := ""
	for _, s := range standings {
		uniform[s.Scheme] = s.Uniform.Saturation
		nextRouter[s.Scheme] = s.NextRouter.Saturation
		worst[s.Scheme] = s.Worst.Saturation
		if s.Scheme != valiant && (lowest == "" || uniform[s.Scheme] < uniform[lowest]) {
			lowest = s.Scheme
		}
	}
	claims := []Claim{{
		Claim:    "all but Valiant saturate high",
		Traffic:  sim.Uniform,
		Seen:     uniform[lowest] >= high && uniform[valiant] < high,
		Evidence: fmt.Sprintf("%s %.2f; lowest of the rest, %s %.2f", valiant, uniform[valiant], lowest, uniform[lowest]),
	}}
	return slices.Concat(claims, worstCaseClaims(sim.NextRouter, nextRouter), worstCaseClaims(sim.Worst, worst))
}

func worstCaseClaims(traffic sim.Pattern, saturation map[string]float64) []Claim {
	compare := func(claim, a, b string, seen func(a, b float64) bool) Claim {
		return Claim{
			Claim:    claim,
			Traffic:  traffic,
			Seen:     seen(saturation[a], saturation[b]),
			Evidence: fmt.Sprintf("%s %.2f, %s %.2f", a, saturation[a], b, saturation[b]),
		}
	}
	comesClose := func(a, b float64) bool { return a >= closeTo*b }
	return []Claim{
		compare("RINR is near MIN", rinr, minimal, func(a, b float64) bool { return max(a-b, b-a) <= near }),
		compare("bRINR is better than RINR", brinr, rinr, func(a, b float64) bool { return a > b }),
		compare("bRINR is well below Valiant", brinr, valiant, func(a, b float64) bool { return a <= wellBelow*b }),
		compare("static OFC is close to UGAL on half the buffers", static, ugal, comesClose),
		compare("dynamic OFC is close to UGAL on half the buffers", dynamic, ugal, comesClose),
		compare("leased OFC is close to UGAL on half the buffers", leased, ugal, comesClose),
	}
}

// Completion is the cycles that an application takes under each scheme.
type Completion struct {
	Application string             `json:"application"`
	Cycles      map[string]float64 `json:"cycles"`
}

// ComparedInApplications are the schemes that the summary sets beside each other, the yardstick first.
var ComparedInApplications = []string{ugal, twoLane, string(sim.TERA), dynamic, leased}

func (m measured) completions() (all []Completion) {
	for _, c := range m.applications {
		i := slices.IndexFunc(all, func(other Completion) bool { return other.Application == c.Traffic })
		if i < 0 {
			i = len(all)
			all = append(all, Completion{Application: c.Traffic, Cycles: map[string]float64{}})
		}
		all[i].Cycles[schemeOf(c.Setting)] = c.Points[0].Completion
	}
	return all
}
