package route

import (
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Spread is d on so many lanes, which are at least as many as it has. Each lane of d, a phase, becomes a run of
// neighbouring lanes. The runs are as even as can be, with the longer ones first.
//
// Wherever d offers a hop over a channel, the result offers every lane of that run, in the order of d's hops.
// Hops to terminals stay as they are. Multicast packets and the detours that OFC opens have no choice,
// and keep to the first lane of each run. The result is d itself if there are no further lanes.
func Spread(d *Design, lanes int) (*Design, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	switch {
	case lanes < 1 || lanes > fabric.MaxLanes:
		return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, lanes)
	case lanes < d.Lanes():
		return nil, fmt.Errorf("the routing needs %d lanes, and has only %d", d.Lanes(), lanes)
	case lanes == d.Lanes():
		return d, nil
	}

	narrow := Unspread(DesignOf(d))
	s := newSpread(narrow, lanes)
	wide := narrow.WithRouting(s)
	if wide.Opened != nil {
		wide.Opened = s.opened
	}
	if wide.Messages != nil && wide.Messages.WithClasses != nil {
		// Other classes would have other phases, and so no runs that match these.
		messages := *wide.Messages
		messages.WithClasses = nil
		wide.Messages = &messages
	}
	return wide, nil
}

// Unspread undoes Spread: it is d on one lane for each phase. Any other design is returned as it is.
func Unspread(d *Design) *Design {
	s, isSpread := innermost(d).(*spread)
	if !isSpread {
		return d
	}
	narrow := d.WithRouting(s.narrow.Routing)
	if s.narrow.Opened != nil {
		narrow.Opened = s.narrow.Opened
	}
	return narrow
}

// Phases gives, for each lane of a design that Spread has made, the lane of Unspread that it stands for.
// It is nil for any other design.
func Phases(d *Design) []fabric.Lane {
	s, isSpread := innermost(d).(*spread)
	if !isSpread {
		return nil
	}
	return slices.Clone(s.phaseOf)
}

// spread is a routing whose lanes have become runs.
type spread struct {
	narrow  *Design
	first   []fabric.Lane // of each run, and then the number of lanes
	phaseOf []fabric.Lane // by lane
}

func newSpread(narrow *Design, lanes int) *spread {
	s := &spread{narrow: narrow, first: []fabric.Lane{0}}
	phases := narrow.Lanes()
	for phase := range phases {
		length := lanes / phases
		if phase < lanes%phases {
			length++
		}
		s.phaseOf = append(s.phaseOf, slices.Repeat([]fabric.Lane{fabric.Lane(phase)}, length)...)
		s.first = append(s.first, fabric.Lane(len(s.phaseOf)))
	}
	return s
}

func (s *spread) Fabric() *fabric.Fabric { return s.narrow.Fabric() }

func (s *spread) Lanes() int { return len(s.phaseOf) }

func (s *spread) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	return s.narrow.Headers(buf, src, dst)
}

func (s *spread) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	start := len(buf)
	buf = s.narrow.Next(buf, at, s.narrowed(from), h)
	end := len(buf)

	// The wide hops are put behind the narrow ones, and then take their place.
	isMulticast := h.Dest == fabric.NoTerminal
	for _, hop := range buf[start:end] {
		first, length := s.run(hop)
		if isMulticast {
			length = 1
		}
		for i := range length {
			hop.Lane = first + i
			buf = append(buf, hop)
		}
	}
	return append(buf[:start], buf[end:]...)
}

// opened is [Traits.Opened].
func (s *spread) opened(buf [][2]Hop, at fabric.RouterID, from Hop, h Header) [][2]Hop {
	start := len(buf)
	buf = s.narrow.Opened(buf, at, s.narrowed(from), h)
	for i := start; i < len(buf); i++ {
		buf[i][0].Lane, _ = s.run(buf[i][0])
		buf[i][1].Lane, _ = s.run(buf[i][1])
	}
	return buf
}

// phases is how many lanes the narrow design has.
func (s *spread) phases() int { return len(s.first) - 1 }

// run gives the lanes that stand for a hop of the narrow design.
// A lane that the narrow design does not have stays as far past the last one, so that the fault still shows.
func (s *spread) run(hop Hop) (first, length fabric.Lane) {
	if hop.Channel == fabric.NoChannel {
		return hop.Lane, 1
	}
	if beyond := int(hop.Lane) - s.phases(); beyond >= 0 {
		return fabric.Lane(min(s.Lanes()+beyond, math.MaxUint8)), 1
	}
	return s.first[hop.Lane], s.first[hop.Lane+1] - s.first[hop.Lane]
}

// narrowed is the opposite of run. Only another routing, in a change of routes, puts a packet past the last lane.
func (s *spread) narrowed(from Hop) Hop {
	if from.Channel == fabric.NoChannel {
		return from
	}
	if beyond := int(from.Lane) - s.Lanes(); beyond >= 0 {
		return Over(from.Channel, fabric.Lane(s.phases()+beyond))
	}
	return Over(from.Channel, s.phaseOf[from.Lane])
}
