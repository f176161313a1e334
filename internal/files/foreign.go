package files

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/option"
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
		{
			name:   nil,
			text:   regexp.MustCompile(`(?m)^\s*(?:topology|routing_function|num_vcs|vc_buf_size)\s*=\s*[\w.]+\s*;`),
			advice: fmt.Sprintf("a BookSim configuration, which is not read; give its network by a built-in name, as in `torus:8x8 %s`, or give its anynet file", option.Routing.Is("dor")),
		},
		{name: nil, text: regexp.MustCompile(`<gexf\b`), advice: "GEXF, which is not read; save the graph as GraphML"},
		{
			name:   nil,
			text:   regexp.MustCompile(`(?m)^graph\s*\[\s*$`),
			advice: "GML, which is not read; save the graph as GraphML",
		},
		{
			name:   regexp.MustCompile(`\.otf2$`),
			text:   regexp.MustCompile(`^(?s).{0,4}OTF2\x00`),
			advice: fmt.Sprintf("an OTF2 trace, which is not read; %s takes GOAL", option.ReadTrace),
		},
		{
			name:   regexp.MustCompile(`\.et$`),
			text:   regexp.MustCompile(`^\s*\{\s*"schema"\s*:\s*"[^"]*chakra`),
			advice: fmt.Sprintf("a Chakra trace, which is not read; %s takes GOAL", option.ReadTrace),
		},
		{
			name:   nil,
			text:   regexp.MustCompile(`(?m)^\s*(?:(?:Node|Path|PortInfo|Link|SwitchInfo|MCMember|SMInfo|GUIDInfo|Service) ?Record|(?:LFT|MFT|SL2VL Table|SL2VLTable) ?Record)(?: dump)?:?\s*$`),
			advice: "the output of saquery, which is not read; give that of ibnetdiscover, with dump_fts or OpenSM's dumps",
		},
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
