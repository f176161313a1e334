package lldpd

import (
	"iter"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file takes decoded JSON in either format. json0 has a list for every value.
// json has one only for several, and makes a name the key of what bears it.

func listOf(value any) []any {
	if value == nil {
		return nil
	}
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// member is the value of a key in an object, or in the first of a list that has it.
func member(value any, key string) any {
	for _, item := range listOf(value) {
		object, _ := item.(map[string]any)
		if object[key] != nil {
			return object[key]
		}
	}
	return nil
}

// textOf is a string, or that under the key "value".
func textOf(value any) string {
	if value == nil {
		return ""
	}
	if text, isText := value.(string); isText {
		return textio.Printable(text)
	}
	return textOf(member(value, "value"))
}

// namedItems yields the items of a list with their names. An item is told from an object of names by its ownKey.
func namedItems(value any, ownKey string) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, item := range listOf(value) {
			object, _ := item.(map[string]any)
			// The key may also be the name of an item, which then has it again.
			isItem := object[ownKey] != nil && member(object[ownKey], ownKey) == nil
			if isItem {
				if !yield(textOf(object["name"]), item) {
					return
				}
				continue
			}
			for _, name := range slices.Sorted(maps.Keys(object)) {
				if !yield(textio.Printable(name), object[name]) {
					return
				}
			}
		}
	}
}
