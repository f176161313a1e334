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
	src := textio.Column{Names: pathColumns[pathSrc].Names}
	dst := textio.Column{Names: pathColumns[pathDst].Names}
	return textio.HasHeader(head, pathColumns[pathRouters], src, dst) || textio.OnlyHeader(head, pathColumns...)
}

// maxPathHops keeps the lookup of a packet's place on its path short.
const maxPathHops = 1024

// path is the channels of one listed path. If a cable is missing they stop there.
type path struct {
	hops    []route.Hop
	arrives bool
}

// listedPaths is the routing of a list of paths. A header's tag is the number of its path.
type listedPaths struct {
	fabric  *fabric.Fabric
	paths   []path
	between map[[2]place][]int32
	lanes   int
}

// ReadPaths reads a list of paths through a topology.
func ReadPaths(name string, r io.Reader, t *Topology) (*route.Design, error) {
	p := &listedPaths{fabric: t.Fabric, between: map[[2]place][]int32{}, lanes: 1}
	reader := &pathReader{Rows: textio.NewRows(name, r, pathColumns...), names: namesOf(t), list: p}
	reader.Known = reader.isName
	if err := eachRow(reader.Rows, reader.addRow); err != nil {
		return nil, err
	}
	return &route.Design{Routing: p, Traits: route.Traits{Scope: p.scope()}}, nil
}

type pathReader struct {
	*textio.Rows
	*names
	list *listedPaths
}

func (r *pathReader) addRow() error {
	steps, places, err := r.readSteps()
	if err != nil {
		return err
	}
	src, err := r.readEnd(pathSrc, "start", places[0], fabric.Terminal.Sends)
	if err != nil {
		return err
	}
	dst, err := r.readEnd(pathDst, "end", places[len(places)-1], fabric.Terminal.Receives)
	if err != nil {
		return err
	}
	lane, err := r.firstLane(steps[0])
	if err != nil {
		return err
	}

	// A path that leads back is refused in these words, whatever else is wrong with its later steps.
	traced, err := r.trace(steps, places, lane)
	senders := src.hosts(r.fabric)
	if len(traced.hops) > 0 && len(senders) == 1 && slices.Equal(senders, dst.hosts(r.fabric)) {
		return errors.New("the path leads from a host round to itself, and no such packet enters the network; is it cut off?")
	}
	if err != nil {
		return err
	}

	r.list.add(src, dst, traced)
	return nil
}

// readSteps gives the steps of the row's path, and the place that each names.
func (r *pathReader) readSteps() ([]step, []place, error) {
	steps, err := r.steps(r.Field(pathRouters))
	if err != nil {
		return nil, nil, err
	}
	if len(steps) == 0 || len(steps) > maxPathHops {
		return nil, nil, fmt.Errorf("a path names 1 to %d routers, not %d", maxPathHops, len(steps))
	}

	places := make([]place, len(steps))
	for i := range steps {
		places[i], err = r.findStep(steps, i)
		if err != nil {
			return nil, nil, err
		}
	}
	if steps[0].port != "" {
		return nil, nil, fmt.Errorf("no step leads to %q, the first name, so it takes no @port; "+
			"put the port behind the next name", steps[0].name)
	}
	return steps, places, nil
}

// findStep is the place of one step. At either end, a host stands for its port at the router next to it.
func (r *pathReader) findStep(steps []step, i int) (place, error) {
	name := steps[i].name
	if r.portsNamed(name) == nil || len(steps) == 1 {
		return r.find(name)
	}

	beside, has := i-1, fabric.Terminal.Receives
	if i == 0 {
		beside, has = 1, fabric.Terminal.Sends
	}
	at, err := r.find(steps[beside].name)
	if err != nil {
		return place{}, err
	}
	return r.findAt(name, at.router, has)
}

// readEnd gives the hosts at one end of a path: those of the column src or dst, which must agree
// with the path's own name for that end, or else those of that name.
func (r *pathReader) readEnd(column int, verb string, end place, has hasWay) (place, error) {
	f := r.fabric
	if name := r.Field(column); name != "" {
		stated, err := r.findAt(name, end.router, has)
		if err != nil {
			return place{}, err
		}
		if stated.router != end.router {
			return place{}, fmt.Errorf("the path does not %s at the router of %q; is it cut off?", verb, name)
		}
		if end.isHost() && !slices.Equal(stated.hosts(f), end.hosts(f)) {
			return place{}, fmt.Errorf("the path %ss at the host %q, and its %s is %q",
				verb, f.Terminals()[end.terminal].Name, pathColumns[column].Names[0], name)
		}
		end = stated
	}

	if len(end.hosts(f)) == 0 {
		return place{}, fmt.Errorf("the router %q at one end of the path has no hosts", f.Routers()[end.router].Name)
	}
	if !slices.ContainsFunc(end.hosts(f), func(t fabric.TerminalID) bool { return has(f.Terminals()[t]) }) {
		return place{}, fmt.Errorf("the path cannot %s at %q, whose link leads the other way",
			verb, f.Terminals()[end.hosts(f)[0]].Name)
	}
	return end, nil
}

// firstLane is that of the column lane or of the first step, or else 0.
func (r *pathReader) firstLane(first step) (int, error) {
	text := r.Field(pathLane)
	if text == "" {
		return max(first.lane, 0), nil
	}
	lane, err := textio.Int("lane", text, 0, fabric.MaxLanes-1)
	if err != nil {
		return 0, err
	}
	if first.lane != keepLane && first.lane != lane {
		return 0, fmt.Errorf("the path starts on lane %d, and its lane column says %d", first.lane, lane)
	}
	return lane, nil
}

