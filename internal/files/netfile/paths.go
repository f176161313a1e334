package netfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	pathRouters = iota
	pathSrc
	pathDst
	pathLane
)

var pathColumns = []textio.Column{
	pathRouters: {Names: []string{"path", "route", "hops"}, List: true},
	pathSrc:     {Names: []string{"src", "source"}, Optional: true},
	pathDst:     {Names: []string{"dst", "dest", "destination"}, Optional: true},
	pathLane:    {Names: []string{"lane", "vc", "vl"}, Optional: true},
}

// IsPaths reports whether head, the start of a file, has the header of a list of paths.
func IsPaths(head []byte) bool {
	// One word is too little to tell a header from prose, unless no other word is beside it.
	src := pathColumns[pathSrc]
	dst := pathColumns[pathDst]
	src.Optional, dst.Optional = false, false
	return textio.HasHeader(head, pathColumns[pathRouters], src, dst) || textio.OnlyHeader(head, pathColumns...)
}

// maxPathHops keeps the lookup of a packet's place on its path short.
const maxPathHops = 1024

// path is the channels of one listed path. If a cable is missing they stop there.
type path struct {
	hops    []route.Hop
	arrives bool
}

// Paths is the routing of a list of paths. A header's tag is the number of its path.
type Paths struct {
	fabric  *fabric.Fabric
	paths   []path
	between map[[2]place][]int32
	lanes   int
}

// ReadPaths reads a list of paths through a topology.
func ReadPaths(name string, r io.Reader, t *Topology) (*route.Design, error) {
	p := &Paths{fabric: t.Fabric, between: map[[2]place][]int32{}, lanes: 1}
	rows := textio.NewRows(name, r, pathColumns...)
	known := namesOf(t)
	rows.Known = known.isName
	if err := eachRow(rows, func() error { return p.addRow(rows, known) }); err != nil {
		return nil, err
	}
	return &route.Design{Routing: p, Traits: route.Traits{Scope: p.scope()}}, nil
}

func (p *Paths) addRow(rows *textio.Rows, known *names) error {
	steps, err := known.steps(rows.Field(pathRouters))
	if err != nil {
		return err
	}
	if len(steps) == 0 || len(steps) > maxPathHops {
		return fmt.Errorf("a path names 1 to %d routers, not %d", maxPathHops, len(steps))
	}
	places := make([]place, len(steps))
	for i, s := range steps {
		if places[i], err = known.find(s.name); err != nil {
			return err
		}
	}
	if steps[0].port != "" {
		return fmt.Errorf("no step leads to %q, the first name, so it takes no @port; put the port behind the next name", steps[0].name)
	}
	ends := [2]place{places[0], places[len(places)-1]}
	verbs := [2]string{"start", "end"}
	for i, column := range []int{pathSrc, pathDst} {
		if name := rows.Field(column); name != "" {
			stated, err := known.find(name)
			if err != nil {
				return err
			}
			if stated.router != ends[i].router {
				return fmt.Errorf("the path does not %s at the router of %q; is it cut off?", verbs[i], name)
			}
			if ends[i].terminal != fabric.NoTerminal && !slices.Equal(stated.hosts(p.fabric), ends[i].hosts(p.fabric)) {
				host := p.fabric.Terminals()[ends[i].terminal].Name
				return fmt.Errorf("the path %ss at the host %q, and its %s is %q", verbs[i], host, pathColumns[column].Names[0], name)
			}
			ends[i] = stated
		}
		if len(ends[i].hosts(p.fabric)) == 0 {
			return fmt.Errorf("the router %q at one end of the path has no hosts", p.fabric.Routers()[ends[i].router].Name)
		}
	}
	if text := rows.Field(pathLane); text != "" {
		lane, err := textio.Int("lane", text, 0, fabric.MaxLanes-1)
		if err != nil {
			return err
		}
		if steps[0].lane != keepLane && steps[0].lane != lane {
			return fmt.Errorf("the path starts on lane %d, and its lane column says %d", steps[0].lane, lane)
		}
		steps[0].lane = lane
	}
	traced, err := p.trace(known, steps, places)
	if from := ends[0].hosts(p.fabric); len(traced.hops) > 0 && len(from) == 1 && slices.Equal(from, ends[1].hosts(p.fabric)) {
		return errors.New("the path leads from a host round to itself, and no such packet enters the network; is it cut off?")
	}
	p.between[ends] = append(p.between[ends], int32(len(p.paths)))
	p.paths = append(p.paths, traced)
	return err
}

