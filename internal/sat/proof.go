package sat

// Proof is a solver's log of the clauses that it learnt and dropped, as in DRAT.
// The zero value is empty.
type Proof struct {
	// log holds each clause after its event, and ended by 0.
	log []int32
}

type event = int32

const (
	learnt event = iota + 1
	dropped
)

// maxProof keeps a log within 256 MiB.
const maxProof = 64 << 20

// Learn logs a clause that follows by unit propagation from those before it.
func (p *Proof) Learn(clause []int32) { p.log = append(append(append(p.log, learnt), clause...), 0) }

// Drop logs that a clause is no longer needed.
func (p *Proof) Drop(clause []int32) { p.log = append(append(append(p.log, dropped), clause...), 0) }

// Full reports whether the log has outgrown its limit.
func (p *Proof) Full() bool { return p != nil && len(p.log) > maxProof }

func (p *Proof) record(e event, clause []lit) {
	if p == nil {
		return
	}
	p.log = append(p.log, e)
	for _, l := range clause {
		p.log = append(p.log, l.external())
	}
	p.log = append(p.log, 0)
}
