package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/ibsim"
)

var failedCables = flag.Int("failed-cables", 3, "how many random fat trees TestATreesCableFailsDuringADrain works on")

// OpenSM then drops the hosts behind the cable from the multicast tables, though they stay members.
func TestATreesCableFailsDuringADrain(t *testing.T) {
	seed := uint64(0)
	for range *failedCables {
		seed++
		for !strings.HasPrefix(siteShapes[seed%uint64(len(siteShapes))], "fattree") {
			seed++
		}
		seed := seed
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			t.Log(randomSite(t, seed).drainAndLoseACable())
		})
	}
}

// drainAndLoseACable says what came of it.
func (s *site) drainAndLoseACable() string {
	drained := s.switchPart(fabric.RouterID(len(s.Network.Routers()) - 1))
	if s.ManagerIn == drained.damage.Routers[0] {
		return "the manager is in the way"
	}
	if code, _ := s.boomgate("change " + s.dump() + " --drain " + drained.name + " -o tried"); code != 0 {
		return "no first plan"
	}
	s.drainUntil(drained, "first", "4.")

	failed, isFound := s.spareCableOfTheTrees(drained)
	if !isFound {
		return "no cable is spare"
	}
	s.switchOff(failed)
	s.Network = testenv.Must(s.Network.Damaged(failed.damage))

	dumps := s.dump()
	job := "--drain " + drained.name
	if s.random.IntN(2) == 0 {
		s.must("route " + dumps + " --repair --fail " + drained.name + " -o new.lfts --lid-matrix unused.matrix")
		job = "--to new.lfts"
	}
	outcome := "a plan"
	code, output := s.boomgate("change " + dumps + " " + job + " -o second")
	if code != 0 && strings.Contains(output, "--pause-multicast") {
		outcome = "a plan under --pause-multicast"
		code, output = s.boomgate("change " + dumps + " " + job + " --pause-multicast -o second")
	}
	s.Log(job, output)
	if code != 0 {
		return "no second plan"
	}

	s.followRepair(dumps, "second")
	s.wantWholeWithout(drained)
	return outcome
}

// spareCableOfTheTrees finds one without which, and without a drained switch, the network stays connected.
func (s *site) spareCableOfTheTrees(drained part) (part, bool) {
	tables := s.tablesIn(s.dump())
	dumped := tables.Fabric()
	var names []string
	for id, isUsed := range opensm.CablesOf(tables) {
		if isUsed {
			c := dumped.Channels()[id]
			names = append(names, fmt.Sprintf("%s@%d", dumped.Routers()[c.From].Name, c.FromPort))
		}
	}

	for _, c := range s.random.Perm(len(s.Network.Channels())) {
		p := s.partOf(fabric.ChannelID(c))
		rest := testenv.Must(s.Network.Damaged(p.damage.With(drained.damage)))
		if slices.Contains(names, p.name) && len(testenv.Must(balance.Parts(s.Context(), rest))) == 2 {
			return p, true
		}
	}
	return part{}, false
}

// followRepair loads a plan that has no way back, while OpenSM runs with the settings of an earlier one.
func (s *site) followRepair(dumps, plan string) {
	w := s.newWindow(dumps)
	w.mayPauseMulticast = true
	w.followLines(plan, "       sh steps.sh begin\n       sh steps.sh forward\n")
}

// wantWholeWithout switches a drained part off, and wants every host to be reached, by broadcast too.
func (s *site) wantWholeWithout(drained part) {
	s.must("verify " + s.dump())
	s.switchOff(drained)
	dumps := s.dump()
	s.must("verify --ignore-absent " + dumps)

	tables := s.tablesIn(dumps)
	if report := ibsim.Ibdmchk(s, tables.WithGroupsOf(opensm.InUse(tables))); !report.IsLoopFree() {
		s.Errorf("ibdmchk says:\n%s", report)
	}
	const broadcast = 0xc000
	reached := len(opensm.GroupsOf(tables)[broadcast])
	if reached != len(s.Network.Hosts()) {
		s.Errorf("the broadcast reaches %d hosts of %d", reached, len(s.Network.Hosts()))
	}
}
