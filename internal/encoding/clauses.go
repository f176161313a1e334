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

func (c *clauses) variable() literal {
	c.variables++
	return c.variables
}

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

// atLeast counts the false literals, since guarantees ask for most to be true.
func (c *clauses) atLeast(least int, literals []literal) {
	least, open := undecided(least, literals)
	switch spare := len(open) - least; {
	case least <= 0:
	case spare < 0:
		c.clause()
	case least == 1:
		c.clause(open...)
	default:
		c.clause(-c.countFalse(open, spare+1)[spare+1])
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
