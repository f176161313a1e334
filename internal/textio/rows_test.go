package textio_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/internal/textio"
)

var columns = []textio.Column{
	{Names: []string{"src", "source"}},
	{Names: []string{"dst"}},
	{Names: []string{"via"}, Optional: true},
}

func readRows(name string, r io.Reader) (string, error) {
	var all []string
	rows := textio.NewRows(name, r, columns...)
	for rows.Next() {
		all = append(all, fmt.Sprintf("%s/%s/%s", rows.Field(0), rows.Field(1), rows.Field(2)))
	}
	return strings.Join(all, " + "), rows.Err()
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	io.WriteString(w, text)
	w.Close()
	return out.String()
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const clean = "src,dst,via\nä,1,2 3\n0,2,\n"

func TestSavedFormsReadTheSame(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16 LE":        utf16(unicode.LittleEndian, clean),
		"gzipped UTF-16":   gzipped(utf16(unicode.BigEndian, clean)),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no final newline": strings.TrimSpace(clean),
		"semicolons":       strings.ReplaceAll(clean, ",", " ; "),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"spaces":           strings.ReplaceAll(clean, ",", "   "),
		"title, comments":  "Routes, rev. B\n\n# draft\nSource,DST,Via\n,,\nä,1,2 3\n// later\n0,2,\n\n",
		"a sentence above": "Routes from src to dst\nrev. B, 2 May, draft\nMy routes,,\n" + clean,
		"remarks":          "src,dst,via # all\nä,1,2 3 # or 4, later\n0,2, #\n",
		"a # in a note":    "note,src,dst,via\nsee # 5,ä,1,2 3\n,0,2,\n",
		"lined up":         "src  dst  via\nä    1    2 3\n0    2         # none\n",
		"other order":      "via\tnote\tdst\tsrc\n2 3\tok\t1\tä\n\t\t2\t0\n",
		"quoted":           "\"src\",\"dst\",\"via\"\n\"ä\", \"1\",\"2 3\"\n0,2,\"\"\n",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := readRows("f.csv", r); got != "ä/1/2 3 + 0/2/" || err != nil {
				t.Errorf("%s: %q, %v", name, got, err)
			}
		}
	}
}

func TestBadRowsNameTheLine(t *testing.T) {
	long := gzipped(strings.Repeat(clean, 1000))
	for text, want := range map[string]string{
		"":                                   "f.csv: no header",
		"src,dst,vai\n0,1,2\n":               `f.csv:1: unknown column "vai"`,
		"src,source,dst\n":                   "f.csv:1: the header has two columns for src",
		"0,1,2\n" + clean:                    "f.csv:1: this looks like a row, but the header is below it, on line 2",
		"src dst vai\n0 1 2\n":               `f.csv:1: unknown column "vai"`,
		"src dst via\n0       2\n":           "f.csv:2: the row leaves a column blank",
		clean + "1,0,2,3\n":                  "f.csv:4: the row has 4 fields",
		clean + "#REF!,0,\n":                 "f.csv:4: #REF! is a spreadsheet's error",
		clean + "1,0":                        "f.csv:4: the last row has 2 of 3 fields",
		clean + "1,\"0\n":                    "f.csv:4: a quoted field",
		long[:len(long)-12]:                  "the compressed file is cut off",
		gzipped(strings.Repeat("x", 5<<20)):  "f.csv:1: the line is longer",
		gzipped(strings.Repeat("\n", 2<<20)): "blank or comment lines in a row",
	} {
		if _, err := readRows("f.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v; want %s", text, err, want)
		}
	}
}

func TestASentenceIsNoHeader(t *testing.T) {
	if textio.HasHeader([]byte("Each source has a dst\n"), columns...) {
		t.Error("a README in a folder would be read as a table")
	}
}

func TestANoteMayComeFirstWhereAnOptionalListIsLeftOut(t *testing.T) {
	rows := textio.NewRows("f.csv", strings.NewReader("note,src\nfine,1\n"),
		textio.Column{Names: []string{"src"}},
		textio.Column{Names: []string{"causes"}, Optional: true, List: true})
	if !rows.Next() || rows.Field(0) != "1" {
		t.Errorf("the row is not read: %v", rows.Err())
	}
}

func TestEachSignOfARowAboveTheHeader(t *testing.T) {
	for line, isRow := range map[string]bool{
		"a,b,c d":          true, // its shape
		"1 2 and more":     true, // two known words
		"x y,1,2":          true, // known words but for one
		"rev. B,2 May,x":   false,
		"a, b, c":          false,
		"Routes of rack 2": false,
	} {
		if _, err := readRows("f.csv", strings.NewReader(line+"\n"+clean)); (err != nil) != isRow {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestDataWhereOnlyPeopleReadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"src,via,note\n0,1,2 3\n":                  `f.csv:2: "2 3" could be a note, or more of via`,
		"src,via,\n0,1,2\n":                        `f.csv:2: "2" stands in column 3, which has no name`,
		",src,via\n0,1,2\n0,3,4\n":                 `f.csv:3: "0" stands in column 1`,
		"src  via      note\n0    1 2      fine\n": "f.csv:2: the row has several words under via",
	} {
		rows := textio.NewRows("f.csv", strings.NewReader(text),
			textio.Column{Names: []string{"src"}}, textio.Column{Names: []string{"via"}, List: true})
		for rows.Next() {
		}
		if err := rows.Err(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v; want %s", text, err, want)
		}
	}
}
