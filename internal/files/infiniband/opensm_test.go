package infiniband_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/analysis/change"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/testenv/ibsim"
	"github.com/boomgate/boomgate/internal/transition"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// simulatedSubnet is one whose manager runs once for each file.
type simulatedSubnet struct{ *ibsim.Subnet }

func startSubnet(t *testing.T, topology string) simulatedSubnet {
	return simulatedSubnet{ibsim.Start(t, topology)}
}

// load has OpenSM's file engine set the tables, and reads them back from the switches.
// It is nil if OpenSM routed in another way.
func (s simulatedSubnet) load(file string, lmc int) *boomgate.Design {
	s.Run("opensm", "-o", "-F", s.Save("opensm.conf", ""), "-R", "file", "-U", file, "-l", strconv.Itoa(lmc),
		"-D", "0x43", "-e", "-f", "opensm.log", "--dump_files_dir", ".")
	log, _ := os.ReadFile(filepath.Join(s.Folder, "opensm.log"))
	if !strings.Contains(string(log), "file tables configured on all switches") {
		return nil
	}
	d, err := boomgate.Load(s.Context(), []string{s.Run("ibnetdiscover"), s.Run("dump_fts")}, boomgate.ReadOptions{})
	if err != nil {
		s.Fatal(err)
	}
	return d
}

// entryKey names an entry in terms that survive a change of LIDs.
type entryKey struct {
	switchGUID, portGUID uint64
	lidOffset            int
}

func entriesByGUID(tables *route.Forwarding) map[entryKey]fabric.Port {
	entries := map[entryKey]fabric.Port{}
	for r, router := range tables.Fabric().Routers() {
		for _, to := range tables.Fabric().Terminals() {
			for offset := range to.Addresses() {
				key := entryKey{switchGUID: router.GUID, portGUID: to.GUID, lidOffset: offset}
				entries[key] = tables.Port(fabric.RouterID(r), to.Address+fabric.Address(offset))
			}
		}
	}
	return entries
}

