package format_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// simulatedSubnet is ibsim on a local socket of its own, with a scratch folder.
type simulatedSubnet struct {
	*testing.T
	folder, socket string
}

func startSubnet(t *testing.T, topology string) simulatedSubnet {
	s := simulatedSubnet{t, t.TempDir(), "boomgate" + rand.Text()[:10]}
	sim := s.command(t.Context(), "ibsim", "-s", "-n", topology)
	if err := sim.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sim.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if sockets, _ := os.ReadFile("/proc/net/unix"); strings.Contains(string(sockets), "@"+s.socket+":ctl") {
			return s
		} else if time.Now().After(deadline) {
			t.Fatal("ibsim did not start")
		}
	}
}

func (s simulatedSubnet) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, testenv.Program(s, program), args...)
	cmd.Dir = s.folder
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "IBSIM_SOCKNAME=" + s.socket, "OSM_CACHE_DIR=.", "OSM_TMP_DIR=."}
	return cmd
}

// run runs a program against the simulator, never a real adapter, and saves its output.
func (s simulatedSubnet) run(program string, args ...string) (output string) {
	ctx, cancel := context.WithTimeout(s.Context(), 2*time.Minute)
	defer cancel()
	text, err := s.command(ctx, "ibsim-run", append([]string{testenv.Program(s, program)}, args...)...).Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", program, err, text)
	}
	return s.save(program+".txt", string(text))
}

func (s simulatedSubnet) save(name, text string) string {
	path := filepath.Join(s.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
	return path
}

// ibdmchk gives the report on some tables. Its exit status means nothing: it crashes after either verdict.
func (s simulatedSubnet) ibdmchk(subnetList string, tables *route.Forwarding) string {
	var fdbs strings.Builder
	for r, router := range tables.Fabric().Routers() {
		fmt.Fprintf(&fdbs, "dump_ucast_routes: Switch 0x%016x\nLID    : Port : Hops : Optimal\n", router.GUID)
		for lid := range fabric.Address(tables.Fabric().Addresses()) {
			if port := tables.Port(fabric.RouterID(r), lid); port != fabric.NoPort {
				fmt.Fprintf(&fdbs, "0x%04X : %03d  : 00   : yes\n", int(lid), port)
			}
		}
	}
	report, _ := s.command(s.Context(), "stdbuf", "-oL", testenv.Program(s, "ibdmchk"),
		"-s", subnetList, "-f", s.save("switches.fdbs", fdbs.String()), "-m", s.save("none.mcfdbs", "")).CombinedOutput()
	return string(report)
}

// entriesByGUID states tables in terms that survive a change of LIDs.
func entriesByGUID(tables *route.Forwarding) map[[3]uint64]fabric.Port {
	entries := map[[3]uint64]fabric.Port{}
	for r, router := range tables.Fabric().Routers() {
		for _, to := range tables.Fabric().Terminals() {
			for offset := range to.Addresses() {
				entries[[3]uint64{router.GUID, to.GUID, uint64(offset)}] = tables.Port(fabric.RouterID(r), to.Address+fabric.Address(offset))
			}
		}
	}
	return entries
}

func TestOpenSMLoadsOurTables(t *testing.T) {
	for name, algorithm := range map[string]boomgate.Algorithm{"ring5-minhop": boomgate.Repair, "ring4-lmc2-minhop": boomgate.Balanced, "mesh4x4-dor-multicast": boomgate.UpDown} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testenv.Path("testdata", "infiniband", name)
			s := startSubnet(t, filepath.Join(folder, "ibnetdiscover.txt"))
			routes, err := boomgate.Route(t.Context(), []string{folder}, boomgate.RouteOptions{Algorithm: algorithm})
			if err != nil {
				t.Fatal(err)
			}
			if err := routes.Save(t.Context(), filepath.Join(s.folder, "ours.lfts"), boomgate.ExportOptions{}); err != nil {
				t.Fatal(err)
			}
			meant := routes.Design().Routing.(*route.Forwarding)
			s.run("opensm", "-o", "-F", s.save("opensm.conf", ""), "-R", "file,no_fallback", "-U", "ours.lfts", "-l", strconv.Itoa(int(meant.Fabric().Hosts()[0].LMC)),
				"-D", "0x43", "-f", "opensm.log", "--dump_files_dir", ".")
			if log, _ := os.ReadFile(filepath.Join(s.folder, "opensm.log")); !strings.Contains(string(log), "file tables configured on all switches") {
				t.Fatalf("OpenSM did not use the file:\n%s", log)
			}

			d, err := boomgate.Load(t.Context(), []string{s.run("ibnetdiscover"), s.run("dump_fts")}, boomgate.ReadOptions{})
			if err != nil {
				t.Fatal(err)
			}
			loaded := d.Routing.(*route.Forwarding)
			inSwitches := entriesByGUID(loaded)
			for entry, port := range entriesByGUID(meant) {
				if inSwitches[entry] != port || port == fabric.NoPort {
					t.Errorf("switch %#x sends port %#x, LID +%d, out of port %d; the file said %d", entry[0], entry[1], entry[2], inSwitches[entry], port)
				}
			}
			if v, err := boomgate.Verify(t.Context(), d, verify.Options{}); err != nil || v.Verdict != verify.DeadlockFree {
				t.Errorf("the tables in the switches: %+v, %v", v, err)
			}
			if report := s.ibdmchk("opensm-subnet.lst", loaded); !strings.Contains(report, "no credit loops found") {
				t.Errorf("ibdmchk:\n%s", report)
			}
		})
	}
}

// The check above can fail: ibdmchk finds the loop in the tables before repair.
func TestIbdmchkRefutesTheRingBeforeRepair(t *testing.T) {
	folder := testenv.Path("testdata", "infiniband", "ring5-minhop")
	d, err := boomgate.Load(t.Context(), []string{folder}, boomgate.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	s := simulatedSubnet{T: t, folder: t.TempDir()}
	if report := s.ibdmchk(filepath.Join(folder, "opensm-subnet.lst"), d.Routing.(*route.Forwarding)); !strings.Contains(report, "credit loops in routing") {
		t.Errorf("ibdmchk:\n%s", report)
	}
}
