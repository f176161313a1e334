//go:build install

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

// TestInstallFromGit installs the working tree as a user would install a release,
// from a git repository on this machine, and runs the main job somewhere else.
// It compiles everything anew, so it runs only with -tags install.
func TestInstallFromGit(t *testing.T) {
	git, goTool := testenv.Program(t, "git"), testenv.Program(t, "go")
	repo, home := t.TempDir(), t.TempDir()
	copySources(t, repo)
	env := append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	run := func(dir string, command ...string) string {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Env = dir, env
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	run(repo, git, "init", "-q")
	run(repo, git, "add", ".")
	run(repo, git, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Release")
	run(repo, git, "tag", "v0.0.1")

	// A module cache of its own keeps this false release out of the real one,
	// which serves the dependencies, so nothing is fetched.
	served := filepath.Join(run(home, goTool, "env", "GOMODCACHE"), "cache", "download")
	env = append(env, "GOBIN="+home, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath",
		"GOPROXY=file://"+filepath.ToSlash(served), "GOSUMDB=off",
		"GONOPROXY=github.com/boomgate", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(repo)+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://github.com/boomgate/boomgate")
	run(home, goTool, "install", "github.com/boomgate/boomgate/cmd/boomgate@v0.0.1")

	installed := filepath.Join(home, "boomgate")
	if got := run(home, installed, "--version"); got != "boomgate version v0.0.1" {
		t.Errorf("--version prints %q", got)
	}
	run(home, installed, "generate", "-n", "8", "--stress", "-o", "table.json")
	if got := run(home, installed, "report", "table.json", "-o", "report.html"); !strings.HasPrefix(got, "deadlock-free") {
		t.Errorf("report prints %q", got)
	}
}

func copySources(t *testing.T, to string) {
	from := os.DirFS(testenv.Path())
	err := fs.WalkDir(from, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, path), 0o755)
		case entry.Name() == ".git" || !entry.Type().IsRegular():
			return nil
		}
		content, err := fs.ReadFile(from, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, path), content, 0o644)
	})
	if err != nil {
		t.Fatal(err)
	}
}
