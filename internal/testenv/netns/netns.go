// Package netns gives tests network namespaces of their own, in which the real kernel routes.
package netns

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

// Space is a network namespace that ends with its test.
type Space struct {
	t testing.TB
	// Name is that which ip knows it by.
	Name string
}

var made atomic.Int64

// New skips the test where namespaces cannot be made.
func New(t testing.TB) *Space {
	t.Helper()
	testenv.Program(t, "ip")
	s := &Space{t: t, Name: fmt.Sprintf("boomgate%d-%d", os.Getpid(), made.Add(1))}
	if out, err := exec.Command("ip", "netns", "add", s.Name).CombinedOutput(); err != nil {
		testenv.Missing(t, "network namespaces cannot be made: %s", out)
	}
	t.Cleanup(func() { exec.Command("ip", "netns", "delete", s.Name).Run() })
	return s
}

// Command is a program that is yet to be started in the namespace.
func (s *Space) Command(words ...string) *exec.Cmd {
	return exec.Command("ip", append([]string{"netns", "exec", s.Name}, words...)...)
}

// Run runs a command whose words have no spaces, and gives its output. It must succeed.
func (s *Space) Run(format string, args ...any) string {
	s.t.Helper()
	command := s.Command(strings.Fields(fmt.Sprintf(format, args...))...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		s.t.Fatalf("%v: %v: %s", command.Args, err, &complaints)
	}
	return string(out)
}
