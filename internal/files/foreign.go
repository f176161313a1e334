package files

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/textio"
)

// foreign is a kind of file that people have, and that nothing here reads.
type foreign struct {
	name, text *regexp.Regexp
	advice     string
}

// foreignKinds are compiled on first use, as most runs never ask.
var foreignKinds = sync.OnceValue(func() []foreign {
	return []foreign{
		{nil, regexp.MustCompile(`(?m)^\s*(?:topology|routing_function|num_vcs|vc_buf_size)\s*=\s*[\w.]+\s*;`),
			"a BookSim configuration, which is not read; give its network by a built-in name, as in `torus:8x8 --routing dor`, or give its anynet file"},
		{nil, regexp.MustCompile(`<gexf\b`), "GEXF, which is not read; save the graph as GraphML"},
		{nil, regexp.MustCompile(`(?m)^graph\s*\[\s*$`), "GML, which is not read; save the graph as GraphML"},
		{regexp.MustCompile(`\.otf2$`), regexp.MustCompile(`^(?s).{0,4}OTF2\x00`), "an OTF2 trace, which is not read; `sim --trace` takes GOAL"},
		{regexp.MustCompile(`\.et$`), regexp.MustCompile(`^\s*\{\s*"schema"\s*:\s*"[^"]*chakra`), "a Chakra trace, which is not read; `sim --trace` takes GOAL"},
		{nil, regexp.MustCompile(`(?m)^\s*(?:(?:Node|Path|PortInfo|Link|SwitchInfo|MCMember|SMInfo|GUIDInfo|Service) ?Record|(?:LFT|MFT|SL2VL Table|SL2VLTable) ?Record)(?: dump)?:?\s*$`),
			"the output of saquery, which is not read; give that of ibnetdiscover, with dump_fts or OpenSM's dumps"},
	}
})

// foreignKind refuses a file of one of those kinds by its name.
func foreignKind(s *textio.Source) error {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(s.Name), ".gz"))
	for _, kind := range foreignKinds() {
		if kind.text.Match(s.Head) || kind.name != nil && kind.name.MatchString(name) && bytes.ContainsFunc(s.Head, isBinary) {
			return textio.Errorf(s.Name, 0, "it is %s", kind.advice)
		}
	}
	return nil
}

func isBinary(r rune) bool { return r < '\t' }

// looksLoose reports whether a file is claimed only by signs that much else shows too.
func (in input) looksLoose() bool {
	return networkKindOf(in) == edgeListKind || textio.FormatOf(in.Head) == "json"
}
