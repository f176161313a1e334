package infiniband

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/boomgate/boomgate/route"
)

// reach is what a gap can overturn, and whether it ends with the routes.
type reach struct{ proof, loop, ofRoutes bool }

func reachOf(gap Gap) reach {
	return reach{proof: gap.Proof, loop: gap.Loop, ofRoutes: gap.OfRoutes}
}

// gapCase is a dump without a gap, and a changed one with exactly one.
type gapCase struct {
	name             string
	healthy, changed dump
	opt              Options
	missing          string // a part of the gap's Missing
}

// scopeOf asks the tables and not the Subnet, since that is where the verifier looks.
func (d dump) scopeOf(t *testing.T, opt Options) route.Scope {
	t.Helper()
	s, err := d.read(opt)
	if err != nil {
		t.Fatal(err)
	}
	return route.DesignOf(s.Tables).Scope
}

func wantNoGap(t *testing.T, scope route.Scope) {
	t.Helper()
	if gaps := gapsOf(&Subnet{Scope: scope}); len(gaps) > 0 {
		t.Fatalf("want no gap, got %q", gaps)
	}
}

func wantOneGap(t *testing.T, scope route.Scope, missing string, want reach) {
	t.Helper()
	gaps := gapsOf(&Subnet{Scope: scope})
	if len(gaps) != 1 || !strings.Contains(gaps[0].Missing, missing) {
		t.Fatalf("got the gaps %q, want only one with %q", gaps, missing)
	}
	if got := reachOf(gaps[0]); got != want {
		t.Errorf("the gap has %+v, want %+v", got, want)
	}
}

func runGapCases(t *testing.T, want reach, cases []gapCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wantNoGap(t, c.healthy.scopeOf(t, c.opt))
			wantOneGap(t, c.changed.scopeOf(t, c.opt), c.missing, want)
		})
	}
}

func TestARangeThatLeavesOutALIDIsAGap(t *testing.T) {
	const tables = "ibroute.txt"
	whole := ring(t, "ibnetdiscover.txt", tables)
	upToNine := whole.edit(t, tables, `0xa\]`, "0x9]").edit(t, tables, `^0x000a.*\n10`, "9")
	fromTwo := whole.edit(t, tables, `\[0x0-`, "[0x2-").edit(t, tables, `^0x0001.*\n`, "").edit(t, tables, `^10 `, "9 ")
	fromThree := fromTwo.edit(t, tables, `\[0x2-`, "[0x3-").edit(t, tables, `^0x0002.*\n`, "").edit(t, tables, `^9 `, "8 ")
	runGapCases(t, reach{proof: true, ofRoutes: true}, []gapCase{
		{name: "the highest", healthy: whole, changed: upToNine, missing: "leaves out 1 LID, such as LID 10 "},
		{name: "the lowest", healthy: whole, changed: fromTwo, missing: "leaves out 1 LID, such as LID 1 "},
		{
			name:    "a switch's, if switches take part",
			healthy: whole,
			changed: fromThree,
			opt:     Options{SwitchLIDs: true},
			missing: "leaves out 2 LIDs",
		},
	})
}

func TestARoutedLIDThatNoLMCExplainsIsAGap(t *testing.T) {
	healthy := ring(t, "opensm-subnet.lst", "opensm.fdbs")
	runGapCases(t, reach{proof: true}, []gapCase{{
		name:    "far above the others",
		healthy: healthy,
		changed: healthy.edit(t, "opensm.fdbs", `^0x000A.*`, "$0\n0x0400 : 011  : 01   : yes"),
		missing: "states no LMC, and the tables route 1 LID without a known owner, such as LID 1024",
	}})
}

