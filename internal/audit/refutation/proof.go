package refutation

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// proof replays LRAT steps that need only unit propagation. Every clause in it
// follows from the formula, so an empty one refutes the formula.
type proof struct {
	// Clause k, counted from 1, is literals[ends[k-1]:ends[k]].
	literals []int32
	ends     []int
	// truth holds, for each variable, its literal that is taken as true, or 0.
	truth    []int32
	assigned []int32 // the literals in truth
}

func newProof(variables int, formula []int32) *proof {
	p := &proof{ends: []int{0}, truth: make([]int32, variables+1)}
	for _, l := range formula {
		if l == 0 {
			p.ends = append(p.ends, len(p.literals))
		} else {
			p.literals = append(p.literals, l)
		}
	}
	return p
}

// last is the number of the latest clause.
func (p *proof) last() int { return len(p.ends) - 1 }

func (p *proof) clause(k int) []int32 { return p.literals[p.ends[k-1]:p.ends[k]] }

// complete reports whether the latest clause is empty, which is the contradiction.
func (p *proof) complete() bool { return len(p.clause(p.last())) == 0 }

// A step is one line of LRAT: a new clause, and the numbers of the clauses from which it follows.
type step struct {
	number int32
	clause []int32
	hints  []int32
}

// parseStep reads the line "NUMBER LITERALS… 0 HINTS… 0".
func parseStep(line string) (step, error) {
	var numbers []int32
	for word := range strings.FieldsSeq(line) {
		number, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			return step{}, fmt.Errorf("%.20q is not a number", word)
		}
		numbers = append(numbers, int32(number))
	}

	middle := slices.Index(numbers, 0)
	end := len(numbers) - 1
	if middle < 1 || middle == end || numbers[end] != 0 {
		return step{}, errors.New("a step is its number, a clause, 0, hints, and 0")
	}
	return step{number: numbers[0], clause: numbers[1:middle], hints: numbers[middle+1 : end]}, nil
}

// add takes the clause of a line into the proof, if it follows from those before it.
func (p *proof) add(line string) error {
	s, err := parseStep(line)
	if err != nil {
		return err
	}
	if int(s.number) != p.last()+1 {
		return fmt.Errorf("step %d stands where step %d should", s.number, p.last()+1)
	}
	if err := p.follows(s); err != nil {
		return fmt.Errorf("step %d: %w", s.number, err)
	}

	p.literals = append(p.literals, s.clause...)
	p.ends = append(p.ends, len(p.literals))
	return nil
}

// follows takes the clause of s as false. Each hint must then force one literal,
// and the last hint must be false.
func (p *proof) follows(s step) error {
	defer p.forget()
	if err := p.assumeFalse(s.clause); err != nil {
		return err
	}

	for i, hint := range s.hints {
		forced, err := p.forcedBy(hint)
		switch {
		case err != nil:
			return err
		case forced != 0:
			p.assume(forced)
		case i == len(s.hints)-1:
			return nil
		default:
			return fmt.Errorf("hints go on after clause %d, which is false", hint)
		}
	}
	return errors.New("the hints lead to no contradiction")
}

func (p *proof) assumeFalse(clause []int32) error {
	for _, l := range clause {
		if variable(l) >= int64(len(p.truth)) || p.truth[variable(l)] != 0 {
			return fmt.Errorf("the variable of literal %d does not exist, or stands twice", l)
		}
		p.assume(-l)
	}
	return nil
}

// forcedBy returns the one literal of a clause that is not false, or 0 if all are.
// It is an error if the clause is true already, or has two such literals.
func (p *proof) forcedBy(hint int32) (int32, error) {
	if hint < 1 || int(hint) > p.last() {
		return 0, fmt.Errorf("there is no clause %d", hint)
	}

	var open int32
	for _, l := range p.clause(int(hint)) {
		truth := p.truth[variable(l)]
		if truth == -l || l == open {
			continue
		}
		if open != 0 || truth == l {
			return 0, fmt.Errorf("clause %d forces nothing", hint)
		}
		open = l
	}
	return open, nil
}

// variable has 64 bits, since the least int32 has no negation in 32.
func variable(l int32) int64 { return max(int64(l), -int64(l)) }

func (p *proof) assume(l int32) {
	p.truth[variable(l)] = l
	p.assigned = append(p.assigned, l)
}

func (p *proof) forget() {
	for _, l := range p.assigned {
		p.truth[variable(l)] = 0
	}
	p.assigned = p.assigned[:0]
}
