//go:build unix

package solver

import (
	"os"
	"os/exec"
	"syscall"
)

// startBound starts cmd so that neither it nor its children outlive kill or this
// process. They share a process group with a shell that waits on a pipe from us,
// and kills the group when the pipe closes, as it does even if we are killed.
func startBound(cmd *exec.Cmd) (kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if guard.Start() != nil {
		// Without a shell, the solver stays in our own group, where Ctrl-C reaches it.
		return func() { _ = cmd.Process.Kill() }, cmd.Start()
	}
	kill = func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}

// outOfTime reports whether a process was ended by a limit on its processor time.
func outOfTime(p *os.ProcessState) bool {
	return p != nil && p.Sys().(syscall.WaitStatus).Signal() == syscall.SIGXCPU
}
