package route_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/routelist"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// randomTable has tied ranks, and on odd seeds a failed router and a failed cable.
func randomTable(t *testing.T, n int, seed uint64) *route.Table {
	rng, spec := rand.New(rand.NewPCG(seed, 0)), mesh.Spec{Routers: n}
	if seed%2 == 1 {
		spec.FailedRouters = []int{n - 1}
		spec.FailedCables = []mesh.Cable{{A: 0, B: 1}}
	}
	ranks := make([]int32, n*n)
	for i, linked := range spec.Links() {
		ranks[i] = mesh.Absent
		if linked {
			ranks[i] = rng.Int32N(int32(2 * n))
		}
	}
	numbering, err := mesh.NewNumbering(n, ranks)
	if err != nil {
		t.Fatal(err)
	}
	table, err := route.FromNumbering(numbering, spec.FailedRouters)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestMasksAgreeWithRanks(t *testing.T) {
	for seed, n := range []int{2, 5, 16, 17, 64, 65, 130} {
		table := randomTable(t, n, uint64(seed))
		words := table.Words()
		onward, via := make([]uint64, words), make([]uint64, n*words)
		for src := range n {
			table.ViaMasks(via, src)
			for m := range n {
				table.Onward(onward, src, m)
				for dst := range n {
					want := table.Numbering().Legal(src, m, dst)
					if onward[dst/64]>>(dst%64)&1 == 1 != want || via[dst*words+m/64]>>(m%64)&1 == 1 != want {
						t.Fatalf("%d routers: the masks are wrong on %d→%d→%d", n, src, m, dst)
					}
				}
			}
		}
	}
}

func text(t *testing.T, write func(io.Writer, *route.Table) error, table *route.Table) string {
	var out bytes.Buffer
	if err := write(&out, table); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFilesKeepTheTable(t *testing.T) {
	for seed, n := range []int{3, 6, 70, 67} {
		table := randomTable(t, n, uint64(seed))
		list := text(t, writeList, table)
		fromFile, err1 := route.ReadTable("t", strings.NewReader(text(t, writeTable, table)))
		fromList, err2 := route.ReadList("l", strings.NewReader(list))
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		if !reflect.DeepEqual(fromFile, table) || text(t, writeList, fromList) != list ||
			!reflect.DeepEqual(fromList.Spec(), table.Spec()) {
			t.Errorf("%d routers: the table changed on the way", n)
		}
	}
}

const (
	tableStart = `{"format": "boomgate-table", "version": 1, "routers": 3,` + "\n"
	smallTable = tableStart + `"rank": [[null, 0, 1], [5, null, 2], [4, 3, null]]`
	planStart  = smallTable + ",\n" + `"ofc": {"packet": 2, "buffer": 8, `
	smallPlan  = planStart + `"buffers": [[0, 1, 9]], "cri": [[2, 0, 1, 4], [1, 0, 2, 2]]}}`
	smallList  = "src,dst,via\n0,1,2\n0,2,1\n1,0,2\n1,2,\n2,0,1\n2,1,\n"
)

func TestPlanIsKept(t *testing.T) {
	table, err := route.ReadTable("t", strings.NewReader(smallPlan))
	if err != nil {
		t.Fatal(err)
	}
	again, err := route.ReadTable("t", strings.NewReader(text(t, writeTable, table)))
	if err != nil || !reflect.DeepEqual(again.Plan(), table.Plan()) ||
		again.Plan().BufferOf(0, 1) != 9 || again.Plan().BufferOf(1, 0) != 8 {
		t.Errorf("%+v, %v", again.Plan(), err)
	}
}

func TestOnlyTheOrderOfRanksMatters(t *testing.T) {
	const ranks = `"rank": [[null, -7, -1], [9000000000, null, 2.0], [8000000000, 3, null]], "by": "us"}`
	table, err := route.ReadTable("t", strings.NewReader(tableStart+ranks))
	if err != nil || text(t, writeList, table) != smallList {
		t.Errorf("%v", err)
	}
}

func TestBadTablesNameTheLine(t *testing.T) {
	for file, want := range map[string]string{
		tableStart + `"rank": [[null, 0, 1], [5, null, 2]]}`:              `t:2: "rank" has 2 rows, not 3`,
		tableStart + "\"rank\": [[null, 0, 1],\n[5, null]]}":              `t:3: row 1 of "rank" has 2 entries`,
		tableStart + `"rank": [[null, 0, 1, 2]]}`:                         "more than 3 entries",
		tableStart + `"rank": [[7, 0, 1]]}`:                               "rank[0][0] must be null",
		tableStart + `"rank": [[null, 0.5, 1]]}`:                          "channel 0→1 is 0.5",
		`{"format": "boomgate-table", "version": 1, "routers": 10000000}`: "2 to 2048 routers",
		smallTable + `, "failed_routers": [1]}`:                           "one of its routers has failed",
		planStart + `"cri": [[0, 1, 2, 4]]}}`:                             "t:3: OFC plan: detour 0-1-2 is legal",
		planStart + `"cri": [[2, 0, 1, 4], [2, 0, 1, 2]]}}`:               "stated twice",
		planStart + `"cri": [[2, 0, 1]]}}`:                                "[src, via, dst, credits]",
		planStart + `"flowcontrol": "wormhole"}}`:                         `unknown key "flowcontrol"`,
	} {
		if _, err := route.ReadTable("t", strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n%v; want %s", file, err, want)
		}
	}
}

func TestBadListsNameTheLine(t *testing.T) {
	for file, want := range map[string]string{
		"src,dst,via\n":                                   "a header and no rows",
		strings.TrimSuffix(smallList, "2,1,\n"):           "l:6: the pair 2,1 has no row",
		smallList + "0,1,\n":                              "l:8: the pair 0,1 already has a row, on line 2",
		smallList + "1,1,\n":                              "l:8: src and dst are both",
		smallList + "0,99999999999999999999,\n":           "outside the limits",
		strings.Replace(smallList, "1,2,", "1,2,7", 1):    "l:5: detour 1-7-2 needs a channel",
		strings.Replace(smallList, "1,2,", "1,2,2", 1):    "l:5: via names router 2",
		strings.Replace(smallList, "1,2,", "1,2,zero", 1): `l:5: via "zero" is not a whole number`,
		"# boomgate-route-list version 2\n" + smallList:   "l:1: boomgate-route-list version 2 is newer",
	} {
		if _, err := route.ReadList("l", strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n%v; want %s", file, err, want)
		}
	}
}

// fuzzReader demands that whatever is accepted survives being written and read again.
func fuzzReader(
	f *testing.F,
	read func(string, io.Reader) (*route.Table, error),
	write func(io.Writer, *route.Table) error,
	seeds ...string,
) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		table, err := read("f", strings.NewReader(file))
		if err != nil {
			return
		}
		again, err := read("f", strings.NewReader(text(t, write, table)))
		if err != nil || text(t, write, again) != text(t, write, table) {
			t.Errorf("written and read again: %v", err)
		}
	})
}

