package frrtest

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/boomgate/boomgate/internal/testenv"
)

const lldpSocket = "lldpd.sock"

func frrPath(daemon string) string { return filepath.Join("/usr/lib/frr", daemon) }

func (l *lab) startDaemons(name string) {
	l.startFRR(name, "zebra", l.zebraConfig())
	// A daemon that finds no zebra waits ten seconds before it tries again.
	l.awaitSocket(name, "zserv")
	l.startFRR(name, l.protocolDaemon(), l.protocolConfig(name))

	config := testenv.FileIn(l.t, l.home(name), "lldpd.conf", fmt.Sprintf(lldpConfig, name))
	socket := filepath.Join(l.home(name), lldpSocket)
	l.start(name, testenv.Program(l.t, "lldpd"), "-d", "-k", "-u", socket, "-O", config)
	l.awaitSocket(name, lldpSocket)
}

func (l *lab) startFRR(name, daemon, config string) {
	home := l.home(name)
	l.start(name, frrPath(daemon),
		"--vty_port", "0",
		"--vty_socket", home,
		"--config_file", testenv.FileIn(l.t, home, daemon+".conf", config),
		"--pid_file", filepath.Join(home, daemon+".pid"),
		"--socket", filepath.Join(home, "zserv"))
}

func (l *lab) start(name string, words ...string) {
	daemon := l.spaces[name].Command(words...)
	check(l.t, daemon.Start())
	// All are told to stop before any is waited for, as each may take a second.
	go func() {
		<-l.t.Context().Done()
		daemon.Process.Signal(syscall.SIGTERM)
	}()
	l.t.Cleanup(func() {
		lastResort := time.AfterFunc(20*time.Second, func() { daemon.Process.Kill() })
		defer lastResort.Stop()
		daemon.Wait()
	})
}

func (l *lab) awaitSocket(name, socket string) {
	l.await(func() error {
		_, err := os.Stat(filepath.Join(l.home(name), socket))
		return err
	})
}

// ask gives what vtysh would print for a command. It spares the start of vtysh, which is too slow for polling.
func (l *lab) ask(name, daemon, command string) (string, error) {
	connection, err := net.Dial("unix", filepath.Join(l.home(name), daemon+".vty"))
	if err != nil {
		return "", err
	}
	defer connection.Close()
	connection.SetDeadline(time.Now().Add(patience))

	// A command ends in a zero byte. Its answer ends in three, and then a status.
	if _, err := fmt.Fprint(connection, command, "\x00"); err != nil {
		return "", err
	}
	answer, err := bufio.NewReader(connection).ReadString(0)
	return strings.TrimSuffix(answer, "\x00"), err
}
