package frrtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/netns"
)

// lab is a shape that runs. It ends with its test.
type lab struct {
	shape
	t      *testing.T
	spaces map[string]*netns.Space // by switch
	// homes has a folder for each switch, with its daemons' files and sockets.
	homes    string
	captures string

	healthyRoutes string
	failed        failure
}

// newLab returns once the routes have converged.
func newLab(t *testing.T, s shape) *lab {
	for _, program := range []string{"lldpd", "lldpctl", frrPath("zebra"), frrPath(s.protocolDaemon())} {
		testenv.Program(t, program)
	}
	l := &lab{shape: s, t: t, spaces: map[string]*netns.Space{}}
	l.homes = makeHomes(t, s.switches())
	l.captures = t.TempDir()
	if *keptFolder != "" {
		l.captures = filepath.Join(*keptFolder, t.Name())
	}

	for _, name := range s.switches() {
		l.addSwitch(name)
	}
	for _, c := range s.cables {
		l.addCable(c)
	}
	for _, name := range s.switches() {
		l.startDaemons(name)
	}
	l.awaitConvergence()
	l.healthyRoutes = l.kernelRoutes()
	return l
}

// makeHomes does without t.TempDir, which is closed to daemons that give up root, and too long for a socket's path.
func makeHomes(t *testing.T, switches []string) string {
	homes, err := os.MkdirTemp("", "frrtest")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(homes) })
	check(t, os.Chmod(homes, 0o755))
	for _, name := range switches {
		home := filepath.Join(homes, name)
		check(t, os.Mkdir(home, 0o777))
		check(t, os.Chmod(home, 0o777))
	}
	return homes
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *lab) home(name string) string { return filepath.Join(l.homes, name) }

func (l *lab) addSwitch(name string) {
	space := netns.New(l.t)
	l.spaces[name] = space
	check(l.t, space.Command("sh", "-ec", kernelSettings).Run())
	space.Run("ip link set lo up")
	space.Run("ip address add %s/32 dev lo", l.loopback(name))
	if isLeaf(name) {
		l.addServers(name)
	}
}

func (l *lab) addServers(leaf string) {
	space := l.spaces[leaf]
	space.Run("ip link add %s up type veth peer name rack", serversPort)
	space.Run("ip link set rack up")
	if !l.tunnelsServers {
		space.Run("ip address add %s dev %s", gatewayOf(leaf), serversPort)
		return
	}
	space.Run("ip link add br10 up type bridge")
	space.Run("ip link add vni10 up master br10 type vxlan id 10 dstport 4789 local %s nolearning", l.loopback(leaf))
	space.Run("ip link set %s master br10", serversPort)
}

func (l *lab) addCable(c cable) {
	farSpace := l.spaces[c[1]].Name
	l.spaces[c[0]].Run("ip link add %s type veth peer name %s netns %s", portTo(c[1]), portTo(c[0]), farSpace)
	for end, name := range c {
		far := c[1-end]
		if !l.isUnnumbered {
			l.spaces[name].Run("ip address add %s/31 dev %s", l.portAddress(name, far), portTo(far))
		}
		l.spaces[name].Run("ip link set %s up", portTo(far))
	}
}

// fail takes down the cables of f, and waits for the routes. Unless f adds to what has failed, that is mended first.
func (l *lab) fail(f failure) {
	if !f.includes(l.failed) {
		l.restore()
	}
	l.failed = f
	l.setFailedCables("down")
	l.awaitConvergence()
}

func (l *lab) restore() {
	l.setFailedCables("up")
	l.failed = nil
	l.awaitHealthyRoutes()
}

// setFailedCables sets one end of each. The other loses its carrier, so a capture shows both kinds of dead port.
func (l *lab) setFailedCables(state string) {
	for _, c := range l.cables {
		if l.failed.cuts(c[0], c[1]) {
			l.spaces[c[0]].Run("ip link set %s %s", portTo(c[1]), state)
		}
	}
}

// livePorts is sorted.
func (l *lab) livePorts(name string) []string {
	var ports []string
	for _, far := range l.neighbours(name) {
		if !l.failed.cuts(name, far) {
			ports = append(ports, portTo(far))
		}
	}
	return ports
}
