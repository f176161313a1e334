//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func TestASignalLeavesNoDraft(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if sig == syscall.SIGHUP && signal.Ignored(sig) {
			continue // under nohup, which the child inherits
		}
		cmd := exec.CommandContext(t.Context(), "boomgate", "trace", "all-to-all", "--ranks", "1000", "-o", "t.goal.gz")
		cmd.Dir = t.TempDir()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for !isWriting(cmd.Dir) {
			time.Sleep(time.Millisecond)
		}
		if err := cmd.Process.Signal(sig); err != nil {
			t.Fatal(err)
		}
		err := cmd.Wait()
		if left, _ := os.ReadDir(cmd.Dir); cmd.ProcessState.ExitCode() != int(exitUndecided) || len(left) > 0 {
			t.Errorf("%v: %v, and the folder holds %v", sig, err, left)
		}
	}
}

func isWriting(folder string) bool {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 0 {
			return true
		}
	}
	return false
}

func TestCtrlCStopsATraceThatNobodyReads(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "boomgate", "trace", "all-to-all", "--ranks", "200")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = out.Read(make([]byte, 1))
	}
	if err == nil {
		err = cmd.Process.Signal(os.Interrupt)
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(exitUndecided) {
		t.Errorf("it ended with %v", err)
	}
}
