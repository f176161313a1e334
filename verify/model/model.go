// Package model explores every state of the OFC credit protocols on a small
// mesh, flit by flit and with every order of events. It looks for deadlock,
// overflow and lost credits, and backs the argument by which package verify
// accepts an OFC plan at any size.
//
// Under OFC a buffer's credits are of two kinds. CRL are ordinary credits, and
// CRI are those reserved for the packets of one illegal detour.
//
// Start at [Explore]. system.go lays out a state, steps.go and lease.go say what
// can happen in one, and faults.go judges it.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// Variant is a way to get the protocol wrong, to show that the search finds faults.
type Variant string

const (
	// Correct is the protocol as specified.
	Correct Variant = "correct"
	// NoReservation starts illegal detours without CRI, on ordinary credits.
	NoReservation Variant = "no-reservation"
	// EarlyReturn sends the CRI back as the packet passes, with no CRL spent.
	EarlyReturn Variant = "early-return"
	// NoReturn has the intermediate router keep the CRI that it should pass on.
	// Under leases, it loses the credits that a source gives back.
	NoReturn Variant = "no-return"
	// PastCap, under leases, lends whatever credits there are.
	PastCap Variant = "past-cap"
)

// Fault is what a search can find.
type Fault string

// The faults.
const (
	Deadlock    Fault = "deadlock"
	Overflow    Fault = "overflow"
	LostCredits Fault = "lost-credits"
	// Starvation: an ordinary packet cannot move until some source chooses to spend a loan or give it back.
	Starvation Fault = "starvation"
)

// Limits on what is explored.
const (
	MaxRouters       = 4
	MaxBuffer        = 16 // flits
	DefaultMaxStates = 1 << 23

	// mostStates keeps the number of a state within 32 bits.
	mostStates = 1 << 30
)

// Options says which protocol to explore.
type Options struct {
	Dynamic bool    // dOFC, and not sOFC; a plan with leases has its own protocol
	Variant Variant // Correct if empty
	// Parts explores, each alone, every two triangles that share a channel and
	// every ring of four. A whole mesh of four routers has too many states.
	Parts     bool
	MaxStates int // in one part; DefaultMaxStates if 0
}

// Result is what a search found.
type Result struct {
	// Fault is empty if none was found.
	Fault  Fault  `json:"fault,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Trace is a shortest run from the empty network to the fault.
	Trace []string `json:"trace,omitempty"`
	// Complete reports that every state was seen.
	Complete bool `json:"complete"`
	States   int  `json:"states"`
	Parts    int  `json:"parts"`
}

// Explore searches the states of a table with its OFC plan. Groups of channels
// that no detour joins cannot affect each other, and are explored apart: three
// routers are two such triangles.
func Explore(ctx context.Context, t *route.Table, opt Options) (*Result, error) {
	if opt.Variant == "" {
		opt.Variant = Correct
	}
	if opt.MaxStates == 0 {
		opt.MaxStates = DefaultMaxStates
	}
	if err := checkOptions(t, opt); err != nil {
		return nil, err
	}
	if err := checkBuffers(t); err != nil {
		return nil, err
	}
	result := &Result{Complete: true}
	for _, detours := range parts(t, opt.Parts) {
		result.Parts++
		err := search(ctx, newSystem(t, detours, opt), opt.MaxStates, result)
		if err != nil || !result.Complete {
			return result, err
		}
	}
	return result, nil
}

func checkOptions(t *route.Table, opt Options) error {
	plan := t.Plan()
	switch {
	case plan == nil:
		return errors.New("the table has no OFC plan")
	case t.Routers() < 3 || t.Routers() > MaxRouters:
		return fmt.Errorf("the model checker takes 3 or %d routers, not %d", MaxRouters, t.Routers())
	case !slices.Contains([]Variant{Correct, NoReservation, EarlyReturn, NoReturn, PastCap}, opt.Variant):
		return fmt.Errorf("there is no variant %q", opt.Variant)
	case opt.Variant == PastCap && !plan.Leased():
		return fmt.Errorf("the variant %s is one of leased OFC", PastCap)
	case opt.Dynamic && plan.Leased():
		return errors.New("the table's plan leases its credits, so it is not one for dynamic OFC")
	case opt.MaxStates < 1 || opt.MaxStates > mostStates:
		return fmt.Errorf("the limit on states is 1 to %d, not %d", mostStates, opt.MaxStates)
	}
	return nil
}

func checkBuffers(t *route.Table) error {
	plan := t.Plan()
	for from := range t.Routers() {
		for to := range t.Routers() {
			if !t.Linked(from, to) {
				continue
			}
			size := plan.BufferOf(from, to)
			neverLent := ordinaryCredits(plan, from, to) - plan.Lease.Cap
			if size > MaxBuffer || neverLent < plan.Packet {
				return fmt.Errorf("the buffer of channel %d→%d has %d flits; "+
					"it must cover its CRI and one packet, and have at most %d", from, to, size, MaxBuffer)
			}
		}
	}
	return nil
}
