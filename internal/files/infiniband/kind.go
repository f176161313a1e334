package infiniband

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// Kind is a kind of file, in the words shown to users.
type Kind string

// The kinds of file.
const (
	NetDiscover     Kind = "ibnetdiscover topology"
	PortList        Kind = "ibnetdiscover -p topology"
	SubnetList      Kind = "subnet.lst topology"
	LinkInfo        Kind = "iblinkinfo topology"
	Settings        Kind = "OpenSM's settings"
	AdaptiveSign    Kind = "a sign of adaptive routing"
	FDBs            Kind = "fdbs tables"
	OpenSMTables    Kind = "OpenSM's dump of its tables"
	DumpFTs         Kind = "dump_fts tables"
	IBRoute         Kind = "ibroute tables"
	Loadable        Kind = "tables for OpenSM to load"
	PathLevels      Kind = "path SLs"
	LaneMaps        Kind = "SL-to-VL maps"
	MulticastTables Kind = "multicast tables"
)

// IsTopology reports whether files of this kind give the cables.
func (k Kind) IsTopology() bool {
	return k == NetDiscover || k == SubnetList || k == PortList || k == LinkInfo
}

// IsUnicast reports whether they give the forwarding tables.
func (k Kind) IsUnicast() bool {
	return slices.Contains([]Kind{FDBs, OpenSMTables, DumpFTs, IBRoute, Loadable}, k)
}

// IsAside reports whether they say nothing without other files of a subnet.
func (k Kind) IsAside() bool { return k == Settings || k == AdaptiveSign }

// Recognize tells a file's kind from its start, or returns "".
func Recognize(name string, head []byte) Kind {
	if strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".far") {
		return AdaptiveSign
	}
	return cmp.Or(recognizeDump(name, head), recognizeAside(head))
}

func recognizeDump(name string, head []byte) Kind {
	lines := newLines(name, bytes.NewReader(head))
	title, progress := 0, false
	for title <= textio.MaxTitle && lines.Next() {
		line := lines.Bytes()
		if kind := kindOf(line); kind != "" {
			return kind
		}
		if _, ok := portHeading(line); ok {
			if lines.Next() && startsWith(lines.Bytes(), "0x") {
				return PathLevels
			}
			return LaneMaps
		}
		progress = isProgress(line)
		if !progress && !isWarning(line) {
			title++
		}
	}
	switch {
	case progress || title == 1 && startsWith(lines.Bytes(), "dr path"):
		// On a large fabric the progress lines fill the head.
		return NetDiscover
	case title == 0 && strings.Contains(strings.ToLower(filepath.Base(name)), "mcfdbs"):
		// Without groups OpenSM writes an empty file, which only its name can explain.
		return MulticastTables
	}
	return ""
}

func kindOf(line []byte) Kind {
	if _, ok := nodeHeading(line); ok {
		return NetDiscover
	}
	if _, ok := fdbsHeading(line); ok {
		return FDBs
	}
	if h, ok := unicastHeading(line); ok {
		return h.kind
	}
	if _, ok := multicastHeading(line); ok {
		return MulticastTables
	}
	if _, ok := packedLaneRow(line); ok {
		return LaneMaps
	}
	if row, ok := pathLevelRow(line); ok && row.source > 0xffff {
		return PathLevels
	}
	switch {
	case isLinkRow(line):
		return LinkInfo
	case isPortRow(line):
		return PortList
	case isSubnetRow(line):
		return SubnetList
	}
	return ""
}

// isProgress reports whether ibnetdiscover wrote the line as it explored.
func isProgress(line []byte) bool {
	s := scan{rest: line}
	return s.take("dr path") && s.seek("->")
}

// isWarning reports whether the line is a tool's standard error, mixed into its output.
func isWarning(line []byte) bool { return startsWith(line, "ibwarn:", "ibdebug:") }

// unexpected refuses a line that fits nowhere.
func unexpected(lines *textio.Lines, what string) error {
	return lines.Errorf("%.80q is not %s; the file is damaged or cut off", lines.Text(), what)
}
