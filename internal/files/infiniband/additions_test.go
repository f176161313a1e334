package infiniband

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

const cables = "ibnetdiscover.txt"

// withRack cables a new switch to port 5 of sw-0. Unless hostLID is 0, it has a host.
func (d dump) withRack(t *testing.T, switchLID, hostLID, lmc int) dump {
	d = d.edit(t, cables, `^Switch.*"sw-0".*\n`,
		fmt.Sprintf("$0[5] \"S-0000000000000f00\"[1] # \"rack\" lid %d 4xSDR\n", switchLID))
	text := d[cables] + fmt.Sprintf("\nSwitch 12 \"S-0000000000000f00\" # \"rack\" base port 0 lid %d lmc 0\n", switchLID)
	_, rest, _ := strings.Cut(d[cables], `# "sw-0" base port 0 lid `)
	text += fmt.Sprintf("[1] \"S-0002c90300a00000\"[5] # \"sw-0\" lid %s 4xSDR\n", strings.Fields(rest)[0])
	d = d.with(cables, text)
	if hostLID == 0 {
		return d
	}
	return d.withHost(t, "rack", hostLID, lmc)
}

// withHost cables a new host to port 6 of a switch.
func (d dump) withHost(t *testing.T, sw string, lid, lmc int) dump {
	above, rest, _ := strings.Cut(d[cables], fmt.Sprintf("# %q base port 0 lid ", sw))
	id := strings.TrimSpace(above[strings.LastIndex(above, `"S-`):])
	d = d.edit(t, cables, fmt.Sprintf(`^Switch.*%q.*\n`, sw),
		fmt.Sprintf("$0[6] \"H-0000000000000e00\"[1](e01) # \"fresh\" lid %d 4xSDR\n", lid))
	return d.with(cables, d[cables]+"\nCa 1 \"H-0000000000000e00\" # \"fresh\"\n"+
		fmt.Sprintf("[1](e01) %s[6] # lid %d lmc %d %q lid %s 4xSDR\n", id, lid, lmc, sw, strings.Fields(rest)[0]))
}

// tableLayouts has the ring's tables in each layout, by the name of the file.
func tableLayouts(t *testing.T) map[string]dump {
	layouts := map[string]dump{}
	for _, file := range []string{"opensm-lfts.dump", "opensm.fdbs", "dump_fts.txt", "ibroute.txt"} {
		layouts[file] = ring(t, cables, file)
	}
	bare := ring(t, "opensm-lfts.dump").edit(t, "opensm-lfts.dump", `^.*dumped\n`, "")
	layouts["bare.txt"] = ring(t, cables).with("bare.txt", bare["opensm-lfts.dump"])
	layouts["least.txt"] = ring(t, cables).with("least.txt", strings.ReplaceAll(bare["opensm-lfts.dump"], "[0-10] ", ""))
	return layouts
}

// wantOldEntries demands that the larger subnet has the entries of the smaller one, and is known to have no others.
func wantOldEntries(t *testing.T, smaller, larger dump) {
	t.Helper()
	entries := func(d dump) map[[2]uint64]fabric.Port {
		s, err := d.read(Options{})
		if err != nil || len(s.Site.Untold) > 0 {
			t.Fatalf("%v, %+v", err, s)
		}
		all := map[[2]uint64]fabric.Port{}
		for r, router := range s.Fabric.Routers() {
			for lid, port := range s.Tables.Ports(fabric.RouterID(r)) {
				if port != fabric.NoPort {
					all[[2]uint64{router.GUID, uint64(lid)}] = port
				}
			}
		}
		return all
	}
	if got, want := fmt.Sprint(entries(larger)), fmt.Sprint(entries(smaller)); got != want {
		t.Errorf("got the entries %s, want %s", got, want)
	}
}

func TestOldTablesHaveNoEntriesForWhatIsNew(t *testing.T) {
	for file, old := range tableLayouts(t) {
		t.Run(file, func(t *testing.T) {
			rack := old.withRack(t, 11, 300, 0)
			wantOldEntries(t, old, rack)
			rack.wantOutcome(t, Options{},
				`older than the topology: ibnetdiscover.txt adds 1 switch \("rack"\) and 1 host port \("fresh"\)`)
			wantOneGap(t, rack.scopeOf(t, Options{}), "older than", reach{proof: true, ofRoutes: true})
			wantNoGap(t, rack.scopeOf(t, Options{}).OfNetwork())

			host := old.withHost(t, "sw-2", 11, 0)
			host.wantOutcome(t, Options{}, `older than the topology: ibnetdiscover.txt adds 1 host port \("fresh"\)`)
			if file == "dump_fts.txt" || file == "ibroute.txt" {
				// These tools take a range, so the file would be the same if the host were old.
				wantOneGap(t, host.scopeOf(t, Options{}), "leaves out 1 LID", reach{proof: true, ofRoutes: true})
			} else {
				wantOldEntries(t, old, host)
			}
		})
	}
}

