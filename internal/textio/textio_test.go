package textio_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/internal/textio"
)

var columns = []textio.Column{{Names: []string{"src", "source"}}, {Names: []string{"dst"}}, {Names: []string{"via"}, Optional: true}}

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

func TestObjectErrorsNameTheLine(t *testing.T) {
	const start = "// mine\n{\"FORMAT\": \"boomgate-x\",\n\"version\": 1,\n"
	for text, want := range map[string]string{
		start + `"n": 1, "s": "\"}:,"}`:          "",
		start + `"n": "one"}`:                    `f:4: "n" cannot hold the string`,
		start + `"n": 1, "N": 2}`:                `f:4: the key "n" stands twice`,
		start + `"n": [1,`:                       "f:4: the JSON is cut off",
		start + `"n": 1} x`:                      "f:4: not valid JSON",
		start + `"m": 1}`:                        `f:2: the file has no "n"`,
		`[1]`:                                    "f:1: the file must be an object",
		`{"format": "other", "version": 1}`:      `the format is "other"`,
		`{"format": "boomgate-x", "version": 2}`: "boomgate-x version 2 is newer",
		" \n":                                    "f: the file is empty",
	} {
		o, err := textio.ReadObject("f", strings.NewReader(text), "boomgate-x", 1)
		if err == nil {
			err = o.Need("n", new(int))
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestPeekLeavesTheFileToRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.gz")
	if err := os.WriteFile(path, []byte(gzipped("\ufeff"+clean)), 0o644); err != nil {
		t.Fatal(err)
	}
	source, err := textio.Peek(path)
	if err != nil || string(source.Head) != clean {
		t.Fatalf("%v, %v", source, err)
	}
	if got, err := textio.Parse(source, readRows); got != "ä/1/2 3 + 0/2/" {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := textio.Peek(path + "x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestASentenceIsNoHeader(t *testing.T) {
	if textio.HasHeader([]byte("Each source has a dst\n"), columns...) {
		t.Error("a README in a folder would be read as a table")
	}
}

func TestALargeFileIsMeasuredBeforeItIsKept(t *testing.T) {
	const size = 64 << 20
	// The members of a gzip file are read as one.
	file := strings.NewReader(strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), size>>20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := textio.ReadAll("f", file, size-1)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > size/2 {
		t.Errorf("took %d bytes: %v", taken, err)
	}
	file.Seek(0, io.SeekStart)
	if text, err := textio.ReadAll("f", file, size); err != nil || bytes.Count(text, []byte("x")) != size {
		t.Errorf("read %d bytes: %v", len(text), err)
	}
}

func TestLongListsAndObjectsAreRefused(t *testing.T) {
	text := `{"format": "boomgate-x", "version": 1, "list": [1, 2, 3]`
	o, err := textio.ReadObject("f", strings.NewReader(text+"}"), "boomgate-x", 1)
	var list []int
	if err != nil || o.TakeList("list", 2, &list) == nil || list != nil || o.TakeList("list", 3, &list) != nil || len(list) != 3 {
		t.Errorf("%v, %v", list, err)
	}
	for i := range 2000 {
		text += fmt.Sprintf(`, "%d": 0`, i)
	}
	if _, err := textio.ReadObject("f", strings.NewReader(text+"}"), "boomgate-x", 1); err == nil {
		t.Error("any number of keys is kept")
	}
}
