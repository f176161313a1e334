package frr_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/boomgate/boomgate/internal/files/ethernet/frr"
	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/netns"
)

var saveSamples = flag.String("save", "", "keep the output of the real FRR in this new folder")

// kernelSetup is what zebra finds when it starts.
const kernelSetup = `address add 10.0.0.1/32 dev lo
address add 10.9.0.1/24 dev lo
address add fc00::1/128 dev lo
address add 10.0.0.1/32 dev swp3
route add 10.20.0.0/16 via 10.1.2.3 metric 50
route add 10.20.0.0/16 via 10.1.1.3 metric 5
route add 10.21.0.0/16 via 10.1.1.3 table 7
route add prohibit 10.22.0.0/16
route add 10.23.0.0/16 via 10.1.3.3 src 10.0.0.1
route add 10.24.0.0/16 nexthop via 10.1.1.3 nexthop via 10.1.3.3
route add 10.25.0.0/16 via 10.1.1.3 metric 100
route add 10.26.0.0/16 via 10.1.1.3 metric 4278198272
route add unreachable default metric 4278198272 table 7
route add fd20::/32 via fd00:1::3`

const staticConfig = `ip route 10.25.0.0/16 10.1.3.3
ip route 10.26.0.0/16 10.1.3.3
ip route 10.30.0.0/16 10.1.1.3
ip route 10.30.0.0/16 10.1.2.3
ip route 10.30.0.0/16 10.77.0.1
ip route 10.31.0.0/16 10.30.0.1
ip route 10.31.0.0/16 10.1.2.3
ip route 10.31.0.0/16 10.1.3.3 200
ip route 10.32.0.0/16 blackhole
ip route 10.33.0.0/16 reject
ip route 10.34.0.0/16 10.88.0.1 swp3 onlink
ip route 10.35.0.0/16 10.1.3.3 table 8
ip route 10.36.0.0/16 swp3
ip route 10.37.0.0/16 10.32.0.1
ip route 10.38.0.0/16 10.77.0.1
ip route 10.38.0.0/16 10.1.3.3 200
ip route 10.39.0.0/16 10.77.0.1 swp3
ip route 172.16.1.0/24 10.1.3.3 200
ipv6 route fd30::/32 fe80::3 swp1
ipv6 route fd30::/32 fd00:2::3
ipv6 route fd31::/32 fd30::1
ipv6 route fd32::/32 blackhole
`

// bgpConfig takes the end of this router's addresses, that of its peer's, and its networks.
const bgpConfig = `router bgp 6500%[1]d
 bgp router-id 10.0.0.%[1]d
 no bgp ebgp-requires-policy
 no bgp network import-check
 coalesce-time 0
 neighbor peers peer-group
 neighbor peers remote-as external
 neighbor peers timers connect 1
 neighbor 10.1.1.%[2]d peer-group peers
 neighbor 10.1.2.%[2]d peer-group peers
 address-family ipv4 unicast
  %[3]s
`

// settled are among the routes that the kernel has in the end.
var settled = []string{
	"10.31.0.0/16 table main unicast static [10.1.1.3 swp1 10.1.2.3 swp2]",
	"10.37.0.0/16 table main blackhole static []",
	"172.16.1.0/24 table main unicast bgp [10.1.1.2 swp1 10.1.2.2 swp2]",
	"fd31::/32 table main unicast static [fd00:2::3 swp2 fe80::3 swp1]",
}

// router is a namespace with daemons of FRR, which talk only through the sockets in its home.
type router struct {
	*netns.Space
	t    *testing.T
	home string
}

func newRouter(t *testing.T) router {
	space := netns.New(t)
	// The daemons give up root, and must still reach their folder.
	home := testenv.Must(os.MkdirTemp("", "frr"))
	t.Cleanup(func() { os.RemoveAll(home) })
	if err := os.Chmod(home, 0o777); err != nil {
		t.Fatal(err)
	}
	space.Run("ip link set lo up")
	return router{Space: space, t: t, home: home}
}

