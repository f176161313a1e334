//go:build unix

package solver_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/solver"
)

// mock puts a shell script first on the PATH, under a solver's name.
func mock(t *testing.T, name solver.Name, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, string(name)), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestBrokenSolversGetClearErrors(t *testing.T) {
	const flatRanks = `echo sat; echo '('; ` +
		`for a in 0 1 2 3; do for b in 0 1 2 3; do echo "(r_${a}_$b (- 1))"; done; done; echo ')'`
	for _, c := range []struct {
		name         solver.Name
		script, want string
	}{
		{enum.Z3, "exit 0", "z3 ended without an answer"},
		{enum.Z3, "echo bad option >&2; exit 3", `z3 ended without an answer (exit status 3); it said "bad option"`},
		{enum.CVC5, "kill -s KILL $$", "cvc5 ended without an answer (signal: killed)"},
		{enum.Z3, "echo banana; sleep 600", `z3 printed nonsense: "banana"`},
		{enum.Z3, `echo '(error "line 1")'; echo unsat`, "z3 printed nonsense"},
		{enum.Z3, "cat /dev/zero", "a line with no end"},
		{enum.Z3, "echo sat", "ended without an answer"},
		{enum.Z3, "echo sat; echo banana", "where a model should be"},
		{enum.Z3, "echo sat; yes '('", "a model with no end"},
		{enum.Z3, "echo sat; echo '((r_0_1 5))'", "no value for r_0_2"},
		{enum.Z3, "echo sat; echo '((r_0_1 99999999999999999999))'", "where a rank should be"},
		{enum.Z3, flatRanks, "z3 gave a false model: a recount does not find that every pair has at least 1 detour"},
		{enum.CaDiCaL, "exit 10", "cadical ended without an answer (exit status 10)"},
		{enum.CaDiCaL, "echo c hello; echo banana", `cadical printed nonsense: "banana"`},
		{enum.CaDiCaL, "echo s SATISFIABLE; echo v 99999 0", "where a model should be"},
		{enum.CaDiCaL, "echo s SATISFIABLE; yes v 1", "a model with no end"},
		{enum.CaDiCaL, "echo s SATISFIABLE; echo v 1 0", "cadical gave a false model"},
	} {
		t.Run(c.want, func(t *testing.T) {
			mock(t, c.name, c.script)
			_, err := solver.Solve(t.Context(), pairs(4, 1), solver.Options{Solver: c.name})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: error %v", c.script, err)
			}
		})
	}
}

func TestAFalseRefutationIsCaughtByAskingForAProof(t *testing.T) {
	for name, script := range map[solver.Name]string{
		enum.Z3:      "echo unsat",
		enum.CaDiCaL: "echo 0; echo s UNSATISFIABLE",
	} {
		t.Run(string(name), func(t *testing.T) {
			mock(t, name, script)
			_, err := solver.Solve(t.Context(), pairs(4, 1), solver.Options{Solver: name, Proof: true})
			if err == nil || !strings.Contains(err.Error(), string(name)+" answered impossible, but") {
				t.Errorf("error %v", err)
			}
		})
	}
}

func TestASolverMayGiveUp(t *testing.T) {
	mock(t, enum.CVC5, "echo unknown")
	if r := expect(t, pairs(4, 1), solver.Options{Solver: enum.CVC5}, solver.Unknown); r.Reason != "cvc5 gave up" {
		t.Errorf("reason %q", r.Reason)
	}
}

func TestASolverMayRunOutOfTimeOrMemory(t *testing.T) {
	for _, c := range []struct {
		name   solver.Name
		script string
	}{
		{enum.CaDiCaL, "echo c UNKNOWN"},
		{enum.CaDiCaL, "echo s UNKNOWN"},
		{enum.CaDiCaL, "echo '  what():  std::bad_alloc' >&2; exit 134"},
		{enum.CVC5, "echo cvc5 interrupted by timeout. >&2; exit 134"},
		{enum.CVC5, `echo '(error "std::bad_alloc")'; exit 1`},
		{enum.Z3, `echo '(error "out of memory")' >&2; exit 101`},
		{enum.Z3, `echo '(error "out of memory")'; exit 101`},
		{enum.Z3, "ulimit -c 0; kill -s XCPU $$"},
	} {
		t.Run(c.script, func(t *testing.T) {
			mock(t, c.name, c.script)
			r := expect(t, pairs(4, 1), solver.Options{Solver: c.name}, solver.Unknown)
			if !strings.HasPrefix(r.Reason, string(c.name)+" gave up") {
				t.Errorf("reason %q", r.Reason)
			}
		})
	}
}

func TestChoose(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := solver.Choose(enum.Z3, false); err == nil || !strings.Contains(err.Error(), "z3 is not installed") {
		t.Errorf("a missing solver: %v", err)
	}
	for _, name := range []solver.Name{enum.Embedded, enum.CVC5, enum.Z3, enum.CaDiCaL} {
		mock(t, name, "")
		prover := enum.Embedded
		if name == enum.CaDiCaL {
			prover = name
		}
		got, _ := solver.Choose(enum.AutoSolver, false)
		if gotProver, _ := solver.Choose(enum.AutoSolver, true); got != name || gotProver != prover {
			t.Errorf("with %s installed: %s, and for proofs %s", name, got, gotProver)
		}
	}
}

// stubborn installs a z3 that ignores polite signals and has a child. Both hold a
// named pipe open, so the pipe ends only when both have. It calls start, and
// returns the pipe once they run.
func stubborn(t *testing.T, start func()) *os.File {
	path := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ALIVE", path)
	mock(t, enum.Z3, `trap '' INT TERM HUP; exec 3>"$ALIVE"; sleep 60 & echo >&3; wait`)
	start()
	alive, err := os.Open(path)
	if err == nil {
		_, err = alive.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	return alive
}

func awaitDeath(t *testing.T, alive *os.File) {
	defer alive.Close()
	late := time.AfterFunc(30*time.Second, func() { t.Error("the solver was left running") })
	defer late.Stop()
	_, _ = io.Copy(io.Discard, alive)
}

func TestAnInterruptLeavesNoProcess(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan *solver.Result)
	alive := stubborn(t, func() {
		go func() {
			r, _ := solver.Solve(ctx, pairs(7, 3), solver.Options{Solver: enum.Z3})
			done <- r
		}()
	})
	interrupt()
	awaitDeath(t, alive)
	if r := <-done; r == nil || r.Answer != solver.Unknown || r.Reason != "the search was interrupted" {
		t.Errorf("%+v", r)
	}
}

func TestBeingKilledLeavesNoProcess(t *testing.T) {
	if os.Getenv("BOOMGATE_TEST_VICTIM") != "" {
		expect(t, pairs(7, 3), solver.Options{Solver: enum.Z3}, solver.Unknown)
		return
	}
	t.Setenv("BOOMGATE_TEST_VICTIM", "1")
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	alive := stubborn(t, func() {
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
	})
	if err := victim.Process.Kill(); err != nil {
		t.Error(err)
	}
	_ = victim.Wait()
	awaitDeath(t, alive)
}
