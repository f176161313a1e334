package infiniband

import (
	"bytes"
	"io"
	"regexp"
	"sync"

	"github.com/boomgate/boomgate/internal/textio"
)

var (
	// escapes are colours, cursor movements, window titles and a pager's own words.
	escapes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\x1b[=>]|--More--(\(\d+%\))?|\x08+( +\x08+)?`)
	})
	// prompt is that of a shell or a switch, with any command, or what a terminal writes around a session.
	prompt = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\(\S+\) )?(\[?[\w.-]+@[\w.-]+[^#$"]*[#$%>]( .*)?|[\w.-]+( \[[^\]]*\])?( \(config\))? ?[#$>]( .*)?|\$( .*)?|=~=~=.*|Script (started|done) on .*|exit|logout)$`)
	})
)

// newLines reads a tool's output, also as a terminal has logged it.
func newLines(name string, r io.Reader) *textio.Lines {
	lines := textio.NewLines(name, r)
	lines.Clean = func(line []byte) []byte {
		if bytes.IndexByte(line, 0x1b) >= 0 || bytes.HasPrefix(line, []byte("--More--")) {
			line = bytes.TrimSpace(escapes().ReplaceAll(line, nil))
		}
		// Rows are far too many to be matched.
		if len(line) < 2 && string(line) != "$" || hexValue[line[0]] < 10 || line[0] == '{' || line[0] == '[' && hexValue[line[1]] < 10 || !prompt().Match(line) {
			return line
		}
		lines.Notef("is a terminal's log, whose prompts are passed over")
		return nil
	}
	return lines
}
