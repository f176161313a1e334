package netfile

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

var (
	ibsimNode    = regexp.MustCompile(`^(Switch|Hca|Ca|Rt)\s*(\d+)\s*"([^"]+)"[^#]*(?:#\s*"(.*)")?`)
	ibsimPort    = regexp.MustCompile(`^\[(\d+)\][^"]*"([^"]+)"(?:\[(\d+)\])?`)
	ibsimSetting = regexp.MustCompile(`^(switchguid|hcaguid|caguid|rtguid|vendid|devid|sysimgguid|width|speed|extspeed|pdebug)s?\s*[=+]`)
)

// IsIBSim reports whether head starts a net file of the simulator ibsim.
func IsIBSim(head []byte) bool {
	for lines := textio.NewLines("", bytes.NewReader(head)); lines.Next(); {
		if !ibsimSetting.Match(lines.Bytes()) {
			return ibsimNode.Match(lines.Bytes())
		}
	}
	return false
}

// simNode is a record of such a file.
type simNode struct {
	name     string
	isSwitch bool
	ports    int
	cables   []simCable
}

type simCable struct {
	port, farPort, line int
	far                 string
}

// ReadIBSim reads the cables of a planned subnet. Each port of an adapter is a host.
func ReadIBSim(name string, r io.Reader) (*Topology, error) {
	nodes, order, err := readSimNodes(textio.NewLines(name, r))
	if err != nil {
		return nil, err
	}
	s := newSketch(name, r)
	names := map[string]int{}
	for _, n := range nodes {
		names[n.name]++
	}
	end := func(id string, port, line int) (int, error) {
		n := nodes[id]
		title := map[bool]string{true: n.name, false: id}[names[n.name] == 1 && (n.name == id || nodes[n.name] == nil)]
		if !n.isSwitch && len(n.cables) > 1 {
			title += "/" + strconv.Itoa(port)
		}
		i, err := s.node(title, line)
		if err == nil {
			s.nodes[i].isHost = !n.isSwitch
		}
		return i, err
	}
	for _, id := range order {
		if nodes[id].isSwitch {
			if _, err := end(id, 0, 0); err != nil {
				return nil, err
			}
		}
	}
	for _, id := range order {
		for _, c := range nodes[id].cables {
			far := nodes[c.far]
			if far == nil || !slices.ContainsFunc(far.cables, func(back simCable) bool { return back.port == c.farPort && back.far == id && back.farPort == c.port }) {
				return nil, textio.Errorf(name, c.line, "port %d of %q does not list this cable; the file is cut off, or contradicts itself", c.farPort, c.far)
			}
			if cmp.Or(strings.Compare(id, c.far), c.port-c.farPort) > 0 {
				continue
			}
			from, err := end(id, c.port, c.line)
			to, farErr := end(c.far, c.farPort, c.line)
			if err := cmp.Or(err, farErr); err != nil {
				return nil, err
			}
			if err := s.connect(from, to, false, map[string]string{"sourceport": strconv.Itoa(c.port), "targetport": strconv.Itoa(c.farPort)}, c.line); err != nil {
				return nil, err
			}
		}
	}
	textio.Notef(r, "is a plan for ibsim, of which only the names and cables are taken")
	s.technology = fabric.InfiniBand
	return s.fabric()
}

func readSimNodes(lines *textio.Lines) (nodes map[string]*simNode, order []string, err error) {
	nodes = map[string]*simNode{}
	var n *simNode
	for lines.Next() {
		if m := ibsimNode.FindStringSubmatch(lines.Text()); m != nil {
			n = &simNode{name: cmp.Or(m[4], m[3]), isSwitch: m[1] == "Switch"}
			if nodes[m[3]] != nil || len(nodes) == limits.Routers {
				return nil, nil, lines.Errorf("%.60q has a record already, or is past the limit of %d nodes", m[3], limits.Routers)
			}
			nodes[m[3]], order = n, append(order, m[3])
			n.ports, err = lines.Int("the number of ports", m[2], 1, 254)
		} else if m := ibsimPort.FindStringSubmatch(lines.Text()); m != nil && n != nil && len(n.cables) < n.ports {
			c := simCable{far: m[2], line: lines.Number()}
			c.port, err = lines.Int("port", m[1], 1, n.ports)
			if err == nil {
				c.farPort, err = lines.Int("port", cmp.Or(m[3], "1"), 1, 254)
			}
			n.cables = append(n.cables, c)
		} else if !ibsimSetting.Match(lines.Bytes()) {
			err = lines.Errorf("%.60q is no node of an ibsim file, nor one of its ports; include, module, do and aliases are not read", lines.Text())
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return nodes, order, lines.Err()
}
