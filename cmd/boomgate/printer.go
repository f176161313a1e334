package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/boomgate/boomgate/internal/safefile"
)

// shown is how many items of a list a person sees; --json has more.
const shown = 10

// printer writes words for a person.
type printer struct {
	*bufio.Writer
	colour bool
}

// line prints one line. Names from users' files cannot steer the terminal.
func (p *printer) line(format string, args ...any) {
	fmt.Fprintln(p, printable(fmt.Sprintf(format, args...)))
}

// field prints an indented label and its value.
func (p *printer) field(label, format string, args ...any) {
	p.line("  %-14s %s", label, fmt.Sprintf(format, args...))
}

// heading starts a section.
func (p *printer) heading(format string, args ...any) { p.line("\n"+format, args...) }

// The colours of a terminal, by their ANSI numbers.
const (
	red    = 31
	green  = 32
	yellow = 33
)

var colours = map[exitCode]int{exitDone: green, exitRefuted: red, exitUndecided: yellow}

// headline prints an answer and its reason, in the colour of the exit code.
func (p *printer) headline(code exitCode, answer, reason string) {
	if p.colour {
		answer = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", colours[code], answer)
	}
	fmt.Fprintf(p, "%s: %s\n", answer, printable(reason))
}

// assumptions prints what an answer takes on trust, and the files that had no part in it.
func (p *printer) assumptions(all []string, passedOver ...string) {
	for _, assumption := range all {
		p.field("assumes", "%s", assumption)
	}
	if len(passedOver) > 0 {
		p.field("passed over", "%s", listOf(baseNames(passedOver)))
	}
}

// next prints what to try next, if there is anything.
func (p *printer) next(advice ...string) {
	if len(advice) > 0 {
		p.heading("Next:")
	}
	for _, line := range advice {
		p.line("  %s", line)
	}
}

// wrote reports a file, unless there was none or it went to standard output.
func (p *printer) wrote(what, path string) {
	if path != "" && path != safefile.Stdout {
		p.line("Wrote %s to %s", what, path)
	}
}

// columns prints rows whose cells are separated by tabs.
func (p *printer) columns(rows []string) {
	const gap = 2
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, gap, ' ', 0)
	fmt.Fprintln(aligned, strings.Join(rows, "\n"))
	aligned.Flush()

	for line := range strings.Lines(text.String()) {
		p.line("  %s", strings.TrimRight(line, " \n"))
	}
}

// more ends a list of which only the first items were printed.
func (p *printer) more(total, printed int) {
	if total > printed {
		p.line("  … and %d more", total-printed)
	}
}

// first is the first n items, or all if there are fewer.
func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// listOf is the first items on one line.
func listOf[T any](items []T) string {
	var words []string
	for _, item := range first(items, shown) {
		words = append(words, fmt.Sprint(item))
	}
	list := strings.Join(words, ", ")
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", list, len(items)-shown)
	}
	return list
}

func baseNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}
