package kerneltest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/iproute"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

// certainty is how much a lookup commits to.
type certainty string

const (
	sure     certainty = "sure"
	doubtful certainty = "doubtful"
	unknown  certainty = "unknown"
)

func certaintyOf(answer *fib.Answer) certainty {
	switch {
	case slices.ContainsFunc(answer.Outcomes, func(o fib.Outcome) bool { return o.Kind >= fib.UnknownRoute }):
		return unknown
	case len(answer.Outcomes) > 1:
		return doubtful
	}
	return sure
}

func (l *lab) readSwitches(folder string) []*switchfile.Switch {
	var switches []*switchfile.Switch
	prefixes := &switchfile.Prefixes{}
	for _, n := range l.nodes {
		sw := switchfile.New(n.name(), prefixes)
		for _, entry := range testenv.Must(os.ReadDir(filepath.Join(folder, n.name()))) {
			if entry.Name() != "lldp.json" {
				l.readFile(sw, filepath.Join(folder, n.name(), entry.Name()))
			}
		}
		switches = append(switches, sw)
	}
	return switches
}

func (l *lab) readFile(sw *switchfile.Switch, path string) {
	file := testenv.Must(textio.Peek(path))
	for _, format := range iproute.Formats() {
		if format.Matches(file.Head) {
			if err := format.Read(sw, file); err != nil {
				l.t.Fatal(err)
			}
			return
		}
	}
	l.t.Fatalf("%s is of no known format", path)
}

// checkLookups holds fib against the kernel, and gives the probes of each switch of which fib is not sure.
func (l *lab) checkLookups(folder string, kernel oracle, counts *tally) (unsure []map[probe]bool) {
	for at, sw := range l.readSwitches(folder) {
		unsure = append(unsure, map[probe]bool{})
		table := fib.New(sw)
		var answer fib.Answer
		for _, p := range l.probesOf(l.nodes[at]) {
			packet := fib.Packet{From: p.from.prefix, To: fib.Locate(sw.Prefixes, p.to.prefix), In: table.Entrance(p.in)}
			table.Lookup(&answer, &packet)
			if fault := faultOf(sw, &answer, kernel[at][p]); fault != "" {
				l.t.Fatalf("%s: %s: %s\nkernel: %v\nfib: %s",
					sw.Name, p.command("fibmatch", 0), fault, kernel[at][p], describe(sw, &answer))
			}

			certainty := certaintyOf(&answer)
			counts.lookups[certainty]++
			if certainty != sure {
				unsure[at][p] = true
			}
		}
	}
	return unsure
}

func faultOf(sw *switchfile.Switch, answer *fib.Answer, kernel *reply) string {
	trustsUnloaded := func(o fib.Outcome) bool {
		return o.Kind == fib.Routed && sw.Routes[o.Route].Metric == unloadedMetric
	}
	isKernels := func(o fib.Outcome) bool { return agrees(sw, o, kernel) }
	switch {
	case slices.ContainsFunc(answer.Outcomes, trustsUnloaded):
		return "a route is trusted that the chip has refused"
	case len(answer.Outcomes) > 1 && answer.Doubt == "":
		return "there are several outcomes, and no reason"
	case certaintyOf(answer) != unknown && !slices.ContainsFunc(answer.Outcomes, isKernels):
		return "no outcome is the kernel's"
	}
	return ""
}

var refusalOfType = map[switchfile.Type]string{
	switchfile.Blackhole:   asBlackhole,
	switchfile.Unreachable: asUnreachable,
	switchfile.Prohibit:    asProhibited,
}

func agrees(sw *switchfile.Switch, o fib.Outcome, kernel *reply) bool {
	switch o.Kind {
	case fib.NoRoute:
		return kernel.refusal == asUnrouted
	case fib.DroppedByRule:
		return kernel.refusal != "" && kernel.refusal != asUnreachable
	}

	route := sw.Routes[o.Route]
	action := &sw.Actions[route.Action]
	if refusal, drops := refusalOfType[action.Type]; drops {
		return kernel.refusal == refusal
	}
	isSameRoute := string(action.Type) == kernel.kind && sw.Prefixes.All[route.Prefix] == kernel.prefix &&
		route.Metric == kernel.metric
	return isSameRoute && (action.Type != switchfile.Unicast || slices.Equal(liveHops(action), kernel.hops))
}

func liveHops(action *switchfile.Action) []hop {
	var hops []hop
	for _, h := range action.Hops {
		switch {
		case h.IsDead:
		case h.HasGateway():
			hops = append(hops, hop{dev: h.Dev, gateway: h.Gateway.String()})
		default:
			hops = append(hops, hop{dev: h.Dev})
		}
	}
	return sortedHops(hops)
}

func describe(sw *switchfile.Switch, answer *fib.Answer) string {
	text := answer.Doubt
	for _, o := range answer.Outcomes {
		text += fmt.Sprintf("\n  kind %d %s", o.Kind, o.Note)
		if o.Route != fib.NoPlace {
			r := sw.Routes[o.Route]
			action := &sw.Actions[r.Action]
			text += fmt.Sprintf("%s %v table %s metric %d %v",
				action.Type, sw.Prefixes.All[r.Prefix], sw.Tables[r.Table], r.Metric, liveHops(action))
		}
	}
	return text
}
