package format

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Conditions are what a proof needs besides the routes.
type Conditions struct {
	Clauses []string
	// Rings list the buffers that must keep the bubble rule. They can be many, and so come last in a file.
	Rings []string
}

const (
	conditionsTitle = "These routes are proved only under these conditions:"
	ringsTitle      = "The rings that must keep the bubble rule, by the network's own ports:"
)

func listed(title string, items []string) (lines []string) {
	if len(items) > 0 {
		lines = append(lines, title)
	}
	for _, item := range items {
		lines = append(lines, "- "+item+".")
	}
	return lines
}

// note is the conditions as a JSON file has them.
func (c Conditions) note() []string {
	return slices.Concat(listed(conditionsTitle, c.Clauses), listed(ringsTitle, c.Rings))
}

// commenting is how a format starts a comment, and what must not stand in one.
type commenting struct {
	start, unsafe string
}

var (
	sourceComments = commenting{start: "// "}
	// A spreadsheet would cut a comment into cells, and might take one for a formula.
	cellComments = commenting{start: "# ", unsafe: `,;"`}
	lineComments = commenting{start: "# "}
)

// around adds the conditions to what write writes.
func (c Conditions) around(style commenting, write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := style.write(w, listed(conditionsTitle, c.Clauses)); err != nil {
			return err
		}
		if err := write(w); err != nil {
			return err
		}
		return style.write(w, listed(ringsTitle, c.Rings))
	}
}

// longestComment keeps within the 1,024 bytes that OpenSM reads as a line.
const longestComment = 900

// write keeps to printable ASCII, so that a name from a user's file can neither end a comment nor continue it.
func (style commenting) write(w io.Writer, lines []string) error {
	var text strings.Builder
	for _, line := range lines {
		rest := style.plain(line)
		for len(rest) > longestComment {
			fmt.Fprintf(&text, "%s%s ...\n", style.start, rest[:longestComment])
			rest = "... " + rest[longestComment:]
		}
		fmt.Fprintf(&text, "%s%s\n", style.start, rest)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (style commenting) plain(line string) string {
	var text strings.Builder
	for _, r := range strings.ReplaceAll(line, "→", "->") {
		switch {
		case strings.ContainsRune(style.unsafe, r):
		case r < ' ' || r > '~':
			fmt.Fprintf(&text, "<U+%04X>", r)
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}
