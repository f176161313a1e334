package kerneltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// probe is a packet as it comes to a switch.
type probe struct {
	from, to region
	in       string
	variant
}

func (p probe) command(option string, flow int) string {
	return fmt.Sprintf("route get %s %v from %v iif %s tos %#x mark %d ipproto %s dport %d sport %d",
		option, p.to.sample, p.from.sample, p.in, p.tos, p.mark, p.protocol, p.port, 49152+flow)
}

// reply is what the kernel does with a probe.
type reply struct {
	// refusal is the error, if it drops the packet. Nothing else is then set.
	refusal string

	kind   string // the type of the route
	prefix netip.Prefix
	metric uint32
	// hops are all that some flow takes, in order.
	hops       []hop
	flowsToTry int
}

func (r *reply) String() string {
	return cmp.Or(r.refusal, fmt.Sprintf("%s %v metric %d %v", r.kind, r.prefix, r.metric, r.hops))
}

type hop struct{ dev, gateway string }

func compareHops(a, b hop) int {
	return cmp.Or(cmp.Compare(a.dev, b.dev), cmp.Compare(a.gateway, b.gateway))
}

func sortedHops(hops []hop) []hop {
	slices.SortFunc(hops, compareHops)
	return slices.Compact(hops)
}

// printedRoute is read here, and not by the readers under test.
type printedRoute struct {
	Type, Dst, Dev, Gateway string
	Via                     struct{ Host string }
	Metric                  uint32
}

// How many flows are tried on a route. A hop with a seventh of them is missed once in 10¹⁰ routes.
const (
	flowsOnManyHops = 150
	flowsOnOneHop   = 4
)

// oracle has the replies of each switch.
type oracle []map[probe]*reply

func (l *lab) askKernel() oracle {
	var replies oracle
	for _, n := range l.nodes {
		replies = append(replies, l.askSwitch(n, l.probesOf(n)))
	}
	return replies
}

func (p *plan) probesOf(n *node) []probe {
	var probes []probe
	for _, f := range p.families {
		senders, regions := p.senders(f), p.regions(f)
		for _, in := range p.devs(n) {
			if c := n.cableAt(in); c != nil && c.isCut {
				continue
			}
			for _, from := range senders {
				for _, to := range regions {
					for _, v := range p.variants {
						probes = append(probes, probe{from: from, to: to, in: in, variant: v})
					}
				}
			}
		}
	}
	return probes
}

// askSwitch first finds the route of each probe, and then where each of those routes sends many flows.
func (l *lab) askSwitch(n *node, probes []probe) map[probe]*reply {
	// With this, routes that print alike have the same hops. It changes nothing but what is printed.
	l.spaces[n.number].Run("sysctl -qw net.ipv4.nexthop_compat_mode=1")
	var script []string
	for _, p := range probes {
		script = append(script, p.command("fibmatch", 0))
	}

	replies := make(map[probe]*reply, len(probes))
	byText := map[string]*reply{}
	var examples []probe // one for each route that forwards
	for i, text := range l.answers(n, script) {
		if byText[text] == nil {
			byText[text] = l.replyIn(text, familyOf(probes[i].to.sample))
			if byText[text].kind == "unicast" {
				examples = append(examples, probes[i])
			}
		}
		replies[probes[i]] = byText[text]
	}
	l.findHops(n, examples, replies)
	return replies
}

func (l *lab) findHops(n *node, examples []probe, replies map[probe]*reply) {
	// The check of a source may depend on the hop, and an example stands for packets from other sources too.
	l.spaces[n.number].Run("sysctl -qw net.ipv4.conf.all.accept_local=1")
	var script []string
	for _, p := range examples {
		for flow := range replies[p].flowsToTry {
			script = append(script, p.command("", flow))
		}
	}
	answers := l.answers(n, script)
	for _, p := range examples {
		r := replies[p]
		for _, text := range slices.Compact(slices.Sorted(slices.Values(answers[:r.flowsToTry]))) {
			route := l.parse(text)
			r.hops = append(r.hops, hop{dev: route.Dev, gateway: cmp.Or(route.Gateway, route.Via.Host)})
		}
		r.hops = sortedHops(r.hops)
		answers = answers[r.flowsToTry:]
	}
}

// answers gives a line for each command: a route as JSON, or the kernel's refusal.
func (l *lab) answers(n *node, script []string) []string {
	out, refusals := l.batch(l.spaces[n.number], script, "-j")
	answers := make([]string, len(script))
	for i := range script {
		if why, isRefused := refusals[i]; isRefused {
			answers[i] = why
		} else {
			answers[i], out, _ = strings.Cut(out, "\n")
		}
	}
	if out != "" {
		l.t.Fatalf("%s has more answers than questions: %.200s", n.name(), out)
	}
	return answers
}

func (l *lab) parse(text string) printedRoute {
	var routes []printedRoute
	if err := json.Unmarshal([]byte(text), &routes); err != nil || len(routes) != 1 {
		l.t.Fatalf("%q is not one route: %v", text, err)
	}
	return routes[0]
}

func (l *lab) replyIn(text string, f family) *reply {
	if slices.Contains(drops, text) {
		return &reply{refusal: text}
	}
	route := l.parse(text)
	r := &reply{kind: cmp.Or(route.Type, "unicast"), metric: route.Metric, flowsToTry: flowsOnManyHops}
	if route.Dev != "" {
		r.flowsToTry = flowsOnOneHop
	}
	switch {
	case route.Dst == "default":
		r.prefix = f.prefix(0, 0, 0)
	case strings.Contains(route.Dst, "/"):
		r.prefix = netip.MustParsePrefix(route.Dst)
	default:
		r.prefix = alone(netip.MustParseAddr(route.Dst))
	}
	return r
}

// The errors by which the kernel tells how it drops a packet.
const (
	asBlackhole   = "Invalid argument"
	asUnreachable = "No route to host"
	asProhibited  = "Permission denied"
	asUnrouted    = "Network is unreachable"
)

var drops = []string{asBlackhole, asUnreachable, asProhibited, asUnrouted}
