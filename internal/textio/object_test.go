package textio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/textio"
)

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

func TestLongListsAndObjectsAreRefused(t *testing.T) {
	text := `{"format": "boomgate-x", "version": 1, "list": [1, 2, 3]`
	o, err := textio.ReadObject("f", strings.NewReader(text+"}"), "boomgate-x", 1)
	if err != nil {
		t.Fatal(err)
	}
	var list []int
	if err := o.TakeList("list", 2, &list); err == nil || list != nil {
		t.Errorf("past the limit: %v, %v", list, err)
	}
	if err := o.TakeList("list", 3, &list); err != nil || len(list) != 3 {
		t.Errorf("at the limit: %v, %v", list, err)
	}

	for i := range 2000 {
		text += fmt.Sprintf(`, "%d": 0`, i)
	}
	if _, err := textio.ReadObject("f", strings.NewReader(text+"}"), "boomgate-x", 1); err == nil {
		t.Error("any number of keys is kept")
	}
}

func TestAWrongTypeInAListNamesItsLineAndKey(t *testing.T) {
	const text = "{\"format\": \"boomgate-x\", \"version\": 1, \"n\": [\n{\"path\": [1]},\n{\"path\": [\n2.5]}]}"
	o, err := textio.ReadObject("f", strings.NewReader(text), "boomgate-x", 1)
	if err != nil {
		t.Fatal(err)
	}
	var list []struct {
		Path []int `json:"path"`
	}
	const want = `f:4: "n" path cannot hold the number 2.5`
	if err := o.Need("n", &list); err == nil || err.Error() != want {
		t.Errorf("%v; want %s", err, want)
	}
}
