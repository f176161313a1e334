package textio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// maxObject holds the largest table, indented, with a large OFC plan.
const maxObject = 384 << 20

// maxKeys leaves room for any keys that a person may add to an object.
const maxKeys = 1024

// Value is a piece of a JSON file that remembers where it stands, so that an
// error can name its line.
type Value struct {
	file       string
	text       []byte // the whole file
	what       string
	start, end int
}

// Object is a JSON object. Keys are matched in any letter case.
type Object struct {
	Value
	fields map[string]Value
}

var formatKey = regexp.MustCompile(`(?i)"format"\s*:\s*"(boomgate-[a-z-]+)"`)

// FormatOf names the JSON format of ours that the Head of a Source declares.
// It is "json" for an object that declares none there, and otherwise "".
func FormatOf(head []byte) string {
	head = bytes.TrimSpace(blankComments(bytes.Clone(head)))
	if !bytes.HasPrefix(head, []byte("{")) || !bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte(`"`)) {
		return ""
	}
	if m := formatKey.FindSubmatch(head); m != nil {
		return strings.ToLower(string(m[1]))
	}
	return "json"
}

// ReadObject reads a JSON file of ours, and refuses another format or a version
// newer than newest. Lines that start with # or // are comments.
func ReadObject(name string, r io.Reader, format string, newest int) (*Object, error) {
	text, err := ReadAll(name, r, maxObject)
	if err != nil {
		return nil, err
	}
	whole := Value{file: name, text: blankComments(text), what: "the file", end: len(text)}
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil, whole.Decode(new(struct{}))
	}
	o, err := whole.between(0, len(text)).Object()
	if err != nil {
		return nil, err
	}
	var stated string
	var version int
	if err := o.Need("format", &stated); err != nil {
		return nil, err
	}
	if !strings.EqualFold(stated, format) {
		return nil, o.fields["format"].Errorf("the format is %.40q, where %q is needed", stated, format)
	}
	if err := o.Need("version", &version); err != nil {
		return nil, err
	}
	if err := CheckVersion(format, version, newest); err != nil {
		return nil, o.fields["version"].Errorf("%w", err)
	}
	return o, nil
}

// CheckVersion refuses a version of a format that this release cannot read.
func CheckVersion(format string, version, newest int) error {
	switch {
	case version < 1:
		return fmt.Errorf("%s has no version %d", format, version)
	case version > newest:
		return fmt.Errorf("%s version %d is newer than version %d, which this boomgate reads; upgrade boomgate", format, version, newest)
	}
	return nil
}

// blankComments overwrites comment lines in place, which keeps every offset.
func blankComments(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if comment := bytes.TrimSpace(line); isComment(comment) {
			for i := range comment {
				comment[i] = ' '
			}
		}
	}
	return text
}

// Get finds a key. A null counts as missing.
func (o *Object) Get(key string) (Value, bool) {
	v, ok := o.fields[key]
	return v, ok && string(v.Raw()) != "null"
}

// Field finds a key that must be there.
func (o *Object) Field(key string) (Value, error) {
	v, ok := o.Get(key)
	if !ok {
		return v, o.Errorf("%s has no %q", o.what, key)
	}
	return v, nil
}

// Need decodes a key that must be there.
func (o *Object) Need(key string, into any) error {
	v, err := o.Field(key)
	if err != nil {
		return err
	}
	return v.Decode(into)
}

// Take decodes a key if it is there.
func (o *Object) Take(key string, into any) error {
	if v, ok := o.Get(key); ok {
		return v.Decode(into)
	}
	return nil
}

// TakeList is Take for a list, which it refuses undecoded if it is longer than limit.
func (o *Object) TakeList(key string, limit int, into any) error {
	list, ok := o.Get(key)
	if !ok {
		return nil
	}
	err := list.Each(func(i int, item Value) error {
		if i == limit {
			return item.Errorf("%q has more than the limit of %d entries", key, limit)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return list.Decode(into)
}

// Others lists the keys but those given.
func (o *Object) Others(keys ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.fields)), func(key string) bool { return slices.Contains(keys, key) })
}

// Only refuses any key but those given.
func (o *Object) Only(keys ...string) error {
	if others := o.Others(keys...); len(others) > 0 {
		return o.fields[others[0]].Errorf("unknown key %.40q; the keys of %s are %s", others[0], o.what, strings.Join(keys, ", "))
	}
	return nil
}

// Raw is the value's text.
func (v Value) Raw() []byte { return v.text[v.start:v.end] }

// Errorf blames the line on which v starts.
func (v Value) Errorf(format string, args ...any) error { return v.errorAt(0, format, args...) }

func (v Value) errorAt(offset int64, format string, args ...any) error {
	before := v.text[:min(v.start+int(offset), len(v.text))]
	return Errorf(v.file, 1+bytes.Count(before, []byte("\n")), format, args...)
}

// Decode is json.Unmarshal with errors for people.
func (v Value) Decode(into any) error {
	err := json.Unmarshal(v.Raw(), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(err.Error(), "unexpected end") {
			return v.errorAt(syntax.Offset-1, "the JSON is cut off")
		}
		return v.errorAt(syntax.Offset-1, "not valid JSON: %v", err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v.errorAt(kind.Offset-1, "%s cannot hold the %.40s", strings.TrimSpace(v.what+" "+kind.Field), kind.Value)
	}
	if err != nil {
		return v.Errorf("%s: %w", v.what, err)
	}
	return nil
}

// Object opens v as an object, and refuses a key that stands twice.
func (v Value) Object() (*Object, error) {
	o := &Object{Value: v, fields: map[string]Value{}}
	var key string
	err := v.walk('{', "an object", func(i int, item Value) error {
		if i == 2*maxKeys {
			return item.Errorf("%s has more than the limit of %d keys", v.what, maxKeys)
		}
		if i%2 == 0 {
			return item.Decode(&key)
		}
		key = strings.ToLower(key)
		if _, twice := o.fields[key]; twice {
			return item.Errorf("the key %.40q stands twice", key)
		}
		item.what = fmt.Sprintf("%.40q", key)
		o.fields[key] = item
		return nil
	})
	return o, err
}

// Each visits the items of a list without copying them, so that visit can
// refuse a long list before it takes memory.
func (v Value) Each(visit func(i int, item Value) error) error { return v.walk('[', "a list", visit) }

// decoders are used again, as a file may have millions of short lists.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// walk visits the items of a list, or the keys and values of an object in turn. The file is known to be valid JSON.
func (v Value) walk(opener byte, kind string, visit func(int, Value) error) error {
	if v.text[v.start] != opener {
		return v.Errorf("%s must be %s", v.what, kind)
	}
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(v.Raw()), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err := decoder.ReadToken()
	for i := 0; err == nil && decoder.PeekKind() != ']' && decoder.PeekKind() != '}'; i++ {
		var item jsontext.Value
		item, err = decoder.ReadValue()
		if err == nil {
			end := v.start + int(decoder.InputOffset())
			err = visit(i, v.between(end-len(item), end))
		}
	}
	return err
}

// between is the part of the file from start to end, without white space around it.
func (v Value) between(start, end int) Value {
	for start < end && v.text[start] <= ' ' {
		start++
	}
	for start < end && v.text[end-1] <= ' ' {
		end--
	}
	v.start, v.end = start, end
	return v
}
