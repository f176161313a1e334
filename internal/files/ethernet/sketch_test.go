package ethernet

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// sketch is a fabric in few words. The port toward a switch x is called "swp-x".
type sketch struct {
	// cables are as in "a-b b-c". Routes take the shortest paths over them.
	cables string
	// spare are further cables, which LLDP alone shows.
	spare string
	// racks gives the nth switch that it lists the subnet 10.0.n.0/24, on swp1.
	racks string
	// hasLoopbacks gives the nth of all switches by name the address 10.9.0.n, from 1, and routes to it.
	hasLoopbacks bool
	protocol     string
}

func neighboursIn(cables string) map[string][]string {
	neighbours := map[string][]string{}
	for cable := range strings.FieldsSeq(cables) {
		a, b, _ := strings.Cut(cable, "-")
		neighbours[a] = append(neighbours[a], b)
		neighbours[b] = append(neighbours[b], a)
	}
	return neighbours
}

func (s sketch) folders() folders {
	f := folders{}
	all := neighboursIn(s.cables + " " + s.spare)
	for i, name := range slices.Sorted(maps.Keys(all)) {
		var heard []string
		for _, far := range all[name] {
			heard = append(heard, heardOn("swp-"+far, far, "swp-"+name))
		}
		f[name+"/lldp.json"] = lldpOf(heard...)
		f[name+"/route.txt"] += "fe80::/64 dev usb0 proto kernel metric 256 pref medium\n"

		if s.hasLoopbacks {
			address := fmt.Sprint("10.9.0.", i+1)
			f[name+"/route.txt"] += "local " + address + " dev lo table local proto kernel scope host\n"
			s.routeTo(f, address, name)
		}
	}
	for i, name := range strings.Fields(s.racks) {
		prefix := fmt.Sprintf("10.0.%d.0/24", i)
		f[name+"/route.txt"] += fmt.Sprintf("%s dev swp1 proto kernel scope link src 10.0.%d.1\n", prefix, i)
		s.routeTo(f, prefix, name)
	}
	return f
}

// routeTo gives all other switches their routes to a prefix of some.
func (s sketch) routeTo(f folders, prefix string, owners ...string) {
	neighbours := neighboursIn(s.cables)
	hops := map[string]int{}
	for _, owner := range owners {
		hops[owner] = 0
	}
	for queue := slices.Clone(owners); len(queue) > 0; queue = queue[1:] {
		for _, far := range neighbours[queue[0]] {
			if _, isKnown := hops[far]; !isKnown {
				hops[far] = hops[queue[0]] + 1
				queue = append(queue, far)
			}
		}
	}

	for name, distance := range hops {
		if distance == 0 {
			continue
		}
		protocol := s.protocol
		if protocol == "" {
			protocol = "bgp"
		}
		text := prefix + " proto " + protocol + " metric 20\n"
		for _, far := range neighbours[name] {
			if hops[far] < distance {
				text += "\tnexthop via inet6 fe80::1 dev swp-" + far + " weight 1\n"
			}
		}
		f[name+"/route.txt"] += text
	}
}

// attach gives some switches a subnet on an interface, each with the address that follows its name, if one does.
// The others get routes to it.
func (s sketch) attach(prefix, dev string, owners ...string) edit {
	return func(_ *testing.T, f folders) {
		var names []string
		for _, owner := range owners {
			name, address, hasAddress := strings.Cut(owner, " ")
			names = append(names, name)
			f[name+"/route.txt"] += prefix + " dev " + dev + " proto kernel scope link"
			if hasAddress {
				f[name+"/route.txt"] += " src " + address
			}
			f[name+"/route.txt"] += "\n"
		}
		s.routeTo(f, prefix, names...)
	}
}

// onEach makes one edit for each of some switches.
func onEach(names string, of func(name string) edit) edit {
	var edits []edit
	for name := range strings.FieldsSeq(names) {
		edits = append(edits, of(name))
	}
	return together(edits...)
}

func routesOf(names string, lines ...string) edit {
	return onEach(names, func(name string) edit { return add(name+"/route.txt", lines...) })
}

var usualRules = []string{"0: from all lookup local", "32766: from all lookup main", "32767: from all lookup default"}

// withRules gives a switch the usual rules of both families, and these further ones of IPv4.
func withRules(name string, rules ...string) edit {
	return together(
		add(name+"/rule4.txt", slices.Concat(usualRules[:1], rules, usualRules[1:])...),
		add(name+"/rule6.txt", usualRules[:2]...),
	)
}

// linksOf takes each link as its name, and then keys of JSON.
func linksOf(names string, links ...string) edit {
	var items []string
	for i, link := range links {
		dev, keys, _ := strings.Cut(link, " ")
		flags := `"flags":["UP","LOWER_UP"]`
		if strings.Contains(keys, `"flags"`) {
			flags = `"mtu":9216`
		}
		items = append(items, strings.TrimSuffix(fmt.Sprintf(`{"ifindex":%d,"ifname":%q,%s,%s`, i+2, dev, flags, keys), ",")+"}")
	}
	return onEach(names, func(name string) edit { return add(name+"/link.json", "["+strings.Join(items, ",")+"]") })
}

func ofKind(kind, data string) string {
	return fmt.Sprintf(`"linkinfo":{"info_kind":%q,"info_data":{%s}}`, kind, data)
}

func in(master string) string { return fmt.Sprintf(`"master":%q`, master) }

var plainBridge = ofKind("bridge", `"vlan_filtering":0`)

// verdictCase is a question about a sketch, and its answer.
type verdictCase struct {
	name    string
	fabric  sketch
	change  edit
	subnets string
	fail    string
	settle  string

	want verify.Verdict
	// says is part of the reason, or of an assumption.
	says string
	// paths is checked unless it is 0.
	paths int64
}

func allVerdictCases() []verdictCase {
	return slices.Concat(lookupCases, serverCases, bridgeCases, overlayCases, failureCases)
}

func (c verdictCase) options() Options {
	var opt Options
	for text := range strings.FieldsSeq(c.subnets) {
		opt.Subnets = append(opt.Subnets, netip.MustParsePrefix(text))
	}
	return opt
}

func (c verdictCase) design(t *testing.T) *route.Design {
	capture := readFolders(t, c.fabric.folders(), c.options(), c.change)
	if c.fail == "" {
		return capture.Captured(capture.Fabric)
	}

	var damage fabric.Damage
	for word := range strings.FieldsSeq(c.fail) {
		named, err := topology.FindDamage(capture.Fabric, word)
		if err != nil {
			t.Fatal(err)
		}
		damage = damage.With(named)
	}
	left, err := capture.Fabric.Damaged(damage)
	if err != nil {
		t.Fatal(err)
	}
	return capture.Settled(left, c.settle, nil)
}

func TestVerdicts(t *testing.T) {
	for _, c := range allVerdictCases() {
		t.Run(c.name, func(t *testing.T) {
			r := wantCheckedVerdict(t, c.design(t))
			said := r.Reason
			if r.Verdict != verify.Undecided {
				said += "\n" + strings.Join(r.Assumptions, "\n")
			}
			if r.Verdict != c.want || !strings.Contains(said, c.says) || c.paths != 0 && r.Paths != c.paths {
				t.Fatalf("got %s on %d paths: %s\nwant %s: %s", r.Verdict, r.Paths, said, c.want, c.says)
			}
		})
	}
}

func saying(kind gapKind, where string) string { return gapWords[kind].missing + " (" + where }
