package ibsim

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// Manager is an OpenSM that keeps running. It sweeps only when it is told to, or a link changes.
type Manager struct {
	subnet *Subnet
	cmd    *exec.Cmd
}

// StartManager starts OpenSM with these settings and flags, and returns once the subnet is up.
func (s *Subnet) StartManager(settings string, flags ...string) *Manager {
	s.Helper()
	_ = os.Remove(filepath.Join(s.Folder, "opensm.log"))
	// The log shows where each sweep ends only if it is verbose, and has every line at once only under -d 2.
	cmd := s.Attached(s.Context(), "opensm", "-F", s.Save("opensm.conf", settings),
		"-f", "opensm.log", "-D", "0x07", "-d", "2", "-s", "0", "--dump_files_dir", ".")
	cmd.Args = append(cmd.Args, flags...)
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}

	m := &Manager{subnet: s, cmd: cmd}
	s.Cleanup(m.Stop)
	m.AwaitSweeps(1)
	return m
}

// Stop ends the manager, and leaves the switches as they are.
func (m *Manager) Stop() {
	_ = m.cmd.Process.Kill()
	_ = m.cmd.Wait()
}

// PID is that of its process.
func (m *Manager) PID() int { return m.cmd.Process.Pid }

// Sweeps counts the sweeps that have configured the whole subnet.
func (m *Manager) Sweeps() int { return strings.Count(m.subnet.Read("opensm.log"), "** SUBNET UP ") }

// AwaitSweeps returns once there have been so many.
func (m *Manager) AwaitSweeps(count int) {
	m.subnet.Helper()
	m.subnet.Await("OpenSM to sweep", func() bool { return m.Sweeps() >= count })
}

// Sweep has the manager sweep, and returns once it has.
func (m *Manager) Sweep() {
	m.subnet.Helper()
	before := m.Sweeps()
	if err := m.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		m.subnet.Fatal(err)
	}
	m.AwaitSweeps(before + 1)
}

var engineLine = regexp.MustCompile(`(\S+) tables configured on all switches`)

// Engine names the one that routed last.
func (m *Manager) Engine() string {
	all := engineLine.FindAllStringSubmatch(m.subnet.Read("opensm.log"), -1)
	return all[len(all)-1][1]
}