// trace turns steps into hops. A lane holds from the step that states it on.
// With an error it gives the hops up to there.
func (r *pathReader) trace(steps []step, places []place, lane int) (path, error) {
	var traced path
	for i := 1; i < len(steps); i++ {
		if steps[i].lane != keepLane {
			lane = steps[i].lane
		}

		at, to := places[i-1], places[i]
		if to.isHost() && i < len(steps)-1 {
			return traced, fmt.Errorf("the host %q stands inside the path, and hosts do not forward", steps[i].name)
		}
		if at.isHost() || to.isHost() {
			if err := r.checkHostStep(steps[i-1], steps[i], at, to); err != nil {
				return traced, err
			}
			continue
		}

		port, err := r.portToward(at.router, steps[i])
		if err != nil {
			return traced, err
		}
		channel, _ := r.fabric.AtPort(at.router, port)
		if channel == fabric.NoChannel {
			return traced, nil
		}
		hop := route.Over(channel, fabric.Lane(lane))
		if slices.Contains(traced.hops, hop) {
			return traced, errors.New("the path takes the same lane of a channel twice")
		}
		traced.hops = append(traced.hops, hop)
	}
	traced.arrives = true
	return traced, nil
}

// checkHostStep refuses a step between a host and a router, or a port, to which it is not cabled.
func (r *pathReader) checkHostStep(previous, s step, at, to place) error {
	if at.router != to.router {
		return fmt.Errorf("the host at one end of the step from %q to %q is on another router", previous.name, s.name)
	}
	if s.port == "" {
		return nil
	}

	host := r.fabric.Terminals()[max(at.terminal, to.terminal)] // a router's is NoTerminal, which is negative
	port, err := r.port(host.Router, s.port)
	if err != nil {
		return err
	}
	if port != host.Port {
		return fmt.Errorf("the host %q is not at port %s of its router", host.Name, s.port)
	}
	return nil
}

func (p *listedPaths) add(src, dst place, traced path) {
	ends := [2]place{src, dst}
	p.between[ends] = append(p.between[ends], int32(len(p.paths)))
	p.paths = append(p.paths, traced)
	for _, hop := range traced.hops {
		p.lanes = max(p.lanes, int(hop.Lane)+1)
	}
}

// scope counts the pairs of hosts that have no path.
func (p *listedPaths) scope() route.Scope {
	pairs := p.neededPairs()
	silent := pairs - p.joinedPairs()
	if silent == 0 {
		return route.Scope{Covers: fmt.Sprintf("the %d listed paths, which join every pair of hosts", len(p.paths))}
	}
	return route.Scope{
		Only: "the listed paths",
		Covers: fmt.Sprintf("only the %d listed paths; %d of the %d pairs of hosts have none, and must not send",
			len(p.paths), silent, pairs),
	}
}

// isNeeded reports whether traffic from one host to another uses this pair of ports.
func (p *listedPaths) isNeeded(src, dst fabric.TerminalID) bool {
	host := p.fabric.Terminals()[src].Host
	return p.fabric.Joins(src, dst) && (host == "" || host != p.fabric.Terminals()[dst].Host)
}

func (p *listedPaths) neededPairs() int {
	hosts := len(p.fabric.Hosts())
	if p.fabric.HasPlainHosts() {
		return hosts * (hosts - 1)
	}
	needed := 0
	for src := range fabric.TerminalID(hosts) {
		for dst := range fabric.TerminalID(hosts) {
			if p.isNeeded(src, dst) {
				needed++
			}
		}
	}
	return needed
}

// joinedPairs counts the needed pairs that have a path.
func (p *listedPaths) joinedPairs() int {
	dests := map[place][]place{}
	for ends := range p.between {
		dests[ends[0]] = append(dests[ends[0]], ends[1])
	}

	hosts := len(p.fabric.Hosts())
	joined := 0
	lastSource := slices.Repeat([]fabric.TerminalID{fabric.NoTerminal}, hosts) // so that a pair counts once
	for src := range fabric.TerminalID(hosts) {
		from := placesOf(p.fabric, src)
		for _, to := range slices.Concat(dests[from[0]], dests[from[1]]) {
			for _, dst := range to.hosts(p.fabric) {
				if p.isNeeded(src, dst) && lastSource[dst] != src {
					joined++
					lastSource[dst] = src
				}
			}
		}
	}
	return joined
}

// Fabric implements route.Routing.
func (p *listedPaths) Fabric() *fabric.Fabric { return p.fabric }

// Lanes implements route.Routing.
func (p *listedPaths) Lanes() int { return p.lanes }

// Headers implements route.Routing.
func (p *listedPaths) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if int(max(src, dst)) >= len(p.fabric.Hosts()) {
		return buf
	}
	if !p.fabric.Hosts()[src].Sends() || !p.fabric.Hosts()[dst].Receives() {
		return buf
	}
	// A path starts and ends at a host or a router, and never everywhere.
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
func (p *listedPaths) Next(buf []route.Hop, _ fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	listed := p.paths[h.Tag]
	done := slices.Index(listed.hops, from) + 1 // 0 at the source
	if done < len(listed.hops) {
		return append(buf, listed.hops[done])
	}
	if listed.arrives {
		return append(buf, route.AtTerminal(h.Dest))
	}
	return buf
}
