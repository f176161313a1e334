package kerneltest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	rocePort   = 4791
	specialTOS = 0x10
)

// variant is what a packet has beyond its addresses.
type variant struct {
	tos, mark int
	protocol  string
	port      int
}

// vary adds a changed copy of each variant.
func (p *plan) vary(change func(*variant)) {
	for _, v := range p.variants {
		change(&v)
		if !slices.Contains(p.variants, v) {
			p.variants = append(p.variants, v)
		}
	}
}

func (p *plan) byTOS() string {
	p.vary(func(v *variant) { v.tos = specialTOS })
	return fmt.Sprintf("tos %#x", specialTOS)
}

// rareCondition is one that a capture cannot settle, or that no forwarded packet meets.
func (s site) rareCondition() string {
	switch s.random.IntN(6) {
	case 0:
		return s.byTOS()
	case 1:
		s.vary(func(v *variant) { v.mark = 1 })
		return "fwmark 1"
	case 2:
		s.vary(func(v *variant) { v.protocol = "tcp" })
		return "ipproto udp"
	case 3:
		s.vary(func(v *variant) { v.port = rocePort + 1 })
		return fmt.Sprint("dport ", rocePort)
	}
	return "oif " + pick(s.plan, s.devs(s.node)...)
}

func (s site) conditions() string {
	var words []string
	if s.oneIn(6) {
		words = append(words, "not")
	}
	if s.oneIn(2) {
		words = append(words, fmt.Sprint("from ", s.source()))
	}
	if s.oneIn(2) {
		words = append(words, fmt.Sprint("to ", s.destination()))
	}
	if s.oneIn(3) {
		words = append(words, "iif "+pick(s.plan, append(s.devs(s.node), pick(s.plan, "lo", "absent"))...))
	}
	if s.oneIn(4) {
		words = append(words, s.rareCondition())
	}
	return strings.Join(words, " ")
}

func (s site) rule(format string, args ...any) {
	f := s.subnet.family
	s.node.rules[f] = append(s.node.rules[f], "rule "+fmt.Sprintf(format, args...))
}

func (s site) priority() int { return pick(s.plan, 100, 200, 200, 300, 400, 400, 40000) }

func (s site) suppression() string {
	if !s.oneIn(3) {
		return ""
	}
	return fmt.Sprint("suppress_prefixlength ", s.destination().Bits())
}

// showsRules must hold for any rule that leaves no trace in the routes, since nothing else could tell of it.
func (s site) showsRules() bool { return slices.Contains(s.form.rules, s.subnet.family) }

// addPolicy adds a table, and a rule that leads to it.
func (s site) addPolicy() {
	table := pick(s.plan, "100", "100", "1000")
	for range pick(s.plan, 1, 1, 2, 3) {
		s.addRoute(s.destination(), table)
	}
	s.rule("add pref %d %s lookup %s %s", s.priority(), s.conditions(), table, s.suppression())
}

func (s site) addRule() {
	if !s.showsRules() {
		return
	}
	action := pick(s.plan, "blackhole", "unreachable", "prohibit", "nop")
	if s.oneIn(2) {
		action = "lookup " + pick(s.plan, "main", "main", "default", "local", "100", "7") + " " + s.suppression()
	}
	s.rule("add pref %d %s %s", s.priority(), s.conditions(), action)
}

// addJump may lead to no rule.
func (s site) addJump() {
	if !s.showsRules() {
		return
	}
	s.rule("add pref %d %s goto %d", pick(s.plan, 50, 100, 200), s.conditions(), pick(s.plan, 300, 400, 32766, 32767))
	s.addPolicy()
}

func (s site) changeInitialRules() {
	if s.oneIn(2) {
		// This leaves no trace, but parts the local table from the main one.
		s.rule("add pref 1 nop")
		s.rule("delete pref 1")
	}
	// An empty list could not be told from one that was not captured.
	if !s.showsRules() || s.node.hasLostRule {
		return
	}
	s.node.hasLostRule = true

	switch s.random.IntN(5) {
	case 0:
		s.rule("add pref %d lookup local", pick(s.plan, 250, 32765, 50000))
		s.rule("delete pref 0")
	case 1:
		s.rule("add pref %d lookup main", pick(s.plan, 150, 350, 45000))
		s.rule("delete pref 32766")
	case 2:
		s.rule("delete pref %d", pick(s.plan, 0, 32766))
	case 3:
		s.changeLastRule()
	}
}

// changeLastRule makes the list of one family look like that of the other. With both, no file could tell them apart.
func (s site) changeLastRule() {
	switch isEven := s.node.number%2 == 0; {
	case isEven && s.subnet.family == ipv4:
		s.rule("delete pref 32767")
	case !isEven && s.subnet.family == ipv6:
		s.rule("add pref 32767 lookup default")
	}
}
