package infiniband

import (
	"bytes"
	"io"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// escapes are colours, cursor movements, window titles and a pager's own words.
var escapes = textio.LazyRegexp(
	`\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\x1b[=>]|--More--(\(\d+%\))?|\x08+( +\x08+)?`)

// prompt is that of a shell or a switch, with any command, or what a terminal writes around a session.
var prompt = textio.LazyRegexp(`^(\(\S+\) )?(` + // (venv)
	`\[?[\w.-]+@[\w.-]+[^#$"]*[#$%>]( .*)?|` + // [root@head ~]# ibnetdiscover
	`[\w.-]+( \[[^\]]*\])?( \(config\))? ?[#$>]( .*)?|` + // switch [standalone: master] (config) #
	`\$( .*)?|=~=~=.*|Script (started|done) on .*|exit|logout)$`)

// newLines reads a tool's output, also as a terminal has logged it.
func newLines(name string, r io.Reader) *textio.Lines {
	lines := textio.NewLines(name, r)
	lines.Clean = func(line []byte) []byte {
		if bytes.IndexByte(line, '\x1b') >= 0 || bytes.HasPrefix(line, []byte("--More--")) {
			line = bytes.TrimSpace(escapes().ReplaceAll(line, nil))
		}
		if !isPrompt(line) {
			return line
		}
		lines.Notef("is a terminal's log, whose prompts are passed over")
		return nil
	}
	return lines
}

func isPrompt(line []byte) bool {
	if len(line) < 2 {
		return string(line) == "$"
	}
	// Rows are far too many to be matched.
	startsAsRow := isDigit(line[0]) || line[0] == '{' || line[0] == '[' && isDigit(line[1])
	return !startsAsRow && hasSignOfPrompt(line) && prompt().Match(line)
}

// hasSignOfPrompt spares most headings the pattern, which is slow.
func hasSignOfPrompt(line []byte) bool {
	has := func(sign string) bool { return bytes.Contains(line, []byte(sign)) }
	return slices.ContainsFunc([]string{"#", "$", "%", ">", "=~=", "Script ", "exit", "logout"}, has)
}
