package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/term"

	"github.com/boomgate/boomgate/internal/option"
)

// answer prints a command's result: as JSON if asked, and otherwise in words.
func (a *app) answer(result any, words func(*printer)) error {
	a.answered = true
	if a.json {
		if a.postscript != "" {
			fmt.Fprintln(os.Stderr, printable(a.postscript))
		}
		return printJSON(result)
	}
	return a.say(func(p *printer) {
		words(p)
		if a.postscript != "" {
			p.heading("%s", a.postscript)
		}
	})
}

// conclude is answer for a command that then exits with code.
func (a *app) conclude(code exitCode, result any, words func(*printer)) error {
	if err := a.answer(result, words); err != nil {
		return err
	}
	return code
}

// say prints words for a person at once.
func (a *app) say(words func(*printer)) error {
	file := os.Stdout
	if a.dataOnStdout {
		file = os.Stderr
	}
	p := &printer{Writer: bufio.NewWriter(file), colour: takesColour(file)}
	words(p)
	return p.Flush()
}

func takesColour(f *os.File) bool {
	return isTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func printJSON(value any) error {
	write := withFlags(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
	return write(os.Stdout)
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

// printable is text for a person: it names flags in place of Go options, and cannot steer the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, option.AsFlags(text))
}