func FuzzReadTable(f *testing.F) {
	fuzzReader(f, route.ReadTable, writeTable, smallTable+"}", smallPlan)
}

func FuzzReadList(f *testing.F) {
	fuzzReader(f, route.ReadList, writeList, smallList, "dst;src;via;link\n0;1;;down\n1;0;\"\";up\n")
}

func ExampleReadTable() {
	table, _ := route.ReadTable("table.json", strings.NewReader(`{"format": "boomgate-table", "version": 1, "routers": 3,
		"rank": [[null, 0, 1], [5, null, 2], [4, 3, null]]}`))
	fmt.Println(table.Via(nil, 0, 2), table.Via(nil, 1, 2))
	// Output: [1] []
}

func TestAListCutBeforeItsLastLinkIsRefused(t *testing.T) {
	for list, cut := range map[string]bool{"0,1,,up\n1,0,,": true, "0,1,,up\n1,0,,\n": false, "0,1,,\n1,0,,": false} {
		if _, err := route.ReadList("f", strings.NewReader("src,dst,via,link\n"+list)); (err != nil) != cut {
			t.Errorf("%q: %v", list, err)
		}
	}
}

func writeList(w io.Writer, t *route.Table) error { return routelist.Write(w, t) }

func writeTable(w io.Writer, t *route.Table) error { return routefile.WriteTable(w, t) }

func TestAPlanFromAnotherFileNamesItsLineThere(t *testing.T) {
	for value, want := range map[string]string{
		"{\"packet\": 2,\n\"buffer\": true}": `f:8: "buffer" cannot hold`,
		"[]":                                 `f:7: "ofc" must be an object`,
		"":                                   `f:7: "ofc" is not valid JSON`,
	} {
		_, err := route.ReadPlan("f", 7, []byte(value))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
