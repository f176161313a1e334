package route

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/mesh"
)

// This file sees to it that an OFC plan speaks of its network. Whether the plan is safe is the verifier's question.

// planned is what a plan needs to know of the routing that it is for.
type planned struct {
	routers int
	linked  func(from, to int) bool
	isLegal func(mesh.Detour) (bool, error)
}

// FittedTo is p with sorted lists, once they are seen to speak of the channels and
// the illegal detours of a routing. Lists that were sorted are shared.
// An error from isLegal refuses a detour that the routing does not know.
func (p *Plan) FittedTo(
	routers int, linked func(from, to int) bool, isLegal func(mesh.Detour) (bool, error),
) (*Plan, error) {
	if p == nil {
		return nil, nil
	}
	own := *p
	if !slices.IsSortedFunc(own.Reservations, compareReservations) {
		own.Reservations = slices.SortedFunc(slices.Values(own.Reservations), compareReservations)
	}
	if !slices.IsSortedFunc(own.Buffers, compareBuffers) {
		own.Buffers = slices.SortedFunc(slices.Values(own.Buffers), compareBuffers)
	}
	if err := own.check(planned{routers: routers, linked: linked, isLegal: isLegal}); err != nil {
		return nil, fmt.Errorf("OFC plan: %w", err)
	}
	return &own, nil
}

// CheckLeases refuses a plan that names any router, or whose numbers are past the limits.
func (p *Plan) CheckLeases() error { return p.check(planned{routers: 0}) }

func (p *Plan) check(routing planned) error {
	if err := p.checkLease(); err != nil {
		return err
	}
	if err := p.checkSizes(); err != nil {
		return err
	}
	if err := p.checkBuffers(routing); err != nil {
		return err
	}
	return p.checkReservations(routing)
}

func (p *Plan) checkLease() error {
	if !p.Leased() {
		return nil
	}
	if len(p.Reservations) > 0 {
		return errors.New("credits are either leased or reserved, not both")
	}
	lease := p.Lease
	tooSmall := min(lease.Cap, lease.Window) < p.Packet || lease.Idle < 1
	tooLarge := max(lease.Cap, lease.Window, lease.Idle) > limits.Buffer
	if tooSmall || tooLarge {
		return fmt.Errorf("a lease's cap and window are at least a packet, its idle time at least 1, "+
			"and all at most %d; they are %d, %d and %d", limits.Buffer, lease.Cap, lease.Window, lease.Idle)
	}
	return nil
}

func (p *Plan) checkSizes() error {
	switch {
	case p.Packet < 1 || p.Packet > limits.Buffer:
		return fmt.Errorf("a packet has 1 to %d flits, not %d", limits.Buffer, p.Packet)
	case p.Buffer < 1 || p.Buffer > limits.Buffer:
		return fmt.Errorf("a buffer has 1 to %d flits, not %d", limits.Buffer, p.Buffer)
	case p.FlowControl != CutThrough && p.FlowControl != Wormhole:
		return fmt.Errorf("flow control is %q or %q, not %q", CutThrough, Wormhole, p.FlowControl)
	case len(p.Reservations) > limits.Reservations:
		return fmt.Errorf("%d reservations are more than the limit of %d", len(p.Reservations), limits.Reservations)
	}
	return nil
}

func (p *Plan) checkBuffers(routing planned) error {
	for i, b := range p.Buffers {
		if int(max(b.From, b.To)) >= routing.routers || !routing.linked(int(b.From), int(b.To)) {
			return fmt.Errorf("there is no channel %d→%d to have a buffer", b.From, b.To)
		}
		if i > 0 && compareBuffers(p.Buffers[i-1], b) == 0 {
			return fmt.Errorf("the buffer of channel %d→%d is stated twice", b.From, b.To)
		}
	}
	return nil
}

func (p *Plan) checkReservations(routing planned) error {
	for i, r := range p.Reservations {
		d := r.Detour()
		if err := d.Check(routing.routers); err != nil {
			return err
		}
		if !routing.linked(d.Src, d.Via) || !routing.linked(d.Via, d.Dst) {
			return errNoChannel(d)
		}
		legal, err := routing.isLegal(d)
		if err != nil {
			return err
		}
		if legal {
			return fmt.Errorf("detour %v is legal, so it takes no CRI", d)
		}
		if i > 0 && compareReservations(p.Reservations[i-1], r) == 0 {
			return fmt.Errorf("the CRI of detour %v is stated twice", d)
		}
	}
	return nil
}
