// Package show has what the readers of "show" commands share: the terminal's own lines, JSON objects whose members
// keep their order and their lines, and VRFs that are known only by name.
package show

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	// promptPattern is a line on which a command was typed, as "admin@leaf1:~$ show …" or "leaf1#show …".
	promptPattern = `(?:\w[\w.@:~/()-]*[$#]|\w[\w.-]+>(?:sh|$)|\$ )`
	// bannerPattern is how vtysh greets.
	bannerPattern = `(?:Hello, this is FRRouting|Copyright 1996-2005 Kunihiro)`

	// Preamble is a pattern for what may stand before the output: comments, and the terminal's own lines.
	Preamble = `^(?:\s*(?:#|` + promptPattern + `|` + bannerPattern + `).*\n)*\s*`
)

var (
	terminalLine = textio.LazyRegexp(`^(?:#|` + promptPattern + `|` + bannerPattern + `)`)
	routeCommand = textio.LazyRegexp(`\bsh\w* +ip(?:v6)? +(?:ro\w*|fib)\b(.*)`)
	wholeTables  = textio.LazyRegexp(
		`^(?: *(?:(?:vrf|table|-n|-d) +[^\s|]+|json|detail|nexthop-group|\| *(?:json|no-more)|['"]|-c .*))* *$`)
)

// IsTerminalLine reports whether a trimmed line is a prompt, a greeting or a comment.
func IsTerminalLine(line []byte) bool { return terminalLine().Match(line) }

// CheckCommand refuses a prompt which shows that only some of the routes were asked for.
func CheckCommand(line []byte) error {
	command := routeCommand().FindSubmatch(line)
	if command == nil || bytes.HasPrefix(line, []byte("#")) || wholeTables().Match(command[1]) {
		return nil
	}
	filter := strings.TrimSpace(string(command[1]))
	return fmt.Errorf("the command has %.60q, so it may not list all routes", filter)
}

// Unknown words the reason for [switchfile.Traits.Unknown]. What is "key", "word" or the like.
func Unknown(what, text string) string { return fmt.Sprintf("has the unknown %s %.60q", what, text) }
