package infiniband

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify"
)

// dump is a set of files, by name.
type dump map[string]string

func filesOf(t testing.TB, folder string, names ...string) dump {
	t.Helper()
	d := dump{}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		d[name] = string(text)
	}
	return d
}

func sample(t testing.TB, name string, files ...string) dump {
	return filesOf(t, testenv.Path("testdata", "infiniband", name), files...)
}

func ring(t testing.TB, files ...string) dump { return sample(t, "ring5-minhop", files...) }

func lash(t testing.TB) dump {
	return sample(t, "ring5-lash", "ibnetdiscover.txt", "opensm.fdbs", "path-sl.txt", "opensm-sl2vl.dump")
}

// with replaces or adds a file, or removes it if text is "".
func (d dump) with(name, text string) dump {
	changed := maps.Clone(d)
	changed[name] = text
	if text == "" {
		delete(changed, name)
	}
	return changed
}

// edit replaces every match of a pattern in one file.
func (d dump) edit(t testing.TB, name, pattern, replacement string) dump {
	t.Helper()
	text := regexp.MustCompile("(?m)"+pattern).ReplaceAllString(d[name], replacement)
	if text == d[name] {
		t.Fatalf("%q is not in %s", pattern, name)
	}
	return d.with(name, text)
}

func gapsOf(s *Subnet) []Gap {
	return slices.DeleteFunc(slices.Clone(s.Scope.Caveats), func(c Gap) bool { return c.Missing == "" })
}

var errUnknownKind = errors.New("no known kind")

func (d dump) read(opt Options) (*Subnet, error) {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(d)) {
		head, _ := textio.ReadAll(name, strings.NewReader(d[name]), 1<<20)
		kind := Recognize(name, head)
		if kind == "" {
			return nil, fmt.Errorf("%s: %w", name, errUnknownKind)
		}
		files = append(files, File{
			Name:  name,
			Kind:  kind,
			Read:  func(read func(string, io.Reader) error) error { return read(name, strings.NewReader(d[name])) },
			Start: []byte(d[name]),
		})
	}
	return Read(context.Background(), files, opt)
}

func judge(t testing.TB, s *Subnet) *verify.Result {
	t.Helper()
	r, err := verify.Routing(t.Context(), s.Tables, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// meaning is the same for two dumps only if they route the same traffic the same way.
func (d dump) meaning(t testing.TB, opt Options) string {
	t.Helper()
	s, err := d.read(opt)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(judge(t, s).Certificate.Subject, len(gapsOf(s)))
}

// wholeDumps has each kind of file in a set in which it is needed.
func wholeDumps(t testing.TB) map[string]dump {
	own := func(files ...string) dump { return filesOf(t, "testdata", files...) }
	return map[string]dump{
		"lash":    lash(t),
		"ports":   own("ibnetdiscover-p.txt", "opensm-lfts.dump", "dump_fts-M.txt"),
		"opensm":  own("opensm-subnet.lst", "opensm.fdbs", "opensm.mcfdbs"),
		"fts":     ring(t, "opensm-subnet.lst", "dump_fts.txt"),
		"ibroute": ring(t, "ibnetdiscover.txt", "ibroute.txt"),
	}
}

func allTraffic(d dump) Options {
	return Options{Multicast: d["opensm.mcfdbs"] != "" || d["dump_fts-M.txt"] != ""}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]func(string) string{
		"bom":   func(s string) string { return "\ufeff" + s },
		"crlf":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"cr":    func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"upper": strings.ToUpper,
		"lower": strings.ToLower,
		"bare":  strings.TrimSpace,
		"title": func(s string) string { return "Cluster 7, taken on Monday\nroot@admin:~# ./dump\n\n" + s },
		"notes": func(s string) string { return strings.ReplaceAll(s, "\n", " \n\n# checked\n  ") },
		"tabs":  func(s string) string { return strings.ReplaceAll(s, " ", "\t") },
		"wide":  func(s string) string { return strings.ReplaceAll(s, " ", "  ") },
		"gzip": func(s string) string {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			io.WriteString(w, s)
			w.Close()
			return zipped.String()
		},
		"utf-16": func(s string) string {
			var raw []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
				raw = append(raw, byte(unit), byte(unit>>8))
			}
			return string(raw)
		},
	}
	for _, d := range wholeDumps(t) {
		want := d.meaning(t, allTraffic(d))
		for file, text := range d {
			for name, form := range forms {
				if name == "wide" && file == "dump_fts-M.txt" {
					continue // its columns are what it says
				}
				t.Run(file+"/"+name, func(t *testing.T) {
					if d.with(file, form(text)).meaning(t, allTraffic(d)) != want {
						t.Error("it reads differently")
					}
				})
			}
		}
	}
}

