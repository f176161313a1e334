package iproute

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// This file takes JSON apart token by token, since keys repeat in some releases of ip, and their order matters.

// item is one of a list, not yet decoded.
type item struct {
	// text is valid until the next item is read.
	text    jsontext.Value
	isFirst bool
}

// UnmarshalJSONFrom is called by [switchfile.EachItem].
func (i *item) UnmarshalJSONFrom(decoder *jsontext.Decoder) (err error) {
	depth := decoder.StackDepth()
	_, before := decoder.StackIndex(depth)
	i.isFirst = depth > 0 && before == 0
	i.text, err = decoder.ReadValue()
	return err
}

// member is a key of an object with its value.
type member struct {
	key   string
	value jsontext.Value
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func newDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
}

var decoders = sync.Pool{New: func() any { return newDecoder(nil) }}

// partsOf lists the items of a list, or the keys and values of an object in turn. They are slices of the text.
func partsOf(text jsontext.Value) ([]jsontext.Value, error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), lenient...)
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}

	parts := make([]jsontext.Value, 0, 16)
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		part, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		parts = append(parts, text[end-len(part):end])
	}
	return parts, nil
}

func membersOf(text jsontext.Value) ([]member, error) {
	if text.Kind() != '{' {
		return nil, errors.New("an item is not an object, as ip writes them")
	}
	parts, err := partsOf(text)
	members := make([]member, len(parts)/2)
	for i := range members {
		members[i] = member{key: textOf(parts[2*i]), value: parts[2*i+1]}
	}
	return members, err
}

func (m member) errKind() error {
	return fmt.Errorf("the value of %.40q is not of the kind that ip writes", m.key)
}

func (m member) items() ([]jsontext.Value, error) {
	if m.value.Kind() != '[' {
		return nil, m.errKind()
	}
	return partsOf(m.value)
}

func (m member) members() ([]member, error) {
	if m.value.Kind() != '{' {
		return nil, m.errKind()
	}
	return membersOf(m.value)
}

// scalar is a string or a number, as text.
func (m member) scalar() (string, error) {
	if kind := m.value.Kind(); kind != '"' && kind != '0' {
		return "", m.errKind()
	}
	return textOf(m.value), nil
}

// textOf is a string without its quotes, or any other value as it is written.
func textOf(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	// Bytes that are not UTF-8 are replaced, which nameOf then refuses.
	var buffer [64]byte
	text, _ := jsontext.AppendUnquote(buffer[:0], value)
	return string(text)
}
