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
	loadable := lfts.edit(t, "opensm-lfts.dump", `\[.*guid (0x\w+).*|^\d+ lids dumped`, "guid $1").
		edit(t, "opensm-lfts.dump", `^guid $`, "")
	half := strings.LastIndex(plain["dump_fts.txt"], "Unicast")
	cases := map[string][2]dump{
		"-p and -M": {own, wholeDumps(t)["ports"]},
		"-g": {plain, plain.edit(t, "ibnetdiscover.txt", `\[12\]`, "[12][ext 3]").
			edit(t, "ibnetdiscover.txt", `^vendid`, "Chassis 1 (guid 0x5)\nNon-Chassis Nodes\nvendid")},
		"a router": {
			plain,
			plain.edit(t, "ibnetdiscover.txt", `"H-(0002c90300b00030)`, `"R-$1`).
				edit(t, "ibnetdiscover.txt", `^Ca(.*"R-)`, "Rt$1"),
		},
		"odd names": {plain, plain.edit(t, "ibnetdiscover.txt", `sw-3|node0001`, `a "b" # lid 9 lmc 1 [2]`)},
		"braces":    {listed, listed.edit(t, "opensm-subnet.lst", `sw-3|node0001`, `a} LID:7 {b}`)},
		"ibdiagnet lst": {
			listed,
			listed.edit(t, "opensm-subnet.lst", `^\{ CA.*\n`, "").edit(t, "opensm-subnet.lst", `VenID:0002`, "VenID:000002"),
		},
		"ibdiagnet fdbs": {listed, listed.edit(t, "opensm.fdbs", `^(dump_ucast.*)`, "osm_ucast_mgr_$1\nPLFT_NUM: 0")},
		"other hops": {listed, listed.edit(t, "opensm.fdbs", `: 02   : yes`, ": HOPS UNKNOWN").
			edit(t, "opensm.fdbs", `01   : yes`, "04   : No 2 hop path possible via port 11!")},
		"-a": {
			plain,
			plain.edit(t, "dump_fts.txt", `Info $`, "Info\n0x0000 255 : (illegal port)").
				edit(t, "dump_fts.txt", `10 valid`, "11"),
		},
		"-n": {plain, plain.edit(t, "dump_fts.txt", `: \(.*`, "")},
		"in two files": {
			plain,
			plain.with("dump_fts.txt", plain["dump_fts.txt"][:half]).with("rest", plain["dump_fts.txt"][half:]),
		},
		"older OpenSM": {lfts, lfts.edit(t, "opensm-lfts.dump", `0-10`, "0x0-0xa")},
		"the least":    {lfts, loadable.edit(t, "opensm-lfts.dump", ` 0*(\d+) #.*`, " $1")},
		"renumbered":   {lfts, loadable.edit(t, "opensm-lfts.dump", `^0x000`, "0x001")},
		"a spreadsheet": {
			lanes,
			lanes.with("path-sl.txt", "guid;lid;sl\n"+strings.ReplaceAll(lanes["path-sl.txt"], " ", ";")),
		},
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
		text += fmt.Sprintf("Channel Adapter %#x, base LID 1, \"n\", port 1\n# LID : SL : MTU : RATE\n"+
			"0x%04X : %d : 4 : 3\n0x0777 : UNREACHABLE\n", node+node>>20&1, lid, level)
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
