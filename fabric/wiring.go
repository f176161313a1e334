package fabric

import (
	"fmt"
	"slices"
)

// maxPorts bounds the sum of all port counts, which sparse numbers could inflate.
const maxPorts = 1 << 24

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
	f.firstPort = make([]int, len(f.routers)+1)
	for r, router := range f.routers {
		if router.Ports == NoPort {
			return fmt.Errorf("router %q has a port past the limit of %d", router.Name, NoPort-1)
		}
		f.firstPort[r+1] = f.firstPort[r] + int(router.Ports) + 1
	}
	if total := f.firstPort[len(f.routers)]; total > maxPorts {
		return fmt.Errorf("%d ports are more than the limit of %d", total, maxPorts)
	}
	return nil
}

func (f *Fabric) plugIn() error {
	empty := plug{out: NoChannel, terminal: NoTerminal}
	f.plugs = slices.Repeat([]plug{empty}, f.firstPort[len(f.routers)])
	taken := func(r RouterID, p Port) error {
		return fmt.Errorf("port %d of router %q has two cables", p, f.routers[r].Name)
	}
	insert := func(r RouterID, p Port, what plug) error {
		at := &f.plugs[f.firstPort[r]+int(p)]
		if *at != empty {
			return taken(r, p)
		}
		*at = what
		return nil
	}
	f.firstOut = make([]ChannelID, len(f.routers)+1)
	for id, c := range f.channels {
		if err := insert(c.From, c.FromPort, plug{out: ChannelID(id), terminal: NoTerminal}); err != nil {
			return err
		}
		f.firstOut[c.From+1]++
	}
	for r := range f.routers {
		f.firstOut[r+1] += f.firstOut[r]
	}
	f.attached = make([][]TerminalID, len(f.routers))
	for id, t := range f.terminals {
		if err := insert(t.Router, t.Port, plug{out: NoChannel, terminal: TerminalID(id)}); err != nil {
			return err
		}
		f.attached[t.Router] = append(f.attached[t.Router], TerminalID(id))
	}
	entered := make([]bool, len(f.plugs))
	for _, c := range f.channels {
		slot := f.firstPort[c.To] + int(c.ToPort)
		far := f.plugs[slot]
		leadsElsewhere := far.out != NoChannel && (f.channels[far.out].To != c.From || f.channels[far.out].ToPort != c.FromPort)
		if entered[slot] || far.terminal != NoTerminal || leadsElsewhere {
			return taken(c.To, c.ToPort)
		}
		entered[slot] = true
	}
	return nil
}

func (f *Fabric) assignAddresses() error {
	stated := slices.ContainsFunc(f.terminals, func(t Terminal) bool { return t.Address != 0 })
	next := Address(1)
	for id := range f.terminals {
		t := &f.terminals[id]
		if t.LMC > 7 {
			return fmt.Errorf("terminal %q has LMC %d; the most is 7", t.Name, t.LMC)
		}
		count := Address(t.Addresses())
		if !stated {
			t.Address = (next + count - 1) / count * count
			next = t.Address + count
		}
		if t.Address < 1 || t.Address > MaxAddress-count {
			return fmt.Errorf("terminal %q has address %d, outside 1 to %d", t.Name, t.Address, MaxAddress-count)
		}
		for len(f.owners) < int(t.Address+count) {
			f.owners = append(f.owners, NoTerminal)
		}
		for a := t.Address; a < t.Address+count; a++ {
			if other := f.owners[a]; other != NoTerminal {
				return fmt.Errorf("terminals %q and %q both have address %d", f.terminals[other].Name, t.Name, a)
			}
			f.owners[a] = TerminalID(id)
		}
	}
	return nil
}
