// Package testenv has what the tests of several packages share, and finds what they need from outside
// the module. What is missing skips the test, unless BOOMGATE_NO_SKIP is set, as it is in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Must is the value of a call that a test does not expect to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Strict reports whether something missing must fail the test.
func Strict() bool { return os.Getenv("BOOMGATE_NO_SKIP") != "" }

// Missing ends a test that cannot run here, with the reason.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if Strict() {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program is the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "%s is not installed", name)
	return ""
}

// moduleRoot is found at the start, since a test may change its folder.
var moduleRoot = findModuleRoot()

func findModuleRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// Path is the path of a file in the module.
func Path(elem ...string) string {
	return filepath.Join(moduleRoot, filepath.Join(elem...))
}

// Shared is the path of a file in the folder of test material beside the module.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := Path("..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "../shared/%s is not there", filepath.Join(elem...))
	}
	return path
}

// File writes text to a file in a folder of its own, and gives the path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	return FileIn(t, t.TempDir(), name, text)
}

// FileIn is File in a given folder. The name may lead into folders that are not there yet.
func FileIn(t testing.TB, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
