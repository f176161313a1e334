package kerneltest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/netns"
)

// lab is a plan that the kernel runs.
type lab struct {
	*plan
	t      *testing.T
	spaces []*netns.Space // by switch
	// hosts has the far ends of the servers' ports.
	hosts *netns.Space
	// attempted counts the commands that the kernel was free to refuse.
	attempted, refused int
}

func build(t *testing.T, p *plan) *lab {
	l := &lab{plan: p, t: t, hosts: netns.New(t)}
	testenv.Program(t, "sysctl")
	for _, n := range p.nodes {
		l.spaces = append(l.spaces, netns.New(t))
		l.configure(n)
	}
	l.plug()
	for _, n := range p.nodes {
		l.require(l.spaces[n.number], l.interfaceCommands(n))
	}
	l.settle()
	for _, n := range p.nodes {
		l.route(n)
	}
	for _, c := range p.cables {
		if c.isCut {
			l.spaces[c.ends[0]].Run("ip link set %s down", c.port(c.ends[0]))
		}
	}
	l.settle()
	return l
}

func digit(isSet bool) int {
	if isSet {
		return 1
	}
	return 0
}

func (l *lab) configure(n *node) {
	settings := []string{
		"net.ipv4.ip_forward=1", "net.ipv6.conf.all.forwarding=1",
		"net.ipv4.conf.all.rp_filter=0", "net.ipv4.conf.default.rp_filter=0",
		"net.ipv4.fib_multipath_hash_policy=1", "net.ipv6.fib_multipath_hash_policy=1",
		"net.ipv6.conf.default.accept_dad=0", "net.ipv6.conf.default.addr_gen_mode=1",
		fmt.Sprint("net.ipv4.conf.default.ignore_routes_with_linkdown=", digit(n.ignoresLinkDown)),
		fmt.Sprint("net.ipv6.conf.default.ignore_routes_with_linkdown=", digit(n.ignoresLinkDown)),
		fmt.Sprint("net.ipv4.nexthop_compat_mode=", digit(!n.hidesHops)),
	}
	l.spaces[n.number].Run("sysctl -qw %s", strings.Join(settings, " "))
}

func (l *lab) plug() {
	var script []string
	for _, c := range l.cables {
		a, b := c.ends[0], c.ends[1]
		script = append(script, fmt.Sprintf("link add %s netns %s type veth peer name %s netns %s",
			c.port(a), l.spaces[a].Name, c.port(b), l.spaces[b].Name))
	}
	for _, s := range l.subnets {
		if s.family != l.families[0] {
			continue
		}
		for _, owner := range s.owners {
			host := fmt.Sprintf("host%d-%d", s.number, owner)
			script = append(script,
				fmt.Sprintf("link add %s up type veth peer name %s netns %s", host, s.dev(), l.spaces[owner].Name))
		}
	}
	l.require(l.hosts, script)
}

func (l *lab) interfaceCommands(n *node) []string {
	script := []string{"link set lo up"}
	add := func(format string, args ...any) { script = append(script, fmt.Sprintf(format, args...)) }
	for _, far := range n.neighbours() {
		c := n.cables[far]
		port, dev := c.port(n.number), c.dev(n.number)
		if dev != port {
			add("link add %s up type bridge", dev)
			add("link set %s master %s", port, dev)
		}
		add("link set %s up", port)
		add("address add %s/64 dev %s nodad", linkLocalOf(n.number), dev)
		if c.isNumbered {
			add("address add %v/31 dev %s", c.address(n.number), dev)
		}
	}
	for _, s := range l.subnetsAt(n) {
		add("link set %s up", s.dev())
		add("address add %v/%d dev %s", s.addressOf(n.number), s.prefix().Bits(), s.dev())
	}
	return script
}

// settle asks for each interface by name, which makes the kernel act on a change of its carrier at once.
func (l *lab) settle() {
	for _, n := range l.nodes {
		var script []string
		for _, c := range n.cables {
			script = append(script, "link show dev "+c.port(n.number))
		}
		for _, dev := range l.devs(n) {
			script = append(script, "link show dev "+dev)
		}
		l.require(l.spaces[n.number], script)
	}
}

// route adds the rules last, since they could keep the kernel from finding a gateway.
func (l *lab) route(n *node) {
	space := l.spaces[n.number]
	if n.usesObjects {
		for f, number := range blackholeObjects {
			space.Run("ip %s nexthop add id %d blackhole", f, number)
		}
	}
	l.require(space, n.routes)
	l.attempt(space, n.changes)
	for f, rules := range n.rules {
		l.attempt(space, rules, string(f))
	}
}

func (l *lab) require(space *netns.Space, script []string) {
	l.t.Helper()
	_, refusals := l.batch(space, script)
	for line, why := range refusals {
		l.t.Fatalf("ip %s: %s", script[line], why)
	}
}

func (l *lab) attempt(space *netns.Space, script []string, options ...string) {
	_, refusals := l.batch(space, script, options...)
	l.attempted += len(script)
	l.refused += len(refusals)
}

var failure = regexp.MustCompile(`^Command failed -:(\d+)`)

// batch gives ip's output, and its complaints by the place of the command in the script.
func (l *lab) batch(space *netns.Space, script []string, options ...string) (out string, refusals map[int]string) {
	l.t.Helper()
	if len(script) == 0 {
		return "", nil
	}
	command := space.Command(slices.Concat([]string{"ip", "-force"}, options, []string{"-batch", "-"})...)
	command.Stdin = strings.NewReader(strings.Join(script, "\n") + "\n")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()

	refusals = map[int]string{}
	previous := ""
	for line := range strings.Lines(complaints.String()) {
		if found := failure.FindStringSubmatch(line); found != nil {
			refusals[testenv.Must(strconv.Atoi(found[1]))-1] = previous
		}
		previous = strings.TrimSpace(strings.TrimPrefix(line, "RTNETLINK answers:"))
	}
	// After some faults ip gives up, in spite of -force.
	if err != nil && !failure.MatchString(previous) {
		l.t.Fatalf("%v: %v: %s\n%s", command.Args, err, &complaints, strings.Join(script[:min(len(script), 50)], "\n"))
	}
	return string(output), refusals
}
