package iproute

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// This file cuts the JSON of a route or a next hop into fields.

var (
	scalarKeys = setOf("type dst from nhid to tos gateway dev table vrf protocol scope prefsrc metric mark uid " +
		"expires error users used age ipid ts tsage iif pref weight id")
	// opaqueKeys have values that say no more than the key does.
	opaqueKeys = setOf("flow ttl-propogate blackhole fdb resilient_args hw_stats group_stats")
)

// memberReader turns the members of an object into fields.
type memberReader struct {
	fields []field
	// nextHops and object are the values that hold further objects, if there are any.
	nextHops, object jsontext.Value
}

func readMembers(text jsontext.Value) (*memberReader, error) {
	rest, err := membersOf(text)
	if err != nil {
		return nil, err
	}
	r := &memberReader{fields: make([]field, 0, len(rest))}
	for len(rest) > 0 {
		m := rest[0]
		rest = rest[1:]
		if m.key == "encap" && m.value.Kind() == '"' {
			rest = r.readFlatEncapsulation(textOf(m.value), rest)
		} else if err := r.readMember(m); err != nil {
			return nil, err
		}
	}
	markRepeats(r.fields)
	return r, nil
}

func (r *memberReader) add(f field) { r.fields = append(r.fields, f) }

func (r *memberReader) addScalar(m member, key string) error {
	value, err := m.scalar()
	r.add(field{key: key, value: value})
	return err
}

func (r *memberReader) readMember(m member) error {
	switch {
	case m.key == "vrf":
		return r.addScalar(m, "table")
	case m.key == "src": // as ip names the sources if the kernel gives only their length
		return r.addScalar(m, "from")
	case scalarKeys[m.key]:
		return r.addScalar(m, m.key)
	case opaqueKeys[m.key]:
		r.add(field{key: m.key})
		return nil
	case m.key == "cache":
		r.add(field{key: m.key, value: string(m.value)})
		return nil
	}
	return r.readCompound(m)
}

func (r *memberReader) readCompound(m member) error {
	switch m.key {
	case "flags":
		return r.readFlags(m)
	case "via":
		return r.readGateway(m)
	case "metrics":
		return r.readTunings(m)
	case "group":
		return r.readGroup(m)
	case "encap":
		members, err := m.members()
		r.readNestedEncapsulation(members)
		return err
	case "nexthops":
		r.nextHops = m.value
	case "nh_info":
		r.object = m.value
	default:
		r.add(unknown("key", m.key))
		return nil
	}
	r.add(field{key: m.key})
	return nil
}

func (r *memberReader) readFlags(m member) error {
	r.add(field{key: m.key})
	if string(m.value) == "[]" {
		return nil
	}
	flags, err := m.items()
	for _, flag := range flags {
		r.add(field{key: flagKey, value: textOf(flag)})
	}
	return err
}

// readGateway takes one of another family than the route's.
func (r *memberReader) readGateway(m member) error {
	members, err := m.members()
	host := field{key: "via"}
	for _, inner := range members {
		value := textOf(inner.value)
		switch {
		case inner.key == "host" && host.value == "":
			host.value = value
		case inner.key != "family":
			r.add(unknown("key", inner.key))
		case value != "inet" && value != "inet6":
			r.add(unknown("family of gateway", value))
			return err
		}
	}
	r.add(host)
	return err
}

// readTunings takes a list of one object, or in early releases that object alone.
func (r *memberReader) readTunings(m member) error {
	r.add(field{key: m.key})
	objects := []jsontext.Value{m.value}
	var err error
	if m.value.Kind() != '{' {
		objects, err = m.items()
	}
	for _, object := range objects {
		members, err := membersOf(object)
		if err != nil {
			return err
		}
		for _, inner := range members {
			if !tunings[inner.key] {
				r.add(unknown("key", inner.key))
			}
		}
	}
	return err
}

// readGroup writes the members' numbers as text has them.
func (r *memberReader) readGroup(m member) error {
	objects, err := m.items()
	var ids []string
	for _, object := range objects {
		members, err := membersOf(object)
		if err != nil {
			return err
		}
		id := ""
		for _, inner := range members {
			if inner.key == "id" && id == "" {
				id = string(inner.value)
			} else if inner.key != "weight" {
				r.add(unknown("key", inner.key))
			}
		}
		ids = append(ids, id)
	}
	r.add(field{key: m.key, value: strings.Join(ids, "/")})
	return err
}
