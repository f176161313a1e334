package ethernet

import (
	"regexp"
	"sync"

	"github.com/boomgate/boomgate/internal/textio"
)

// Kind is a kind of file in a switch's folder.
type Kind string

// The kinds, as a report names them.
const (
	Routes     Kind = "ip route"
	JSONRoutes Kind = "ip route, as JSON"
	Links      Kind = "ip link"
	JSONLinks  Kind = "ip link, as JSON"
	Neighbours Kind = "LLDP neighbours"
)

// sign is how a kind of file starts.
type sign struct {
	kind  Kind
	start *regexp.Regexp
}

// signs are compiled on first use, which spares the commands that read no files.
var signs = sync.OnceValue(func() []sign {
	const (
		preamble   = `^(?:\s*(?:#.*|` + promptPattern + `)\n)*\s*` // comments, and the terminal's own lines
		typedRoute = `(?:` + typePattern + `)[ \t]+` + prefixPattern + `\s`
		plainRoute = prefixPattern + `[ \t]+(?:via|dev|proto|nhid|metric|from|tos|encap|table)\s`
		jsonRoutes = `^\s*(?:\[\s*\]\s*)*\[\s*\{(?s:.*)"dst"\s*:\s*"(?:default|[0-9a-f]*[.:])`
	)
	return []sign{
		{kind: Neighbours, start: regexp.MustCompile(`^\s*\{\s*"lldp"\s*:`)},
		{kind: JSONLinks, start: regexp.MustCompile(`^\s*\[\s*(?:\{\s*\}\s*,\s*)*\{[^{}]*"ifindex"\s*:`)},
		{kind: JSONRoutes, start: regexp.MustCompile(jsonRoutes)},
		{kind: Links, start: regexp.MustCompile(preamble + `\d+: \S+: <`)},
		{kind: Routes, start: regexp.MustCompile(preamble + `(?:` + typedRoute + `|` + plainRoute + `)`)},
	}
})

// signLength is how far into a file a sign is sought. A capture may have thousands of files.
const signLength = 4096

// Recognize tells the kind of a file from its start. It is "" for any other file.
func Recognize(head []byte) Kind {
	head = uncoloured(head[:min(len(head), signLength)])
	for _, sign := range signs() {
		if sign.start.Match(head) {
			return sign.kind
		}
	}
	return ""
}

var captureWords = textio.LazyRegexp(`\sdev \S+.*\s(?:proto|metric|weight|scope)\s|"(?:nexthops|chassis)"\s*:`)

// Resembles reports whether a file of no Kind holds what could be routes or neighbours.
func Resembles(head []byte) bool { return captureWords().Match(head) }