func (r router) start(daemon, config string) {
	path := filepath.Join(r.home, daemon)
	if err := os.WriteFile(path+".conf", []byte(config), 0o644); err != nil {
		r.t.Fatal(err)
	}
	command := r.Command("/usr/lib/frr/"+daemon, "-P", "0", "-f", path+".conf", "-i", path+".pid",
		"-z", filepath.Join(r.home, "zserv"), "--vty_socket", r.home)
	if err := command.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		command.Process.Signal(os.Interrupt)
		command.Wait()
	})
	await(r.t, func() error {
		_, err := os.Stat(path + ".vty")
		return err
	})
}

func (r router) vtysh(commands ...string) string {
	words := []string{"vtysh", "--vty_socket", r.home}
	for _, command := range commands {
		words = append(words, "-c", command)
	}
	out, err := r.Command(words...).Output()
	if err != nil {
		r.t.Fatalf("%q: %v: %s", commands, err, out)
	}
	return string(out)
}

func await(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func newLeaf(t *testing.T) router {
	for _, program := range []string{"vtysh", "/usr/lib/frr/zebra", "/usr/lib/frr/staticd", "/usr/lib/frr/bgpd"} {
		testenv.Program(t, program)
	}
	leaf := newRouter(t)
	spine := newRouter(t)
	for port := 1; port <= 3; port++ {
		leaf.Run("ip link add swp%d up type veth peer name swp%[1]d netns %s", port, spine.Name)
		spine.Run("ip link set swp%d up", port)
		spine.Run("ip address add 10.1.%d.2/24 dev swp%[1]d", port)
		leaf.Run("ip address add 10.1.%d.1/24 dev swp%[1]d", port)
		leaf.Run("ip address add fd00:%d::1/64 dev swp%[1]d nodad", port)
	}
	await(t, func() error {
		if links := leaf.Run("ip link"); strings.Count(links, "state UP") < 3 {
			return errors.New(links)
		}
		return nil
	})
	for line := range strings.Lines(kernelSetup) {
		leaf.Run("ip %s", line)
	}

	spine.start("zebra", "")
	leaf.start("zebra", "")
	spine.start("bgpd", fmt.Sprintf(bgpConfig, 2, 1, "network 172.16.1.0/24\n  network 172.16.2.0/24"))
	leaf.start("bgpd", fmt.Sprintf(bgpConfig, 1, 2, "maximum-paths 8"))
	leaf.start("staticd", staticConfig)
	return leaf
}

func TestTextAndJSONForwardAsTheKernelDoes(t *testing.T) {
	leaf := newLeaf(t)
	var text, jsonText, kernel string
	agrees := func() error {
		text = leaf.vtysh("show ip route table all", "show ipv6 route vrf all")
		jsonText = leaf.vtysh("show ip route table all json", "show ipv6 route vrf all json")
		kernel = leaf.Run("ip -j route show table all")
		return errors.Join(compareWithKernel(t, text, kernel), compareWithKernel(t, jsonText, kernel))
	}
	await(t, agrees)
	if *saveSamples != "" {
		testenv.FileIn(t, *saveSamples, "route.txt", text)
		testenv.FileIn(t, *saveSamples, "route.json", jsonText)
		testenv.FileIn(t, *saveSamples, "kernel.json", kernel)
	}

	// Other routes share the next hop of the one that goes, and must keep it.
	leaf.vtysh("configure terminal", "no ip route 10.38.0.0/16 10.1.3.3 200")
	await(t, func() error {
		if strings.Contains(leaf.Run("ip route"), "10.38.") {
			return errors.New("the route is still there")
		}
		return agrees()
	})
}

func TestSavedOutputForwardsAsItsKernelDid(t *testing.T) {
	for _, name := range []string{"route.txt", "route.json"} {
		if err := compareWithKernel(t, sample(name), sample("kernel.json")); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func sample(name string) string {
	return string(testenv.Must(os.ReadFile(filepath.Join("testdata", "8.4", name))))
}

func compareWithKernel(t *testing.T, output, kernel string) error {
	sw, err := showtest.Read(t, frr.Formats(), output)
	if err != nil {
		return err
	}
	got := forwardingOf(sw)
	want := kernelForwarding(t, kernel)
	for _, route := range settled {
		if !slices.Contains(want, route) {
			return fmt.Errorf("the kernel lacks %s in\n%s", route, strings.Join(want, "\n"))
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("read\n%s\nbut the kernel has\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return nil
}

func describe(prefix netip.Prefix, table, routeType, protocol string, hops []string) string {
	slices.Sort(hops)
	return fmt.Sprint(prefix, " table ", table, " ", routeType, " ", protocol, " ", slices.Compact(hops))
}

func describeHop(gateway, dev string, isOnLink bool) string {
	if isOnLink {
		dev += " onlink"
	}
	return strings.TrimSpace(gateway + " " + dev)
}

// isCompared leaves out the addresses of ports, which FRR 8 does not list, and link-local routes.
func isCompared(prefix netip.Prefix, table, dev string) bool {
	address := prefix.Addr()
	return !address.IsLinkLocalUnicast() && !address.IsLoopback() && (table != "local" || dev == "lo")
}

func forwardingOf(sw *switchfile.Switch) (lines []string) {
	for _, route := range sw.Routes {
		action := sw.Actions[route.Action]
		var hops []string
		var dev string
		for _, hop := range action.Hops {
			dev = hop.Dev
			gateway := ""
			if hop.HasGateway() {
				gateway = hop.Gateway.String()
			}
			hops = append(hops, describeHop(gateway, dev, hop.IsOnLink))
		}
		prefix := sw.Prefixes.All[route.Prefix]
		line := describe(prefix, sw.Tables[route.Table], string(action.Type), action.Protocol, hops) + action.Unknown
		if action.Chip != switchfile.Unmarked {
			line += " marked"
		}
		if isCompared(prefix, sw.Tables[route.Table], dev) {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// kernelRoute is also each of its own hops.
type kernelRoute struct {
	Type, Dst, Table, Protocol, Gateway, Dev string
	Metric                                   uint32
	Flags                                    []string
	Nexthops                                 []kernelRoute
}

// shadowed are in the kernel, but another of its routes takes all their packets to the switch itself.
var shadowed = []string{"10.9.0.1/32 local", "fc00::1/128 main"}

// kernelForwarding has the route of the lowest metric for each prefix.
func kernelForwarding(t *testing.T, text string) (lines []string) {
	var routes []kernelRoute
	if err := json.Unmarshal([]byte(text), &routes, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(routes, func(a, b kernelRoute) int { return cmp.Compare(a.Metric, b.Metric) })

	taken := slices.Clone(shadowed)
	for _, route := range routes {
		prefix := testenv.Must(switchfile.ParsePrefix(strings.Replace(route.Dst, "default", "0.0.0.0/0", 1)))
		table := cmp.Or(route.Table, "main")
		key := fmt.Sprint(prefix, " ", table)
		if slices.Contains(taken, key) || route.Type == "broadcast" || !isCompared(prefix, table, route.Dev) {
			continue
		}
		taken = append(taken, key)
		lines = append(lines, describe(prefix, table, cmp.Or(route.Type, "unicast"), route.Protocol, route.hops()))
	}
	slices.Sort(lines)
	return lines
}

func (r kernelRoute) hops() (hops []string) {
	// IPv6 puts its black holes on lo.
	if r.Type != "" && r.Type != "local" {
		return nil
	}
	for _, hop := range append(r.Nexthops, r) {
		if hop.Dev != "" {
			hops = append(hops, describeHop(hop.Gateway, hop.Dev, slices.Contains(hop.Flags, "onlink")))
		}
	}
	return hops
}
