package encoding

import "slices"

// literal is a variable, counted from 1, or its negation.
type literal = int32

// Variable 1 is true in every formula.
const (
	always literal = 1
	never  literal = -always
)

// clauses collects a formula in conjunctive normal form.
type clauses struct {
	variables int32
	count     int
	literals  []literal // each clause ends with 0
}

func newClauses() clauses { return clauses{variables: 1, count: 1, literals: []literal{always, 0}} }

// variable makes a new one.
func (c *clauses) variable() literal {
	c.variables++
	return c.variables
}

// clause adds "one of these is true", without the constants. An empty clause is written as never.
func (c *clauses) clause(literals ...literal) {
	if slices.Contains(literals, always) {
		return
	}
	start := len(c.literals)
	for _, l := range literals {
		if l != never {
			c.literals = append(c.literals, l)
		}
	}
	if len(c.literals) == start {
		c.literals = append(c.literals, never)
	}
	c.literals = append(c.literals, 0)
	c.count++
}

// atLeast demands that so many of the literals are true. It counts the false
// ones, since guarantees ask for most to be true.
func (c *clauses) atLeast(least int, literals []literal) {
	needed, open := undecided(least, literals)
	spare := len(open) - needed
	switch {
	case needed <= 0:
		// The constants meet it.
	case spare < 0:
		c.clause()
	case needed == 1:
		c.clause(open...)
	default:
		tooManyFalse := c.countFalse(open, spare+1)[spare+1]
		c.clause(-tooManyFalse)
	}
}

// undecided takes the constants out of "at least so many of these".
func undecided(least int, literals []literal) (int, []literal) {
	var open []literal
	for _, l := range literals {
		if l == always {
			least--
		} else if l != never {
			open = append(open, l)
		}
	}
	return least, open
}

// countFalse is a totalizer: for k up to limit, element k of the result is
// forced true when at least k of the literals are false.
func (c *clauses) countFalse(literals []literal, limit int) []literal {
	if len(literals) == 1 {
		return []literal{always, -literals[0]}
	}
	half := len(literals) / 2
	left := c.countFalse(literals[:half], limit)
	right := c.countFalse(literals[half:], limit)
	sum := []literal{always}
	for range min(limit, len(literals)) {
		sum = append(sum, c.variable())
	}
	for i, a := range left {
		for j, b := range right[:min(len(right), len(sum)-i)] {
			c.clause(-a, -b, sum[i+j])
		}
	}
	return sum
}
