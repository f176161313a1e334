package trace

import (
	"slices"

	"github.com/boomgate/boomgate/internal/mpi"
)

// This file explains why a replay has come to a stop.

// explainStall says why nothing is under way though operations are left.
func (r *replay) explainStall() error {
	waitsFor := r.Blockers(func(on mpi.OpID, d mpi.Dependent) bool {
		return r.stages[on] == held || r.stages[on] == started && !d.OnStart()
	})

	// A receive that has started waits for a send that has not, and the other way round.
	partners := r.heldPartners()
	for id, o := range r.Ops() {
		if r.stages[id] != started {
			continue
		}
		for _, e := range envelopesOf(o) {
			if partner := partners[partnerKindOf(o)][e]; partner != mpi.None {
				waitsFor[id] = partner
			}
		}
	}

	firstStarted := mpi.OpID(slices.Index(r.stages, started))
	return r.NeverFinishes(firstStarted, waitsFor)
}

// heldPartners has an entry for each kind and envelope that would match a started operation.
// It is the first such operation that has not started, or mpi.None.
func (r *replay) heldPartners() map[mpi.Kind]map[envelope]mpi.OpID {
	partners := map[mpi.Kind]map[envelope]mpi.OpID{mpi.Send: {}, mpi.Recv: {}}
	for id, o := range r.Ops() {
		if r.stages[id] != started {
			continue
		}
		for _, e := range envelopesOf(o) {
			partners[partnerKindOf(o)][e] = mpi.None
		}
	}

	for id, o := range r.Ops() {
		if r.stages[id] != held || o.Kind == mpi.Calc {
			continue
		}
		for _, e := range envelopesOf(o) {
			partner, isWanted := partners[o.Kind][e]
			if isWanted && partner == mpi.None {
				partners[o.Kind][e] = id
			}
		}
	}
	return partners
}

func partnerKindOf(o mpi.Operation) mpi.Kind {
	if o.Kind == mpi.Send {
		return mpi.Recv
	}
	return mpi.Send
}

// envelopesOf lists those under which a send and a receive find each other.
func envelopesOf(o mpi.Operation) []envelope {
	if o.Kind == mpi.Recv {
		return []envelope{envelopeOf(&o)}
	}
	takers := envelopeOf(&o).takers()
	return takers[:]
}
