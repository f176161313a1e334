package fabric

import (
	"cmp"
	"fmt"
	"slices"
)

// SlowCable is a cable that has trained below its peers. From is a switch, and To is a switch or a host.
type SlowCable struct {
	From     string `json:"from"`
	FromGUID string `json:"from_guid"`
	FromPort Port   `json:"from_port"`
	To       string `json:"to"`
	ToGUID   string `json:"to_guid"`
	ToPort   Port   `json:"to_port"`
	Rate     string `json:"rate"`
	Usual    string `json:"usual_rate"`
}

// String gives the GUIDs too, since switches often share a name.
func (c SlowCable) String() string {
	return fmt.Sprintf("%s (%s) port %d – %s (%s) port %d runs at %s, and its peers at %s",
		c.From, c.FromGUID, c.FromPort, c.To, c.ToGUID, c.ToPort, c.Rate, c.Usual)
}

// No dump says what a port could do, so these tell older equipment from a fault.
const (
	// mostGenerationGap is two generations, as from EDR to NDR. Equipment that is slower still is rarely mixed in.
	mostGenerationGap = 4
	// So many hosts at one rate are a generation in a cluster of any size.
	manyHosts = 16
	// In a small cluster, so are a few that make up one host in hostsPerOlder.
	fewHosts      = 3
	hostsPerOlder = 10
)

// SlowCables lists those between switches, and then those of hosts.
// Cables that are slow because a switch or a group of hosts is of an older generation are not among them.
func (f *Fabric) SlowCables() []SlowCable {
	if !f.hasSeveralRates() {
		return nil
	}
	p := f.newPeers()
	var slow []SlowCable
	add := func(r RouterID, port Port, usual Rate, cable SlowCable) {
		cable.From = f.routers[r].Name
		cable.FromGUID = guidText(f.routers[r].GUID)
		cable.FromPort = port
		cable.Rate = f.Rate(r, port).String()
		cable.Usual = usual.String()
		slow = append(slow, cable)
	}

	for id, c := range f.channels {
		usual, isSlow := p.judgeTrunk(c)
		back := f.Reverse(ChannelID(id))
		isListed := back != NoChannel && back < ChannelID(id)
		if isSlow && !isListed {
			far := f.routers[c.To]
			add(c.From, c.FromPort, usual, SlowCable{To: far.Name, ToGUID: guidText(far.GUID), ToPort: c.ToPort})
		}
	}
	for _, t := range p.hosts {
		if usual, isSlow := p.judgeHost(t); isSlow {
			add(t.Router, t.Port, usual, SlowCable{To: t.Name, ToGUID: guidText(t.GUID), ToPort: t.NodePort})
		}
	}
	return slow
}

func (f *Fabric) hasSeveralRates() bool {
	var first Rate
	for _, rates := range f.rates {
		for _, rate := range rates {
			first = cmp.Or(first, rate)
			if rate != first && rate != (Rate{}) {
				return true
			}
		}
	}
	return false
}

func guidText(guid uint64) string { return fmt.Sprintf("0x%016x", guid) }

// peers is what the cables of a fabric run at. A trunk is a cable between switches.
type peers struct {
	*Fabric
	guess Rate // for what is unknown
	hosts []Terminal

	// By router.
	fastest, usualTrunk, usualHost []Rate

	usualOfAllHosts Rate
	hostsAt         map[Rate]int
}

func (f *Fabric) newPeers() *peers {
	p := &peers{Fabric: f, hostsAt: map[Rate]int{}}
	trunks := make([][]Rate, len(f.routers))
	for _, c := range f.channels {
		trunks[c.From] = append(trunks[c.From], f.Rate(c.From, c.FromPort))
	}
	hosts := make([][]Rate, len(f.routers))
	for _, t := range f.terminals {
		if t.Port != 0 && !f.IsAggregationNode(t) {
			rate := f.Rate(t.Router, t.Port)
			p.hosts = append(p.hosts, t)
			p.hostsAt[rate]++
			hosts[t.Router] = append(hosts[t.Router], rate)
		}
	}

	allHosts := slices.Concat(hosts...)
	p.guess = likelyRate(append(slices.Concat(trunks...), allHosts...))
	p.usualOfAllHosts = commonest(allHosts, p.compare)
	for r := range f.routers {
		var fastest Rate
		if all := slices.Concat(trunks[r], hosts[r]); len(all) > 0 {
			fastest = slices.MaxFunc(all, p.compare)
		}
		usualTrunk := fastest // a lone trunk has no other peers than the hosts' cables
		if len(trunks[r]) > 1 {
			usualTrunk = commonest(trunks[r], p.compare)
		}
		p.fastest = append(p.fastest, fastest)
		p.usualTrunk = append(p.usualTrunk, usualTrunk)
		p.usualHost = append(p.usualHost, commonest(hosts[r], p.compare))
	}
	return p
}

func (p *peers) gbps(r Rate) int { return r.or(p.guess).Gbps() }

func (p *peers) compare(a, b Rate) int {
	return cmp.Or(cmp.Compare(p.gbps(a), p.gbps(b)), compareRates(a, b))
}

// ordered gives the slower of two rates first.
func (p *peers) ordered(a, b Rate) (slower, faster Rate) {
	if p.compare(a, b) > 0 {
		return b, a
	}
	return a, b
}

// isBelow never rests on a guess: where a speed is unknown, only the widths count.
func isBelow(r, usual Rate) bool {
	if r.Gbps() > 0 && usual.Gbps() > 0 {
		return r.Gbps() < usual.Gbps()
	}
	return r.Width > 0 && r.Width < usual.Width
}

// mayBeOlder reports whether r could be all that some equipment does. None is built with one physical lane.
func (p *peers) mayBeOlder(r, usual Rate) bool {
	return r.Width != 1 && mostGenerationGap*p.gbps(r) >= p.gbps(usual)
}

// judgeTrunk expects what is usual at the slower end, which may be an older switch.
func (p *peers) judgeTrunk(c Channel) (usual Rate, isSlow bool) {
	rate := p.Rate(c.From, c.FromPort)
	slower, faster := p.ordered(p.usualTrunk[c.From], p.usualTrunk[c.To])
	if isBelow(rate, slower) {
		return slower, true
	}

	// Most trunks of one switch may have trained low together.
	bothDoBetter := isBelow(rate, p.fastest[c.From]) && isBelow(rate, p.fastest[c.To])
	isFault := !p.mayBeOlder(rate, faster) && (bothDoBetter || rate.Width == 1)
	return faster, isFault && isBelow(rate, faster)
}

// judgeHost expects what is usual on the host's switch, or among all hosts as far as that switch can do it.
func (p *peers) judgeHost(t Terminal) (usual Rate, isSlow bool) {
	rate := p.Rate(t.Router, t.Port)
	possible, _ := p.ordered(p.usualOfAllHosts, p.fastest[t.Router])
	_, usual = p.ordered(possible, p.usualHost[t.Router])

	alike := p.hostsAt[rate]
	isCommon := alike >= manyHosts || alike >= fewHosts && alike*hostsPerOlder >= len(p.hosts)
	isGeneration := isCommon && p.mayBeOlder(rate, usual) || rate == p.usualOfAllHosts
	return usual, isBelow(rate, usual) && !isGeneration
}
