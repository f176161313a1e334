package infiniband_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
)

// Tables that a script wrote are proved exactly when OpenSM, with them, leaves the switches as we read them.
func TestScriptedTablesAreReadAsOpenSMLoadsThem(t *testing.T) {
	folder := testenv.Path("testdata", "infiniband", "ring6-updn")
	topology := filepath.Join(folder, "ibnetdiscover.txt")
	raw, err := os.ReadFile(filepath.Join(folder, "opensm-lfts.dump"))
	if err != nil {
		t.Fatal(err)
	}
	edit := func(text, pattern, with string) string {
		return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, with)
	}
	dump := string(raw)
	bare := edit(dump, `^\d+ lids dumped\n`, "")
	unnoted := edit(bare, ` #.*`, "")
	longRemark := "#" + strings.Repeat("-", 1021)

	cases := map[string]struct {
		text  string
		loads bool
	}{
		"no footers":            {text: bare, loads: true},
		"no notes":              {text: edit(unnoted, `\('(.*)'\):`, "($1)"), loads: true},
		"double quotes":         {text: edit(bare, `\('(.*)'\):`, `"$1"`), loads: true},
		"a small range":         {text: edit(bare, `\[0-\d+\]`, "[0x3-0x4]"), loads: true},
		"and footers":           {text: edit(dump, `\[0-\d+\]`, "[0-4]"), loads: true},
		"a broken range":        {text: edit(bare, `\[0-\d+\]`, "[1..n"), loads: true},
		"a port GUID first":     {text: edit(bare, `of switch`, "portguid 0x77"), loads: true},
		"wrong footers":         {text: edit(dump, `^\d+ lids`, "3 lids"), loads: true},
		"one footer":            {text: strings.Replace(bare, "\nUnicast", "\n12 lids dumped\nUnicast", 1), loads: true},
		"rows below footers":    {text: edit(dump, `^(0x.*\n)(\d+ lids.*\n)`, "$2$1"), loads: true},
		"stray lines":           {text: edit(bare, `^0x0003`, "; 0x0002 9\n----\nUnicast hosts\n0x0003"), loads: true},
		"overridden rows":       {text: edit(unnoted, `^0x0001`, "0x0001 7\n0x0001"), loads: true},
		"other LIDs":            {text: edit(bare, `^0x000`, "0x001"), loads: true},
		"a late port GUID":      {text: edit(bare, `^0x000(. \d+)`, "0x001$1 "+strings.Repeat("-", 70)), loads: true},
		"a long remark":         {text: longRemark + "--\n" + bare, loads: true},
		"a row in a long one":   {text: bare + longRemark + "0x0001 7\n"},
		"no newline":            {text: strings.TrimSuffix(unnoted, "\n")},
		"a colon after a GUID":  {text: edit(bare, ` \('.*`, ":")},
		"a remark after a port": {text: edit(bare, ` #`, "#")},
		"colours":               {text: edit(bare, `^0x0001 `, "0x0001 \x1b[0m")},
		"a bare 0x":             {text: edit(bare, `^0x0003`, "0x\n0x0003")},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proved, same, err := readAndLoad(t, topology, c.text, boomgate.ReadOptions{})
			if proved != c.loads || same != c.loads {
				t.Errorf("proved: %v (%v), loaded as read: %v, want both %v", proved, err, same, c.loads)
			}
		})
	}
}
