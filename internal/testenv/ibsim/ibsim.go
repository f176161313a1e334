// Package ibsim runs OpenSM and the InfiniBand tools for tests, on a subnet that ibsim simulates.
// Each subnet has a local socket of its own, and no program is run against a real adapter.
package ibsim

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/testenv"
)

// patience bounds every wait, so that a test fails where it would hang.
const patience = time.Minute

// Subnet is a simulated subnet, with a scratch folder in which its programs run.
type Subnet struct {
	testing.TB
	Folder string

	socket  string
	console io.Writer
}

// Start simulates the topology in a file, until the test ends. Programs attach to its first node.
func Start(t testing.TB, topology string) *Subnet {
	s := &Subnet{TB: t, Folder: t.TempDir(), socket: "boomgate" + rand.Text()[:10]}
	sim := s.Command(t.Context(), "ibsim", "-s", topology)
	s.console = testenv.Must(sim.StdinPipe())
	if err := sim.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sim.Wait() })

	s.Await("ibsim to start", func() bool {
		sockets, _ := os.ReadFile("/proc/net/unix")
		return strings.Contains(string(sockets), "@"+s.socket+":ctl")
	})
	return s
}

// Await returns once a condition holds.
func (s *Subnet) Await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

// Tell gives the simulator a command, such as Unlink "S1"[3].
func (s *Subnet) Tell(format string, args ...any) {
	if _, err := fmt.Fprintf(s.console, format+"\n", args...); err != nil {
		s.Fatal(err)
	}
}

// Command runs a program in the folder. It reaches the simulator only through ibsim-run.
func (s *Subnet) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, testenv.Program(s, program), args...)
	cmd.Dir = s.Folder
	cmd.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin",
		"IBSIM_SOCKNAME=" + s.socket,
		"OSM_CACHE_DIR=.",
		"OSM_TMP_DIR=.",
	}
	return cmd
}

// Attached is Command for a program that talks to the subnet.
func (s *Subnet) Attached(ctx context.Context, program string, args ...string) *exec.Cmd {
	return s.Command(ctx, "ibsim-run", append([]string{testenv.Program(s, program)}, args...)...)
}

// Run runs a program against the subnet, and gives the path of its output.
func (s *Subnet) Run(program string, args ...string) string {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	text, err := s.Attached(ctx, program, args...).Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", program, err, text)
	}
	return s.Save(program+".txt", string(text))
}

// Save writes a file into the folder, and gives its path.
func (s *Subnet) Save(name, text string) string { return testenv.FileIn(s, s.Folder, name, text) }

// Read gives the text of a file in the folder, or "" if it is not there.
func (s *Subnet) Read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.Folder, name))
	return string(text)
}

// Shell runs a script in a folder below that of the subnet, with further variables.
// Its PATH is that of the test, behind wrappers that make the tools for dumps reach the simulator.
func (s *Subnet) Shell(folder, script string, env ...string) (string, error) {
	tools := filepath.Join(s.Folder, "tools")
	setUp := fmt.Sprintf("mkdir -p '%s'\n", tools)
	// The shell writes them, since a file that this process has open while it forks may be too busy to run.
	for _, tool := range []string{"ibnetdiscover", "dump_fts", "sminfo"} {
		wrapper := fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"", testenv.Program(s, "ibsim-run"), testenv.Program(s, tool))
		setUp += fmt.Sprintf("echo '%s' >'%s/%s'\nchmod +x '%[2]s/%[3]s'\n", wrapper, tools, tool)
	}

	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	cmd := s.Command(ctx, "sh", "-ec", setUp+script)
	cmd.Dir = filepath.Join(s.Folder, folder)
	cmd.Env = append(cmd.Env, "PATH="+tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, env...)
	text, err := cmd.CombinedOutput()
	return string(text), err
}