func TestPathSLsThatFitNoPortAreAGap(t *testing.T) {
	const topology, levels, laneMaps = "ibnetdiscover.txt", "path-sl.txt", "opensm-sl2vl.dump"
	ways := []struct {
		name    string
		change  func(dump) dump
		missing string
	}{
		{
			name: "no node GUIDs",
			change: func(d dump) dump {
				return d.with(topology, filesOf(t, "testdata", "ibnetdiscover-p.txt")["ibnetdiscover-p.txt"])
			},
			missing: "names its sources by node GUID",
		},
		{
			name: "two ports of one node",
			change: func(d dump) dump {
				joined := d.edit(t, topology, `H-0002c90300b00010`, "H-0002c90300b00000")
				return joined.edit(t, levels, `^0x0002c90300b00010`, "0x0002c90300b00000")
			},
			missing: "does not say which of its ports uses which",
		},
	}
	// What the unknown SLs could overturn depends on what the maps do with them.
	mappings := []struct {
		name    string
		healthy dump
		slToVL  []int
		want    reach
	}{
		{name: "several lanes", healthy: lash(t), want: reach{loop: true, ofRoutes: true}},
		{name: "one lane", healthy: lash(t).with(laneMaps, ""), slToVL: []int{0}, want: reach{ofRoutes: true}},
		{
			name:    "one lane and a drop",
			healthy: lash(t).with(laneMaps, ""),
			slToVL:  []int{0, 0, dropLane},
			want:    reach{proof: true, loop: true, ofRoutes: true},
		},
	}
	for _, way := range ways {
		for _, m := range mappings {
			t.Run(way.name+", "+m.name, func(t *testing.T) {
				opt := Options{SLToVL: m.slToVL}
				wantNoGap(t, m.healthy.scopeOf(t, opt))
				wantOneGap(t, way.change(m.healthy).scopeOf(t, opt), way.missing, m.want)
			})
		}
		t.Run(way.name+", no map", func(t *testing.T) {
			changed := way.change(lash(t).with(laneMaps, ""))
			wantOneGap(t, changed.scopeOf(t, Options{}), way.missing, reach{loop: true, ofRoutes: true})
		})
	}
}

func TestADroppedSLIsAGapUnderNewRoutes(t *testing.T) {
	const laneMaps = "opensm-sl2vl.dump"
	mapped := lash(t) // its paths use SLs 0 and 1
	unmapped := mapped.with(laneMaps, "")
	plain := unmapped.with("path-sl.txt", "")
	cases := []struct {
		name    string
		files   dump
		opt     Options
		dropped string // or "", if there is no gap
	}{
		{name: "nothing is dropped", files: mapped},
		{name: "a file drops an SL that no path uses", files: mapped.edit(t, laneMaps, `7 $`, "15")},
		{
			name:    "a file drops an SL of the paths",
			files:   mapped.edit(t, laneMaps, `^(11 +12 +: 0 ) 1`, "$1 15"),
			dropped: "SL 1",
		},
		{
			name:    "the option drops an SL of the paths",
			files:   unmapped,
			opt:     Options{SLToVL: []int{0, dropLane, 0}},
			dropped: "SL 1",
		},
		{name: "the given SL is kept", files: plain, opt: Options{SL: new(1), SLToVL: []int{dropLane, 0}}},
		{
			name:    "the given SL is dropped",
			files:   plain,
			opt:     Options{SL: new(2), SLToVL: []int{0, 0, dropLane}},
			dropped: "SL 2",
		},
		{
			name:    "SL 0 is dropped, and no SL is known",
			files:   plain,
			opt:     Options{SLToVL: []int{dropLane, 0}},
			dropped: "SL 0",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			rerouted := c.files.scopeOf(t, c.opt).OfNetwork()
			if c.dropped == "" {
				wantNoGap(t, rerouted)
			} else {
				wantOneGap(t, rerouted, "an SL-to-VL map drops "+c.dropped, reach{proof: true})
			}
		})
	}
}

