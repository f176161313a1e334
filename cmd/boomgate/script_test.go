package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/boomgate/boomgate/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"boomgate": main}) }

// TestScripts runs testdata/script. Beside testscript's own commands there are
//
//	exits CODE boomgate …   run a program and demand its exit status
//	needs PROGRAM…          skip unless the programs are installed
//	cmpbut REGEXP A B       compare two files, but for what matches
//
// and $TESTDATA and $EXAMPLES are those folders of the module.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testenv.Path("testdata"))
			env.Setenv("EXAMPLES", testenv.Path("examples"))
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "needs": needs, "cmpbut": cmpBut},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG…")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

func needs(ts *testscript.TestScript, _ bool, programs []string) {
	for _, name := range programs {
		if _, err := exec.LookPath(name); err == nil {
			continue
		}
		if _, err := os.Stat("/usr/sbin/" + name); err == nil {
			continue
		}
		if testenv.Strict() {
			ts.Fatalf("%s is not installed", name)
		}
		ts.Value("t").(testscript.T).Skip(name + " is not installed")
	}
}

func cmpBut(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: cmpbut REGEXP A B")
	}
	apart := regexp.MustCompile(args[0])
	a := apart.ReplaceAllString(ts.ReadFile(args[1]), "")
	b := apart.ReplaceAllString(ts.ReadFile(args[2]), "")
	if a != b {
		ts.Fatalf("%s and %s differ:\n%s\n%s", args[1], args[2], a, b)
	}
}
