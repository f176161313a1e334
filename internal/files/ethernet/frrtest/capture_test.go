package frrtest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/boomgate/boomgate/internal/testenv"
)

// form is whose view of the routes a capture has, and how it is written.
type form string

const (
	kernel  form = "kernel"
	frrJSON form = "frr-json"
	frrText form = "frr-text"
)

var frrForms = []form{frrJSON, frrText}

// captures has the folders of one moment.
type captures map[form]string

// capture saves each switch that has not failed, in every form.
func (l *lab) capture() captures {
	folders := captures{}
	for _, f := range []form{kernel, frrJSON, frrText} {
		folders[f] = filepath.Join(l.captures, l.failed.String(), string(f))
	}
	for i, name := range l.liveSwitches() {
		save := func(f form, file, text string) { testenv.FileIn(l.t, filepath.Join(folders[f], name), file, text) }
		lldp := l.currentLLDP(name)
		for f := range folders {
			save(f, "lldp", lldp)
		}

		// The switches take the ways in which ip prints in turn.
		routeFlag := []string{"", "-j", "-o"}[i%3]
		linkFlag := []string{"-j", ""}[i%2]
		save(kernel, "route", l.spaces[name].Run("ip %s route show table all", routeFlag))
		save(kernel, "link", l.spaces[name].Run("ip -d %s link", linkFlag))
		save(frrJSON, "route", l.mustAskZebra(name, "show ip route vrf all json"))
		save(frrText, "route", l.mustAskZebra(name, "show ip route vrf all"))
	}
	return folders
}

func (l *lab) mustAskZebra(name, command string) string {
	answer, err := l.ask(name, "zebra", command)
	check(l.t, err)
	return answer
}

func (l *lab) liveSwitches() []string {
	return slices.DeleteFunc(l.switches(), l.failed.has)
}

// currentLLDP waits until lldpd knows of the live cables, and has forgotten the others.
func (l *lab) currentLLDP(name string) string {
	lldpctl := testenv.Program(l.t, "lldpctl")
	var text string
	l.await(func() error {
		text = l.spaces[name].Run("%s -u %s -f json0", lldpctl, filepath.Join(l.home(name), lldpSocket))
		heard, err := portsInLLDP(text)
		if err == nil && !slices.Equal(heard, l.livePorts(name)) {
			return fmt.Errorf("%s hears LLDP on %v, not on %v", name, heard, l.livePorts(name))
		}
		return err
	})
	return text
}

// portsInLLDP lists those whose neighbour gives its own name, which it may not do just after its start.
func portsInLLDP(json0 string) ([]string, error) {
	var document struct {
		LLDP []struct {
			Interface []struct {
				Name    string
				Chassis []struct{ Name []struct{ Value string } }
			}
		}
	}
	if err := json.Unmarshal([]byte(json0), &document); err != nil {
		return nil, err
	}

	var ports []string
	for _, port := range document.LLDP[0].Interface {
		names := port.Chassis[0].Name
		if len(names) == 1 && portTo(names[0].Value) == port.Name {
			ports = append(ports, port.Name)
		}
	}
	slices.Sort(ports)
	return ports, nil
}
