package encoding

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// SMT is a question in SMT-LIB 2, with one integer for each channel: r_a_b is
// the rank of a→b. Detours are counted in clauses, which keeps to standard
// difference logic, and which Z3 solves faster than its own (_ at-least k).
type SMT struct {
	problem *problem
	clauses
	atoms  map[comparison]literal
	names  map[literal]comparison
	ranked map[channel]bool
}

// NewSMT encodes q for an SMT solver.
func NewSMT(q Question, o Options) (*SMT, error) {
	p, err := newProblem(q, o)
	if err != nil {
		return nil, err
	}
	s := &SMT{
		problem: p,
		clauses: newClauses(),
		atoms:   map[comparison]literal{},
		names:   map[literal]comparison{},
		ranked:  map[channel]bool{},
	}
	p.encode(s)
	return s, nil
}

func (s *SMT) below(e, f channel) literal {
	atom := comparison{e: e, f: f}
	l, ok := s.atoms[atom]
	if !ok {
		l = s.variable()
		s.atoms[atom] = l
		s.names[l] = atom
		s.ranked[e] = true
		s.ranked[f] = true
	}
	return l
}

func (s *SMT) step(e, f channel) literal { return s.below(e, f) }

func (s *SMT) forbid(e, f channel) { s.clause(-s.below(e, f)) }

func (s *SMT) name(e channel) string {
	return fmt.Sprintf("r_%d_%d", int(e)/s.problem.routers, int(e)%s.problem.routers)
}

// Constants names the ranks that the script declares.
func (s *SMT) Constants() []string {
	var names []string
	for _, e := range slices.Sorted(maps.Keys(s.ranked)) {
		names = append(names, s.name(e))
	}
	return names
}

// WriteScript writes the declarations, the assertions and (check-sat).
func (s *SMT) WriteScript(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, d := range s.problem.Demands {
		fmt.Fprintf(out, "; demand: %s\n", d.Explain())
	}
	out.WriteString("(set-option :produce-models true)\n(set-logic QF_IDL)\n")
	for _, name := range s.Constants() {
		fmt.Fprintf(out, "(declare-const %s Int)\n", name)
	}
	for v := always + 1; v <= s.variables; v++ {
		if _, atom := s.names[v]; !atom {
			fmt.Fprintf(out, "(declare-const c%d Bool)\n", v)
		}
	}
	for rest := s.literals; len(rest) > 0; {
		end := slices.Index(rest, 0)
		form := "(assert (or%s))\n"
		if end == 1 {
			form = "(assert%s)\n"
		}
		if _, err := fmt.Fprintf(out, form, s.terms(rest[:end])); err != nil {
			return err
		}
		rest = rest[end+1:]
	}
	out.WriteString("(check-sat)\n")
	return out.Flush()
}

// terms spells the literals, each after a space.
func (s *SMT) terms(literals []literal) []byte {
	var text bytes.Buffer
	for _, l := range literals {
		v := max(l, -l)
		term := fmt.Sprintf("c%d", v)
		if atom, ok := s.names[v]; ok {
			term = fmt.Sprintf("(< %s %s)", s.name(atom.e), s.name(atom.f))
		} else if v == always {
			term = "true"
		}
		if l < 0 {
			term = "(not " + term + ")"
		}
		text.WriteString(" " + term)
	}
	return text.Bytes()
}

// Decode reads a numbering from the values of the Constants.
func (s *SMT) Decode(values map[string]int64) (*mesh.Numbering, error) {
	for _, name := range s.Constants() {
		if _, ok := values[name]; !ok {
			return nil, fmt.Errorf("the model has no value for %s", name)
		}
	}
	levels := slices.Compact(slices.Sorted(maps.Values(values)))
	return s.problem.numbering(func(e channel) int32 {
		rank, _ := slices.BinarySearch(levels, values[s.name(e)])
		return int32(rank)
	})
}
