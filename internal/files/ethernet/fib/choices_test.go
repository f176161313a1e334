package fib_test

import (
	"net/netip"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// A random switch is made of few names, so that its parts meet.
var (
	nested = [][]netip.Prefix{
		parsePrefixes("0.0.0.0/0", "10.0.0.0/8", "10.0.0.0/16", "10.0.0.0/24", "10.0.1.0/24"),
		parsePrefixes("::/0", "fd00::/16", "fd00::/48", "fd00::/64", "fd00:0:0:1::/64"),
	}
	devs   = []string{"a", "b", "red", fib.Own}
	tables = []string{"main", "main", "local", "default", "7", "10"}
)

func parsePrefixes(texts ...string) []netip.Prefix {
	var all []netip.Prefix
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// choices makes a switch out of a fuzzer's bytes. Once they run out, each choice is the first.
type choices []byte

func (c *choices) below(n int) int {
	if len(*c) == 0 {
		return 0
	}
	choice := int((*c)[0]) % n
	*c = (*c)[1:]
	return choice
}

func oneOf[T any](c *choices, all ...T) T { return all[c.below(len(all))] }

// seldom mostly gives the zero value.
func seldom[T any](c *choices, all ...T) (value T) {
	if c.below(5) == 4 {
		value = oneOf(c, all...)
	}
	return value
}

// newSwitch shows each rule with a further condition to settle.
func (c *choices) newSwitch(settle func(*switchfile.Rule)) *switchfile.Switch {
	sw := switchfile.New("leaf0", &switchfile.Prefixes{})
	for range c.below(4) {
		sw.RuleLists = append(sw.RuleLists, c.rules(len(sw.RuleLists), settle))
	}
	if c.below(3) == 2 {
		sw.Links["red"] = switchfile.Link{Kind: switchfile.VRF, Table: seldom(c, tables...)}
		sw.Links["a"] = switchfile.Link{Master: oneOf(c, devs...)}
	}
	for number := range uint32(c.below(4)) {
		members := seldom(c, []uint32{1, 2})
		sw.Objects[number+1] = switchfile.Object{Hop: c.hop(), IsBlackhole: seldom(c, true), Members: members}
	}
	for range 1 + c.below(2) {
		w := sw.StartRoutes(switchfile.RouteFile{IsKernel: !seldom(c, true)})
		for range c.below(16) {
			if err := w.Add(c.route(w)); err != nil {
				panic(err)
			}
		}
	}
	return sw
}

func (c *choices) hop() switchfile.Hop {
	gateway := oneOf(c, netip.MustParseAddr("fe80::1"), netip.Addr{})
	return switchfile.Hop{Dev: oneOf(c, devs...), Gateway: gateway, IsDead: seldom(c, true)}
}

func (c *choices) route(w *switchfile.RouteWriter) *switchfile.Entry {
	prefixes := oneOf(c, nested...)
	e := &switchfile.Entry{Prefix: oneOf(c, prefixes...), Table: oneOf(c, tables...), Metric: uint32(c.below(3))}
	e.Type = oneOf(c, switchfile.Unicast, switchfile.Unicast, switchfile.Throw, switchfile.Blackhole, switchfile.Local)
	e.Protocol = seldom(c, "kernel")
	e.From = seldom(c, prefixes...)
	e.HasTOS = seldom(c, true)
	e.Chip = seldom(c, switchfile.InChip, switchfile.NotInChip)
	e.Unknown = seldom(c, "", "", "is odd")
	e.Object = seldom[uint32](c, 1, 2, 3)
	if e.Object == 0 {
		for range 1 + c.below(2) {
			e.Hops = append(e.Hops, w.Number(c.hop()))
		}
	}
	return e
}

// rules begins with one that keeps the list from being like another, or like an initial one, however it is settled.
func (c *choices) rules(number int, settle func(*switchfile.Rule)) switchfile.RuleList {
	prefixes := oneOf(c, nested...)
	list := switchfile.RuleList{{Action: switchfile.Nop, Target: uint32(number)}}
	for priority := range uint32(c.below(7)) {
		r := switchfile.Rule{
			Priority: priority, From: seldom(c, prefixes...), To: seldom(c, prefixes...),
			In: seldom(c, devs...), Out: seldom(c, devs...), ForVRF: seldom(c, true), IsInverted: seldom(c, true),
			Action: seldom(c, switchfile.Goto, switchfile.Nop, switchfile.Drop), Target: uint32(c.below(8)),
			Table: oneOf(c, tables...), SuppressBelow: seldom(c, 1, 17, 65), Unknown: seldom(c, "", "", "is odd"),
		}
		if c.below(3) == 2 {
			r.OtherCondition = "fwmark"
			settle(&r)
		}
		list = append(list, r)
	}
	return list
}
