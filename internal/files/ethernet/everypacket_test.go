package ethernet_test

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// lab is a fabric of switches s0, s1, …, whose port toward switch n is swpn.
type lab struct {
	neighbours [][]int
	routes     [][]labRoute
	// sendsWithin lets the servers of a subnet send to each other through their switches, if those route part of it.
	sendsWithin bool
}

// labRoute without next hops is attached, or else a black hole.
type labRoute struct {
	prefix   netip.Prefix
	metric   int
	next     []int
	attached bool
}

func newLab(switches int) *lab {
	return &lab{neighbours: make([][]int, switches), routes: make([][]labRoute, switches)}
}

func (l *lab) join(a, b int) {
	if a != b && !slices.Contains(l.neighbours[a], b) {
		l.neighbours[a] = append(l.neighbours[a], b)
		l.neighbours[b] = append(l.neighbours[b], a)
	}
}

// announce attaches a prefix, and routes it on shortest paths.
func (l *lab) announce(prefix netip.Prefix, owners ...int) {
	hops := slices.Repeat([]int{-1}, len(l.routes))
	for _, s := range owners {
		hops[s] = 0
	}
	for queue := slices.Clone(owners); len(queue) > 0; queue = queue[1:] {
		for _, n := range l.neighbours[queue[0]] {
			if hops[n] < 0 {
				hops[n] = hops[queue[0]] + 1
				queue = append(queue, n)
			}
		}
	}
	for s := range l.routes {
		next := slices.DeleteFunc(slices.Clone(l.neighbours[s]), func(n int) bool { return hops[n] >= hops[s] })
		r := labRoute{prefix: prefix, metric: 20 * min(hops[s], 1), next: next, attached: hops[s] == 0}
		l.routes[s] = append(l.routes[s], r)
	}
}

func (r labRoute) text(out *bufio.Writer) {
	switch {
	case r.attached:
		fmt.Fprintf(out, "%v dev Ethernet%d proto kernel scope link \n", r.prefix, r.prefix.Addr().As4()[2])
	case len(r.next) == 0:
		fmt.Fprintf(out, "blackhole %v metric %d \n", r.prefix, r.metric)
	case len(r.next) == 1:
		fmt.Fprintf(out, "%v nhid 7 via inet6 fe80::%d dev swp%[2]d proto bgp metric %d \n", r.prefix, r.next[0], r.metric)
	default:
		fmt.Fprintf(out, "%v nhid 9 proto bgp metric %d \n", r.prefix, r.metric)
		for _, n := range r.next {
			fmt.Fprintf(out, "\tnexthop via inet6 fe80::645f:29ff:febf:%d dev swp%[1]d weight 1 \n", n)
		}
	}
}

func (r labRoute) json(out *bufio.Writer) {
	fmt.Fprintf(out, `{"dst":"%v","protocol":"bgp","metric":%d,"flags":[]`, r.prefix, r.metric)
	if r.attached {
		fmt.Fprintf(out, `,"dev":"Ethernet%d"`, r.prefix.Addr().As4()[2])
	} else if len(r.next) == 0 {
		out.WriteString(`,"type":"blackhole"`)
	}
	separator := `,"nexthops":[`
	for _, n := range r.next {
		const hop = `{"via":{"family":"inet6","host":"fe80::645f:29ff:febf:%d"},"dev":"swp%[1]d","weight":1,"flags":[]}`
		out.WriteString(separator)
		fmt.Fprintf(out, hop, n)
		separator = ","
	}
	if len(r.next) > 0 {
		out.WriteByte(']')
	}
	out.WriteByte('}')
}