func TestACutOffFileIsRefusedUnlessNothingIsLost(t *testing.T) {
	for _, d := range wholeDumps(t) {
		want := d.meaning(t, allTraffic(d))
		for file, text := range d {
			for size := 2; size < len(text); size++ {
				if near := len(text)-size < 40; !near && (text[size-1] != '\n' || len(text) > 3000 && size%5 != 0) {
					continue
				}
				cut := d.with(file, text[:size])
				s, err := cut.read(allTraffic(d))
				if err != nil && !strings.Contains(err.Error(), file) {
					t.Fatalf("%s cut to %d bytes is not named in: %v", file, size, err)
				}
				doubted := err != nil || slices.ContainsFunc(gapsOf(s), func(g Gap) bool { return g.Proof })
				if !doubted && cut.meaning(t, allTraffic(d)) != want {
					t.Errorf("%s cut to %d of %d bytes is taken as whole", file, size, len(text))
				}
			}
		}
	}
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	own := filesOf(t, "testdata", "ibnetdiscover.txt", "opensm.fdbs", "opensm.mcfdbs")
	lanes := lash(t)
	plain := ring(t, "ibnetdiscover.txt", "dump_fts.txt")
	listed := ring(t, "opensm-subnet.lst", "opensm.fdbs")
	lfts := ring(t, "ibnetdiscover.txt", "opensm-lfts.dump")
	loadable := lfts.edit(t, "opensm-lfts.dump", `\[.*guid (0x\w+).*|^\d+ lids dumped`, "guid $1").edit(t, "opensm-lfts.dump", `^guid $`, "")
	half := strings.LastIndex(plain["dump_fts.txt"], "Unicast")
	cases := map[string][2]dump{
		"-p and -M": {own, wholeDumps(t)["ports"]},
		"-g": {plain, plain.edit(t, "ibnetdiscover.txt", `\[12\]`, "[12][ext 3]").
			edit(t, "ibnetdiscover.txt", `^vendid`, "Chassis 1 (guid 0x5)\nNon-Chassis Nodes\nvendid")},
		"a router":       {plain, plain.edit(t, "ibnetdiscover.txt", `"H-(0002c90300b00030)`, `"R-$1`).edit(t, "ibnetdiscover.txt", `^Ca(.*"R-)`, "Rt$1")},
		"odd names":      {plain, plain.edit(t, "ibnetdiscover.txt", `sw-3|node0001`, `a "b" # lid 9 lmc 1 [2]`)},
		"braces":         {listed, listed.edit(t, "opensm-subnet.lst", `sw-3|node0001`, `a} LID:7 {b}`)},
		"ibdiagnet lst":  {listed, listed.edit(t, "opensm-subnet.lst", `^\{ CA.*\n`, "").edit(t, "opensm-subnet.lst", `VenID:0002`, "VenID:000002")},
		"ibdiagnet fdbs": {listed, listed.edit(t, "opensm.fdbs", `^(dump_ucast.*)`, "osm_ucast_mgr_$1\nPLFT_NUM: 0")},
		"other hops": {listed, listed.edit(t, "opensm.fdbs", `: 02   : yes`, ": HOPS UNKNOWN").
			edit(t, "opensm.fdbs", `01   : yes`, "04   : No 2 hop path possible via port 11!")},
		"-a":             {plain, plain.edit(t, "dump_fts.txt", `Info $`, "Info\n0x0000 255 : (illegal port)").edit(t, "dump_fts.txt", `10 valid`, "11")},
		"-n":             {plain, plain.edit(t, "dump_fts.txt", `: \(.*`, "")},
		"in two files":   {plain, plain.with("dump_fts.txt", plain["dump_fts.txt"][:half]).with("rest", plain["dump_fts.txt"][half:])},
		"older OpenSM":   {lfts, lfts.edit(t, "opensm-lfts.dump", `0-10`, "0x0-0xa")},
		"the least":      {lfts, loadable.edit(t, "opensm-lfts.dump", ` 0*(\d+) #.*`, " $1")},
		"renumbered":     {lfts, loadable.edit(t, "opensm-lfts.dump", `^0x000`, "0x001")},
		"a spreadsheet":  {lanes, lanes.with("path-sl.txt", "guid;lid;sl\n"+strings.ReplaceAll(lanes["path-sl.txt"], " ", ";"))},
		"by port GUID":   {lanes, lanes.edit(t, "path-sl.txt", `(b000.)0 `, "${1}1 ")},
		"path records":   {lanes, lanes.with("path-sl.txt", asPathRecords(lanes["path-sl.txt"]))},
		"ibdiagnet slvl": {lanes, lanes.with("opensm-sl2vl.dump", asPackedRows(lanes["opensm-sl2vl.dump"]))},
	}
	for name, pair := range cases {
		t.Run(name, func(t *testing.T) {
			if opt := allTraffic(pair[0]); pair[0].meaning(t, opt) != pair[1].meaning(t, opt) {
				t.Error("it reads differently")
			}
		})
	}
}