func TestASignOfAdaptiveRoutingIsAGap(t *testing.T) {
	const settings = "opensm.conf"
	// The mask alone says nothing once a static engine is named.
	static := ring(t, "ibnetdiscover.txt", "opensm.fdbs").with(settings, "routing_engine minhop\nar_sl_mask 0xffff\n")
	signs := []struct{ name, file, text, sign string }{
		{name: "an engine", file: settings, text: "routing_engine ar_updn\n", sign: "opensm.conf:1 names ar_updn"},
		{name: "a second engine", file: settings, text: "routing_engine ftree,dfp2\n", sign: "opensm.conf:1 names dfp2"},
		{
			name: "an engine for hypercubes",
			file: settings,
			text: "routing_engine kdor-hc\n",
			sign: "opensm.conf:1 names kdor-hc",
		},
		{name: "a plugin", file: settings, text: "event_plugin_name armgr\n", sign: "opensm.conf:1 names armgr"},
		{name: "no engine", file: settings, text: "ar_sl_mask 0xffff\n", sign: "opensm.conf:1 sets ar_sl_mask"},
		{
			name: "a null engine",
			file: settings,
			text: "routing_engine (null)\nar_sl_mask 1\n",
			sign: "opensm.conf:2 sets ar_sl_mask",
		},
		{
			name: "a mask that is no number",
			file: settings,
			text: "ar_sl_mask all\n",
			sign: "opensm.conf:1 sets ar_sl_mask",
		},
		{name: "a .far file", file: "ibdiagnet2.far", text: "File version: 2\n", sign: "ibdiagnet2.far is there"},
		{name: "a renamed .far file", file: "groups.txt", text: "Groups Definition:\n", sign: "groups.txt is there"},
		{
			name: "ibdiagnet's log",
			file: "a.log",
			text: "-I- Adaptive Routing is enabled on 5 switches\n",
			sign: "a.log is there",
		},
		{name: "OpenSM's log", file: "b.log", text: "ar_updn tables configured on all switches\n", sign: "b.log is there"},
	}
	wantNoGap(t, static.scopeOf(t, Options{}))
	for _, c := range signs {
		t.Run(c.name, func(t *testing.T) {
			adaptive := static.with(c.file, c.text)
			scope := adaptive.scopeOf(t, Options{})
			wantOneGap(t, scope, "adaptive routing is on, since "+c.sign, reach{proof: true, ofRoutes: true})
			wantNoGap(t, adaptive.scopeOf(t, Options{AdaptiveRouting: "off"}))

			// New routes are static, so the gap becomes an assumption.
			rerouted := scope.OfNetwork()
			wantNoGap(t, rerouted)
			namesSign := func(assumed string) bool { return strings.Contains(assumed, "although "+c.sign) }
			if !slices.ContainsFunc(rerouted.Assumptions(), namesSign) {
				t.Errorf("under new routes the sign is not among %q", rerouted.Assumptions())
			}
		})
	}
}

