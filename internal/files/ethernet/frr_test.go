package ethernet_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// clos is four leaves and two spines, each a network namespace of this test with FRR and lldpd in it.
type clos struct {
	*testing.T
	prefix, home string
}

// bgpConfig takes the AS number, the end of the router's ID, and the lines of its peers.
const bgpConfig = `router bgp %d
 bgp router-id 10.0.0.%d
 no bgp ebgp-requires-policy
 bgp bestpath as-path multipath-relax
%s address-family ipv4 unicast
  redistribute connected
`

const lldpConfig = `configure system hostname %s
configure lldp tx-interval 1
configure system interface pattern to*
`

var closSwitches = []string{"leaf0", "leaf1", "leaf2", "leaf3", "spine0", "spine1"}

func (c clos) ip(name, format string, args ...any) string {
	words := append([]string{"netns", "exec", c.prefix + name}, strings.Fields(fmt.Sprintf(format, args...))...)
	out, err := exec.Command("ip", words...).Output()
	if err != nil {
		c.Fatalf("ip %v: %v", words, err)
	}
	return string(out)
}

func (c clos) write(path, text string) {
	folder := filepath.Dir(path)
	err := errors.Join(os.MkdirAll(folder, 0o777), os.Chmod(folder, 0o777), os.WriteFile(path, []byte(text), 0o644))
	if err != nil {
		c.Fatal(err)
	}
}

// start runs a daemon, and waits for the socket that shows it to be ready.
func (c clos) start(name, socket, format string) {
	home := filepath.Join(c.home, name)
	words := strings.Fields(strings.ReplaceAll(format, "~", home))
	daemon := exec.Command("ip", append([]string{"netns", "exec", c.prefix + name}, words...)...)
	if err := daemon.Start(); err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() {
		daemon.Process.Signal(syscall.SIGTERM)
		daemon.Wait()
	})
	c.await(func() error {
		_, err := os.Stat(filepath.Join(home, socket))
		return err
	})
}

func (c clos) await(ready func() error) {
	err := ready()
	for deadline := time.Now().Add(90 * time.Second); err != nil && time.Now().Before(deadline); err = ready() {
		time.Sleep(200 * time.Millisecond)
	}
	if err != nil {
		c.Fatal(err)
	}
}

func newClos(t *testing.T, name string, sharedAS bool) clos {
	for _, program := range []string{"ip", "lldpd", "lldpctl", "/usr/lib/frr/zebra", "/usr/lib/frr/bgpd"} {
		testenv.Program(t, program)
	}
	// The daemons give up root, and must still reach their folder.
	home, err := os.MkdirTemp("", "clos")
	if err != nil || os.Chmod(home, 0o777) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	c := clos{T: t, prefix: fmt.Sprint("boomgate", os.Getpid(), name), home: home}
	for _, name := range closSwitches {
		if out, err := exec.Command("ip", "netns", "add", c.prefix+name).CombinedOutput(); err != nil {
			testenv.Missing(t, "network namespaces cannot be made: %s", out)
		}
		t.Cleanup(func() { exec.Command("ip", "netns", "delete", c.prefix+name).Run() })
	}
	peers := map[string]string{}
	for _, leaf := range closSwitches[:4] {
		c.ip(leaf, "ip link add servers up type veth peer name rack")
		c.ip(leaf, "ip link set rack up")
		c.ip(leaf, "ip address add 172.16.%s.1/24 dev servers", leaf[4:])
		for _, spine := range closSwitches[4:] {
			c.ip(leaf, "ip link add to%s up type veth peer name to%s netns %s", spine, leaf, c.prefix+spine)
			c.ip(spine, "ip link set to%s up", leaf)
			const peer = " neighbor to%s interface remote-as external\n neighbor to%[1]s timers connect 1\n"
			peers[leaf] += fmt.Sprintf(peer, spine)
			peers[spine] += fmt.Sprintf(peer, leaf)
		}
	}
	for i, name := range closSwitches {
		number := i
		if sharedAS {
			number = min(i, 4)
		}
		c.write(filepath.Join(home, name, "bgpd.conf"), fmt.Sprintf(bgpConfig, 65000+number, i+1, peers[name]))
		c.write(filepath.Join(home, name, "lldpd.conf"), fmt.Sprintf(lldpConfig, name))
		c.start(name, "zserv", "/usr/lib/frr/zebra -P 0 -f /dev/null -i ~/zebra.pid -z ~/zserv --vty_socket ~")
		c.start(name, "bgpd.vty", "/usr/lib/frr/bgpd -P 0 -f ~/bgpd.conf -i ~/bgpd.pid -z ~/zserv --vty_socket ~")
		c.start(name, "lldpd.sock", "lldpd -d -k -u ~/lldpd.sock -O ~/lldpd.conf")
	}
	return c
}

