package infiniband

import (
	"bytes"
	"math"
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
	ManagerInfo     Kind = "sminfo output"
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
func (k Kind) IsAside() bool { return k == Settings || k == ManagerInfo || k == AdaptiveSign }

// Recognize tells a file's kind from its start, or returns "".
func Recognize(name string, head []byte) Kind {
	// ibdiagnet writes the tables of adaptive routing to a .far file.
	unpacked := strings.TrimSuffix(strings.ToLower(name), ".gz")
	if strings.HasSuffix(unpacked, ".far") {
		return AdaptiveSign
	}
	if kind := recognizeDump(name, head); kind != "" {
		return kind
	}
	return recognizeAside(head)
}

// recognizeDump goes by the first line that shows a kind, under a title of a few lines at most.
func recognizeDump(name string, head []byte) Kind {
	lines := newLines(name, bytes.NewReader(head))
	titleLines := 0
	endsInProgress := false
	for titleLines <= textio.MaxTitle && lines.Next() {
		line := lines.Bytes()
		if kind := kindOf(line); kind != "" {
			return kind
		}
		if _, ok := portHeading(line); ok {
			return kindUnderPortHeading(lines)
		}
		endsInProgress = isProgress(line)
		if !endsInProgress && !isWarning(line) {
			titleLines++
		}
	}

	// On a large fabric the progress lines of ibnetdiscover fill the head, which may end within one.
	endsInHalfOfProgress := titleLines == 1 && startsWith(lines.Bytes(), "dr path")
	switch {
	case endsInProgress || endsInHalfOfProgress:
		return NetDiscover
	case titleLines == 0 && nameHas(name, "mcfdbs"):
		// Without groups OpenSM writes an empty file, which only its name can explain.
		return MulticastTables
	}
	return ""
}

// kindUnderPortHeading tells apart two dumps of OpenSM that have the same headings.
func kindUnderPortHeading(lines *textio.Lines) Kind {
	if lines.Next() && startsWith(lines.Bytes(), "0x") {
		return PathLevels
	}
	return LaneMaps
}

// nameHas reports whether the last part of a path has the word, in any letter case.
func nameHas(path, word string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(path)), word)
}

// kindOf is the kind of file that one line shows, or "".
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
	// A row of a unicast table may have the same shape, but starts with a LID in place of a GUID.
	if row, ok := pathLevelRow(line); ok && row.source > math.MaxUint16 {
		return PathLevels
	}
	switch {
	case isManagerRow(line):
		return ManagerInfo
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
