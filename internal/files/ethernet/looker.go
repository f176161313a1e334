package ethernet

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
)

// looker turns what the switches' lookups answer into exits.
type looker struct {
	*forwarding
	answer fib.Answer
	// numbers has by switch and action the place of its exit, once that is known not to depend on the subnet.
	numbers [][]int32
}

const notNumbered = -1

func newLooker(f *forwarding) *looker {
	l := &looker{forwarding: f}
	for _, d := range f.devices {
		l.numbers = append(l.numbers, slices.Repeat([]int32{notNumbered}, len(d.Actions)))
	}
	return l
}

// choose looks a packet for a subnet up at every entrance.
func (l *looker) choose(packet fib.Packet, to *subnet) []choice {
	choices := make([]choice, len(l.entrances))
	for i, e := range l.entrances {
		packet.In = e.name
		choices[i] = l.chooseAt(e, &packet, to)
	}
	return choices
}

func (l *looker) chooseAt(e entrance, packet *fib.Packet, to *subnet) choice {
	d := e.device
	// A switch has its own address in its local table, though the files may not show that.
	if to.isTunnelEnd && !d.fib.ShowsEveryTable() && !e.isInVRF() && to.ownerAt(d) != nil {
		return choice{exit: l.exits.number(d.id, to.ownerAt(d).delivery()), route: fib.NoPlace}
	}

	d.fib.Lookup(&l.answer, packet)
	first := l.answer.Outcomes[0]
	chosen := choice{exit: l.exitOf(d, first, to), route: first.Route}
	for _, outcome := range l.answer.Outcomes[1:] {
		if other := l.exitOf(d, outcome, to); other != chosen.exit {
			either := l.exits.all[chosen.exit].with(l.exits.all[other])
			either.doubt = d.Name + " has " + l.answer.Doubt
			chosen.exit = l.exits.number(d.id, either)
		}
		if d.whyNotLearned(outcome.Route, to) != "" {
			chosen.route = outcome.Route
		}
	}
	return chosen
}

func (l *looker) exitOf(d *device, outcome fib.Outcome, to *subnet) int32 {
	if outcome.Kind != fib.Routed {
		return l.exits.number(d.id, d.exitWithoutRoute(outcome))
	}

	action := d.Routes[outcome.Route].Action
	if d.exits[action].dependsOnSubnet() {
		return l.exits.number(d.id, l.exitToward(d, d.exits[action], to))
	}
	number := &l.numbers[d.id][action]
	if *number == notNumbered {
		*number = l.exits.number(d.id, d.exits[action])
	}
	return *number
}

// exitWithoutRoute is for the outcomes that follow none.
func (d *device) exitWithoutRoute(outcome fib.Outcome) exit {
	switch outcome.Kind {
	case fib.NoRoute:
		return exit{loss: "the switch has no route for it"}
	case fib.DroppedByRule:
		return exit{loss: outcome.Note + " drops it"}
	case fib.UnknownRoute:
		return exitToGap(unsureRoute, fmt.Sprintf("a route of %s %s", d.Name, outcome.Note))
	case fib.NotInChip:
		prefix := d.Prefixes.All[d.Routes[outcome.Route].Prefix]
		return exitToGap(notInChip, fmt.Sprintf("%s's for %v", d.Name, prefix))
	case fib.UnseenRules:
		return exitToGap(unseenRules, fmt.Sprintf("table %s of %s", outcome.Note, d.Name))
	case fib.UnseenTable:
		return exitToGap(unseenTable, fmt.Sprintf("table %s of %s", outcome.Note, d.Name))
	}
	return exitToGap(unsureRule, fmt.Sprintf("at %s, %s", d.Name, outcome.Note))
}
