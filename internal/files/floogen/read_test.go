package floogen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/textio"
)

func TestIsConfig(t *testing.T) {
	cases := map[string]bool{
		pair:                        true,
		"# a remark\n---\n" + pair:  true,
		`{"network_type": "axi"}`:   true,
		"name: ci\n# route_algo: x": false,
		"a b\nroute_algo: c\n":      false,
		"name: other\nrouters: 4\n": false,
		"":                          false,
	}
	for head, want := range cases {
		if IsConfig([]byte(head)) != want {
			t.Errorf("%q: want %v", head, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const split = "network_type: narrow-wide"
	cases := []struct {
		edits []string
		want  string
	}{
		{[]string{"routers:", "routers: ["}, "not valid YAML"},
		{[]string{"routers:", "---\nrouters:"}, ":9: a second YAML document"},
		{[]string{"routers:", "ruoters:"}, `:9: unknown key "ruoters" in the configuration; did you mean "routers"?`},
		{[]string{"name: left", "name: left, degre: 2"}, `:10: unknown key "degre" in routers`},
		{[]string{"name: left", "name: left, name: x"}, `:10: the key "name" stands twice`},
		{[]string{"route_algo: ID", "use_id_table: true"}, ":2: the key route_algo is missing"},
		{[]string{"ID", "OddEven"}, `:2: route_algo is XY, YX, XY_MIRRORED, YX_MIRRORED, ID or SRC, not "OddEven"`},
		{[]string{"ID", "XY_MIRRORED"}, ":2: XY_MIRRORED needs a narrow-wide network"},
		{[]string{"ID", "ID, num_vc_id_bits: 2"}, ":2: num_vc_id_bits"},
		{[]string{"ID", "ID, use_id_table: false"}, ":2: use_id_table is false"},
		{[]string{"ID", "ID, collective: {en_barrier: true}"}, ":2: en_barrier needs XY or YX"},
		{[]string{"network_type: axi", split, "ID", "ID, decouple_rw: Vc, vc_impl: credit"}, ":2: vc_impl: Credit is not"},
		{[]string{"network_type: axi", split}, ":4: the key type is missing"},
		{[]string{"AXI4", "OBI"}, `:4: protocol is AXI4, not "OBI"`},
		{[]string{"name: out", "name: in"}, `:5: two protocols are called "in"`},
		{[]string{"[out]", "[otu]"}, `:7: no protocol is called "otu"`},
		{[]string{"[out]", "[]"}, ":7: sbr_port_protocol is an empty list"},
		{[]string{"name: a", "name: <a>"}, `:7: the name "<a>" must be`},
		{[]string{"name: a", "name: left"}, ":7: the name left is taken by line 10"},
		{[]string{"name: a", "name: a, array: [1, 1, 1]"}, ":7: an array of endpoints has one or two"},
		{[]string{"name: b", "name: b, array: [2048, 2048]"}, ":8: more than the limit of 2048 endpoints"},
		{[]string{"name: a", "name: a, array: 2"}, ":8: the address 0x10 belongs to b, and by line 7 to a too"},
		{[]string{"name: b", "name: b, array: 2", "base: 16", "start: 16"}, ":8: the address range of an array needs"},
		{[]string{"base: 16", "base: 020"}, `:8: base: "020" is octal in one version`},
		{[]string{"base: 16", "start: 16, end: 64"}, ":8: size is not the distance"},
		{[]string{"base: 16, size: 16", "start: 16, end: 16"}, ":8: an address range starts at 0 or above"},
		{[]string{"base: 16, size: 16", "base: 16"}, ":8: an address range has base and size"},
		{[]string{"base: 16", "base: 16, arr_idx: [1]"}, ":8: arr_idx in an address range is not modelled"},
		{[]string{"name: left", "name: left, array: 4"}, ":10: an array of routers has two"},
		{[]string{"name: left", "name: left, array: [1, 1], tree: 1"}, ":10: routers form an array or a tree"},
		{[]string{"name: left", "name: left, tree: [2048, 2048, 2048]"}, ":10: more than the limit of 2048 routers"},
		{[]string{"name: left}", "name: left}\n  - {name: m, array: [40, 40], degree: 4}"}, "ID the limit is 1024"},
		{[]string{"name: left", "name: left, degree: 1"}, ":10: left has 2 links, and its degree is 1"},
		{[]string{"ID", "XY"}, ":10: left has no coordinates"},
		{[]string{"dst: right", "dst: right, bidirectional: false"}, ":13: bidirectional is false"},
		{[]string{"dst: right", "dst: rihgt"}, `:13: no router or endpoint is called "rihgt"; did you mean "right"?`},
		{[]string{"dst: right", "dst: left"}, ":13: it joins left to itself"},
		{[]string{"dst: right", "dst: right, dst_lvl: 0"}, ":13: a level is taken of all whose names start with"},
		{[]string{"dst: right", "dst: right, dst_lvl: 0, dst_idx: 0"}, ":13: give only one of dst_idx"},
		{[]string{"dst: right", "dst: right, dst_range: [0, 1]"}, ":13: dst_range has a pair"},
		{[]string{"dst: right", "dst: right, dst_dir: Up"}, ":13: dst_dir is North, East"},
		{[]string{"dst: right", "dst: right, dst_dir: Eject"}, ":13: right has no port 4 for left"},
		{[]string{"name: right", "name: right, tree: 2"}, `:13: "right" is an array or a tree`},
		{[]string{"name: right", "name: right, tree: 2", "dst: right", "dst: right, dst_lvl: 0"}, ":13: src has 1 nodes"},
		{[]string{"src: a", "src: right"}, ":14: line 13 joins right and left already"},
		{[]string{"dst: left", "dst: b"}, ":14: it joins the endpoints a and b without a router"},
		{[]string{"src: b", "src: a"}, ":15: line 14 connects the endpoint a already"},
		{[]string{"dst: right", "dst: right, src_dir: 0", "dst: left", "dst: left, dst_dir: 0"}, ":14: port 0 of left"},
		{[]string{"  - {src: b, dst: right}\n", ""}, ":8: no connection joins the endpoint b"},
		{[]string{"  - {src: left, dst: right}\n", ""}, ":8: no connections lead from left to b"},
		{[]string{"{name: left}", "&m {name: left, <<: *m}"}, ":10: mappings are merged more than 32 deep"},
	}
	for _, c := range cases {
		_, _, err := load(t.Context(), edited(t, pair, c.edits...))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q:\n got %v\nwant %s", c.edits, err, c.want)
		}
	}
}

func TestRefusalsUnderCoordinates(t *testing.T) {
	cases := map[string][]string{
		"under XY, io takes its coordinates":  {"dst_idx: [0, 1], dst_dir: Eject", "dst_idx: [0, 1]"},
		"xy_id_offset has x and y, and no id": {"{x: 4}", "{id: 4}"},
		"a port_id is not modelled":           {"{x: 4}", "{port_id: 1}", "XY,", "XY, use_id_table: false,"},
	}
	for want, edits := range cases {
		_, _, err := load(t.Context(), edited(t, sample(t, "boundary.yml"), edits...))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAliasesAreCounted(t *testing.T) {
	merged := "&m0 {name: left}"
	for level := range 25 {
		merged = fmt.Sprintf("&m%d {<<: [%s, *m%d]}", level+1, merged, level)
	}
	_, _, err := load(t.Context(), edited(t, pair, "{name: left}", merged))
	if err == nil || !strings.Contains(err.Error(), "more than the limit of 1048576 values") {
		t.Errorf("got %v", err)
	}
}

// The results are Python's.
func TestParameters(t *testing.T) {
	const declared = `params: {n: 0x10, twice: "${2 * n}", word: tile, loop: "${loop}"}` + "\n"
	cases := map[string]string{
		"${word}_${n}":           "tile_16",
		"${twice - 1 - 1}":       "30",
		"${1 + 2 * 3 << 1}":      "14",
		"${(1 + 2) * 3 % 5}":     "4",
		"${2 ** 3 ** 2}":         "512",
		"${-2 ** 2}":             "-4",
		"${-7 // 2}":             "-4",
		"${~5 & 15 | 1 ^ 3}":     "10",
		"${0x1_0000 >> n // 2 }": "256",
		"${wrod}":                `params has no "wrod"; did you mean "word"?`,
		"${loop}":                "the parameter loop depends on itself",
		"${n / 2}":               `"/" is not read here`,
		"${n > 2}":               `">" is not read here`,
		"${(n}":                  "the expression ends too early",
		"${word + 1}":            `"tile" is not a whole number`,
		"${1 // 0}":              "the right side of // must be positive",
		"${2 ** 1000}":           "the right side of ** must be from 0 to 128",
		"${n ** 100}":            "more than the limit of 128 bits",
	}
	for text, want := range cases {
		root, err := parseYAML("noc.yml", fmt.Appendf(nil, "%svalue: %q\n", declared, text))
		if err != nil {
			t.Fatal(err)
		}
		top := root.anyMapping()
		top.doc.declareParams(top.get("params"))
		got := top.get("value").text()
		isRefusal := strings.Contains(want, " ")
		if isRefusal && !strings.Contains(fmt.Sprint(top.doc.fault), want) || !isRefusal && got != want {
			t.Errorf("%s gives %q, %v; want %s", text, got, top.doc.fault, want)
		}
	}
}

func TestSpellingsGiveTheSameRoutes(t *testing.T) {
	text := sample(t, "boundary.yml")
	_, usual := mustLoad(t, text)
	_, other := mustLoad(t, "\ufeff"+strings.ReplaceAll(edited(t, text,
		"route_algo: XY", "route_algo: XYRouting, use_id_table: no", "Phys", "true", "dst_dir: West", "dst_dir: 3",
		"src_dir: South", "src_dir: south", "degree: 5", `degree: "5"`), "\n", "\r\n"))
	if !slices.Equal(traceAll(usual), traceAll(other)) {
		t.Error("the routes differ")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(pair)
	for _, name := range []string{"ties.yml", "tree.yml", "boundary.yml"} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		const mostNodes = 100 // so that a run stays quick
		network, err := Read("noc.yml", strings.NewReader(text))
		if err != nil {
			if _, namesFile := errors.AsType[*textio.Error](err); !namesFile {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if len(network.graph.nodes) > mostNodes {
			return
		}
		routes, err := network.Routes(t.Context())
		if err != nil {
			return
		}
		if err := routes.Check(); err != nil {
			t.Fatal(err)
		}
		traceAll(routes)
		if design, err := network.Traffic(t.Context(), nil, network.ByMessage(routes)); err == nil {
			traceAll(design)
		}
	})
}
