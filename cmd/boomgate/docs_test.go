package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\\n(.*?)^```")
	exitComment = regexp.MustCompile(`# exit (\d)\s*$`)
	invocation  = regexp.MustCompile(`(?m)(?:^|[\s'"])(?:\./cmd/)?boomgate ([a-z]+[^|>;#&'"\n]*)`)
	link        = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

// eachPage gives test every page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages := []string{testenv.Path("README.md")}
	err := filepath.WalkDir(testenv.Path("docs"), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) < 2 {
		t.Fatalf("no manual: %v", err)
	}
	for _, path := range pages {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name, _ := filepath.Rel(testenv.Path(), path)
		t.Run(name, func(t *testing.T) { test(t, path, strings.ReplaceAll(string(text), "\\\n", " ")) })
	}
}

// TestManualCommands runs the console blocks of each page in order. The lines
// shown under a command must come out of it in that order; "…" stands for any text.
func TestManualCommands(t *testing.T) {
	shell := testenv.Program(t, "sh")
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		dir := t.TempDir()
		for _, folder := range []string{"testdata", "examples"} {
			if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(testenv.Path(folder))); err != nil {
				t.Fatal(err)
			}
		}
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			if block[1] != "console" {
				continue
			}
			for _, example := range strings.Split("\n"+block[2], "\n$ ")[1:] {
				command, shown, _ := strings.Cut(example, "\n")
				installed := strings.Replace(command, "go run ./cmd/boomgate", "boomgate", 1)
				run := exec.CommandContext(t.Context(), shell, "-c", installed)
				run.Dir = dir
				runExample(t, run, command, shown)
			}
		}
	})
}

func runExample(t *testing.T, run *exec.Cmd, command, shown string) {
	bytes, err := run.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	output, want := string(bytes), 0
	if m := exitComment.FindStringSubmatch(command); m != nil {
		want, _ = strconv.Atoi(m[1])
	}
	if code := run.ProcessState.ExitCode(); code != want {
		t.Fatalf("$ %s\n%sexit status %d, want %d", command, output, code, want)
	}
	rest := output
	for line := range strings.Lines(shown) {
		for part := range strings.SplitSeq(line, "…") {
			var found bool
			_, rest, found = strings.Cut(rest, strings.TrimSpace(part))
			if !found {
				t.Errorf("$ %s\ndoes not print, in its place,\n%sbut\n%s", command, line, output)
				return
			}
		}
	}
}

// checkFlags is for commands that are too slow to run.
func checkFlags(t *testing.T, text string) {
	for _, m := range invocation.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		root, words := newRoot(new(app)), strings.Fields(m[1])
		root.InitDefaultCompletionCmd()
		root.InitDefaultHelpCmd()
		cmd, rest, err := root.Find(words)
		if err != nil || cmd == root {
			t.Errorf("boomgate %s: no such command", m[1])
			continue
		}
		cmd.InitDefaultHelpFlag()
		err = cmd.ParseFlags(completeBareOFC(rest))
		hasPlaceholders := strings.ContainsAny(m[1], "${…")
		if err != nil && !hasPlaceholders && !strings.Contains(err.Error(), "needs an argument") {
			t.Errorf("boomgate %s: %v", m[1], err)
		}
	}
}

func TestManualFlagsAndLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			if block[1] == "sh" {
				checkFlags(t, block[2])
			}
		}
		for _, m := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), m[1])); err != nil {
				t.Errorf("a dead link: %s", m[1])
			}
		}
	})
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range newRoot(new(app)).Commands() {
		if !cmd.Hidden && !strings.Contains(cmd.Example, "boomgate "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		checkFlags(t, cmd.Example)
	}
}
