package leantest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

// The exit codes of verified-check.
const (
	holds = iota
	doesNotHold
	malformed
	notProved
)

// answer is how a program has ended.
type answer struct {
	code int
	text string
}

func run(t testing.TB, cmd *exec.Cmd) answer {
	t.Helper()
	text, err := cmd.CombinedOutput()
	if _, hasEnded := errors.AsType[*exec.ExitError](err); err != nil && !hasEnded {
		t.Fatal(err)
	}
	return answer{code: cmd.ProcessState.ExitCode(), text: string(text)}
}

// lake runs Lean's build tool in a folder. It uses the C compiler that came with Lean, if one did.
func lake(t testing.TB, folder string, args ...string) answer {
	t.Helper()
	path := testenv.Program(t, "lake")
	cmd := exec.Command(path, args...)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(path)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return run(t, cmd)
}

var (
	buildOnce sync.Once
	build     answer
)

// verifiedCheck is the command with some arguments, and with no environment at all.
func verifiedCheck(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	testenv.Program(t, "lake")
	buildOnce.Do(func() {
		noteSources(t)
		build = lake(t, testenv.Path("proof"), "build", "--quiet", "verified-check")
	})
	if build.code != 0 {
		t.Fatalf("lake build:\n%s", build.text)
	}
	cmd := exec.Command(testenv.Path("proof", ".lake", "build", "bin", "verified-check"), args...)
	cmd.Env = []string{}
	return cmd
}

// noteSources looks at each file that lake will read, so that "go test" keeps no result once one has changed.
func noteSources(t testing.TB) {
	err := filepath.WalkDir(testenv.Path("proof"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".lake" {
			return fs.SkipDir
		}
		_, err = os.Stat(path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (a answer) want(t testing.TB, code int, parts ...string) {
	t.Helper()
	if a.code != code {
		t.Errorf("exit %d, want %d: %s", a.code, code, a.text)
	}
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			t.Errorf("the output lacks %q: %s", part, a.text)
		}
	}
}
