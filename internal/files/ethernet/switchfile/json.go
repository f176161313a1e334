package switchfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/textio"
)

// MaxJSON is the most bytes that a file of JSON may have.
const MaxJSON = 256 << 20

// buffers spare the collector, as there may be a thousand large files.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// EachItem decodes the items of a JSON list, or of several that follow each other.
// Unless it is nil, shorten may first change the text within its lines.
func EachItem[T any](file *textio.Source, shorten func([]byte) []byte, visit func(*T) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	err := file.Read(func(_ string, r io.Reader) error { return readWhole(buffer, r) })
	if err != nil {
		return textio.Errorf(file.Name, 0, "%w", err)
	}

	text := buffer.Bytes()
	if shorten != nil {
		text = shorten(text)
	}
	// Keys repeat in some releases of ip.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err = decodeItems(decoder, visit)
	if err == io.EOF {
		return nil
	}

	offset := decoder.InputOffset()
	if syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		offset = syntax.ByteOffset
	}
	line := 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n"))
	return textio.Errorf(file.Name, line, "%w", inPlainWords(err))
}

func readWhole(buffer *bytes.Buffer, r io.Reader) error {
	text, err := textio.Decode(r)
	if err != nil {
		return err
	}
	_, err = buffer.ReadFrom(io.LimitReader(text, MaxJSON+1))
	if buffer.Len() > MaxJSON {
		return fmt.Errorf("the file is larger than the limit of %d MiB", MaxJSON>>20)
	}
	return err
}

// decodeItems ends with io.EOF if all is well. An object outside any list is an item too.
func decodeItems[T any](decoder *jsontext.Decoder, visit func(*T) error) error {
	for {
		next := decoder.PeekKind()
		isBetweenItems := next == ']' || decoder.StackDepth() == 0 && next != '{'
		if isBetweenItems {
			if _, err := decoder.ReadToken(); err != nil {
				return err
			}
			continue
		}

		var item T
		if err := json.UnmarshalDecode(decoder, &item); err != nil {
			return err
		}
		if err := visit(&item); err != nil {
			return err
		}
	}
}

// inPlainWords rewords the errors of the decoder.
func inPlainWords(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	meaning, isMeaning := errors.AsType[*json.SemanticError](err)
	switch {
	case isMeaning && !isSyntax:
		return fmt.Errorf("the value at %.60s is not of the kind that the switch writes", meaning.JSONPointer)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut off")
	case isSyntax:
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	return err
}
