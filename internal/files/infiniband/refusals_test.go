package infiniband

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

func TestBadInputIsNamed(t *testing.T) {
	const (
		net  = "ibnetdiscover.txt"
		fts  = "dump_fts.txt"
		lst  = "opensm-subnet.lst"
		fdbs = "opensm.fdbs"
		lfts = "opensm-lfts.dump"
	)
	all := ring(t, net, fts, lst, fdbs, lfts)
	lanes := lash(t)
	own := wholeDumps(t)["opensm"]
	cases := []struct {
		d    dump
		opt  Options
		want string
	}{
		{ring(t, fdbs), Options{}, "opensm.fdbs .* needs a topology"},
		{
			all.edit(t, fdbs, `^0x0004 : 011`, "0x0004 : 012"),
			Options{},
			"dump_fts.txt and opensm.fdbs contradict each other: .*port 11 for LID 0x0004",
		},
		{all.edit(t, lfts, `^0x0004 011.*\n`, ""), Options{}, "dump_fts.txt and opensm-lfts.dump contradict .* no route"},
		{
			all.edit(t, lst, `LID:000A`, "LID:000B"),
			Options{},
			"ibnetdiscover.txt and opensm-subnet.lst contradict .* LID 10, but LID 11",
		},
		{
			all.edit(t, lst, `(sw-0\} LID:0002 PN:)01`, "${1}02"),
			Options{},
			"ibnetdiscover.txt and opensm-subnet.lst contradict .* cabled to",
		},
		{
			all.edit(t, fts, `portguid 0x0002c90300b00011`, "portguid 0x0002c90300b00021"),
			Options{},
			"dump_fts.txt:7: LID 4 belongs to .* in ibnetdiscover.txt",
		},
		{
			all.edit(t, fts, `guid 0x0002c90300a00030 \(`, "guid 0x77 ("),
			Options{},
			"dump_fts.txt:1: switch .*77 is not in ibnetdiscover.txt",
		},
		{all.edit(t, fts, `^0x0004.*\n`, ""), Options{}, "dump_fts.txt:13: the footer says 10"},
		{all.edit(t, fts, `^0x0004`, "0x0003"), Options{}, "dump_fts.txt:7: LID 0x0003 appears twice"},
		{all.edit(t, fts, `^0x0004 011`, "0x0004 0x0b"), Options{}, "dump_fts.txt:35: .* port in decimal"},
		{all.edit(t, fdbs, `^0x0004.*\n`, ""), Options{}, "opensm.fdbs:.* without a row for LID 0x0004"},
		{all.edit(t, fdbs, `^0x0004`, "0xC004"), Options{}, "opensm.fdbs:6: .* past the last unicast LID"},
		{all.edit(t, fdbs, `^0x0004 : 011`, "0x0004 : 999"), Options{}, "opensm.fdbs:6: port 999 is past the limit"},
		{all.edit(t, fdbs, `^LID.*`, "PLFT_NUM: 1"), Options{}, "opensm.fdbs:2: .* private forwarding tables"},
		{all.edit(t, net, `lid 8\b`, "lid 99999"), Options{}, "ibnetdiscover.txt:11: LID 99999 is past"},
		{ring(t, net).edit(t, net, `lid 8\b`, "lid 6"), Options{}, "both own LID 6"},
		{ring(t, net).edit(t, net, `lid \d+`, "lid 0"), Options{}, "no LIDs"},
		{all, Options{LMC: new(1)}, "contradicts ‹ReadOptions.LMC=1›"},
		{ring(t, lst, fdbs), Options{LMC: new(1)}, "cannot have LMC 1"},
		{all, Options{SL: new(16)}, "‹ReadOptions.SL› takes 0 to 15"},
		{all, Options{Multicast: true}, "‹ReadOptions.Multicast› needs multicast tables"},
		{own.with("more", "Switch 0x0002c90300a00000\n0xC000 : 0x002\n"), Options{}, "opensm.mcfdbs:4: .* contradict"},
		{lanes.with("z", "0x0002c90300b00000 4 9\n"), Options{}, "z:1: .* contradict"},
		{lanes.edit(t, "path-sl.txt", `^0x0002c90300b00000 4 .*`, ""), Options{}, "path-sl.txt: there is no row .* to LID 4"},
		{
			lanes.edit(t, "opensm-sl2vl.dump", `^11 +12 .*`, ""),
			Options{},
			"opensm-sl2vl.dump: .* no row from port 11 to port 12",
		},
		{lanes, Options{SLToVL: []int{0}}, "give one of them"},
		{
			dump{"p": "CA 1 1 0x11 4x SDR - CA 2 1 0x21 ( 'a' - 'b' )\nCA 2 1 0x21 4x SDR - CA 1 1 0x11 ( 'b' - 'a' )"},
			Options{},
			"p: there is no switch",
		},
	}
	for _, c := range cases {
		if _, err := c.d.read(c.opt); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestTablesPastTheLimitAreRefusedBeforeTheyAreMade(t *testing.T) {
	var text strings.Builder
	for i := range 12000 {
		fmt.Fprintf(&text, "SW %d 1 %#x 4x SDR 's'\n", maxLID-i, 1+i)
	}
	if _, err := (dump{"p": text.String()}).read(Options{}); err == nil || !strings.Contains(err.Error(), "limit of") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheFilesLeaveOpen(t *testing.T) {
	const (
		net       = "ibnetdiscover.txt"
		fts       = "dump_fts.txt"
		lst       = "opensm-subnet.lst"
		fdbs      = "opensm.fdbs"
		lfts      = "opensm-lfts.dump"
		levels    = "path-sl.txt"
		lanesFile = "opensm-sl2vl.dump"
	)
	lanes := lash(t)
	lmc := func(files ...string) dump { return sample(t, "ring4-lmc2-minhop", files...) }
	// The last host moves to LID 64, the top of every table.
	at64 := ring(t, lst, fts).
		edit(t, lst, `LID:000A`, "LID:0040").
		edit(t, fts, `0xa\]`, "0x40]").
		edit(t, fts, `^0x000a`, "0x0040")
	without64 := at64.edit(t, fts, `^0x0040.*\n10`, "9")
	unplugged := ring(t, lst, lfts).edit(t, lst, `.*node0004.*\n`, "")
	grouped := lanes.with("opensm.mcfdbs", filesOf(t, "testdata", "opensm.mcfdbs")["opensm.mcfdbs"])
	// The first two hosts become two ports of one node.
	twoPorts := lanes.edit(t, net, `H-0002c90300b00010`, "H-0002c90300b00000").
		edit(t, levels, `^0x0002c90300b00010`, "0x0002c90300b00000")
	cases := map[string]struct {
		d    dump
		opt  Options
		want string // the verdict, the paths, and the gaps
	}{
		"LMC unstated":           {lmc(lst, fdbs), Options{}, "undecided 12 proof: .*fit ‹ReadOptions.LMC=2›"},
		"LMC given":              {lmc(lst, fdbs), Options{LMC: new(2)}, "deadlock 48$"},
		"LMC denied":             {lmc(lst, fdbs), Options{LMC: new(0)}, "undecided 12 proof: .*no port in"},
		"LMC denied, ports gone": {lmc(lst, fdbs), Options{LMC: new(0), IgnoreAbsent: true}, "deadlock-free 12$"},
		"LMC shown by tables":    {lmc(lst, lfts), Options{}, "deadlock 48$"},
		"LMC shown unevenly": {
			lmc(lst, lfts).edit(t, lfts, `^0x000[567].*\n`, ""),
			Options{},
			"proof: .*more LIDs for some",
		},
		"LID 64 there":          {at64, Options{}, "deadlock 20$"},
		"LID 64 dropped":        {without64, Options{}, " 16 proof: .*multiple of 64"},
		"LID 64 truly unrouted": {at64.edit(t, fts, `^0x0040 001.*\n10`, "9"), Options{}, "broken 20$"},
		"a host is gone":        {unplugged, Options{}, " 12 proof: .*ReadOptions.IgnoreAbsent"},
		"and known to be":       {unplugged, Options{IgnoreAbsent: true}, " 12$"},
		"LIDs not yet given": {
			ring(t, net, fdbs).edit(t, net, `lid (8|10)\b`, "lid 0"),
			Options{},
			"undecided 6 proof: .*2 host ports without a LID",
		},
		"no path SLs":            {lanes.with(levels, ""), Options{}, "undecided 20 loop: .*ReadOptions.SL=N"},
		"one SL given":           {lanes.with(levels, ""), Options{SL: new(1)}, "deadlock 20$"},
		"no path SLs, one lane":  {lanes.with(levels, "").with(lanesFile, ""), Options{SLToVL: []int{3}}, "deadlock 20 : "},
		"no path SLs, some drop": {lanes.with(levels, "").edit(t, lanesFile, `7 $`, "15"), Options{}, "proofloop: "},
		"no map":                 {lanes.with(lanesFile, ""), Options{}, "undecided 20 loop: .*ReadOptions.SLToVL"},
		"a map given":            {lanes.with(lanesFile, ""), Options{SLToVL: []int{0, 1}}, "deadlock-free 20$"},
		"a host drops SL 0":      {lanes.edit(t, lanesFile, `^0   0   : 0 `, "0 0 : 15 "), Options{}, "broken 20$"},
		"a host's own lane":      {lanes.edit(t, lanesFile, `^0   0   : 0  1`, "0 0 : 0 0"), Options{}, "deadlock-free 20$"},
		"two ports, two SLs":     {twoPorts, Options{}, "loop: .*port GUID"},
		"no node GUIDs": {
			lanes.with(net, filesOf(t, "testdata", "ibnetdiscover-p.txt")["ibnetdiscover-p.txt"]),
			Options{},
			"loop: .*node GUID",
		},
		"no multicast SL":         {grouped, Options{}, "undecided 20 loop: .*ReadOptions.MulticastSL"},
		"multicast on a new lane": {grouped, Options{Multicast: true, MulticastSL: new(5)}, "deadlock-free 20$"},
	}
	for name, c := range cases {
		s, err := c.d.read(c.opt)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		r := judge(t, s)
		got := fmt.Sprint(r.Verdict, " ", r.Paths)
		for _, g := range gapsOf(s) {
			got += " "
			if g.Proof {
				got += "proof"
			}
			if g.Loop {
				got += "loop"
			}
			got += fmt.Sprintf(": %s %s", g.Missing, g.Supply)
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOptionsAreStatedAsAssumptions(t *testing.T) {
	unplugged := ring(t, "opensm-subnet.lst", "opensm-lfts.dump").edit(t, "opensm-subnet.lst", `.*node0004.*\n`, "")
	s, err := unplugged.read(Options{LMC: new(0), SL: new(1), SLToVL: []int{0, 1}, IgnoreAbsent: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{".LMC›", ".SL›", ".SLToVL›", ".IgnoreAbsent›"} {
		if !strings.Contains(fmt.Sprint(s.Scope.Caveats), name) {
			t.Errorf("%s is not in %q", name, s.Scope.Caveats)
		}
	}
}

// FuzzRead replaces one file of a whole dump. Carriage returns keep rows from
// being skimmed, so adding them holds the quick reader against the careful one.
func FuzzRead(f *testing.F) {
	type slot struct {
		dump
		file string
	}
	var slots []slot
	dumps := wholeDumps(f)
	for _, name := range slices.Sorted(maps.Keys(dumps)) {
		for _, file := range slices.Sorted(maps.Keys(dumps[name])) {
			f.Add(uint8(len(slots)), dumps[name][file])
			slots = append(slots, slot{dumps[name], file})
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		s := slots[int(which)%len(slots)]
		outcome := func(text string) string {
			subnet, err := s.with(s.file, text).read(allTraffic(s.dump))
			if err != nil || subnet.Tables == nil {
				return fmt.Sprint(err)
			}
			return judge(t, subnet).Certificate.Subject
		}
		got := outcome(text)
		if isText := !strings.ContainsAny(text, "\r\x1f\x00") && strings.ToValidUTF8(text, "") == text; isText {
			if careful := outcome(strings.ReplaceAll(text, "\n", "\r\n")); careful != got {
				t.Errorf("got %s, but with CRLF %s", got, careful)
			}
		}
	})
}

func TestASubnetIsInfiniBandWithLIDs(t *testing.T) {
	s, err := ring(t, "ibnetdiscover.txt").read(Options{})
	if err != nil {
		t.Fatal(err)
	}
	if s.Fabric.Technology() != fabric.InfiniBand || !s.Fabric.HasLIDs() {
		t.Errorf("the subnet is %q, and has LIDs: %v", s.Fabric.Technology(), s.Fabric.HasLIDs())
	}
}