func (l *lab) save(t testing.TB, asJSON bool) string {
	top := t.TempDir()
	for s, routes := range l.routes {
		lldp := testenv.FileIn(t, top, fmt.Sprintf("s%d/lldp.json", s), l.lldpOf(s))
		file, err := os.Create(filepath.Join(filepath.Dir(lldp), "routes"))
		if err != nil {
			t.Fatal(err)
		}
		out := bufio.NewWriter(file)
		writeRoutes(out, routes, asJSON)
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func (l *lab) lldpOf(s int) string {
	var heard []string
	for _, n := range l.neighbours[s] {
		heard = append(heard, fmt.Sprintf(`{"swp%d":{"chassis":{"s%[1]d":{"id":"x"}},"port":{"descr":"swp%d"}}}`, n, s))
	}
	return `{"lldp":{"interface":[` + strings.Join(heard, ",") + `]}}`
}

func writeRoutes(out *bufio.Writer, routes []labRoute, asJSON bool) {
	if !asJSON {
		for _, r := range routes {
			r.text(out)
		}
		return
	}
	separator := "["
	for _, r := range routes {
		out.WriteString(separator)
		r.json(out)
		separator = ","
	}
	out.WriteString("]\n")
}

func (l *lab) lookUp(s int, address netip.Addr) (best labRoute) {
	for _, r := range l.routes[s] {
		isLonger := r.prefix.Bits() > best.prefix.Bits()
		isCheaper := r.prefix.Bits() == best.prefix.Bits() && r.metric < best.metric
		if r.prefix.Contains(address) && (isLonger || isCheaper) {
			best = r
		}
	}
	return best
}

// verdict sends a packet to every address of every subnet, along every path.
func (l *lab) verdict(subnets map[netip.Prefix][]int) verify.Verdict {
	waits, lost := map[[2]int][][2]int{}, false
	var walk func(path []int, address netip.Addr, to netip.Prefix)
	walk = func(path []int, address netip.Addr, to netip.Prefix) {
		at := path[len(path)-1]
		r := l.lookUp(at, address)
		lost = lost || len(r.next) == 0 && !(r.attached && r.prefix == to)
		for _, n := range r.next {
			if len(path) > 1 {
				in := [2]int{path[len(path)-2], at}
				waits[in] = append(waits[in], [2]int{at, n})
			}
			lost = lost || slices.Contains(path, n)
			if !lost {
				walk(append(slices.Clip(path), n), address, to)
			}
		}
	}
	for to := range subnets {
		for from, owners := range subnets {
			sends := from != to || l.sendsWithin && l.routesPartAway(to, owners)
			for address := to.Addr(); sends && to.Contains(address); address = address.Next() {
				for _, s := range owners {
					walk([]int{s}, address, to)
				}
			}
		}
	}
	switch {
	case lost:
		return verify.Broken
	case hasCycle(waits):
		return verify.Deadlock
	}
	return verify.DeadlockFree
}

func (l *lab) routesPartAway(subnet netip.Prefix, owners []int) bool {
	isPart := func(r labRoute) bool {
		return len(r.next) > 0 && r.prefix.Bits() > subnet.Bits() && subnet.Contains(r.prefix.Addr())
	}
	return slices.ContainsFunc(owners, func(s int) bool { return slices.ContainsFunc(l.routes[s], isPart) })
}

// hasCycle takes away the channels that wait for none that is left, until there are no more of those.
func hasCycle(waits map[[2]int][][2]int) bool {
	for before := 0; before != len(waits); {
		before = len(waits)
		for in, outs := range waits {
			if !slices.ContainsFunc(outs, func(out [2]int) bool { return waits[out] != nil }) {
				delete(waits, in)
			}
		}
	}
	return len(waits) > 0
}

// randomLab has subnets on some switches, and gives their owners too. A few of its routes are at random.
func randomLab(random *rand.Rand) (*lab, map[netip.Prefix][]int) {
	n := 3 + random.IntN(5)
	l := newLab(n)
	for s := 1; s < n; s++ {
		l.join(s, s-1)
		l.join(random.IntN(n), random.IntN(n))
	}

	subnets := map[netip.Prefix][]int{}
	racks := max(2, n-random.IntN(n))
	for i := range racks {
		prefix := netip.MustParsePrefix(fmt.Sprintf("10.0.%d.0/28", i))
		secondOwner := []int{i, i, i, random.IntN(n)}[random.IntN(4)]
		subnets[prefix] = slices.Compact([]int{i, secondOwner})
		l.announce(prefix, subnets[prefix]...)
	}

	if random.IntN(3) == 0 {
		onEverySwitch := netip.MustParsePrefix("10.0.100.0/28")
		subnets[onEverySwitch] = random.Perm(n)
		l.announce(onEverySwitch, subnets[onEverySwitch]...)
	}

	for change := range random.IntN(4) {
		s := random.IntN(n)
		bits := []int{0, 16, 28, 28, 29, 30}[random.IntN(6)]
		address := netip.AddrFrom4([4]byte{10, 0, byte(random.IntN(racks)), byte(random.IntN(16))})
		r := labRoute{prefix: netip.PrefixFrom(address, bits).Masked(), metric: 5 + 10*change}
		r.next = slices.DeleteFunc(slices.Clone(l.neighbours[s]), func(int) bool { return random.IntN(3) == 0 })

		at := random.IntN(len(l.routes[s]))
		if !l.routes[s][at].attached && random.IntN(6) == 0 {
			l.routes[s][at] = r
		} else {
			l.routes[s] = append(l.routes[s], r)
		}
	}
	return l, subnets
}

var captures = flag.Uint64("captures", 300, "how many random captures each seeded test reads")

func TestCapturesAgainstEveryPacket(t *testing.T) {
	counts := map[verify.Verdict]int{}
	for seed := range *captures {
		l, subnets := randomLab(rand.New(rand.NewPCG(seed, 0)))
		d, err := assemble.Loader{}.Load(t.Context(), []string{l.save(t, seed%2 == 0)})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}

		want := l.verdict(subnets)
		l.sendsWithin = true
		if want == verify.DeadlockFree && l.verdict(subnets) != want {
			want = verify.Undecided
		}
		r, err := verify.Routing(t.Context(), d.Routes, verify.Options{Certificate: true})
		if err != nil || r.Verdict != want {
			t.Fatalf("seed %d: %+v, %v; want %s", seed, r, err, want)
		}
		if want == verify.Undecided {
			continue
		}
		if err := check.Routing(t.Context(), r.Certificate, d.Routes); err != nil {
			t.Fatalf("seed %d: %s: %v", seed, want, err)
		}
		counts[r.Verdict]++
	}
	if len(counts) != 3 || min(counts[verify.DeadlockFree], counts[verify.Deadlock], counts[verify.Broken]) < 20 {
		t.Errorf("the cases are too much alike: %v", counts)
	}
}

// BenchmarkCapture has 1,024 switches in three levels, with 2,048 prefixes each and 16 equal next hops.
// It writes up to 3 GB.
func BenchmarkCapture(b *testing.B) {
	const pods, side = 24, 16
	const leaves, switches = pods * side, 2*pods*side + side*side
	l := newLab(switches)
	for i := range leaves * side {
		leaf, k := i/side, i%side
		l.join(leaf, leaves+leaf/side*side+k)
		l.join(leaves+leaf, 2*leaves+leaf%side*side+k)
	}
	for i := range 2048 {
		l.announce(netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(i >> 8), byte(i), 0}), 24), i%leaves)
	}
	for _, name := range []string{"text", "json"} {
		b.Run(name, func(b *testing.B) {
			folder := l.save(b, name == "json")
			for b.Loop() {
				c, err := assemble.Loader{}.Load(b.Context(), []string{folder})
				if err != nil {
					b.Fatal(err)
				} else if r, err := verify.Routing(b.Context(), c.Routes, verify.Options{}); err != nil || !r.Holds() {
					b.Fatal(r, err)
				}
			}
		})
	}
}
