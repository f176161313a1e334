package sim

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
)

func TestBadConfigsAreRefused(t *testing.T) {
	table := schemeTable(t, enum.RINR, 4)
	planned := withPlan(t, table, Config{Buffer: 128, Packet: 1, LinkLatency: 10})
	for want, edit := range map[string]func(*Config){
		"exactly one":        func(c *Config) { c.Routing = table },
		"unknown scheme":     func(c *Config) { c.Scheme = "ecmp" },
		"2 to 2048 routers":  func(c *Config) { c.Routers = 1 << 30 },
		"terminals, not 0":   func(c *Config) { c.Terminals = 0 },
		"from 0 to 1, not 2": func(c *Config) { c.Load = 2 },
		"flits of a packet":  func(c *Config) { c.Classes = []Class{{}} },
		"link latency":       func(c *Config) { c.LinkLatency = 0 },
		"for 4 routers": func(c *Config) {
			c.Scheme = ""
			c.Routing = table
			c.Routers = 5
		},
		"whole packet":  func(c *Config) { c.FlowControl, c.Packet = route.CutThrough, 65 },
		"no such table": func(c *Config) { c.OFC = Static },
		"needs a plan": func(c *Config) {
			c.Scheme = ""
			c.Routing = table
			c.OFC = Static
		},
		"needs cut-through": func(c *Config) {
			c.Scheme = ""
			c.Routing = planned
			c.OFC = Dynamic
			c.FlowControl = route.Wormhole
		},
		"too small for the": func(c *Config) {
			c.Scheme = ""
			c.Routing = planned
			c.OFC = Dynamic
		},
		"unknown traffic": func(c *Config) { c.Traffic = "hurricane" },
		"power of two":    func(c *Config) { c.Traffic, c.Terminals = bitReversal, 3 },
		"square number":   func(c *Config) { c.Traffic, c.Terminals = transpose, 3 },
		"hot spot is":     func(c *Config) { c.Traffic = "hotspot:0.5:16" },
		"no terminal 16":  func(c *Config) { c.Matrix = &Matrix{Flows: []Flow{{0, 16, 1}}} },
	} {
		c := meshConfig(enum.UGAL, 4)
		edit(&c)
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
