package opensm_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

func dumped(t testing.TB, name string) *route.Forwarding {
	folder := testenv.Path("testdata", "infiniband", name)
	return route.ForwardingOf(testenv.Must(boomgate.Load(t.Context(), []string{folder}, boomgate.ReadOptions{})).Routing)
}

func entriesOf(trees *route.Forwarding) string {
	var text string
	trees.EachGroup(func(r fabric.RouterID, group fabric.Address, ports []fabric.Port) {
		text += fmt.Sprintln(r, group, ports)
	})
	return text
}

func TestTheDefaultTreesAreThoseThatOpenSMBuilt(t *testing.T) {
	// updn has a matrix of its own, and so builds another tree.
	for name, isSame := range map[string]bool{
		"mesh4x4-dor-multicast": true,
		"fattree-multicast":     true,
		"ring5-updn-multicast":  false,
	} {
		tables := dumped(t, name)
		f := tables.Fabric()
		trees := opensm.DefaultMatrix(f).Trees(f, opensm.GroupsOf(tables))
		got := entriesOf(trees.Tables)
		if want := entriesOf(tables); (got == want) != isSame || trees.LeavesOut {
			t.Errorf("%s: got\n%s\nand OpenSM built\n%s", name, got, want)
		}
	}
}

func TestAMatrixOverItsCablesKeepsATreeAndSurvivesItsFile(t *testing.T) {
	tables := dumped(t, "ring5-updn-multicast")
	f := tables.Fabric()
	var file bytes.Buffer
	if err := opensm.MatrixOver(f, opensm.CablesOf(tables)).Write(&file); err != nil || !opensm.IsMatrix(file.Bytes()) {
		t.Fatal(err)
	}
	matrix := testenv.Must(opensm.ReadMatrix("trees", &file, f))
	got := entriesOf(matrix.Trees(f, opensm.GroupsOf(tables)).Tables)
	if want := entriesOf(tables); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAMatrixIsAForestWithoutARing(t *testing.T) {
	f := dumped(t, "ring5-updn-multicast").Fabric()
	tree := opensm.DefaultMatrix(f).OneTree()
	empty := opensm.MatrixOver(f, make(opensm.Cables, len(f.Channels())))
	if opensm.DefaultMatrix(f).IsForest() || !tree.IsForest() || !empty.IsForest() {
		t.Error("the ring is taken for a forest, or the tree or the empty matrix is not")
	}
}

func TestOneTreeJoinsEverySwitchOnce(t *testing.T) {
	f := dumped(t, "fattree-multicast").Fabric()
	matrix := opensm.DefaultMatrix(f).OneTree()
	channels := strings.Count(fmt.Sprint(matrix.Cables()), "true")
	if channels != 2*(len(f.Routers())-1) || matrix.Trees(f, opensm.Broadcast(f)).LeavesOut {
		t.Errorf("%d channels join %d switches", channels, len(f.Routers()))
	}
}

func TestMembersWithoutAWayAreLeftOut(t *testing.T) {
	f := dumped(t, "ring5-updn-multicast").Fabric()
	trees := opensm.MatrixOver(f, make(opensm.Cables, len(f.Channels()))).Trees(f, opensm.Broadcast(f))
	if got := entriesOf(trees.Tables); !trees.LeavesOut || got != "0 49152 [1]\n" {
		t.Errorf("got %q", got)
	}
}

func TestEntriesThatNoPacketMeetsAreNotInUse(t *testing.T) {
	tables := dumped(t, "fattree-multicast")
	want := entriesOf(tables)
	const idleSpine = 8
	tables.SetGroup(idleSpine, 0xc000, []fabric.Port{9, 10})
	if got := entriesOf(opensm.InUse(tables)); got != want || entriesOf(tables) == want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

const heading = "Switch: guid 0x0002c90300a00000\n"

func TestADamagedMatrixIsRefused(t *testing.T) {
	f := dumped(t, "ring5-updn-multicast").Fabric()
	for text, message := range map[string]string{
		"":                                   "would find no switch",
		"0x0002: 00\n":                       "trees:1: ",
		"Switch: guid 0x17\n":                "would find no switch",
		"Switch: guid 0xg\n":                 "0xg is no GUID",
		heading + "0x0002: 100\n":            "is no number of hops",
		heading + "2: 00\n":                  "trees:2: ",
		heading + "0x0002: 00\n0x0002: 00\n": "second row",
		heading + "0x0003: 01 ff 01\n":       "none leads back",
	} {
		_, err := opensm.ReadMatrix("trees", strings.NewReader(text), f)
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: got %v, want %q", text, err, message)
		}
	}
}

func FuzzMatrix(f *testing.F) {
	network := dumped(f, "ring5-updn-multicast").Fabric()
	var file bytes.Buffer
	if err := opensm.DefaultMatrix(network).Write(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(file.String())
	f.Add(heading + "0x0002: 01 ff 01\n")
	f.Fuzz(func(t *testing.T, text string) {
		matrix, err := opensm.ReadMatrix("trees", strings.NewReader(text), network)
		if err != nil {
			return
		}
		allowed := matrix.Cables()
		for c, isUsed := range opensm.CablesOf(matrix.Trees(network, opensm.Broadcast(network)).Tables) {
			if isUsed && !allowed[c] {
				t.Fatalf("a tree has channel %d, which the matrix has not", c)
			}
		}
	})
}

func TestSettingsThatDefeatARestartAreNamed(t *testing.T) {
	f := dumped(t, "ring5-updn-multicast").Fabric()
	for text, want := range map[string]string{
		"reassign_lids TRUE":                  "reassign_lids",
		"reassign_lids true":                  "",
		"lmc 2":                               "lmc",
		"lmc 0":                               "",
		"no_clients_rereg TRUE":               "no_clients_rereg",
		"no_clients_rereg TRUE;sa_db_file db": "",
		"sm_inactive TRUE":                    "sm_inactive",
		"rch_policy_file chains":              "rch_policy_file",
		"rch_policy_file (null)":              "",
	} {
		settings := opensm.Settings{}
		for line := range strings.SplitSeq(text, ";") {
			key, value, _ := strings.Cut(line, " ")
			settings[key] = opensm.Setting{Key: key, Value: value}
		}
		got := strings.Join(settings.Obstacles(f), "")
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
