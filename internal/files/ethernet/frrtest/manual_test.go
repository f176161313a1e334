package frrtest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func TestTheManualsCommandsTakeACapture(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "vtysh")
	l := newLab(t, clos(2).withLoopbacks().unnumbered())
	desk := newDesk(l)
	headings := map[form]string{
		kernel:  "## Take a capture",
		frrJSON: "### FRR and SONiC",
		frrText: "### FRR and SONiC",
	}

	for _, step := range []struct {
		failed failure
		want   verify.Verdict
	}{
		{failed: nil, want: verify.DeadlockFree},
		{failed: oneUplink, want: verify.DeadlockFree},
		{failed: crossed, want: verify.Broken},
	} {
		l.fail(step.failed)
		own := judge(t, l.capture()[kernel], files.Options{})
		for f, heading := range headings {
			t.Run(fmt.Sprint(step.failed, "/", f), func(t *testing.T) {
				folder := desk.run(t, f, commandsUnder(t, heading), step.want)
				if difference := judge(t, folder, files.Options{}).differenceFrom(own); difference != "" {
					t.Errorf("the capture is not the kernel's view:%s", difference)
				}
			})
		}
	}
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// commandsUnder gives the first block of shell commands after a heading of the manual.
func commandsUnder(t *testing.T, heading string) string {
	page, err := os.ReadFile(testenv.Path("docs", "ethernet.md"))
	check(t, err)
	_, rest, _ := strings.Cut(string(page), "\n"+heading+"\n")
	section, _, _ := strings.Cut(rest, "\n##")
	block := shellBlock.FindStringSubmatch(section)
	if block == nil {
		t.Fatalf("docs/ethernet.md has no commands under %q", heading)
	}
	return block[1]
}

// run runs commands in a new folder. They must print the verdict and no complaint. It gives the capture's folder.
func (d desk) run(t *testing.T, f form, commands string, want verify.Verdict) string {
	folder := filepath.Join(d.lab.captures, d.lab.failed.String(), "manual-"+string(f))
	check(t, os.RemoveAll(folder))
	check(t, os.MkdirAll(folder, 0o777))

	var output, complaints bytes.Buffer
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", commands)
	shell.Dir = folder
	shell.Env = d.environment(f)
	shell.Stdout = &output
	shell.Stderr = &complaints
	err := shell.Run()

	verdict, _, _ := strings.Cut(output.String(), ":")
	exitsAsItShould := (err == nil) == (want == verify.DeadlockFree)
	if verdict != string(want) || complaints.Len() > 0 || !exitsAsItShould {
		t.Errorf("%s: want %s, got %v and\n%s%s", folder, want, err, &output, &complaints)
	}
	return filepath.Join(folder, "capture")
}
