package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/safefile"
)

// answer prints a command's result: as JSON if asked, and otherwise in words.
func (a *app) answer(result any, words func(*printer)) error {
	a.answered = true
	if a.json {
		return printJSON(result)
	}
	return a.say(words)
}

// say prints words for a person at once.
func (a *app) say(words func(*printer)) error {
	file := os.Stdout
	if a.dataOnStdout {
		file = os.Stderr
	}
	p := &printer{Writer: bufio.NewWriter(file), colour: isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	words(p)
	return p.Flush()
}

// conclude is answer for a command that then exits with code.
func (a *app) conclude(code exitCode, result any, words func(*printer)) error {
	if err := a.answer(result, words); err != nil {
		return err
	}
	return code
}

func printJSON(value any) error {
	return withFlags(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})(os.Stdout)
}

// withFlags wraps a writer of the library's words, so that they name flags in place of Go options.
func withFlags(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		var text strings.Builder
		if err := write(&text); err != nil {
			return err
		}
		_, err := io.WriteString(w, option.AsFlags(text.String()))
		return err
	}
}

// willWrite checks, before the work, the files that a command is to write.
// Empty paths are ignored.
func (a *app) willWrite(paths ...string) error {
	for _, path := range paths {
		if path == safefile.Stdout {
			if a.json || a.dataOnStdout {
				return errors.New("standard output can carry one thing: a file, or --json; give the file a name")
			}
			a.dataOnStdout = true
		}
		if err := safefile.Probe(path); err != nil {
			return err
		}
		if path == "" || path == os.DevNull {
			continue
		}
		if slices.ContainsFunc(a.outputs, func(other string) bool { return absolute(other) == absolute(path) }) {
			return fmt.Errorf("%s is named for two outputs, and one would replace the other", path)
		}
		a.outputs = append(a.outputs, path)
	}
	return nil
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return full
}

// spare refuses to go on if an output would replace one of these inputs.
func (a *app) spare(inputs ...string) (err error) {
	for _, output := range a.outputs {
		err = cmp.Or(err, safefile.Spare(output, inputs...))
	}
	return err
}

func (a *app) spareFiles(inputs []boomgate.InputFile) (err error) {
	for _, input := range inputs {
		err = cmp.Or(err, a.spare(input.Path))
	}
	return err
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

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

// headline prints an answer and its reason, in the colour of the exit code.
func (p *printer) headline(code exitCode, answer, reason string) {
	if p.colour {
		colours := map[exitCode]int{exitDone: 32, exitRefuted: 31, exitUndecided: 33}
		answer = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", colours[code], answer)
	}
	fmt.Fprintf(p, "%s: %s\n", answer, printable(reason))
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

// printable is text for a person: it names flags in place of Go options, and cannot steer the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, option.AsFlags(text))
}