// trace turns steps into hops. A lane holds from the step that states it on.
func (p *Paths) trace(known *names, steps []step, places []place) (traced path, err error) {
	lane := max(steps[0].lane, 0)
	for i := 1; i < len(steps); i++ {
		if steps[i].lane != keepLane {
			lane = steps[i].lane
		}
		at, to := places[i-1], places[i]
		switch isHost := to.terminal != fabric.NoTerminal; {
		case isHost && i < len(steps)-1:
			return traced, fmt.Errorf("the host %q stands inside the path, and hosts do not forward", steps[i].name)
		case at.router == to.router && (isHost || at.terminal != fabric.NoTerminal):
			if err := p.checkHostStep(known, steps[i], at, to); err != nil {
				return traced, err
			}
			continue
		case isHost || at.terminal != fabric.NoTerminal:
			return traced, fmt.Errorf("the host at one end of the step from %q to %q is on another router", steps[i-1].name, steps[i].name)
		}
		port, err := known.portToward(at.router, steps[i])
		channel, _ := p.fabric.AtPort(at.router, port)
		if err != nil || channel == fabric.NoChannel {
			return traced, err
		}
		hop := route.Over(channel, fabric.Lane(lane))
		if slices.Contains(traced.hops, hop) {
			return traced, errors.New("the path takes the same lane of a channel twice")
		}
		traced.hops = append(traced.hops, hop)
		p.lanes = max(p.lanes, lane+1)
	}
	traced.arrives = true
	return traced, nil
}

// checkHostStep refuses a port that is not the one at which the host of a step is cabled.
func (p *Paths) checkHostStep(known *names, s step, at, to place) error {
	if s.port == "" {
		return nil
	}
	host := p.fabric.Terminals()[max(at.terminal, to.terminal)]
	port, err := known.port(host.Router, s.port)
	if err == nil && port != host.Port {
		return fmt.Errorf("the host %q is not at port %s of its router", host.Name, s.port)
	}
	return err
}

// scope names the pairs that have no path.
func (p *Paths) scope() route.Scope {
	dests := map[place][]place{}
	for ends := range p.between {
		dests[ends[0]] = append(dests[ends[0]], ends[1])
	}
	hosts := len(p.fabric.Hosts())
	silent := hosts * (hosts - 1)
	lastSource := slices.Repeat([]fabric.TerminalID{fabric.NoTerminal}, hosts)
	for src := range fabric.TerminalID(hosts) {
		from := placesOf(p.fabric, src)
		for _, to := range slices.Concat(dests[from[0]], dests[from[1]]) {
			for _, dst := range to.hosts(p.fabric) {
				if dst != src && lastSource[dst] != src {
					silent, lastSource[dst] = silent-1, src
				}
			}
		}
	}
	if silent == 0 {
		return route.Scope{Covers: fmt.Sprintf("the %d listed paths, which join every pair of hosts", len(p.paths))}
	}
	return route.Scope{Only: "the listed paths",
		Covers: fmt.Sprintf("only the %d listed paths; %d of the %d pairs of hosts have none, and must not send", len(p.paths), silent, hosts*(hosts-1))}
}

// Fabric implements route.Routing.
func (p *Paths) Fabric() *fabric.Fabric { return p.fabric }

// Lanes implements route.Routing.
func (p *Paths) Lanes() int { return p.lanes }

// Headers implements route.Routing.
func (p *Paths) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if int(max(src, dst)) >= len(p.fabric.Hosts()) {
		return buf
	}
	sources := placesOf(p.fabric, src)
	dests := placesOf(p.fabric, dst)
	for _, from := range sources[:2] {
		for _, to := range dests[:2] {
			for _, number := range p.between[[2]place{from, to}] {
				buf = append(buf, route.Header{Dest: dst, Tag: number})
			}
		}
	}
	return buf
}

// Next implements route.Routing.
func (p *Paths) Next(buf []route.Hop, _ fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	listed := p.paths[h.Tag]
	if done := slices.Index(listed.hops, from) + 1; done < len(listed.hops) {
		return append(buf, listed.hops[done])
	}
	if listed.arrives {
		return append(buf, route.AtTerminal(h.Dest))
	}
	return buf
}
