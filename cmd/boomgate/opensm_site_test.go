package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/ibsim"
	"github.com/boomgate/boomgate/route"
)

// site is a simulated cluster with a running OpenSM, which an operator works on as the manual says.
type site struct {
	*ibsim.Subnet
	ibsim.Cabling
	random   *rand.Rand
	shape    string
	settings string // the site's own opensm.conf
	manager  *ibsim.Manager
	dumps    int // taken so far
	judged   int // of those that the steps have had taken
}

var (
	siteShapes = []string{
		"fattree:4,3", "torus:3x4", "fattree:6,4", "random:10,3", "fattree3:2,2", "fattree3:3,3", "random:14,4",
	}
	siteEngines = []string{"ftree", "updn", "minhop", "nue", "dfsssp"}
)

// randomSite has a broadcast group and up to two small ones, and lacks up to three cables.
func randomSite(t *testing.T, seed uint64) *site {
	s := &site{random: rand.New(rand.NewPCG(seed, 21)), shape: siteShapes[seed%uint64(len(siteShapes))]}
	f := testenv.Must(topology.Build(s.shape, topology.Options{Seed: seed, Hosts: 2})).Fabric
	spare := len(f.Channels())/2 - len(f.Routers()) + 1
	missing := testenv.Must(topology.RandomCables(f, min(s.random.IntN(4), spare), seed))
	s.Network = testenv.Must(f.Damaged(f.Cable(missing...)))

	// The GUIDs decide ties, and their order by the lowest byte is another than by the highest.
	for _, i := range s.random.Perm(len(f.Routers())) {
		s.GUIDs = append(s.GUIDs, 0x0002c90300a00000+uint64(i)*0x50)
	}
	s.ManagerIn = -1
	if s.random.IntN(3) == 0 {
		s.ManagerIn = fabric.RouterID(s.random.IntN(len(f.Routers())))
	}

	hosts := len(f.Hosts())
	groups := [][]int{s.random.Perm(hosts)}
	for range s.random.IntN(3) {
		groups = append(groups, s.random.Perm(hosts)[:2+s.random.IntN(3)])
	}
	s.start(t, siteEngines[seed%uint64(len(siteEngines))], groups)
	return s
}

func (s *site) start(t *testing.T, engine string, groups [][]int) {
	s.Subnet = ibsim.Start(t, testenv.File(t, "fabric.net", s.NetFile()))
	s.settings = fmt.Sprintf("routing_engine %s\nsa_db_file %s\n", engine, s.Save("groups", ibsim.GroupFile(groups)))
	if engine == "updn" {
		s.settings += "root_guid_file " + s.Save("roots", s.roots()) + "\n"
	}
	if s.random.IntN(4) == 0 {
		s.settings += "use_ucast_cache TRUE\n"
	}
	s.manager = s.StartManager(s.settings)
}

// roots are the spines, or else the first switch.
func (s *site) roots() string {
	var roots string
	for r, router := range s.Network.Routers() {
		if strings.HasPrefix(router.Name, "spine") {
			roots += fmt.Sprintf("%#016x\n", s.GUIDs[r])
		}
	}
	return cmp.Or(roots, fmt.Sprintf("%#016x\n", s.GUIDs[0]))
}

func (s *site) restart(settings string, flags ...string) {
	s.manager.Stop()
	s.manager = s.StartManager(settings, flags...)
}

// boomgate runs the command in the site's folder, and gives its exit status and output.
func (s *site) boomgate(arguments string) (int, string) {
	output, err := s.Shell(".", "boomgate "+arguments)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), output
	}
	return 0, output
}

// manualBlock is the first block of shell commands under a heading of the manual.
func manualBlock(t testing.TB, page, heading string) string {
	text := string(testenv.Must(os.ReadFile(testenv.Path("docs", page))))
	block := regexp.MustCompile("(?s)\n#+ " + heading + "\n.*?```sh\n(.*?)```").FindStringSubmatch(text)
	if block == nil {
		t.Fatalf("%s has no commands under %q", page, heading)
	}
	return block[1]
}

// dumpCommands are those of the manual, which fill the folder "dumps", without the verdict on them.
func (s *site) dumpCommands() string {
	commands, _, _ := strings.Cut(manualBlock(s, "infiniband.md", "Take the dumps"), "boomgate verify")
	return strings.ReplaceAll(commands, "/etc/opensm/", s.Folder+"/")
}

// dump takes the dumps as the manual says, and gives their folder.
func (s *site) dump() string {
	s.Helper()
	s.dumps++
	folder := fmt.Sprint("dumps", s.dumps)
	if output, err := s.Shell(".", s.dumpCommands()+"mv dumps "+folder); err != nil {
		s.Fatalf("%v\n%s", err, output)
	}
	return folder
}

func (s *site) tablesIn(folder string) *route.Forwarding {
	s.Helper()
	design, err := boomgate.Load(s.Context(), []string{filepath.Join(s.Folder, folder)}, boomgate.ReadOptions{})
	if err != nil {
		s.Fatal(err)
	}
	return route.ForwardingOf(design.Routing)
}

// part is a switch or a cable, as boomgate and as ibsim name it.
type part struct {
	name, node string
	damage     fabric.Damage
}

func (s *site) switchPart(r fabric.RouterID) part {
	damage := fabric.Damage{Routers: []fabric.RouterID{r}}
	return part{name: s.Network.Routers()[r].Name, node: fmt.Sprintf(`"S%d"`, r), damage: damage}
}

// partOf is the cable of a channel.
func (s *site) partOf(c fabric.ChannelID) part {
	end := s.switchPart(s.Network.Channels()[c].From)
	port := s.Network.Channels()[c].FromPort + 1
	return part{
		name:   fmt.Sprintf("%s@%d", end.name, port),
		node:   fmt.Sprintf("%s[%d]", end.node, port),
		damage: s.Network.Cable(c),
	}
}

// randomPart is one without which the network stays connected, and the manager runs on.
func (s *site) randomPart() part {
	f := s.Network
	managers := s.ManagerIn
	if managers < 0 {
		managers = f.Hosts()[0].Router
	}

	for {
		c := fabric.ChannelID(s.random.IntN(len(f.Channels())))
		p := s.switchPart(f.Channels()[c].From)
		if f.Channels()[c].From == managers || s.random.IntN(2) == 0 {
			p = s.partOf(c)
		}
		rest := testenv.Must(f.Damaged(p.damage))
		if len(testenv.Must(balance.Parts(s.Context(), rest))) == 1+len(p.damage.Routers) {
			return p
		}
	}
}

// switchOff and switchOn return once OpenSM has swept the subnet without the part, or with it.
func (s *site) switchOff(p part) {
	s.Tell("Clear %s", p.node)
	s.awaitChannels(len(testenv.Must(s.Network.Damaged(p.damage)).Channels()))
}

func (s *site) switchOn(p part) {
	s.Tell("ReLink %s", p.node)
	s.awaitChannels(len(s.Network.Channels()))
}

var switchPortLine = regexp.MustCompile(`(?m)^\[\d+\]\s+"S-`)

func (s *site) awaitChannels(count int) {
	s.Await("the cables to change", func() bool {
		return len(switchPortLine.FindAllString(s.Read(filepath.Base(s.Run("ibnetdiscover"))), -1)) == count
	})
	// A sweep may have been under way.
	s.manager.Sweep()
	s.manager.Sweep()
}
