//go:build !unix && !windows

package solver

import (
	"os"
	"os/exec"
)

// startBound starts cmd. Here nothing ends it if this process is killed.
func startBound(cmd *exec.Cmd) (kill func(), err error) {
	return func() { _ = cmd.Process.Kill() }, cmd.Start()
}

func outOfTime(*os.ProcessState) bool { return false }
