package iproute

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// The files in testdata are the output of iproute2 6.1, all of one state of a network namespace.

type reader = func(*switchfile.Switch, *textio.Source) error

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// scratch reads texts through one file, as a folder for each would slow the fuzzer down.
type scratch struct{ path string }

func newScratch(t testing.TB) scratch { return scratch{path: filepath.Join(t.TempDir(), "input")} }

func newSwitch() *switchfile.Switch { return switchfile.New("leaf0", &switchfile.Prefixes{}) }

func (s scratch) save(t testing.TB, text string) *textio.Source {
	t.Helper()
	if err := os.WriteFile(s.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return &textio.Source{Name: s.path, Head: []byte(text)}
}

// try demands that an error names the file.
func (s scratch) try(t testing.TB, read reader, text string) (*switchfile.Switch, error) {
	t.Helper()
	sw := newSwitch()
	err := read(sw, s.save(t, text))
	if fault, ok := errors.AsType[*textio.Error](err); err != nil && (!ok || fault.File != s.path) {
		t.Fatalf("the error does not name the file: %v", err)
	}
	return sw, err
}

func (s scratch) must(t testing.TB, read reader, text string) *switchfile.Switch {
	t.Helper()
	sw, err := s.try(t, read, text)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return sw
}

// readFiles reads each text in the one format that claims it.
func readFiles(t *testing.T, texts ...string) *switchfile.Switch {
	t.Helper()
	sw := newSwitch()
	for _, text := range texts {
		formats := claimants(text)
		if len(formats) != 1 {
			t.Fatalf("%d formats claim\n%s", len(formats), text)
		}
		if err := formats[0].Read(sw, newScratch(t).save(t, text)); err != nil {
			t.Fatal(err)
		}
	}
	return sw
}

func claimants(text string) []switchfile.Format {
	var formats []switchfile.Format
	for _, format := range Formats() {
		if format.Matches([]byte(text)) {
			formats = append(formats, format)
		}
	}
	return formats
}

// reading is one state in either form, and how it must be read. A form may be left out.
type reading struct{ text, json, want string }

func testReadings(t *testing.T, readText, readJSON reader, show func(*switchfile.Switch) string, cases []reading) {
	t.Helper()
	s := newScratch(t)
	check := func(read reader, input, want string) {
		t.Helper()
		if got := show(s.must(t, read, input)); got != want {
			t.Errorf("%s\nreads as\n%s\nand not as\n%s", input, got, want)
		}
	}
	for _, c := range cases {
		if c.text != "" {
			check(readText, c.text+"\n", c.want)
		}
		if c.json != "" {
			check(readJSON, "["+c.json+"]\n", c.want)
		}
	}
}

// refusal is a text, and the start of its error after the file's name.
type refusal struct{ text, want string }

func testRefusals(t *testing.T, read reader, cases []refusal) {
	t.Helper()
	s := newScratch(t)
	for _, c := range cases {
		_, err := s.try(t, read, c.text)
		if err == nil || !strings.HasPrefix(err.Error(), s.path+":"+c.want) {
			t.Errorf("%q gives %v, and not %s", c.text, err, c.want)
		}
	}
}

// fieldsSet shows the fields of a struct that are not zero.
func fieldsSet(value any) string {
	var words []string
	for field, v := range reflect.ValueOf(value).Fields() {
		switch {
		case v.IsZero():
		case v.Kind() == reflect.Bool:
			words = append(words, field.Name)
		case v.Kind() == reflect.Struct && v.Type().Name() == "Hop":
			words = append(words, fieldsSet(v.Interface()))
		default:
			words = append(words, fmt.Sprintf("%s=%v", field.Name, reflect.Indirect(v)))
		}
	}
	return strings.Join(words, " ")
}

func wantAlike(t *testing.T, show func(*switchfile.Switch) string, first string, others ...string) {
	t.Helper()
	want := show(readFiles(t, sample(t, first)))
	for _, name := range others {
		if got := show(readFiles(t, sample(t, name))); got != want || got == "" {
			t.Errorf("%s reads as\n%s\nand %s as\n%s", name, got, first, want)
		}
	}
}
