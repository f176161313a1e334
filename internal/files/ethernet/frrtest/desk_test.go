package frrtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/testenv"
)

// These scripts stand in for programs. Each %s is the path of the real one.
const (
	// As the real one does, ssh joins its words and gives them to a shell. It reaches only the lab's switches.
	sshScript = `#!/bin/sh
export SWITCH_HOME="$LAB_HOMES/$1"
namespace=$(cat "$SWITCH_HOME/namespace") || exit 255
shift
ip netns exec "$namespace" sh -c "$*" || { echo "ssh: $* has failed" >&2; exit 1; }
`
	sudoScript = `#!/bin/sh
exec "$@"
`
	lldpctlScript = `#!/bin/sh
exec %s -u "${SWITCH_HOME:?}/` + lldpSocket + `" "$@"
`
	// For the text form, vtysh drops the word json from commands that show routes.
	vtyshScript = `#!/bin/sh
for word; do
  shift
  case "$CAPTURE_FORM:$word" in ` + string(frrText) + `:show*route*) word=${word%% json} ;; esac
  set -- "$@" "$word"
done
exec %s --vty_socket "${SWITCH_HOME:?}" "$@"
`
)

// desk is where an operator sits: a shell with boomgate, from which ssh reaches the switches of a lab.
type desk struct {
	lab      *lab
	programs string // a folder
}

func newDesk(l *lab) desk {
	t := l.t
	d := desk{lab: l, programs: t.TempDir()}
	for name, space := range l.spaces {
		testenv.FileIn(t, l.home(name), "namespace", space.Name)
	}
	for name, script := range map[string]string{
		"ssh":     sshScript,
		"sudo":    sudoScript,
		"lldpctl": fmt.Sprintf(lldpctlScript, testenv.Program(t, "lldpctl")),
		"vtysh":   fmt.Sprintf(vtyshScript, testenv.Program(t, "vtysh")),
	} {
		check(t, os.Chmod(testenv.FileIn(t, d.programs, name, script), 0o755))
	}

	build := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "build", "-o", d.programs, "./cmd/boomgate")
	build.Dir = testenv.Path()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return d
}

func (d desk) environment(f form) []string {
	path := d.programs + string(filepath.ListSeparator) + os.Getenv("PATH")
	return append(os.Environ(), "PATH="+path, "LAB_HOMES="+d.lab.homes, "CAPTURE_FORM="+string(f))
}
