package textio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Value is a piece of a JSON file that remembers where it stands, so that an
// error can name its line.
type Value struct {
	file       string
	text       []byte // the whole file, or an excerpt
	linesAbove int    // those of the file that stand before an excerpt
	what       string // what errors call it
	start, end int
}

// lenient leaves repeated keys to [Value.Object], which ignores their case, and bad UTF-8 to [Name].
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Raw is the value's text.
func (v Value) Raw() []byte { return v.text[v.start:v.end] }

// Excerpt is the value of a key, given the text that Raw and the place that Place gave for it.
func Excerpt(file string, line int, key string, raw []byte) (Value, error) {
	v := Value{file: file, text: raw, linesAbove: line - 1, what: fmt.Sprintf("%.40q", key), end: len(raw)}
	if !jsontext.Value(raw).IsValid(lenient...) {
		return v, v.Errorf("%s is not valid JSON", v.what)
	}
	return v.trimmed(), nil
}

// Place is the file of v, and the line on which it starts.
func (v Value) Place() (file string, line int) { return v.file, v.lineAt(v.start) }

func (v Value) lineAt(offset int) int {
	return v.linesAbove + 1 + bytes.Count(v.text[:offset], []byte("\n"))
}

// Errorf blames the line on which v starts.
func (v Value) Errorf(format string, args ...any) error { return v.errorAt(0, format, args...) }

// errorAt blames the line of the byte at an offset in v, or of its last byte.
func (v Value) errorAt(offset int64, format string, args ...any) error {
	at := min(v.start+int(offset), v.end-1)
	return Errorf(v.file, v.lineAt(max(at, 0)), format, args...)
}

// Decode is Unmarshal by the rules of encoding/json, with errors for people.
func (v Value) Decode(into any) error {
	err := jsonv1.Unmarshal(v.Raw(), into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsonv1.SyntaxError](err); ok {
		if strings.Contains(err.Error(), "unexpected end") {
			return v.errorAt(int64(len(v.Raw())), "the JSON is cut off")
		}
		return v.errorAt(syntax.Offset-1, "not valid JSON: %v", err)
	}
	if mismatch, ok := errors.AsType[*jsonv1.UnmarshalTypeError](err); ok {
		what := strings.TrimSpace(v.what + " " + withoutIndices(mismatch.Field))
		return v.errorAt(mismatch.Offset-1, "%s cannot hold the %.40s", what, mismatch.Value)
	}
	return v.Errorf("%s: %w", v.what, err)
}

// withoutIndices makes "path" of "3.path.0". The line number shows the place better.
func withoutIndices(path string) string {
	keys := slices.DeleteFunc(strings.Split(path, "."), IsCount)
	return strings.Join(keys, ".")
}

// Each visits the items of a list without copying them, so that visit can
// refuse a long list before it takes memory.
func (v Value) Each(visit func(i int, item Value) error) error { return v.walk('[', "a list", visit) }

// decoders are used again, as a file may have millions of short lists.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// walk visits the items of a list, or the keys and values of an object in turn.
// The file is known to be valid JSON.
func (v Value) walk(opener byte, kind string, visit func(int, Value) error) error {
	if v.text[v.start] != opener {
		return v.Errorf("%s must be %s", v.what, kind)
	}
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(v.Raw()), lenient...)
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}

	for i := 0; decoder.PeekKind() != ']' && decoder.PeekKind() != '}'; i++ {
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		item := v
		item.end = v.start + int(decoder.InputOffset())
		item.start = item.end - len(raw)
		if err := visit(i, item); err != nil {
			return err
		}
	}
	return nil
}

// trimmed is v without the white space around it.
func (v Value) trimmed() Value {
	const space = " \t\r\n"
	v.start = v.end - len(bytes.TrimLeft(v.Raw(), space))
	v.end = v.start + len(bytes.TrimRight(v.Raw(), space))
	return v
}
