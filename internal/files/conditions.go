package files

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Conditions are what a proof needs besides the routes. A file that is written states them, and they are
// found there again when it is read.
type Conditions struct {
	Clauses []string
	// Rings list the buffers that must keep the bubble rule. They can be many, and so come last in a file.
	Rings []string
}

// OneWayCondition is all that the files of earlier releases keep of the directions of hosts' links.
const OneWayCondition = "no packet crosses a host's one-way link the other way"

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

// These start the clauses that say which traffic is proved. The second comes from route.Scope.Conditions.
const (
	coversClause = "the proof covers "
	onlyClause   = "the traffic is that of the listed "
)

// Cover says which traffic is proved. A second proof of the same routes covers more, and so replaces the first.
func (c *Conditions) Cover(traffic string) {
	c.Clauses = slices.DeleteFunc(c.Clauses, func(clause string) bool { return strings.HasPrefix(clause, coversClause) })
	c.Add(coversClause + traffic)
}

// AddProof adds what a proof of routes needs: their multicast tables, and the assumptions of its argument and scope.
func (c *Conditions) AddProof(routes *route.Design, assumptions []string, scope route.Scope) {
	if routes.HasGroups() {
		c.Add("the multicast tables, which are not in this file, are those of the proof")
	}
	c.Add(assumptions...)
	c.Add(scope.Conditions()...)
}

const (
	conditionsTitle = "These routes are proved only under these conditions:"
	ringsTitle      = "The rings that must keep the bubble rule, by the network's own ports:"
)

// listed is the lines of a list, or none if it has no items.
func listed(title string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	lines := []string{title}
	for _, item := range items {
		lines = append(lines, "- "+item+".")
	}
	return lines
}

// asNote is the conditions as a JSON file has them.
func (c Conditions) asNote() []string {
	return slices.Concat(listed(conditionsTitle, c.Clauses), listed(ringsTitle, c.Rings))
}

// around adds the conditions, as comments, to what write writes.
func (c Conditions) around(style commentStyle, write func(io.Writer) error) func(io.Writer) error {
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

// commentStyle is how a format starts a comment, and which characters must not stand in one.
type commentStyle struct {
	start, unsafe string
}

var (
	sourceComments = commentStyle{start: "// "}
	lineComments   = commentStyle{start: "# "}
	// A spreadsheet would cut a comment into cells, and might take one for a formula.
	cellComments = commentStyle{start: "# ", unsafe: `,;"`}
)

// continued ends a comment that goes on, and starts the next.
const continued = "..."

// longestComment keeps within the 1,024 bytes that OpenSM reads as a line.
const longestComment = 900

func (style commentStyle) write(w io.Writer, lines []string) error {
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

// plain keeps to printable ASCII, so that a name from a user's file can neither end a comment nor continue it.
func (style commentStyle) plain(line string) string {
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

// inheritConditions keeps those that the files state, for whatever is written from their routes.
func (r *reading) inheritConditions() {
	for _, in := range r.inputs {
		if !slices.Contains(r.PassedOver, in.Name) {
			r.Conditions.Add(conditionsIn(in.Head)...)
		}
	}
}

// conditionsIn finds the conditions at the start of a file that was written here. One that was too long is cut short.
func conditionsIn(head []byte) []string {
	_, fromTitle, _ := bytes.Cut(head, []byte(conditionsTitle))
	_, list, _ := strings.Cut(string(fromTitle), "\n")

	var clauses []string
	for line := range strings.Lines(list) {
		clause, isItem := clauseIn(line)
		if isItem {
			clauses = append(clauses, clause)
		} else if !strings.Contains(line, continued+" ") {
			break
		}
	}
	return clauses
}

// listItem is an item of a list as any format has it: in a comment, or as a JSON string.
var listItem = textio.LazyRegexp(`^\s*(?:(?://|#) - (.*)|("- .*")\]?,?)\s*$`)

func clauseIn(line string) (string, bool) {
	match := listItem().FindStringSubmatch(line)
	if match == nil {
		return "", false
	}
	clause, quoted := match[1], match[2]
	if quoted != "" && json.Unmarshal([]byte(quoted), &clause) != nil {
		return "", false
	}
	return strings.TrimSuffix(strings.TrimPrefix(clause, "- "), "."), true
}
