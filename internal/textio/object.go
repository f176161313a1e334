package textio

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxKeys leaves room for any keys that a person may add to an object.
const maxKeys = 1024

// Object is a JSON object. Keys are matched in any letter case.
type Object struct {
	Value
	fields map[string]Value
}

// Object opens v as an object, and refuses a key that stands twice.
func (v Value) Object() (*Object, error) {
	o := &Object{Value: v, fields: map[string]Value{}}
	var key string
	err := v.walk('{', "an object", func(i int, item Value) error {
		isKey := i%2 == 0
		if !isKey {
			return o.add(strings.ToLower(key), item)
		}
		if len(o.fields) == maxKeys {
			return item.Errorf("%s has more than the limit of %d keys", v.what, maxKeys)
		}
		return item.Decode(&key)
	})
	return o, err
}

func (o *Object) add(key string, value Value) error {
	if _, twice := o.fields[key]; twice {
		return value.Errorf("the key %.40q stands twice", key)
	}
	value.what = fmt.Sprintf("%.40q", key)
	o.fields[key] = value
	return nil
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

// Others lists the keys but those given, in order.
func (o *Object) Others(keys ...string) []string {
	all := slices.Sorted(maps.Keys(o.fields))
	return slices.DeleteFunc(all, func(key string) bool { return slices.Contains(keys, key) })
}

// Only refuses any key but those given.
func (o *Object) Only(keys ...string) error {
	others := o.Others(keys...)
	if len(others) == 0 {
		return nil
	}
	key := others[0]
	return o.fields[key].Errorf("unknown key %.40q; the keys of %s are %s", key, o.what, strings.Join(keys, ", "))
}
