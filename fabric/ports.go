package fabric

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
)

// This file says which terminals are ports of one host, and which of them carry the traffic between two hosts.

// Way is the directions in which a terminal's link carries packets.
type Way uint8

// The ways of a link, as its host sees them.
const (
	BothWays Way = iota
	SendsOnly
	ReceivesOnly
)

// Sends reports whether packets can enter the network at t.
func (t Terminal) Sends() bool { return t.Way != ReceivesOnly }

// Receives reports whether packets can leave the network at t.
func (t Terminal) Receives() bool { return t.Way != SendsOnly }

// HasPlainHosts reports whether each terminal is a host by itself that sends and receives.
// Joins then holds for any two.
func (f *Fabric) HasPlainHosts() bool { return f.ports == nil }

// PortsOf lists all the terminals of t's host in rising order, t among them.
func (f *Fabric) PortsOf(t TerminalID) []TerminalID {
	if f.ports == nil {
		return []TerminalID{t}
	}
	return f.ports.ofHost[t]
}

// FirstPort is the first of PortsOf, which stands for the host.
func (f *Fabric) FirstPort(t TerminalID) TerminalID {
	if f.ports == nil {
		return t
	}
	return f.ports.ofHost[t][0]
}

// HostName is the name of t's host, without the port.
func (f *Fabric) HostName(t TerminalID) string {
	return cmp.Or(f.terminals[t].Host, f.terminals[t].Name)
}

// Joins reports whether the traffic between two hosts uses this pair of their ports:
// src sends, dst receives, and some path leads from the one to the other.
//
// If no path leads from any port of src's host to any of dst's, every pair with the right directions is joined,
// so that the traffic counts as lost. Two ports of one host are joined only by a path, as a host needs no network
// to reach itself. No terminal is joined to itself.
func (f *Fabric) Joins(src, dst TerminalID) bool {
	if f.ports == nil || src == dst {
		return src != dst
	}
	if !f.terminals[src].Sends() || !f.terminals[dst].Receives() {
		return false
	}

	from := f.ports.ofHost[src]
	to := f.ports.ofHost[dst]
	if len(from) == 1 && len(to) == 1 {
		return true
	}
	if f.ports.reach.fromPort(src).has(dst) {
		return true
	}
	isSameHost := from[0] == to[0]
	return !isSameHost && !f.ports.reach.fromHost(src).has(dst)
}

// JoinsAll reports whether Joins holds for any two terminals. Work that counts on all pairs must ask this first.
func (f *Fabric) JoinsAll() bool { return f.ports == nil || f.ports.joinsAll() }

// CutsOffHosts reports whether some host that sends has no path to some other that receives, by any of their ports.
func (f *Fabric) CutsOffHosts() bool {
	ports := f.ports
	if ports == nil {
		ports = f.newHostPorts()
	}
	receivers := f.hostsWith(Terminal.Receives)
	for id, host := range f.Hosts() {
		src := TerminalID(id)
		if !host.Sends() || ports.reach.fromPort(src).covers(receivers) {
			continue
		}
		served := slices.Clone(ports.reach.fromHost(src))
		for _, own := range ports.ofHost[src] {
			served.add(own)
		}
		if !served.covers(receivers) {
			return true
		}
	}
	return false
}

func (f *Fabric) hostsWith(property func(Terminal) bool) terminalSet {
	hosts := newTerminalSet(len(f.terminals))
	for id, host := range f.Hosts() {
		if property(host) {
			hosts.add(TerminalID(id))
		}
	}
	return hosts
}

// hostPorts is what New derives for a network whose hosts are not all plain.
type hostPorts struct {
	ofHost   [][]TerminalID // by terminal
	reach    *reach
	joinsAll func() bool
}

// groupPorts finds the terminals of each host, unless all hosts are plain.
func (f *Fabric) groupPorts() error {
	arePlain := true
	for _, t := range f.terminals {
		if t.Way > ReceivesOnly {
			return fmt.Errorf("terminal %q has the unknown way %d", t.Name, t.Way)
		}
		arePlain = arePlain && t.Host == "" && t.Way == BothWays
	}
	if !arePlain {
		f.ports = f.newHostPorts()
	}
	return nil
}

// newHostPorts takes a terminal that is set aside for a host by itself.
func (f *Fabric) newHostPorts() *hostPorts {
	named := map[string][]TerminalID{}
	for id, t := range f.Hosts() {
		if t.Host != "" {
			named[t.Host] = append(named[t.Host], TerminalID(id))
		}
	}
	ofHost := make([][]TerminalID, len(f.terminals))
	for id, t := range f.terminals {
		if t.Host != "" && !t.Internal {
			ofHost[id] = slices.Clip(named[t.Host])
		} else {
			ofHost[id] = []TerminalID{TerminalID(id)}
		}
	}
	return &hostPorts{ofHost: ofHost, reach: newReach(f, ofHost), joinsAll: sync.OnceValue(f.joinsEachPair)}
}

func (f *Fabric) joinsEachPair() bool {
	all := newTerminalSet(len(f.terminals))
	for t := range TerminalID(len(f.terminals)) {
		all.add(t)
	}
	for id, t := range f.terminals {
		src := TerminalID(id)
		if t.Way != BothWays {
			return false
		}
		if f.ports.reach.fromPort(src).covers(all) {
			continue
		}
		for dst := range TerminalID(len(f.terminals)) {
			if src != dst && !f.Joins(src, dst) {
				return false
			}
		}
	}
	return true
}
