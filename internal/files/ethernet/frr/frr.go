// Package frr reads "show ip route" and "show ipv6 route" of FRR and of SONiC, as text and as JSON.
//
// Both forms are first read into a list of candidates for each prefix. Of these, choose.go finds the one that
// forwards, and table.go gives it to the switch.
package frr

import (
	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// Formats are the kinds of file that this package reads.
func Formats() []switchfile.Format {
	return []switchfile.Format{
		{Kind: "FRR's routes", Matches: isText, Read: readText},
		{Kind: "FRR's routes, as JSON", Matches: isJSON, Read: readJSON},
	}
}

const (
	prefixPattern = `[0-9a-f]*[.:][0-9a-f.:]+/\d+`
	emptyVRF      = `"[^"\n]*"\s*:\s*\{\s*\}\s*`
	// textStart passes over the headings of SONiC's namespaces.
	textStart = show.Preamble + `(?:(?:asic\d+)?:\s+)*`
)

var (
	legendSign = textio.LazyRegexp(textStart + `Codes: K - kernel route, C - connected,`)
	routeSign  = textio.LazyRegexp(textStart + `(?:` + headingPattern + `\s+)?` +
		`[A-Za-z](?:\[\d+\])?[> ][*qrtod ]? ?` + prefixPattern + ` (?:from |\[\d|is directly|\(\d)`)
	// selectedSign tells routes without a legend from those of other makers.
	selectedSign = textio.LazyRegexp(`(?m)^[A-Za-z](?:\[\d+\])?>[*qrtod ]? ?` + prefixPattern)

	// listSign is a list under a prefix, after any objects that are empty or hold a VRF, a table or an ASIC.
	listSign = textio.LazyRegexp(show.Preamble +
		`\{(?:[\s{},]|"[^"\n]*"\s*:\s*\{)*"` + prefixPattern + `"\s*:\s*\[\s*\{`)
	rankSign     = textio.LazyRegexp(`"distance"\s*:\s*\d|"protocol"\s*:\s*"`)
	hopsSign     = textio.LazyRegexp(`"(?:nexthops|nexthopGroupId)"\s*:`)
	anywhereSign = textio.LazyRegexp(`Codes: K - kernel route|"nexthopGroupId"\s*:|(?m)^% (?:Unknown|Invalid)`)
	// emptySign is all that a switch prints for a family in which it has no routes.
	emptySign = textio.LazyRegexp(show.Preamble + `(?:(?:\{\s*\}\s*)+|` +
		`\{\s*(?:` + emptyVRF + `,\s*)*"default"\s*:\s*\{\s*\}\s*(?:,\s*` + emptyVRF + `)*\}\s*)$`)
)

func isText(head []byte) bool {
	return legendSign().Match(head) || routeSign().Match(head) && selectedSign().Match(head)
}

func isJSON(head []byte) bool {
	return listSign().Match(head) && rankSign().Match(head) && hopsSign().Match(head)
}

// Resembles reports whether a file of no format has FRR's routes somewhere, as after a banner, or its refusal.
func Resembles(head []byte) bool { return anywhereSign().Match(head) || selectedSign().Match(head) }

// IsEmpty reports whether a file has only what FRR prints for a family without routes.
// No format claims it, since any other program may print the same.
func IsEmpty(head []byte) bool { return emptySign().Match(head) }
