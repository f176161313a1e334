package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the fields of one row of next hops.

// match reads which packets the row is for, but for their destination.
func (r *nextHopReader) match() (match, error) {
	at, err := r.router()
	if err != nil {
		return match{}, err
	}
	lane, err := r.inLane()
	if err != nil {
		return match{}, err
	}
	inText := cmp.Or(r.Field(hopFrom), r.Field(hopInPort))
	in, err := r.input(at, inText)
	if err != nil {
		return match{}, err
	}

	if in != anyInput {
		byHost, byChannel := r.comesBy(at, in)
		switch {
		case !byHost && !byChannel:
			r.noteUnmet(r.position(), "%q has no input %.40q", r.routerName(), inText)
		case byHost && lane > 0:
			r.noteUnmet(r.position(), "hosts send on lane 0, and not on lane %d", lane)
		}
	}
	return match{router: at, in: in, lane: lane}, nil
}

func (r *nextHopReader) router() (fabric.RouterID, error) {
	name := r.routerName()
	at, err := r.find(name)
	if err != nil && !r.Has(hopRouter) {
		return 0, fmt.Errorf("the table has no column router, so the file must be named after its router: %w", err)
	}
	if err != nil {
		return 0, err
	}

	other := r.fileOf[at.router]
	if other != "" && other != r.file {
		return 0, fmt.Errorf("%s has routes of %q too; give one routing at a time", other, name)
	}
	r.fileOf[at.router] = r.file
	if at.isHost() {
		return 0, fmt.Errorf("%q is a host, not a router", name)
	}
	return at.router, nil
}

// destinations has one place, or one for each port by which a host receives.
func (r *nextHopReader) destinations() ([]place, error) {
	name := r.Field(hopDest)
	if ports := r.receiversNamed(name); ports != nil {
		return ports, nil
	}
	dest, err := r.findOrAny(name)
	if err != nil {
		return nil, err
	}
	isRouter := dest != everywhere && !dest.isHost()
	if isRouter && len(dest.hosts(r.fabric)) == 0 {
		// Left unused, such rows could hide the very traffic that deadlocks.
		return nil, fmt.Errorf("nothing is sent to %q, as the topology names hosts and gives it none; "+
			"give it terminals=1, or drop its rows", name)
	}
	return []place{dest}, nil
}

func (r *nextHopReader) inLane() (int8, error) {
	text := r.Field(hopInLane)
	if text == "" || isWildcard(text) {
		return anyLane, nil
	}
	lane, err := textio.Int("in_lane", text, 0, fabric.MaxLanes-1)
	if err != nil {
		return 0, err
	}
	if r.awaited[lane].line == 0 {
		r.awaited[lane] = r.position()
	}
	return int8(lane), nil
}

// input is the port that the column from or in_port names, or anyInput or anyHost.
func (r *nextHopReader) input(at fabric.RouterID, text string) (int32, error) {
	switch {
	case text == "" || isWildcard(text):
		return anyInput, nil
	case strings.EqualFold(text, "local") && r.matches(text) == nil:
		return anyHost, nil
	case r.Has(hopInPort):
		port, err := r.port(at, text)
		return int32(port), err
	}
	return r.inputFrom(at, text)
}

// inputFrom is the input by which packets come to router at from the router or host of that name.
func (r *nextHopReader) inputFrom(at fabric.RouterID, name string) (int32, error) {
	from, err := r.findAt(name, at, fabric.Terminal.Sends)
	switch {
	case err != nil:
		return 0, err
	case from == routerPlace(at):
		return anyHost, nil
	case from.router == at:
		return int32(r.fabric.Terminals()[from.terminal].Port), nil
	}

	port, err := r.portToward(from.router, step{name: r.routerName()})
	if err != nil {
		return 0, fmt.Errorf("several cables lead here from %q; use the column in_port", name)
	}
	channel, _ := r.fabric.AtPort(from.router, port)
	if channel != fabric.NoChannel && !from.isHost() {
		return int32(r.fabric.Channels()[channel].ToPort), nil
	}
	// No packet comes by a cable that is gone, so the row gets an input of its own that never matches.
	return int32(fabric.NoPort) + int32(r.Number()), nil
}

// comesBy tells what can send into an input of router at.
func (r *nextHopReader) comesBy(at fabric.RouterID, in int32) (host, channel bool) {
	if in == anyHost {
		return len(routerPlace(at).hosts(r.fabric)) > 0, false
	}
	if r.channelInputs == nil {
		r.channelInputs = map[routerInput]bool{}
		for _, c := range r.fabric.Channels() {
			r.channelInputs[routerInput{router: c.To, port: int32(c.ToPort)}] = true
		}
	}
	_, terminal := r.fabric.AtPort(at, fabric.Port(min(in, int32(fabric.NoPort))))
	return terminal != fabric.NoTerminal, r.channelInputs[routerInput{router: at, port: in}]
}

// outputs reads where the row sends its packets, each output once.
func (r *nextHopReader) outputs(at fabric.RouterID) ([]output, error) {
	rowLane, err := r.outLane()
	if err != nil {
		return nil, err
	}
	steps, err := r.steps(cmp.Or(r.Field(hopNext), r.Field(hopOutPort)))
	if err != nil {
		return nil, err
	}

	var outputs []output
	for _, s := range steps {
		if s.lane == keepLane {
			s.lane = rowLane
		}
		out, err := r.output(at, s)
		if err != nil {
			return nil, err
		}
		if s.lane != keepLane {
			r.entered[s.lane] = true
			r.table.lanes = max(r.table.lanes, s.lane+1)
		}
		if !slices.Contains(outputs, out) {
			outputs = append(outputs, out)
		}
	}
	return outputs, nil
}

// outLane is that of the outputs that name none of their own.
func (r *nextHopReader) outLane() (int, error) {
	text := r.Field(hopOutLane)
	if text == "" {
		return keepLane, nil
	}
	return textio.Int("out_lane", text, 0, fabric.MaxLanes-1)
}

func (r *nextHopReader) output(at fabric.RouterID, s step) (output, error) {
	out := output{lane: int8(s.lane), local: r.isLocal(at, s.name)}
	namesNeighbour := !out.local && !r.Has(hopOutPort)

	var err error
	switch {
	case namesNeighbour:
		out.port, err = r.portToward(at, s)
	case s.port != "":
		err = fmt.Errorf("only a neighbour's name takes @port, and %.40q is none", s.name)
	case !out.local:
		out.port, err = r.port(at, s.name)
	}
	return out, err
}

// isLocal reports whether an output delivers: it is the word local, or the router's own name.
func (r *nextHopReader) isLocal(at fabric.RouterID, name string) bool {
	found := r.matches(name)
	if found != nil && !r.Has(hopOutPort) {
		return found[0] == routerPlace(at)
	}
	return strings.EqualFold(name, "local")
}