func asPathRecords(rows string) (text string) {
	for line := range strings.Lines(rows) {
		var node uint64
		var lid, level int
		fmt.Sscan(line, &node, &lid, &level)
		// The port GUIDs of these hosts end in 1.
		text += fmt.Sprintf("Channel Adapter %#x, base LID 1, \"n\", port 1\n# LID : SL : MTU : RATE\n0x%04X : %d : 4 : 3\n0x0777 : UNREACHABLE\n", node+node>>20&1, lid, level)
	}
	return text
}

// asPackedRows keeps only the switches.
func asPackedRows(maps string) (text string) {
	var id string
	for line := range strings.Lines(maps) {
		if words := strings.Fields(line); strings.HasPrefix(line, "Switch") {
			id = strings.TrimSuffix(words[1], ",")
		} else if len(words) == 19 && words[1] != "0" && line[0] != '#' {
			text += strings.Join([]string{id, words[0], words[1]}, " ")
			for i := 3; i < len(words); i += 2 {
				text += " 0x" + words[i] + words[i+1]
			}
			text += "\n"
		}
	}
	return text
}

func TestBadInputIsNamed(t *testing.T) {
	const net, fts, lst, fdbs, lfts = "ibnetdiscover.txt", "dump_fts.txt", "opensm-subnet.lst", "opensm.fdbs", "opensm-lfts.dump"
	all := ring(t, net, fts, lst, fdbs, lfts)
	lanes := lash(t)
	own := wholeDumps(t)["opensm"]
	cases := []struct {
		d    dump
		opt  Options
		want string
	}{
		{ring(t, fdbs), Options{}, "opensm.fdbs .* needs a topology"},
		{all.edit(t, fdbs, `^0x0004 : 011`, "0x0004 : 012"), Options{}, "dump_fts.txt and opensm.fdbs contradict each other: .*port 11 for LID 0x0004"},
		{all.edit(t, lfts, `^0x0004 011.*\n`, ""), Options{}, "dump_fts.txt and opensm-lfts.dump contradict .* no route"},
		{all.edit(t, lst, `LID:000A`, "LID:000B"), Options{}, "ibnetdiscover.txt and opensm-subnet.lst contradict .* LID 10, but LID 11"},
		{all.edit(t, lst, `(sw-0\} LID:0002 PN:)01`, "${1}02"), Options{}, "ibnetdiscover.txt and opensm-subnet.lst contradict .* cabled to"},
		{all.edit(t, fts, `portguid 0x0002c90300b00011`, "portguid 0x0002c90300b00021"), Options{}, "dump_fts.txt:7: LID 4 belongs to .* in ibnetdiscover.txt"},
		{all.edit(t, fts, `guid 0x0002c90300a00030 \(`, "guid 0x77 ("), Options{}, "dump_fts.txt:1: switch .*77 is not in ibnetdiscover.txt"},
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
		{lanes.edit(t, "opensm-sl2vl.dump", `^11 +12 .*`, ""), Options{}, "opensm-sl2vl.dump: .* no row from port 11 to port 12"},
		{lanes, Options{SLToVL: []int{0}}, "give one of them"},
		{dump{"p": "CA 1 1 0x11 4x SDR - CA 2 1 0x21 ( 'a' - 'b' )\nCA 2 1 0x21 4x SDR - CA 1 1 0x11 ( 'b' - 'a' )"}, Options{}, "p: there is no switch"},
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
	const net, fts, lst, fdbs, lfts, levels, lanesFile = "ibnetdiscover.txt", "dump_fts.txt", "opensm-subnet.lst", "opensm.fdbs", "opensm-lfts.dump", "path-sl.txt", "opensm-sl2vl.dump"
	lanes := lash(t)
	lmc := func(files ...string) dump { return sample(t, "ring4-lmc2-minhop", files...) }
	// The last host moves to LID 64, the top of every table.
	at64 := ring(t, lst, fts).edit(t, lst, `LID:000A`, "LID:0040").edit(t, fts, `0xa\]`, "0x40]").edit(t, fts, `^0x000a`, "0x0040")
	without64 := at64.edit(t, fts, `^0x0040.*\n10`, "9")
	unplugged := ring(t, lst, lfts).edit(t, lst, `.*node0004.*\n`, "")
	grouped := lanes.with("opensm.mcfdbs", filesOf(t, "testdata", "opensm.mcfdbs")["opensm.mcfdbs"])
	// The first two hosts become two ports of one node.
	twoPorts := lanes.edit(t, net, `H-0002c90300b00010`, "H-0002c90300b00000").edit(t, levels, `^0x0002c90300b00010`, "0x0002c90300b00000")
	cases := map[string]struct {
		d    dump
		opt  Options
		want string // the verdict, the paths, and the gaps
	}{
		"LMC unstated":            {lmc(lst, fdbs), Options{}, "undecided 12 proof: .*fit ‹ReadOptions.LMC=2›"},
		"LMC given":               {lmc(lst, fdbs), Options{LMC: new(2)}, "deadlock 48$"},
		"LMC denied":              {lmc(lst, fdbs), Options{LMC: new(0)}, "undecided 12 proof: .*no port in"},
		"LMC denied, ports gone":  {lmc(lst, fdbs), Options{LMC: new(0), IgnoreAbsent: true}, "deadlock-free 12$"},
		"LMC shown by tables":     {lmc(lst, lfts), Options{}, "deadlock 48$"},
		"LMC shown unevenly":      {lmc(lst, lfts).edit(t, lfts, `^0x000[567].*\n`, ""), Options{}, "proof: .*more LIDs for some"},
		"LID 64 there":            {at64, Options{}, "deadlock 20$"},
		"LID 64 dropped":          {without64, Options{}, " 16 proof: .*multiple of 64"},
		"LID 64 truly unrouted":   {at64.edit(t, fts, `^0x0040 001.*\n10`, "9"), Options{}, "broken 20$"},
		"a host is gone":          {unplugged, Options{}, " 12 proof: .*ReadOptions.IgnoreAbsent"},
		"and known to be":         {unplugged, Options{IgnoreAbsent: true}, " 12$"},
		"LIDs not yet given":      {ring(t, net, fdbs).edit(t, net, `lid (8|10)\b`, "lid 0"), Options{}, "undecided 6 proof: .*2 host ports without a LID"},
		"no path SLs":             {lanes.with(levels, ""), Options{}, "undecided 20 loop: .*ReadOptions.SL=N"},
		"one SL given":            {lanes.with(levels, ""), Options{SL: new(1)}, "deadlock 20$"},
		"no path SLs, one lane":   {lanes.with(levels, "").with(lanesFile, ""), Options{SLToVL: []int{3}}, "deadlock 20 : "},
		"no path SLs, some drop":  {lanes.with(levels, "").edit(t, lanesFile, `7 $`, "15"), Options{}, "proofloop: "},
		"no map":                  {lanes.with(lanesFile, ""), Options{}, "undecided 20 loop: .*ReadOptions.SLToVL"},
		"a map given":             {lanes.with(lanesFile, ""), Options{SLToVL: []int{0, 1}}, "deadlock-free 20$"},
		"a host drops SL 0":       {lanes.edit(t, lanesFile, `^0   0   : 0 `, "0 0 : 15 "), Options{}, "broken 20$"},
		"a host's own lane":       {lanes.edit(t, lanesFile, `^0   0   : 0  1`, "0 0 : 0 0"), Options{}, "deadlock-free 20$"},
		"two ports, two SLs":      {twoPorts, Options{}, "loop: .*port GUID"},
		"no node GUIDs":           {lanes.with(net, filesOf(t, "testdata", "ibnetdiscover-p.txt")["ibnetdiscover-p.txt"]), Options{}, "loop: .*node GUID"},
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
