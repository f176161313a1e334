package sat

// Proof is a solver's log of the clauses that it learnt and dropped, as in DRAT.
// The zero value is empty. A log that outgrows its limit takes no more, so that
// the solver can still go on to find a model.
type Proof struct {
	// log holds each clause after its event, and ended by 0.
	log []int32
}

type event = int32

const (
	learnt event = iota + 1
	dropped
)

// These keep a log within 256 MiB, and its hints within 512 MiB.
const (
	maxLog   = 64 << 20
	maxHints = 128 << 20
)

// Learn logs a clause that follows by unit propagation from those before it.
func (p *Proof) Learn(clause []int32) { p.add(learnt, clause) }

// Drop logs that a clause is no longer needed.
func (p *Proof) Drop(clause []int32) { p.add(dropped, clause) }

func (p *Proof) full() bool { return len(p.log) > maxLog }

func (p *Proof) add(e event, clause []int32) {
	if !p.full() {
		p.log = append(p.log, e)
		p.log = append(p.log, clause...)
		p.log = append(p.log, 0)
	}
}

// record is add for the embedded solver, which may have no log.
func (p *Proof) record(e event, clause []lit) {
	if p != nil {
		p.add(e, externals(clause))
	}
}

func externals(clause []lit) []int32 {
	literals := make([]int32, len(clause))
	for i, l := range clause {
		literals[i] = l.external()
	}
	return literals
}
