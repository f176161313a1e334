package iproute

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// field is one thing that ip says of a route, a next hop or a rule. Its key is that of JSON, where there is one.
type field struct{ key, value string }

// These keys are our own, and may stand several times.
const (
	flagKey    = "(flag)"
	unknownKey = "(unknown)" // the value is a clause for Unknown
)

// unknown tells of a word, a flag or a key.
func unknown(what, name string) field {
	return field{key: unknownKey, value: fmt.Sprintf("has the unknown %s %.40q", what, name)}
}

// markRepeats keeps the first field of each key, and makes the others unknown.
func markRepeats(fields []field) {
	seen := make([]string, 0, 16)
	for i, f := range fields {
		switch {
		case f.key == flagKey || f.key == unknownKey:
		case slices.Contains(seen, f.key):
			fields[i] = field{key: unknownKey, value: fmt.Sprintf("has %q twice", f.key)}
		default:
			seen = append(seen, f.key)
		}
	}
}

// doubt is the first reason why it is not known what something does.
type doubt string

func (d *doubt) raise(clause string) {
	if *d == "" {
		*d = doubt(clause)
	}
}

// raiseFor takes a field that has no meaning where it stands.
func (d *doubt) raiseFor(f field) {
	if f.key == unknownKey {
		d.raise(f.value)
		return
	}
	d.raise(fmt.Sprintf("has %q, which is not understood there", f.key))
}

// nameOf clones the text, so that its line is not kept with it.
func nameOf(text string) (string, error) {
	name, err := textio.Name(text)
	return textio.Printable(strings.Clone(name)), err
}

func parseNumber(what, text string) (uint32, error) {
	number, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("the %s %.40q is no number", what, text)
	}
	return uint32(number), nil
}

func parseAddress(what, text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return netip.Addr{}, fmt.Errorf("the %s %.60q is no address", what, text)
	}
	return address, nil
}

func errNoValue(key string) error { return fmt.Errorf("%s has no value: the file is cut off", key) }