func TestOldTablesAreNotProvedBesideANewSpine(t *testing.T) {
	for _, file := range []string{"opensm-lfts.dump", "opensm.fdbs"} {
		old := sample(t, "ring6-updn", cables, file)
		old.wantOutcome(t, Options{}, "^deadlock-free 132 ")
		old.withRack(t, 40, 0, 0).wantOutcome(t, Options{}, `^undecided 132 .*adds 1 switch \("rack"\)`)
	}
}

func TestNewLIDsMayFillHolesAndHaveAnLMC(t *testing.T) {
	for _, file := range []string{"opensm-lfts.dump", "opensm.fdbs"} {
		old := sample(t, "ring4-lmc2-minhop", cables, file)
		wantOldEntries(t, old, old.withRack(t, 2, 128, 2))
	}
}

func TestNewHostsShareTheLMCThatTheTablesShow(t *testing.T) {
	const list = "opensm-subnet.lst"
	old := sample(t, "ring4-lmc2-minhop", list, "opensm-lfts.dump")
	var added strings.Builder
	renamed := strings.NewReplacer("b0000", "b00f0", "node0000 HCA-1} LID:0004", "fresh} LID:0080")
	for line := range strings.Lines(old[list]) {
		if strings.Contains(line, "node0000") {
			added.WriteString(renamed.Replace(line))
		}
	}
	onPort6 := dump{list: added.String()}.edit(t, list, `(sw-0\} LID:\w+ PN:)01`, "${1}06")
	larger := old.with(list, old[list]+onPort6[list])
	wantOldEntries(t, old, larger)
	larger.wantOutcome(t, Options{}, " 80 .*the LMC is 2")
}

func TestOldMulticastTablesAreNotTakenForCutOff(t *testing.T) {
	old := filesOf(t, "testdata", cables, "opensm.fdbs", "opensm.mcfdbs")
	for _, d := range []dump{old, old.edit(t, "opensm.mcfdbs", `^0xC000.*\n`, "")} {
		scope := d.withRack(t, 40, 41, 0).scopeOf(t, Options{})
		wantOneGap(t, scope, "older than", reach{proof: true, ofRoutes: true})
	}
}

func TestOtherCausesOfMissingTablesAreStillRefused(t *testing.T) {
	for file, old := range tableLayouts(t) {
		heading := strings.Fields(old[file])[0]
		cut := old.with(file, old[file][:strings.LastIndex(old[file], heading)])
		cut.wantOutcome(t, Options{}, "^refused: .*1 of the 5 switches .* cut off")
		cut.withRack(t, 11, 12, 0).wantOutcome(t, Options{}, "^refused: .*2 of the 6 switches .* cut off")
	}

	const fdbs, bare, ibroute = "opensm.fdbs", "bare.txt", "ibroute.txt"
	layouts := tableLayouts(t)
	forHosts := layouts[bare].edit(t, bare, `^.*# Switch.*\n`, "")
	fromTwo := layouts[ibroute].edit(t, ibroute, `\[0x0-`, "[0x2-").edit(t, ibroute, `^0x0001.*\n`, "")
	upToEight := layouts[ibroute].edit(t, ibroute, `0xa\]`, "0x8]").edit(t, ibroute, `^0x000[9a].*\n`, "")
	cases := map[string]dump{
		"only hosts are routed": forHosts.with(bare, forHosts[bare][:strings.LastIndex(forHosts[bare], "Unicast")]),
		"two rows are left":     layouts[fdbs].edit(t, fdbs, `(?s)0x0003.*`, ""),
		"a last row is lost":    layouts[fdbs].edit(t, fdbs, `^0x000A.*\n\z`, "").withRack(t, 11, 12, 0),
		"each table is short":   layouts[fdbs].edit(t, fdbs, `^0x000[9A].*\n`, ""),
		"a range from LID 2":    fromTwo.edit(t, ibroute, `^10 `, "9 ").withRack(t, 11, 12, 0),
		"a range up to LID 8":   upToEight.edit(t, ibroute, `^10 `, "8 ").withRack(t, 11, 12, 0),
	}
	for name, d := range cases {
		t.Run(name, func(t *testing.T) { d.wantOutcome(t, Options{}, "^refused: .*cut off") })
	}
}

func TestALostHighestLIDIsNotTakenForNew(t *testing.T) {
	const fts = "dump_fts.txt"
	without64 := ring(t, cables, fts).
		edit(t, cables, `lid 10\b`, "lid 64").
		edit(t, fts, `0xa\]`, "0x40]").
		edit(t, fts, `^0x000a.*\n10`, "9")
	if got := without64.outcome(t, Options{}); strings.Contains(got, "older") {
		t.Error(got)
	}
	without64.withRack(t, 65, 66, 0).wantOutcome(t, Options{}, `multiple of 64.* and 1 host port \("fresh"\)`)
}
