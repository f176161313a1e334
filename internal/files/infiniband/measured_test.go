package infiniband_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func verifySubnet(t testing.TB, reading boomgate.ReadOptions, paths ...string) *boomgate.Verification {
	t.Helper()
	design, err := boomgate.Load(t.Context(), paths, reading)
	if err != nil {
		t.Fatal(err)
	}
	v, err := boomgate.Verify(t.Context(), design, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func filesIn(folder string, names ...string) (paths []string) {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// asInTable words a result as the table of expected results does.
func asInTable(v *boomgate.Verification) map[string]string {
	row := map[string]string{
		"verdict":        string(v.Verdict),
		"paths":          fmt.Sprint(v.Paths),
		"undelivered":    fmt.Sprint(v.Undelivered),
		"shortest_cycle": "-",
		"vls_used":       fmt.Sprint(v.Lanes),
		"max_link_load":  fmt.Sprint(v.MaxLinkLoad),
		"switches":       fmt.Sprint(v.Routers),
	}
	switch v.Verdict {
	case verify.Deadlock:
		row["verdict"] = "credit-loop"
		row["shortest_cycle"] = fmt.Sprint(len(v.Cycle))
	case verify.Broken:
		row["max_link_load"] = "-"
	}
	return row
}

// setsOfFiles lists the folder itself, and each of its topologies with each of its forms of tables.
func setsOfFiles(folder string) [][]string {
	forms := filesIn(folder, "opensm.fdbs", "opensm-lfts.dump", "dump_fts.txt", "ibroute.txt", "loaded-lfts.txt")
	others := filesIn(folder, "path-sl.txt", "opensm-sl2vl.dump", "opensm.mcfdbs")
	sets := [][]string{{folder}}
	for _, topology := range filesIn(folder, "ibnetdiscover.txt", "opensm-subnet.lst") {
		for _, tables := range forms {
			sets = append(sets, slices.Concat(others, []string{tables, topology}))
		}
	}
	return sets
}

// hidesLMC reports whether the fabric has an LMC of 2, and these files do not state it.
func hidesLMC(paths []string) bool {
	names := strings.Join(paths, " ")
	return strings.Contains(names, "lmc2") && strings.Contains(names, ".fdbs") && strings.Contains(names, ".lst")
}

func TestEveryMeasuredFabricThroughEveryKindOfFile(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "fabrics", "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			want := func(column string) string { return row[slices.Index(rows[0], column)] }
			var first *check.Certificate
			for _, paths := range setsOfFiles(testenv.Shared(t, "fabrics", row[0])) {
				var reading boomgate.ReadOptions
				if hidesLMC(paths) {
					if v := verifySubnet(t, reading, paths...); v.Verdict != verify.Undecided {
						t.Errorf("%v state no LMC, but give %s", paths, v.Verdict)
					}
					reading.LMC = new(2)
				}
				v := verifySubnet(t, reading, paths...)
				for column, got := range asInTable(v) {
					if got != want(column) {
						t.Fatalf("%v: %s is %s, want %s", paths, column, got, want(column))
					}
				}
				if first == nil {
					first = v.Certificate
				} else if err := check.Routing(t.Context(), first, v.Design().Routing); err != nil {
					t.Errorf("%v: the folder's certificate does not carry over: %v", paths, err)
				}
				reading.SwitchLIDs = true
				if got := asInTable(verifySubnet(t, reading, paths...))["verdict"]; got != want("verdict_with_switch_lids") {
					t.Errorf("%v: %s with switch LIDs, want %s", paths, got, want("verdict_with_switch_lids"))
				}
			}
		})
	}
}

func TestRealClusters(t *testing.T) {
	public := testenv.Shared(t, "fabrics", "public")
	for name, paths := range map[string]int64{"plafrim": 15500, "plafrim2-b": 506} {
		v := verifySubnet(t, boomgate.ReadOptions{}, filepath.Join(public, name))
		if v.Verdict != verify.DeadlockFree || v.Paths != paths {
			t.Errorf("%s: %s with %d paths", name, v.Verdict, v.Paths)
		}
	}
	_, err := boomgate.Load(t.Context(), []string{filepath.Join(public, "plafrim2-a")}, boomgate.ReadOptions{})
	if err == nil || !strings.Contains(err.Error(), "ibroute.txt:600") || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("plafrim2-a: %v", err)
	}
	d, err := assemble.Loader{}.Load(t.Context(), []string{filepath.Join(public, "ndr-fattree")})
	if err != nil {
		t.Fatal(err)
	}
	f := d.Network()
	if d.Routes != nil || len(f.Routers()) != 40 || len(f.Hosts()) != 582-40 || len(f.Channels()) != 2*532 {
		t.Errorf("ndr-fattree: %d switches, %d hosts, %d channels", len(f.Routers()), len(f.Hosts()), len(f.Channels()))
	}
}
