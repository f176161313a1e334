package show

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// Member is a key of a JSON object, with its value.
type Member[T any] struct {
	Key    string
	Value  T
	offset int64
}

// Members is a JSON object in the order of the file. Unlike a map, it keeps a key that stands twice.
// It is nil only if the object is not there.
type Members[T any] []Member[T]

// UnmarshalJSONFrom takes nothing but an object.
func (m *Members[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	start, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '{' {
		return errors.New("not an object")
	}
	if *m == nil {
		*m = Members[T]{}
	}

	for decoder.PeekKind() != '}' {
		key, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		member := Member[T]{Key: key.String(), offset: decoder.InputOffset()}
		if err := json.UnmarshalDecode(decoder, &member.Value); err != nil {
			return err
		}
		*m = append(*m, member)
	}
	_, err = decoder.ReadToken()
	return err
}

// Each visits the members. [EachDocument] gives an error the line of the innermost member that it came from.
func (m Members[T]) Each(visit func(key string, value *T) error) error {
	for i := range m {
		err := visit(m[i].Key, &m[i].Value)
		if _, isPlaced := errors.AsType[*placedError](err); isPlaced {
			return err
		}
		if err != nil {
			return &placedError{error: err, offset: m[i].offset}
		}
	}
	return nil
}

type placedError struct {
	error
	offset int64
}

// Others are the members of an object for which its struct has no field.
type Others map[string]jsontext.Value

// FirstBut is the first key in the alphabet that is not among the harmless ones.
func (o Others) FirstBut(harmless map[string]bool) (first string, isFound bool) {
	for key := range o {
		if !harmless[key] && (!isFound || key < first) {
			first = key
			isFound = true
		}
	}
	return first, isFound
}

// Unknown is the reason for [switchfile.Traits.Unknown], or "" if all keys are harmless.
func (o Others) Unknown(harmless map[string]bool) string {
	key, isFound := o.FirstBut(harmless)
	if !isFound {
		return ""
	}
	return Unknown("key", key)
}

// Refuse is the error for the top of a document that has more than is known, such as the switch's own "errors".
func (o Others) Refuse(harmless map[string]bool) error {
	if unknown := o.Unknown(harmless); unknown != "" {
		return fmt.Errorf("the output %s", unknown)
	}
	return nil
}

// Set is a set of words.
func Set(words ...string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

// Ignored is a value that means nothing here. It costs less to decode than one of the [Others].
type Ignored struct{}

// UnmarshalJSONFrom takes any value.
func (*Ignored) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }

// EachDocument decodes the JSON objects of a file, between which the terminal's own lines may stand.
func EachDocument[T any](file *textio.Source, visit func(*T) error) error {
	var text []byte
	var refusal error
	prepare := func(whole []byte) []byte {
		text = whole
		refusal = blankTerminalLines(file.Name, text)
		if refusal != nil {
			return nil
		}
		return text
	}

	documents := 0
	err := switchfile.EachItem(file, prepare, func(document *T) error {
		documents++
		err := visit(document)
		if placed, isPlaced := errors.AsType[*placedError](err); isPlaced {
			line := 1 + bytes.Count(text[:placed.offset], []byte("\n"))
			refusal = textio.Errorf(file.Name, line, "%w", placed.error)
		}
		return err
	})
	switch {
	case refusal != nil:
		return refusal
	case err == nil && documents == 0:
		return textio.Errorf(file.Name, 0, "the file holds no JSON object")
	}
	return err
}

// blankTerminalLines overwrites them with spaces. No line of JSON starts as they do.
func blankTerminalLines(file string, text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.TrimSpace(line)
		isPlainJSON := len(line) == 0 || bytes.IndexByte([]byte(`"{}[]`), line[0]) >= 0
		if isPlainJSON || !IsTerminalLine(line) {
			continue
		}
		if err := CheckCommand(line); err != nil {
			return textio.Errorf(file, number, "%w", err)
		}
		// A file whose lines end in a carriage return alone is one line here, and must not vanish.
		line, _, _ = bytes.Cut(line, []byte("\r"))
		for i := range line {
			line[i] = ' '
		}
	}
	return nil
}
