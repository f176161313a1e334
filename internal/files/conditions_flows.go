package files

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file words a file of flows or messages as conditions. It quotes the rows, so that every column is stated.

// These start the clauses.
const (
	flowsClause = "the flows or messages are those of "
	rowClause   = "in that file, "
	lanesClause = "the lanes here count within one class. If that file gives a class more, " +
		"each lane here stands for a run of those, as even as can be and with the longer runs first"
)

// quotedBytes bounds the rows in a header. Readers tell a format by its first textio.HeadSize bytes.
const quotedBytes = textio.HeadSize / 4

// cellBars keep the cells of a row apart in every format, since comments in CSV have no commas.
var cellBars = strings.NewReplacer(",", " | ", ";", " | ", "\t", " | ")

// Quote words f as the conditions of a proof. It needs what textio.Source.Digest does.
func (f FlowFile) Quote() ([]string, error) {
	digest, err := f.Digest()
	if err != nil {
		return nil, err
	}
	clauses := []string{fmt.Sprintf("%s%s, whose SHA-256 is %s", flowsClause, filepath.Base(f.Name), digest)}
	if f.IsImplied() {
		return clauses, nil // the file has no rows, and the scope words its traffic
	}

	size := 0
	for i, line := range strings.Split(string(f.Head), "\n") {
		row := sourceComments.plain(strings.TrimSpace(cellBars.Replace(line)))
		clause := fmt.Sprintf("%sline %d is: %s", rowClause, i+1, row)
		// Every line counts in full, so a file that is longer than its Head always meets the limit.
		size += max(len(clause), len(line))
		if size > quotedBytes {
			clauses = append(clauses, fmt.Sprintf("%sthe lines from %d on are not shown here", rowClause, i+1))
			break
		}
		if row != "" {
			clauses = append(clauses, clause)
		}
	}
	return append(clauses, lanesClause), nil
}

// WithoutFlows is c without what it says of its traffic, which a proof under other flows replaces.
func (c Conditions) WithoutFlows() Conditions {
	c.Clauses = slices.DeleteFunc(slices.Clone(c.Clauses), func(clause string) bool {
		// A format may have dropped the commas.
		plain := cellComments.plain(clause)
		startsIt := func(start string) bool { return strings.HasPrefix(plain, cellComments.plain(start)) }
		return slices.ContainsFunc([]string{flowsClause, rowClause, coversClause, onlyClause}, startsIt)
	})
	return c
}

// FlowsName names the file of flows that c quotes, or is "".
func (c Conditions) FlowsName() string {
	for _, clause := range c.Clauses {
		if rest, isFlows := strings.CutPrefix(clause, flowsClause); isFlows {
			name, _, _ := strings.Cut(rest, " whose SHA-256 ")
			return strings.TrimSuffix(name, ",")
		}
	}
	return ""
}
