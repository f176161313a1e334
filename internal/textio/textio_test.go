package textio_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
