package encoding

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// Options shape a formula. The zero value encodes the whole question.
type Options struct {
	// Demands, unless nil, are the only ones of Question.Demands to encode.
	Demands []Demand
	// NoLemma leaves out the facts that follow where a guarantee has no slack.
	NoLemma bool
	// Within, unless nil, admits only some numberings. Such a formula can find
	// a numbering, but its having no solution refutes nothing.
	Within *Neighbourhood
}

// ErrTooLarge is the cause of an error about a formula past the size limits.
var ErrTooLarge = errors.New("the formula is too large")

// MaxGuaranteed is the most working routers for which a guarantee is encoded.
const MaxGuaranteed = 24

// maxDetours limits the detours that the other demands speak of.
const maxDetours = 1 << 16

// channel is the channel a→b of a mesh of n routers, as a*n+b.
type channel int32

// logic is what an encoding must be able to say.
type logic interface {
	// below is true when e ranks strictly below f.
	below(e, f channel) literal
	// step is below, for the two channels of a detour.
	step(e, f channel) literal
	// forbid says that e does not rank below f.
	forbid(e, f channel)
	clause(literals ...literal)
	atLeast(least int, literals []literal)
}

// problem is a question as every encoding sees it.
type problem struct {
	Options
	routers int
	working []int
	links   []bool
	// symmetric says that renaming working routers turns answers into answers.
	symmetric bool
}

func newProblem(q Question, o Options) (*problem, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	if o.Demands == nil {
		o.Demands = q.Demands()
	}
	if err := checkDemands(q, o.Demands); err != nil {
		return nil, err
	}
	if err := o.Within.check(q); err != nil {
		return nil, err
	}

	namesRouters := slices.ContainsFunc(o.Demands, func(d Demand) bool { return !d.Guarantee() })
	onlyGuarantees := len(o.Demands) > 0 && !namesRouters
	return &problem{
		Options:   o,
		routers:   q.Routers,
		working:   q.Working(),
		links:     q.Links(),
		symmetric: onlyGuarantees && len(q.FailedCables) == 0 && o.Within == nil,
	}, nil
}

// checkDemands refuses demands that q does not make, or that are too large to encode.
func checkDemands(q Question, demands []Demand) error {
	asked := map[Demand]bool{}
	for _, d := range q.Demands() {
		asked[d] = true
	}

	working := int64(len(q.Working()))
	var detours int64
	for _, d := range demands {
		switch {
		case !asked[d]:
			return fmt.Errorf("%q is no demand of the question", d)
		case d.Kind == Bypass:
			detours += 2 * (working - 2)
		case !d.Guarantee():
			detours++
		case working > MaxGuaranteed:
			return fmt.Errorf("%w: a solver takes a guarantee for at most %d routers, not %d",
				ErrTooLarge, MaxGuaranteed, working)
		}
	}
	if detours > maxDetours {
		return fmt.Errorf("%w: it speaks of %d detours, and the limit is %d", ErrTooLarge, detours, maxDetours)
	}
	return nil
}

func (p *problem) channel(a, b int) channel { return channel(a*p.routers + b) }

// hops gives the channels of a detour, and whether both exist.
func (p *problem) hops(src, via, dst int) (first, second channel, exist bool) {
	first = p.channel(src, via)
	second = p.channel(via, dst)
	return first, second, p.links[first] && p.links[second]
}

// legal is the literal of "the detour src→via→dst is legal".
func (p *problem) legal(l logic, src, via, dst int) literal {
	if first, second, exist := p.hops(src, via, dst); exist {
		return l.step(first, second)
	}
	return never
}

// detours appends a literal for each detour from src to dst.
func (p *problem) detours(l logic, literals []literal, src, dst int) []literal {
	for _, via := range p.working {
		if src != dst && via != src && via != dst {
			literals = append(literals, p.legal(l, src, via, dst))
		}
	}
	return literals
}

// encode states the whole problem in l.
func (p *problem) encode(l logic) {
	for _, d := range p.Demands {
		p.demand(l, d)
		tight := d.Guarantee() && 3*d.Min == 2*(len(p.working)-2)
		if tight && !p.NoLemma {
			p.noSlack(l, d)
		}
	}
	if p.symmetric {
		p.breakSymmetry(l)
	}
}

func (p *problem) demand(l logic, d Demand) {
	switch d.Kind {
	case Allow:
		l.clause(p.legal(l, d.Detour.Src, d.Detour.Via, d.Detour.Dst))
	case Forbid:
		if first, second, exist := p.hops(d.Detour.Src, d.Detour.Via, d.Detour.Dst); exist {
			l.forbid(first, second)
		}
	case Bypass:
		l.clause(p.detours(l, nil, d.Cable.A, d.Cable.B)...)
		l.clause(p.detours(l, nil, d.Cable.B, d.Cable.A)...)
	case PerPair:
		p.eachPair(func(src, dst int) {
			least := d.Min
			if p.Within != nil {
				least = p.Within.Least(src, dst)
			}
			l.atLeast(least, p.detours(l, nil, src, dst))
		})
	case PerNode:
		for _, src := range p.working {
			var all []literal
			for _, dst := range p.working {
				all = p.detours(l, all, src, dst)
			}
			l.atLeast(d.Min*(len(p.working)-1), all)
		}
	}
}

func (p *problem) eachPair(visit func(src, dst int)) {
	for _, src := range p.working {
		for _, dst := range p.working {
			if src != dst {
				visit(src, dst)
			}
		}
	}
}

// noSlack adds what follows when the guarantee d equals the best possible
// average: every triangle has two legal detours, and no pair can take more
// than the share that every pair is promised.
func (p *problem) noSlack(l logic, d Demand) {
	p.eachPair(func(a, b int) {
		var illegal []literal
		for _, c := range p.working {
			if c != a && c != b {
				l.clause(p.legal(l, a, c, b), p.legal(l, c, b, a))
				illegal = append(illegal, -p.legal(l, a, c, b))
			}
		}
		if d.Kind == PerPair {
			l.atLeast(len(illegal)-d.Min, illegal)
		}
	})
}

// breakSymmetry names the routers so that the lowest channel leads from the
// first to the second, and the second's channels to the rest ascend. Nothing is
// forbidden here, so ties can be broken first at no loss.
func (p *problem) breakSymmetry(l logic) {
	hub := p.working[1]
	rest := p.working[2:]
	lowest := p.channel(p.working[0], hub)
	p.eachPair(func(a, b int) {
		if other := p.channel(a, b); other != lowest {
			l.clause(l.below(lowest, other))
		}
	})
	for i, a := range rest {
		for _, b := range rest[i+1:] {
			l.clause(l.below(p.channel(hub, a), p.channel(hub, b)))
		}
	}
}

// numbering gives rank to every channel that exists.
func (p *problem) numbering(rank func(channel) int32) (*mesh.Numbering, error) {
	ranks := make([]int32, len(p.links))
	for e, exists := range p.links {
		ranks[e] = mesh.Absent
		if exists {
			ranks[e] = rank(channel(e))
		}
	}
	return mesh.NewNumbering(p.routers, ranks)
}
