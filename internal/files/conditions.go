package files

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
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

// conditionLine is an item of a list as any format has it: in a comment, or as a JSON string.
var conditionLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:(?://|#) - (.*)|("- .*")\]?,?)\s*$`) })

// conditionsIn finds the conditions at the start of a file that was written here. A line that was too long is cut short.
func conditionsIn(head []byte) (clauses []string) {
	_, below, _ := strings.Cut(string(head), conditionsTitle)
	_, below, _ = strings.Cut(below, "\n")
	for line := range strings.Lines(below) {
		match := conditionLine().FindStringSubmatch(line)
		if match == nil && strings.Contains(line, continued+" ") {
			continue
		}
		if match == nil {
			break
		}
		clause := match[1]
		if match[2] != "" && json.Unmarshal([]byte(match[2]), &clause) != nil {
			break
		}
		clauses = append(clauses, strings.TrimSuffix(strings.TrimPrefix(clause, "- "), "."))
	}
	return clauses
}

// note is the conditions as a JSON file has them.
func (c Conditions) note() []string {
	return slices.Concat(listed(conditionsTitle, c.Clauses), listed(ringsTitle, c.Rings))
}

// Add leaves out the clauses that are there already, though a format may have dropped their commas.
func (c *Conditions) Add(clauses ...string) {
	for _, clause := range clauses {
		// A file reads the same whether a command or a Go program wrote it.
		clause = option.AsFlags(clause)
		isSame := func(known string) bool { return cellComments.plain(known) == cellComments.plain(clause) }
		if !slices.ContainsFunc(c.Clauses, isSame) {
			c.Clauses = append(c.Clauses, clause)
		}
	}
}

// Cover says which traffic is proved. A second proof of the same routes covers more, and so replaces the first.
func (c *Conditions) Cover(traffic string) {
	const covers = "the proof covers "
	c.Clauses = slices.DeleteFunc(c.Clauses, func(clause string) bool { return strings.HasPrefix(clause, covers) })
	c.Add(covers + traffic)
}

// AddProof adds what a proof of r needs: its multicast tables, the assumptions of its argument, and those of its scope.
func (c *Conditions) AddProof(r *route.Design, assumptions []string, scope route.Scope) {
	if r.HasGroups() {
		c.Add("the multicast tables, which are not in this file, stay as they were")
	}
	c.Add(assumptions...)
	c.Add(scope.Conditions()...)
}

// inheritConditions keeps those that the files state, for whatever is written from their routes.
func (c *reading) inheritConditions() {
	for _, in := range c.inputs {
		if !slices.Contains(c.PassedOver, in.Name) {
			c.Conditions.Add(conditionsIn(in.Head)...)
		}
	}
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

// continued ends a comment that goes on, and starts the next.
const continued = "..."

// longestComment keeps within the 1,024 bytes that OpenSM reads as a line.
const longestComment = 900

// write keeps to printable ASCII, so that a name from a user's file can neither end a comment nor continue it.
func (style commenting) write(w io.Writer, lines []string) error {
	var text strings.Builder
	for _, line := range lines {
		rest := style.plain(line)
		for len(rest) > longestComment {
			fmt.Fprintf(&text, "%s%s %s\n", style.start, rest[:longestComment], continued)
			rest = continued + " " + rest[longestComment:]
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