func TestAMulticastTreeThatStopsShortIsAGap(t *testing.T) {
	const groups = "opensm.mcfdbs"
	whole := filesOf(t, "testdata", "ibnetdiscover.txt", "opensm.fdbs", groups)
	withoutGroups := whole.edit(t, groups, `^0xC000.*\n`, "")
	opt := Options{Multicast: true}
	// A repair keeps the trees, and so does not end these gaps.
	runGapCases(t, reach{proof: true}, []gapCase{
		{
			name:    "a switch of the tree has no row",
			healthy: whole,
			changed: whole.edit(t, groups, `^0xC000 : 0x001  0x00C \n`, ""),
			opt:     opt,
			missing: `"sw-1" sends the group 0xc000 to`,
		},
		{
			name:    "the last row has lost a port",
			healthy: whole,
			changed: whole.edit(t, groups, ` 0x00C \n\z`, ""),
			opt:     opt,
			missing: `"sw-3" sends the group 0xc000 to`,
		},
		{
			name:    "the file ends before its first row",
			healthy: withoutGroups,
			changed: withoutGroups.edit(t, groups, `(?s)Switch 0x0002c90300a00010.*`, ""),
			opt:     opt,
			missing: "names only some of the switches",
		},
	})
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func TestTablesThatOpenSMWouldNotLoadAreAGap(t *testing.T) {
	const topology, dumped, tables, settings = "ibnetdiscover.txt", "opensm-lfts.dump", "tables.txt", "opensm.conf"
	asDumped := ring(t, topology, dumped)
	// Without ranges and footers, the file can only be meant for loading.
	text := asDumped.edit(t, dumped, `\[.*(guid 0x\w+).*`, "$1").edit(t, dumped, `^\d+ lids dumped\n`, "")[dumped]
	loadable := ring(t, topology).with(tables, text)
	edited := func(pattern, replacement string) dump { return loadable.edit(t, tables, pattern, replacement) }
	lastTable := strings.LastIndex(text, "Unicast")

	// A switch's port GUID is that of its node in nearly every subnet.
	portGUIDApart := loadable.edit(t, topology, `\(2c90300a00000\)`, "(2c90300a00009)").edit(t, tables, ` # Switch.*`, "")
	// Entries that name a port move to its present LID.
	renumbered := edited(`^0x000`, "0x001")
	// Other layouts are only remarked on, until the settings name the file.
	faultyDump := asDumped.edit(t, dumped, `^(0x0001 001) #`, "$1#")
	fdbs := ring(t, topology, "opensm.fdbs")

	cases := []gapCase{
		{name: "UTF-16", changed: loadable.with(tables, inUTF16(binary.LittleEndian, text)), missing: "it is UTF-16"},
		{
			name:    "big-endian UTF-16",
			changed: loadable.with(tables, inUTF16(binary.BigEndian, text)),
			missing: "it is UTF-16",
		},
		{
			name:    "a byte-order mark before a heading",
			healthy: loadable.with(tables, "\ufeff# tables\n"+text),
			changed: loadable.with(tables, "\ufeff"+text),
			missing: "a byte-order mark hides the first heading",
		},
		{
			name:    "carriage returns alone",
			healthy: edited(`\n`, "\r\n"),
			changed: edited(`\n`, "\r"),
			missing: "its lines end in a carriage return alone",
		},
		{
			name:    "a long line",
			healthy: edited(`^0x0001 001 .*`, "0x0001 001 #"+strings.Repeat("-", 1009)),
			changed: edited(`^0x0001 001 .*`, "0x0001 001 #"+strings.Repeat("-", 1010)),
			missing: "line 2 is longer than 1021 bytes",
		},
		{
			name:    "a heading in lower case",
			changed: edited(`^Unicast`, "unicast"),
			missing: `line 1 does not have "Unicast lids"`,
		},
		{name: "GUID in upper case", changed: edited(` guid `, " GUID "), missing: `line 1 does not have "Unicast lids"`},
		{
			name:    "a colon after the GUID",
			changed: edited(`^Unicast.*`, "$0:"),
			missing: "line 1 has no white space after the GUID",
		},
		{
			name:    "a heading with the port GUID",
			healthy: portGUIDApart,
			changed: portGUIDApart.edit(t, tables, ` guid 0x0002c90300a00000`, " guid 0x0002c90300a00009"),
			missing: "line 1 names the switch by its port GUID",
		},
		{
			name:    "a switch twice",
			changed: loadable.with(tables, text+text[lastTable:]),
			missing: "line 56 starts a second table of the switch",
		},
		{
			name:    "0X before a LID",
			changed: edited(`^0x0001`, "0X0001"),
			missing: "line 2 does not have 0x, the LID, white space",
		},
		{
			name:    "a comma after a LID",
			changed: edited(`^0x0001 `, "0x0001,"),
			missing: "line 2 does not have 0x, the LID, white space",
		},
		{
			name:    "a comment right after the port",
			changed: edited(` #`, "#"),
			missing: "line 2 has no white space after the port",
		},
		{
			name:    "no final newline",
			healthy: edited(` #.*\n\z`, "\n"),
			changed: edited(` #.*\n\z`, ""),
			missing: "line 55 ends without a newline",
		},
		{
			name:    "a port past the last",
			changed: edited(`^0x0001 001`, "0x0001 013"),
			missing: "line 2 has port 13, which the switch",
		},
		{
			name:    "the port for no route",
			changed: edited(`^0x0001 001`, "0x0001 255"),
			missing: "line 2 has port 255, which the switch",
		},
		{
			name:    "a moved entry with PORTGUID",
			healthy: renumbered,
			changed: renumbered.edit(t, tables, `portguid`, "PORTGUID"),
			missing: `line 2 does not have " portguid 0x…"`,
		},
		{
			name:    "a moved entry with a comma after its GUID",
			healthy: renumbered,
			changed: renumbered.edit(t, tables, `: '`, ", '"),
			missing: `line 2 does not have " portguid 0x…"`,
		},
		{
			name:    "one switch in another file",
			changed: loadable.with(tables, text[:lastTable]).with(dumped, asDumped[dumped]),
			missing: "this has only some of the switches",
		},
		{
			name:    "the settings name a faulty dump",
			healthy: faultyDump,
			changed: faultyDump.with(settings, "lfts_file /etc/opensm/opensm-lfts.dump\n"),
			missing: "opensm-lfts.dump as it is read here: line 2 has no white space after the port",
		},
		{
			name:    "the settings name an fdbs file",
			healthy: fdbs,
			changed: fdbs.with(settings, "lfts_file /etc/opensm/opensm.fdbs\n"),
			missing: "it is in the layout of opensm.fdbs",
		},
	}
	for i := range cases {
		if cases[i].healthy == nil {
			cases[i].healthy = loadable
		}
	}
	runGapCases(t, reach{proof: true, ofRoutes: true}, cases)
}
