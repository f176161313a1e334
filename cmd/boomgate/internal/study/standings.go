package study

import (
	"slices"

	"github.com/boomgate/boomgate/internal/enum"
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

// worstCaseCurve is a scheme's curve under next-router or worst traffic.
// A scheme without a table was not run under the second, which for it is the same as the first.
func (m measured) worstCaseCurve(traffic sim.Pattern, scheme string) sweep.Curve {
	var nextRouter sweep.Curve
	for _, c := range m.worstCase {
		if schemeOf(c) != scheme {
			continue
		}
		if c.Traffic == string(traffic) {
			return c
		}
		nextRouter = c
	}
	nextRouter.Traffic = string(traffic)
	return nextRouter
}

func (m measured) standings() []Standing {
	var standings []Standing
	for _, c := range m.uniform {
		scheme := schemeOf(c)
		standings = append(standings, Standing{
			Scheme:     scheme,
			Buffer:     c.Buffer * lanesOf(c.Routing),
			Uniform:    limitOf(c),
			NextRouter: limitOf(m.worstCaseCurve(sim.NextRouter, scheme)),
			Worst:      limitOf(m.worstCaseCurve(worstTraffic, scheme)),
		})
	}
	return standings
}

// Completion is the cycles that an application takes under each scheme.
type Completion struct {
	Application string             `json:"application"`
	Cycles      map[string]float64 `json:"cycles"`
}

// ComparedInApplications are the schemes that the summary sets beside each other. The first is the baseline.
var ComparedInApplications = []string{ugal, twoLane, string(enum.TERA), dynamic, leased}

func (m measured) completions() []Completion {
	var all []Completion
	for _, c := range m.applications {
		i := slices.IndexFunc(all, func(other Completion) bool { return other.Application == c.Traffic })
		if i < 0 {
			i = len(all)
			all = append(all, Completion{Application: c.Traffic, Cycles: map[string]float64{}})
		}
		all[i].Cycles[schemeOf(c)] = c.Points[0].Completion
	}
	return all
}
