package fabric

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
)

const (
	// maxPorts bounds the sum of all port counts, which sparse numbers could inflate.
	maxPorts = 1 << 24
	// maxAddress bounds the length of a forwarding table.
	maxAddress Address = 1 << 18
	// maxLMC is the most that InfiniBand's three bits hold.
	maxLMC = 7
)

// New checks a network and takes over the three slices. It sorts the channels
// by router and port, and moves internal terminals behind the hosts; otherwise
// IDs are positions in the slices. If no terminal has an address they are
// numbered from 1.
func New(routers []Router, channels []Channel, terminals []Terminal) (*Fabric, error) {
	if err := limits.CheckSize(len(routers), len(channels), len(terminals)); err != nil {
		return nil, err
	}
	if !slices.IsSortedFunc(channels, byOutlet) {
		slices.SortStableFunc(channels, byOutlet)
	}

	f := &Fabric{routers: routers, channels: channels, stated: stated{switches: len(routers)}}
	f.terminals, f.hosts = hostsFirst(terminals)
	steps := []func() error{
		f.countPorts, f.indexPorts, f.plugIn, f.checkFarEnds, f.checkWeights, f.assignAddresses, f.groupPorts,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// rewired is f with other channels and terminals, which it takes over.
func (f *Fabric) rewired(channels []Channel, terminals []Terminal) (*Fabric, error) {
	with, err := New(slices.Clone(f.routers), channels, terminals)
	if err != nil {
		return nil, err
	}
	with.stated = f.stated
	return with, nil
}

func byOutlet(a, b Channel) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.FromPort, b.FromPort))
}

// hostsFirst copies the terminals, with the internal ones at the end, and counts the others.
func hostsFirst(terminals []Terminal) ([]Terminal, int) {
	sorted := make([]Terminal, 0, len(terminals))
	for _, t := range terminals {
		if !t.Internal {
			sorted = append(sorted, t)
		}
	}
	hosts := len(sorted)
	for _, t := range terminals {
		if t.Internal {
			sorted = append(sorted, t)
		}
	}
	return sorted, hosts
}

// countPorts raises each router's Ports to the highest in use.
func (f *Fabric) countPorts() error {
	use := func(r RouterID, p Port) error {
		if r < 0 || int(r) >= len(f.routers) {
			return fmt.Errorf("a cable ends at router %d, but there are only %d routers", r, len(f.routers))
		}
		f.routers[r].Ports = max(f.routers[r].Ports, p)
		return nil
	}
	for _, c := range f.channels {
		if err := use(c.From, c.FromPort); err != nil {
			return err
		}
		if err := use(c.To, c.ToPort); err != nil {
			return err
		}
	}
	for _, t := range f.terminals {
		if err := use(t.Router, t.Port); err != nil {
			return err
		}
	}
	return nil
}

// indexPorts gives every port of every router an empty plug.
func (f *Fabric) indexPorts() error {
	f.firstPort = make([]int, len(f.routers)+1)
	for r, router := range f.routers {
		if router.Ports == NoPort {
			return fmt.Errorf("router %q has a port past the limit of %d", router.Name, NoPort-1)
		}
		f.firstPort[r+1] = f.firstPort[r] + int(router.Ports) + 1
	}

	total := f.firstPort[len(f.routers)]
	if total > maxPorts {
		return fmt.Errorf("%d ports are more than the limit of %d", total, maxPorts)
	}
	f.plugs = slices.Repeat([]plug{{out: NoChannel, terminal: NoTerminal}}, total)
	return nil
}

// plugIn puts each channel in the port that it leaves by, and each terminal in its own.
func (f *Fabric) plugIn() error {
	f.firstOut = make([]ChannelID, len(f.routers)+1)
	for id, c := range f.channels {
		at := &f.plugs[f.plugIndex(c.From, c.FromPort)]
		if !at.isEmpty() {
			return f.twoCables(c.From, c.FromPort)
		}
		at.out = ChannelID(id)
		f.firstOut[c.From+1]++
	}
	for r := range f.routers {
		f.firstOut[r+1] += f.firstOut[r]
	}

	f.attached = make([][]TerminalID, len(f.routers))
	for id, t := range f.terminals {
		at := &f.plugs[f.plugIndex(t.Router, t.Port)]
		if !at.isEmpty() {
			return f.twoCables(t.Router, t.Port)
		}
		at.terminal = TerminalID(id)
		f.attached[t.Router] = append(f.attached[t.Router], TerminalID(id))
	}
	return nil
}

// checkFarEnds refuses a channel that enters a port which holds anything but its own reverse.
func (f *Fabric) checkFarEnds() error {
	entered := make([]bool, len(f.plugs))
	for _, c := range f.channels {
		index := f.plugIndex(c.To, c.ToPort)
		far := f.plugs[index]
		leadsElsewhere := false
		if far.out != NoChannel {
			back := &f.channels[far.out]
			leadsElsewhere = back.To != c.From || back.ToPort != c.FromPort
		}
		if entered[index] || far.terminal != NoTerminal || leadsElsewhere {
			return f.twoCables(c.To, c.ToPort)
		}
		entered[index] = true
	}
	return nil
}

func (f *Fabric) twoCables(r RouterID, p Port) error {
	return fmt.Errorf("port %d of router %q has two cables", p, f.routers[r].Name)
}

// assignAddresses numbers the terminals if none has an address, and records who owns each address.
func (f *Fabric) assignAddresses() error {
	areStated := slices.ContainsFunc(f.terminals, func(t Terminal) bool { return t.Address != 0 })
	next := Address(1)
	for id := range f.terminals {
		t := &f.terminals[id]
		if t.LMC > maxLMC {
			return fmt.Errorf("terminal %q has LMC %d; the most is %d", t.Name, t.LMC, maxLMC)
		}
		if !areStated {
			// A block of addresses starts at a multiple of its size.
			count := Address(t.Addresses())
			t.Address = (next + count - 1) / count * count
			next = t.Address + count
		}
		if err := f.recordOwner(TerminalID(id)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fabric) recordOwner(id TerminalID) error {
	t := &f.terminals[id]
	count := Address(t.Addresses())
	if t.Address < 1 || t.Address > maxAddress-count {
		return fmt.Errorf("terminal %q has address %d, outside 1 to %d", t.Name, t.Address, maxAddress-count)
	}

	end := t.Address + count
	for len(f.owners) < int(end) {
		f.owners = append(f.owners, NoTerminal)
	}
	for a := t.Address; a < end; a++ {
		if other := f.owners[a]; other != NoTerminal {
			return fmt.Errorf("terminals %q and %q both have address %d", f.terminals[other].Name, t.Name, a)
		}
		f.owners[a] = id
	}
	return nil
}
