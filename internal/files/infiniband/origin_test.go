package infiniband

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// outcome is the refusal of a dump, or else its verdict and paths, and all that it lacks or assumes.
func (d dump) outcome(t *testing.T, opt Options) string {
	t.Helper()
	s, err := d.read(opt)
	if err != nil {
		return "refused: " + err.Error()
	}
	r := judge(t, s)
	return fmt.Sprint(r.Verdict, " ", r.Paths, " ", s.Scope.Caveats)
}

func (d dump) wantOutcome(t *testing.T, opt Options, pattern string) {
	t.Helper()
	if got := d.outcome(t, opt); !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got %s, want %s", got, pattern)
	}
}

func TestEveryLayoutReadsTheSameWithoutFooters(t *testing.T) {
	for _, file := range []string{"opensm-lfts.dump", "dump_fts.txt", "ibroute.txt"} {
		whole := ring(t, "ibnetdiscover.txt", file)
		bare := whole.edit(t, file, `^.*lids dumped.*\n`, "")
		forms := map[string]dump{
			"no footers":        bare,
			"no notes":          bare.edit(t, file, `^(0x\w+ \d+).*`, "$1"),
			"a small range":     bare.edit(t, file, `lids \[.*?\]`, "lids [2-3]"),
			"and footers":       whole.edit(t, file, `lids \[.*?\]`, "lids [2-3]"),
			"a range in words":  bare.edit(t, file, `lids \[.*?\]`, "lids [all]"),
			"stray lines":       bare.edit(t, file, `^0x0003`, "; by a script\nUnicast routes to hosts:\n0x0003"),
			"strays in a dump":  whole.edit(t, file, `^0x0003`, "Message from syslogd\n0x0003"),
			"an overridden row": bare.edit(t, file, `^0x0003`, "0x0003 7\n0x0003"),
			"no last newline":   bare.edit(t, file, `\n\z`, ""),
		}
		for name, d := range forms {
			t.Run(file+"/"+name, func(t *testing.T) {
				if d.meaning(t, Options{}) != whole.meaning(t, Options{}) {
					t.Error(d.outcome(t, Options{}))
				}
			})
		}
	}
}

func TestACutIsNamedWhereTheFileShowsIt(t *testing.T) {
	const file = "tables.txt"
	whole := ring(t, "ibnetdiscover.txt").with(file, ring(t, "opensm-lfts.dump")["opensm-lfts.dump"])
	bare := whole.edit(t, file, `^.*lids dumped\n`, "")
	cases := map[string]dump{
		"the last footer":         whole.edit(t, file, `^.*lids dumped\n\z`, ""),
		"that and the ranges":     whole.edit(t, file, `^.*lids dumped\n\z|\[0-10\]`, ""),
		"within a footer":         whole.edit(t, file, `mped\n\z`, ""),
		"within a note":           bare.edit(t, file, `HCA-1'\n\z`, ""),
		"within a port":           bare.edit(t, file, `\d #.*\n\z`, ""),
		"within a LID":            bare.edit(t, file, `0a \d+ #.*\n\z`, ""),
		"at the start of a row":   bare.edit(t, file, `x000a .*\n\z`, ""),
		"before a row's newline":  bare.edit(t, file, `\n0x000a .*\n\z`, ""),
		"within a heading's word": bare.with(file, bare[file]+"Unic"),
		"between two switches":    bare.with(file, bare[file][:strings.LastIndex(bare[file], "Unicast")]),
		"in the first table":      bare.with(file, bare[file][:strings.Index(bare[file], "0x0003")]),
	}
	for name, d := range cases {
		t.Run(name, func(t *testing.T) { d.wantOutcome(t, Options{}, "^refused: tables.txt.*cut off") })
	}
}

func TestNoCutOfAFileWithoutFootersIsProvedUnlessNothingIsLost(t *testing.T) {
	const file = "opensm-lfts.dump"
	bare := sample(t, "ring6-updn", "ibnetdiscover.txt", file).edit(t, file, `^.*lids dumped\n`, "")
	bare.wantOutcome(t, Options{}, "^deadlock-free 132 ")
	for size := 2; size < len(bare[file]); size++ {
		if size%7 != 0 && size < len(bare[file])-200 {
			continue
		}
		cut := bare.with(file, bare[file][:size])
		isProved := strings.HasPrefix(cut.outcome(t, Options{}), "deadlock-free")
		if isProved && cut.meaning(t, Options{}) != bare.meaning(t, Options{}) {
			t.Errorf("proved when cut to %d of %d bytes", size, len(bare[file]))
		}
	}
}

func TestOnlyADumpMustHaveThePresentLIDs(t *testing.T) {
	const fts, lfts = "dump_fts.txt", "opensm-lfts.dump"
	stale := func(file string) dump {
		return ring(t, "ibnetdiscover.txt", file).edit(t, file, `^0x0001`, "0x0021")
	}
	stale(fts).wantOutcome(t, Options{}, "^refused: .*contradict")
	stale(lfts).edit(t, lfts, `^.*dumped.*\n`, "").wantOutcome(t, Options{}, "^refused: .*contradict")
	stale(fts).edit(t, fts, `^.*dumped.*\n`, "").wantOutcome(t, Options{}, "^deadlock 20 .*moves its entries")
}

func TestADumpMustHaveEachFooterAndRow(t *testing.T) {
	const file = "opensm-lfts.dump"
	whole := ring(t, "ibnetdiscover.txt", file)
	once := func(old, with string) dump { return whole.with(file, strings.Replace(whole[file], old, with, 1)) }
	once("10 lids dumped\n", "").wantOutcome(t, Options{}, "^refused: .*without its footer")
	once("0x0004", "x0004").wantOutcome(t, Options{}, "^refused: .*is not a LID in hex")
	once("dumped\n", "dumped\n0x0020 001\n").wantOutcome(t, Options{}, "^refused: .*whole heading")
}