func TestOpenSMLoadsOurTables(t *testing.T) {
	for name, algorithm := range map[string]string{
		"ring5-minhop":          boomgate.Repair,
		"ring4-lmc2-minhop":     "balanced",
		"mesh4x4-dor-multicast": "updown",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testenv.Path("testdata", "infiniband", name)
			s := startSubnet(t, filepath.Join(folder, "ibnetdiscover.txt"))
			opt := boomgate.RouteOptions{Reading: boomgate.ReadOptions{Routing: algorithm}}
			routes, err := boomgate.Route(t.Context(), []string{folder}, opt)
			if err != nil {
				t.Fatal(err)
			}
			if err := routes.Save(t.Context(), filepath.Join(s.Folder, "ours.lfts"), boomgate.ExportOptions{}); err != nil {
				t.Fatal(err)
			}
			meant := route.ForwardingOf(routes.Design().Routing)
			d := s.load("ours.lfts", int(meant.Fabric().Hosts()[0].LMC))
			if d == nil {
				t.Fatal("OpenSM did not use the file")
			}
			loaded := route.ForwardingOf(d.Routing)
			inSwitches := entriesByGUID(loaded)
			for entry, port := range entriesByGUID(meant) {
				if inSwitches[entry] != port || port == fabric.NoPort {
					t.Errorf("switch %#x sends port %#x, LID +%d, out of port %d; the file said %d",
						entry.switchGUID, entry.portGUID, entry.lidOffset, inSwitches[entry], port)
				}
			}
			if v, err := boomgate.Verify(t.Context(), d, verify.Options{}); err != nil || v.Verdict != verify.DeadlockFree {
				t.Errorf("the tables in the switches: %+v, %v", v, err)
			}
			if report := ibsim.Ibdmchk(t, loaded); !report.IsLoopFree() {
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
	if report := ibsim.Ibdmchk(t, route.ForwardingOf(d.Routing)); !report.HasLoop() {
		t.Errorf("ibdmchk:\n%s", report)
	}
}

func tablesOf(d *boomgate.Design) map[entryKey]fabric.Port {
	return entriesByGUID(route.ForwardingOf(d.Routing))
}

// planStages saves the stages of a change to another root's up*/down* tables, which is not safe at once.
func (s simulatedSubnet) planStages(dumps string, direct bool) []change.Stage {
	reading := boomgate.ReadOptions{Routing: "updown", UnicastOnly: true}
	routeOptions := boomgate.RouteOptions{Reading: reading, Root: "sw-2"}
	routes, err := boomgate.Route(s.Context(), []string{dumps}, routeOptions)
	if err != nil {
		s.Fatal(err)
	}
	wanted := filepath.Join(s.Folder, "wanted.lfts")
	if err := routes.Save(s.Context(), wanted, boomgate.ExportOptions{}); err != nil {
		s.Fatal(err)
	}

	changeOptions := change.Options{To: []string{wanted}, Direct: direct}
	plan, err := change.Judge(s.Context(), load.Loader(boomgate.ReadOptions{}), []string{dumps}, changeOptions)
	if err != nil {
		s.Fatal(err)
	}
	if plan.Verdict != verify.Deadlock || plan.Stages < 2 || (plan.Paused > 0) != direct {
		s.Fatalf("%+v", plan)
	}
	if err := plan.Save(s.Context(), s.Folder); err != nil {
		s.Fatal(err)
	}
	return plan.Plan
}

// loadStage demands that the switches then have the tables as we read them.
func (s simulatedSubnet) loadStage(topology, file string) *boomgate.Design {
	meant, err := boomgate.Load(s.Context(), []string{topology, filepath.Join(s.Folder, file)}, boomgate.ReadOptions{})
	if err != nil {
		s.Fatal(err)
	}
	loaded := s.load(file, 0)
	if loaded == nil || !maps.Equal(tablesOf(loaded), tablesOf(meant)) {
		s.Fatalf("%s is not what the switches have", file)
	}
	return loaded
}

func TestOpenSMLoadsEachStage(t *testing.T) {
	folder := testenv.Path("testdata", "infiniband", "ring6-updn")
	topology := filepath.Join(folder, "ibnetdiscover.txt")
	for _, direct := range []bool{false, true} {
		t.Run(fmt.Sprint("direct=", direct), func(t *testing.T) {
			t.Parallel()
			s := startSubnet(t, topology)
			stages := s.planStages(folder, direct)

			before := s.load(filepath.Join(folder, "opensm-lfts.dump"), 0)
			for i, stage := range stages {
				loaded := s.loadStage(topology, stage.File)
				mix := transition.Mix{Before: route.DesignOf(before.Routing), After: route.DesignOf(loaded.Routing)}
				mixed, err := verify.Mix(t.Context(), mix.Before, mix.After)
				if err != nil || !mixed.Holds() || len(mixed.Unreached) != len(stage.Paused) {
					t.Errorf("%s: %v, %+v", stage.File, err, mixed)
				}

				mustDeliver := !direct || i == len(stages)-1
				v, err := boomgate.Verify(t.Context(), loaded, verify.Options{})
				if err != nil || len(v.Cycle) > 0 || mustDeliver && !v.Holds() {
					t.Errorf("%s: %v, %+v", stage.File, err, v)
				}
				before = loaded
			}
		})
	}
}

// A file is proved exactly when OpenSM, with it, leaves the switches as we read it.
func TestWeProveOnlyWhatOpenSMLoads(t *testing.T) {
	folder := testenv.Path("testdata", "infiniband", "ring6-updn")
	topology := filepath.Join(folder, "ibnetdiscover.txt")
	dump, err := os.ReadFile(filepath.Join(folder, "opensm-lfts.dump"))
	if err != nil {
		t.Fatal(err)
	}
	plain := regexp.MustCompile(`(?m)\[.*Lid \d+ | \('.*|: '.*|^\d+ lids dumped\n`).ReplaceAllString(string(dump), "")
	once := func(old, with string) string { return strings.Replace(plain, old, with, 1) }
	for name, text := range map[string]string{
		"plain":                     plain,
		"CRLF":                      strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                        strings.ReplaceAll(plain, "\n", "\r"),
		"mark":                      "\ufeff" + plain,
		"mark and comment":          "\ufeff# tables\n" + plain,
		"indented":                  strings.ReplaceAll(plain, "\n0x", "\n\t0x"),
		"no newline":                plain[:strings.LastIndex(plain, " #")],
		"no newline after a remark": strings.TrimSuffix(plain, "\n"),
		"lower case":                once("Unicast", "unicast"),
		"tab before guid":           once(" guid", "\tguid"),
		"colon":                     once("a00000\n", "a00000:\n"),
		"comma":                     once("0x0001 ", "0x0001,"),
		"upper case":                once("0x0001", "0X0001"),
		"close remark":              once(" # ", "# "),
		"no route":                  once("\n", "\n0x0070 255\n"),
		"no such port":              regexp.MustCompile(`000( # Switch)`).ReplaceAllString(plain, "099$1"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proved, same, err := readAndLoad(t, topology, text, boomgate.ReadOptions{IgnoreAbsent: true})
			if same != proved || name == "plain" && !proved {
				t.Errorf("proved: %v (%v), but loaded as read: %v", proved, err, same)
			}
		})
	}
}

// readAndLoad reports whether we prove a file of tables, and whether OpenSM loads it as we read it.
// The error is that of our reading.
func readAndLoad(t *testing.T, topology, text string, opt boomgate.ReadOptions) (proved, same bool, err error) {
	s := startSubnet(t, topology)
	d, err := boomgate.Load(t.Context(), []string{topology, s.Save("tables.txt", text)}, opt)
	if err == nil {
		v, err := boomgate.Verify(t.Context(), d, verify.Options{})
		proved = err == nil && v.Holds()
	}
	loaded := s.load("tables.txt", 0)
	same = d != nil && loaded != nil && maps.Equal(tablesOf(loaded), tablesOf(d))
	return proved, same, err
}

// asLogged is the output of a program as script(1) records it.
func asLogged(program, output string) string {
	return "Script started on 2026-01-05\r\n\x1b[01;32mroot@ufm\x1b[00m:~# " + program + "\r\n" +
		strings.ReplaceAll(output, "\n", "\r\n") +
		"[root@ufm ~]# exit\r\nScript done on 2026-01-05\r\n"
}

func areSameSubnet(a, b *boomgate.Design) bool {
	return maps.Equal(tablesOf(a), tablesOf(b)) &&
		slices.Equal(a.Fabric().Channels(), b.Fabric().Channels()) &&
		slices.Equal(a.Fabric().Routers(), b.Fabric().Routers())
}

func TestEveryToolShowsTheSameSubnet(t *testing.T) {
	folder := testenv.Path("testdata", "infiniband", "fattree-aggregation")
	s := startSubnet(t, filepath.Join(folder, "ibnetdiscover.txt"))
	want := s.load(filepath.Join(folder, "opensm-lfts.dump"), 0)
	tables := filepath.Join(s.Folder, "dump_fts.txt")

	commands := [][]string{{"iblinkinfo"}, {"iblinkinfo", "-l"}, {"iblinkinfo", "-l", "-p"}, {"ibnetdiscover", "-f"}}
	for _, command := range commands {
		output := s.Run(command[0], command[1:]...)
		text, _ := os.ReadFile(output)
		for _, path := range []string{output, s.Save("logged", asLogged(command[0], string(text)))} {
			d, err := boomgate.Load(t.Context(), []string{path, tables}, boomgate.ReadOptions{})
			if err != nil || !areSameSubnet(d, want) || len(d.Fabric().Hosts()) != 12 {
				t.Errorf("%v in %s: %v", command, path, err)
			}
		}
		for cut := len(text) / 7; cut < len(text)*6/7; cut += len(text) / 7 {
			path := s.Save("cut", string(text[:cut]))
			if _, err := boomgate.Load(t.Context(), []string{path}, boomgate.ReadOptions{}); err == nil {
				t.Errorf("%v, cut off after %d bytes, is taken", command, cut)
			}
		}
	}
}
