package routefile

import (
	"bufio"
	"bytes"
	"fmt"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file writes JSON lists with one item on each line, and reads them with errors that name the line.

// writeList continues an object with a key and its list. item appends one to a line.
func writeList[T any](out *bufio.Writer, key string, items []T, item func(line []byte, i int, item T) []byte) {
	fmt.Fprintf(out, ",\n %q: [", key)
	var line []byte
	for i := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		line = item(append(line[:0], "\n  "...), i, items[i])
		out.Write(line)
	}
	out.WriteByte(']')
}

func asJSON[T any](line []byte, _ int, item T) []byte { return appendJSON(line, item) }

// appendJSON takes only values that cannot fail to encode.
func appendJSON(line []byte, value any) []byte {
	text, _ := json.Marshal(value)
	return append(line, text...)
}

// eachOf visits the items of the list under a key, and counts them.
func eachOf(file *textio.Object, key string, limit int, visit func(i int, item textio.Value) error) (int, error) {
	list, err := file.Field(key)
	if err != nil {
		return 0, err
	}
	count := 0
	err = list.Each(func(i int, item textio.Value) error {
		count++
		if i == limit {
			return item.Errorf("%q has more than %d entries", key, limit)
		}
		return visit(i, item)
	})
	return count, err
}

// listsOf reads a list of lists, with at most rules.MaxRules items in all.
// read is shown the items that stand before its own in the same list.
func listsOf[T any](file *textio.Object, key string,
	read func(item textio.Value, before []T) (T, error)) ([][]T, error) {
	var lists [][]T
	total := 0
	_, err := eachOf(file, key, rules.MaxRules, func(_ int, list textio.Value) error {
		items := []T{}
		err := list.Each(func(_ int, item textio.Value) error {
			total++
			if total > rules.MaxRules {
				return item.Errorf("%q has more than %d entries", key, rules.MaxRules)
			}
			value, err := read(item, items)
			items = append(items, value)
			return err
		})
		lists = append(lists, items)
		return err
	})
	return lists, err
}

// decodeStrictly refuses a key that into has no field for.
func decodeStrictly(item textio.Value, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(item.Raw()))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return item.Errorf("%.200s", err)
	}
	return nil
}

func number(item textio.Value, what string, low, high int) (int32, error) {
	value, err := textio.Int(what, string(item.Raw()), low, high)
	if err != nil {
		return 0, item.Errorf("%w", err)
	}
	return int32(value), nil
}

// numbers reads a list of exactly count whole numbers.
func numbers(list textio.Value, what string, count, low, high int, set func(i, value int)) error {
	read := 0
	err := list.Each(func(i int, item textio.Value) error {
		value, err := textio.Int(what, string(item.Raw()), low, high)
		read++
		if err != nil {
			return item.Errorf("%w", err)
		}
		if i < count {
			set(i, value)
		}
		return nil
	})
	if err == nil && read != count {
		return list.Errorf("the list has %d entries, where %d are needed", read, count)
	}
	return err
}
