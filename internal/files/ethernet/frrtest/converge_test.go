package frrtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file decides when routes have converged, and never asks boomgate.

const (
	patience  = 2 * time.Minute
	pollPause = 250 * time.Millisecond
	// The state must be the same at so many looks in a row. Each look needs an answer from every daemon,
	// so one that is starved of time cannot seem quiet.
	quietLooks = 3
	quietPause = 750 * time.Millisecond
	// cleanupTime is kept free before go test's own timeout, which would leave the daemons running.
	cleanupTime = 20 * time.Second
)

// await ends the test if ready still fails after a long time.
func (l *lab) await(ready func() error) {
	l.t.Helper()
	start := time.Now()
	for {
		if deadline, isSet := l.t.Deadline(); isSet && time.Until(deadline) < cleanupTime {
			l.t.Fatal("the test is about to time out; raise -timeout")
		}
		err := ready()
		if err == nil {
			return
		}
		if time.Since(start) > patience {
			l.t.Fatalf("with %v failed: %v", l.failed, err)
		}
		time.Sleep(pollPause)
	}
}

func (l *lab) awaitConvergence() {
	l.await(func() error {
		first, err := l.state()
		if err != nil {
			return err
		}
		for range quietLooks - 1 {
			time.Sleep(quietPause)
			later, err := l.state()
			if err != nil {
				return err
			}
			if later != first {
				return errors.New("the routes keep changing")
			}
		}
		return nil
	})
}

// awaitHealthyRoutes needs no quiet time, since it knows where the routes must end.
func (l *lab) awaitHealthyRoutes() {
	l.await(func() error {
		if _, err := l.protocolState(); err != nil {
			return err
		}
		if routes := l.kernelRoutes(); routes != l.healthyRoutes {
			return fmt.Errorf("the routes were\n%s\nand have come back as\n%s", l.healthyRoutes, routes)
		}
		return nil
	})
}

// state is a text that changes when any route does.
func (l *lab) state() (string, error) {
	state, err := l.protocolState()
	if err != nil {
		return "", err
	}
	for _, name := range l.switches() {
		summary, err := l.ask(name, "zebra", "show ip route summary")
		if err != nil {
			return "", err
		}
		state += summary
	}
	return state + l.kernelRoutes(), nil
}

// protocolState fails unless the live cables, and no others, have idle sessions.
func (l *lab) protocolState() (string, error) {
	var state strings.Builder
	for _, name := range l.switches() {
		found, err := l.sessionsOf(name)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		slices.Sort(found.idlePorts)
		if !slices.Equal(found.idlePorts, l.livePorts(name)) {
			return "", fmt.Errorf("%s has idle sessions on %v, not on %v", name, found.idlePorts, l.livePorts(name))
		}
		state.WriteString(found.counters)
	}
	return state.String(), nil
}

func (l *lab) kernelRoutes() string {
	var routes strings.Builder
	for _, name := range l.switches() {
		fmt.Fprintf(&routes, "%s:\n%s", name, l.spaces[name].Run("ip route"))
	}
	return routes.String()
}

// sessions is what the protocol of one switch says of itself.
type sessions struct {
	// idlePorts have a session that is up, and has nothing queued.
	idlePorts []string
	// counters change with news that has yet to reach the kernel.
	counters string
}

func (l *lab) sessionsOf(name string) (sessions, error) {
	if l.runsOSPF {
		return l.ospfSessions(name)
	}
	return l.bgpSessions(name)
}

func (l *lab) askJSON(name, command string, into any) error {
	answer, err := l.ask(name, l.protocolDaemon(), command)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(answer), into)
}

func (l *lab) bgpSessions(name string) (sessions, error) {
	var summary struct {
		TableVersion int
		Peers        map[string]struct {
			State                     string
			InQ, OutQ, PfxRcd, PfxSnt int
		}
	}
	err := l.askJSON(name, "show bgp ipv4 unicast summary json", &summary)

	found := sessions{counters: fmt.Sprintln(summary.TableVersion)}
	for _, far := range l.neighbours(name) {
		peer := summary.Peers[l.peer(name, far)]
		if peer.State == "Established" && peer.InQ+peer.OutQ == 0 {
			found.idlePorts = append(found.idlePorts, portTo(far))
			found.counters += fmt.Sprintln(peer.PfxRcd, peer.PfxSnt)
		}
	}
	return found, err
}

func (l *lab) ospfSessions(name string) (sessions, error) {
	var list struct {
		Neighbors map[string][]struct {
			Converged, IfaceName              string
			RetransmitCounter, RequestCounter int
		}
	}
	var status struct {
		Areas map[string]struct{ SpfExecutedCounter, LsaRouterChecksum int }
	}
	err := errors.Join(
		l.askJSON(name, "show ip ospf neighbor json", &list),
		l.askJSON(name, "show ip ospf json", &status))

	found := sessions{counters: fmt.Sprintln(status.Areas)}
	for _, adjacencies := range list.Neighbors {
		for _, peer := range adjacencies {
			if peer.Converged == "Full" && peer.RetransmitCounter+peer.RequestCounter == 0 {
				port, _, _ := strings.Cut(peer.IfaceName, ":")
				found.idlePorts = append(found.idlePorts, port)
			}
		}
	}
	return found, err
}
