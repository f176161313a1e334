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
	assigned []int32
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

func (p *proof) last() int { return len(p.ends) - 1 }

func (p *proof) clause(k int) []int32 { return p.literals[p.ends[k-1]:p.ends[k]] }

func (p *proof) complete() bool { return len(p.clause(p.last())) == 0 }

// step adds the clause of the line "NUMBER LITERALS… 0 HINTS… 0", if it follows.
func (p *proof) step(line string) error {
	var numbers []int32
	for word := range strings.FieldsSeq(line) {
		number, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			return fmt.Errorf("%.20q is not a number", word)
		}
		numbers = append(numbers, int32(number))
	}
	middle := slices.Index(numbers, 0)
	end := len(numbers) - 1
	if middle < 1 || middle == end || numbers[end] != 0 {
		return errors.New("a step is its number, a clause, 0, hints, and 0")
	}
	if int(numbers[0]) != p.last()+1 {
		return fmt.Errorf("step %d stands where step %d should", numbers[0], p.last()+1)
	}
	clause := numbers[1:middle]
	if err := p.follows(clause, numbers[middle+1:end]); err != nil {
		return fmt.Errorf("step %d: %w", numbers[0], err)
	}
	p.literals = append(p.literals, clause...)
	p.ends = append(p.ends, len(p.literals))
	return nil
}

// follows takes the clause as false. Each hint must then force one literal, and
// the last hint must be false.
func (p *proof) follows(clause, hints []int32) error {
	defer p.forget()
	for _, l := range clause {
		if variable(l) >= int64(len(p.truth)) || p.truth[variable(l)] != 0 {
			return fmt.Errorf("the variable of literal %d does not exist, or stands twice", l)
		}
		p.assume(-l)
	}
	for i, hint := range hints {
		if hint < 1 || int(hint) > p.last() {
			return fmt.Errorf("there is no clause %d", hint)
		}
		var open int32 // the one literal that is not false
		for _, l := range p.clause(int(hint)) {
			if p.truth[variable(l)] == -l || l == open {
				continue
			}
			if open != 0 || p.truth[variable(l)] == l {
				return fmt.Errorf("clause %d forces nothing", hint)
			}
			open = l
		}
		switch {
		case open != 0:
			p.assume(open)
		case i == len(hints)-1:
			return nil
		default:
			return fmt.Errorf("hints go on after clause %d, which is false", hint)
		}
	}
	return errors.New("the hints lead to no contradiction")
}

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
