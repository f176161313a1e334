package route

import (
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/words"
)

// scope says in words whose traffic the tables carry.
func (t *Forwarding) scope() Scope {
	aside := t.countAside()
	own := Scope{Covers: t.covers(aside)}
	if aside.hosts > 0 && !t.Internal {
		own.SetHostsAside()
		own.Covers += "; " + words.Count(aside.hosts, "host") + " left out"
	}
	if t.omitted != nil {
		own.Only = "the addresses that are not left out"
		own.Covers += "; some addresses are left out"
	}
	return own.With(t.Stated)
}

// terminalsAside counts, by their kind, the terminals that send and receive only if Internal is set.
type terminalsAside struct{ switches, aggregationNodes, hosts int }

func (t *Forwarding) countAside() terminalsAside {
	var aside terminalsAside
	for _, terminal := range t.fabric.Terminals()[len(t.fabric.Hosts()):] {
		switch {
		case t.fabric.IsAggregationNode(terminal):
			aside.aggregationNodes++
		case terminal.Port == 0 && t.fabric.HasLIDs():
			aside.switches++
		default:
			aside.hosts++
		}
	}
	return aside
}

func (t *Forwarding) covers(aside terminalsAside) string {
	endpoints := []string{"switch LIDs"}
	if aside.aggregationNodes > 0 {
		endpoints = append(endpoints, words.Count(aside.aggregationNodes, "aggregation node"))
	}
	isSubnet := aside.switches+aside.aggregationNodes > 0

	var covers string
	var leftOut []string
	switch {
	case !isSubnet:
		covers = "every host to every other"
	case t.Internal:
		covers = "unicast among all hosts and " + strings.Join(endpoints, " and ")
	default:
		covers = "host-to-host unicast, to every LID of every port"
		served := t.Served()
		if len(served) > 0 {
			covers += ", and between the hosts and " + t.nameServed(served)
			endpoints[0] = "other traffic of switch LIDs"
		}
		leftOut = append(leftOut, strings.Join(endpoints, ", "))
	}

	if groups := t.countGroups(); groups > 0 {
		covers += ", and the buffers held by " + words.Count(groups, "multicast group")
	} else if isSubnet {
		leftOut = append(leftOut, "multicast")
	}
	if leftOut != nil {
		covers += "; not " + strings.Join(leftOut, " or ")
	}
	return covers
}

func (t *Forwarding) nameServed(served []fabric.Address) string {
	if len(served) > 1 {
		return "the switches"
	}
	return fmt.Sprintf("%s (LID %d)", t.fabric.Terminals()[t.fabric.Owner(served[0])].Name, served[0])
}

func (t *Forwarding) countGroups() int {
	addresses := map[fabric.Address]bool{}
	for _, groups := range t.groups {
		for _, g := range groups {
			addresses[g.address] = true
		}
	}
	return len(addresses)
}
