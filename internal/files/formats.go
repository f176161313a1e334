package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/suggest"
)

// Format is a kind of file that routes can be written as. It is the first name of some writer.
type Format string

// The formats that other packages name.
const (
	JSON          Format = "json"
	CSV           Format = "csv"
	Memh          Format = "memh"
	SystemVerilog Format = "sv"
	CHeader       Format = "c"
	OpenSM        Format = "opensm"
	DOT           Format = "dot"
)

// HasPorts reports whether a port map applies to f.
func (f Format) HasPorts() bool { return f == Memh || f == SystemVerilog || f == CHeader }

// Formats lists those that can be written.
func Formats() []Format {
	var all []Format
	for _, w := range allWriters() {
		if !slices.Contains(all, w.format()) {
			all = append(all, w.format())
		}
	}
	return all
}

// ParseFormat takes a format's name, or a usual ending of its files, in any letter case.
func ParseFormat(name string) (Format, error) {
	if format := formatNamed(strings.ToLower(strings.TrimSpace(name))); format != "" {
		return format, nil
	}
	return "", fmt.Errorf("unknown format %q: the choices are %v%s", name, Formats(), suggest.Hint(name, Formats()))
}

// FormatOf is the format that a file's name tells, or "".
func FormatOf(path string) Format { return formatNamed(ending(path)) }

func formatNamed(word string) Format {
	for _, w := range allWriters() {
		if slices.Contains(w.names, word) {
			return w.format()
		}
	}
	return ""
}
