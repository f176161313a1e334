package encoding

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/boomgate/boomgate/mesh"
)

// The name and version of the file format of refutations. A refutation names
// clauses by number, so any change to the clauses of a CNF needs a new version.
const (
	RefutationFormat  = "boomgate-refutation"
	RefutationVersion = 1
)

// maxClauses limits the clauses that order the channels. It leaves room for MaxGuaranteed.
const maxClauses = 7 << 20

// CNF is a question as clauses over variables that say "channel e ranks below
// channel f". The same question and options always give the same clauses in the
// same order, which is what lets a refutation name them by number.
type CNF struct {
	problem *problem
	clauses
	order map[comparison]literal
	// channels are those that the demands speak of, in order of appearance.
	channels []channel
	known    map[channel]bool
	// steps are the detours that may be legal; bans those that must not be.
	steps, bans []comparison
	stepped     map[comparison]bool
	// tying holds the channels of forbidden detours. Any other tie can be broken
	// at no loss, so elsewhere "f below e" is the negation of "e below f".
	tying map[channel]bool
}

// comparison is the statement "e ranks below f".
type comparison struct{ e, f channel }

// NewCNF encodes q for a SAT solver.
func NewCNF(ctx context.Context, q Question, o Options) (*CNF, error) {
	p, err := newProblem(q, o)
	if err != nil {
		return nil, err
	}
	c := &CNF{
		problem: p,
		clauses: newClauses(),
		order:   map[comparison]literal{},
		known:   map[channel]bool{},
		stepped: map[comparison]bool{},
		tying:   map[channel]bool{},
	}
	for _, d := range p.Demands {
		if d.Kind == Forbid {
			first, second, _ := p.hops(d.Detour.Src, d.Detour.Via, d.Detour.Dst)
			c.tying[first] = true
			c.tying[second] = true
		}
	}

	p.encode(c)
	size := int64(len(c.channels)) * int64(len(c.steps)+len(c.bans))
	if size > maxClauses {
		return nil, fmt.Errorf("%w: it has about %d clauses, and the limit is %d", ErrTooLarge, size, maxClauses)
	}
	return c, c.transitivity(ctx)
}

func (c *CNF) below(e, f channel) literal {
	if e == f {
		return never
	}
	if l, ok := c.problem.Within.settled(e, f); ok {
		return l
	}
	if e > f && !c.mayTie(e, f) {
		return -c.below(f, e)
	}

	key := comparison{e: e, f: f}
	l, ok := c.order[key]
	if !ok {
		l = c.variable()
		c.order[key] = l
	}
	return l
}

func (c *CNF) mayTie(e, f channel) bool { return c.tying[e] && c.tying[f] }

func (c *CNF) step(e, f channel) literal {
	key := comparison{e: e, f: f}
	if !c.stepped[key] {
		c.stepped[key] = true
		c.steps = append(c.steps, key)
		c.mention(e, f)
	}
	return c.below(e, f)
}

func (c *CNF) forbid(e, f channel) {
	c.bans = append(c.bans, comparison{e: e, f: f})
	c.mention(e, f)
}

func (c *CNF) mention(channels ...channel) {
	for _, e := range channels {
		if !c.known[e] {
			c.known[e] = true
			c.channels = append(c.channels, e)
		}
	}
}

// transitivity carries "e ranks below" along every legal detour, and back along
// every forbidden one. A cycle would put a channel below itself. Triples that
// hold no detour need no clause, which saves a factor of about N/3.
func (c *CNF) transitivity(ctx context.Context) error {
	// Numbering every comparison now leaves c unchanged from here on.
	c.eachComparison(func(_, _ channel, _ literal) {})
	for _, s := range c.steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		legal := c.below(s.e, s.f)
		if legal == never {
			continue
		}
		for _, e := range c.channels {
			lower := c.below(e, s.e)
			if lower != never && lower != -legal {
				c.clause(-legal, -lower, c.below(e, s.f))
			}
		}
	}
	for _, b := range c.bans {
		for _, e := range c.channels {
			c.clause(-c.below(e, b.f), c.below(e, b.e))
		}
	}
	return ctx.Err()
}

// Variables is the highest variable; they count from 1.
func (c *CNF) Variables() int { return int(c.variables) }

// Clauses is the number of clauses.
func (c *CNF) Clauses() int { return c.count }

// Literals holds the clauses as DIMACS does, each ended by 0. Do not change it.
func (c *CNF) Literals() []int32 { return c.literals }

// Decode reads a numbering from the values of the variables, values[0] aside.
// A channel's rank is the number of channels below it, which grows along every
// legal detour when the values satisfy the formula.
func (c *CNF) Decode(values []bool) (*mesh.Numbering, error) {
	if len(values) != c.Variables()+1 {
		return nil, fmt.Errorf("the model has %d variables, and the formula %d", len(values)-1, c.Variables())
	}
	ranks := map[channel]int32{}
	c.eachComparison(func(_, f channel, l literal) {
		if values[max(l, -l)] == (l > 0) {
			ranks[f]++
		}
	})
	return c.problem.numbering(func(e channel) int32 { return ranks[e] })
}

// eachComparison visits the literal of "e below f" for all channels in the formula.
func (c *CNF) eachComparison(visit func(e, f channel, l literal)) {
	for _, e := range c.channels {
		for _, f := range c.channels {
			visit(e, f, c.below(e, f))
		}
	}
}

// Guess lists literals that n makes true, for a solver to try first.
func (c *CNF) Guess(n *mesh.Numbering) []int32 {
	var guess []int32
	ranks := n.Ranks()
	c.eachComparison(func(e, f channel, l literal) {
		if l > always && n.Routers() == c.problem.routers {
			if ranks[e] >= ranks[f] {
				l = -l
			}
			guess = append(guess, l)
		}
	})
	return guess
}

// WriteDIMACS writes the formula, with a comment that names the variable of each detour.
func (c *CNF) WriteDIMACS(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, d := range c.problem.Demands {
		fmt.Fprintf(out, "c demand: %s\n", d.Explain())
	}
	n := channel(c.problem.routers)
	for _, s := range c.steps {
		fmt.Fprintf(out, "c detour %d-%d-%d is literal %d\n", s.e/n, s.e%n, s.f%n, c.below(s.e, s.f))
	}
	fmt.Fprintf(out, "p cnf %d %d\n", c.variables, c.count)
	for _, l := range c.literals {
		end := byte(' ')
		if l == 0 {
			end = '\n'
		}
		text := strconv.AppendInt(out.AvailableBuffer(), int64(l), 10)
		if _, err := out.Write(append(text, end)); err != nil {
			return err
		}
	}
	return out.Flush()
}