// capture takes every form of the files in turn.
func (c clos) capture(folder string) {
	for i, name := range closSwitches {
		routes := c.ip(name, "ip %s route show table all", []string{"", "-j", "-o"}[i%3])
		links := c.ip(name, "ip -d %s link", []string{"", "-j"}[i%2])
		socket := filepath.Join(c.home, name, "lldpd.sock")
		lldp := c.ip(name, "lldpctl -u %s -f %s", socket, []string{"json", "json0"}[i%2])

		c.write(filepath.Join(folder, name, "routes"), routes)
		c.write(filepath.Join(folder, name, "links"), links)
		c.write(filepath.Join(folder, name, "lldp"), lldp)
	}
}

// nextHops lists where the leaves and the spines send each subnet's packets, by the names of their ports.
func nextHops(r route.Routing) (all []string) {
	f := r.Fabric()
	for dst, subnet := range f.Hosts() {
		for at := range fabric.RouterID(len(f.Routers())) {
			for _, hop := range r.Next(nil, at, route.Hop{}, route.Header{Dest: fabric.TerminalID(dst)}) {
				if hop.Channel != fabric.NoChannel {
					port := f.PortName(at, f.Channels()[hop.Channel].FromPort)
					all = append(all, fmt.Sprint(f.Routers()[at].Name, " ", subnet.Name, " ", port))
				}
			}
		}
	}
	return all
}

func TestRoutesSettleAsUnderFRR(t *testing.T) {
	for model, want := range map[string]verify.Verdict{"shortest": verify.Deadlock, "up-down": verify.Broken} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			c := newClos(t, model, model == "up-down")
			healthy := t.TempDir()
			damaged := t.TempDir()
			// settles waits until the switches have the routes that the model gives from the healthy capture.
			settles := func(folder string, verdict verify.Verdict, failed ...string) {
				c.await(func() error {
					c.capture(folder)
					real, err := assemble.Loader{}.Load(t.Context(), []string{folder})
					if err != nil {
						return err
					}
					reader := files.Reader{Options: files.Options{Settle: model, Fail: failed}}
					modelled, err := assemble.Loader{Reader: reader}.Load(t.Context(), []string{healthy})
					if err != nil {
						return err
					}
					r, err := verify.Routing(t.Context(), real.Routes, verify.Options{})
					if err != nil {
						return err
					}
					const hopsWhenHealthy = 32
					got := nextHops(real.Routes)
					want := nextHops(modelled.Routes)
					isComplete := failed != nil || len(got) == hopsWhenHealthy
					if !slices.Equal(got, want) || r.Verdict != verdict || !isComplete {
						return fmt.Errorf("FRR is %s with\n%v\nand the model has\n%v", r.Verdict, got, want)
					}
					return nil
				})
			}
			settles(healthy, verify.DeadlockFree)
			c.ip("leaf0", "ip link set tospine0 down")
			c.ip("leaf1", "ip link set tospine1 down")
			settles(damaged, want, "leaf0-spine0", "leaf1@tospine1")
		})
	}
}
