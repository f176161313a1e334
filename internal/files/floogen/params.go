package floogen

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file puts in the parameters that a configuration declares under params, and refers to as ${...}.

// params are the declarations, and the values of those that have been asked for.
type params struct {
	declared map[string]*yaml.Node
	resolved map[string]string
	pending  []string // those that are being resolved, each for the one before it
}

const (
	// maxText bounds a text with references, before and after they are put in.
	maxText = 1 << 10
	// maxPending bounds a chain of parameters that refer to each other.
	maxPending = 64
)

var reference = textio.LazyRegexp(`\$\{[^{}]*\}`)

func (d *document) declareParams(block value) {
	if block.isSet() {
		d.params = params{declared: block.anyMapping().entries, resolved: map[string]string{}}
	}
}

// substituted is v with the value of each reference in its place.
func (v value) substituted() value {
	if !v.is(yaml.ScalarNode) || !strings.Contains(v.node.Value, "${") {
		return v
	}
	if len(v.node.Value) > maxText {
		v.failf("%s has parameters, and more than the limit of %d characters", v.key, maxText)
		return v
	}

	text := reference().ReplaceAllStringFunc(v.node.Value, func(ref string) string {
		result, err := v.doc.evaluate(ref[len("${") : len(ref)-len("}")])
		if err != nil {
			v.failf("%.60s: %w", ref, err)
		}
		return result
	})
	if len(text) > maxText {
		v.failf("%s grows past the limit of %d characters", v.key, maxText)
	}
	v.node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	return v
}

// param is the value of a parameter, as text.
func (d *document) param(name string) (string, error) {
	p := &d.params
	if text, isResolved := p.resolved[name]; isResolved {
		return text, nil
	}
	switch {
	case p.declared[name] == nil:
		hint := suggest.Hint(name, slices.Sorted(maps.Keys(p.declared)))
		return "", fmt.Errorf("params has no %.40q%s", name, hint)
	case slices.Contains(p.pending, name):
		return "", fmt.Errorf("the parameter %s depends on itself", name)
	case len(p.pending) == maxPending:
		return "", fmt.Errorf("parameters refer to each other more than %d deep", maxPending)
	}

	p.pending = append(p.pending, name)
	v := d.valueOf(name, p.declared[name])
	p.pending = p.pending[:len(p.pending)-1]

	text := v.text()
	// Python writes a number in decimal, however it was given.
	if number, err := parseNumber(text); err == nil && v.node.ShortTag() == "!!int" {
		text = number.String()
	}
	p.resolved[name] = text
	return text, nil
}

var (
	token      = textio.LazyRegexp(`[\w.]+|\*\*|//|<<|>>|[<>=!]=|\S`)
	identifier = textio.LazyRegexp(`^[A-Za-z_]\w*$`)
)

// evaluate takes the name of any parameter, or Python's arithmetic on whole numbers.
func (d *document) evaluate(text string) (string, error) {
	tokens := token().FindAllString(text, -1)
	if len(tokens) == 1 && identifier().MatchString(tokens[0]) {
		return d.param(tokens[0])
	}

	e := &expression{doc: d, tokens: tokens}
	number, err := e.above(0)
	if err != nil {
		return "", err
	}
	if len(e.tokens) > 0 {
		return "", notRead(e.tokens[0])
	}
	return number.String(), nil
}

func notRead(token string) error {
	if token == "" {
		return errors.New("the expression ends too early")
	}
	return fmt.Errorf("%.20q is not read here; use whole numbers, brackets and + - * // %% ** << >> & | ^ ~",
		token)
}

// expression is the tokens that have yet to be evaluated.
type expression struct {
	doc    *document
	tokens []string
}

// binding is how tightly each operator binds in Python. A sign binds between a product and a power.
var binding = map[string]int{"|": 1, "^": 2, "&": 3, "<<": 4, ">>": 4, "+": 5, "-": 5, "*": 6, "//": 6, "%": 6, "**": 8}

const signBinding = 7

// take is "" at the end.
func (e *expression) take() string {
	if len(e.tokens) == 0 {
		return ""
	}
	first := e.tokens[0]
	e.tokens = e.tokens[1:]
	return first
}

// above evaluates up to the first operator that binds no more tightly than floor.
func (e *expression) above(floor int) (*big.Int, error) {
	left, err := e.operand()
	for err == nil && len(e.tokens) > 0 && binding[e.tokens[0]] > floor {
		operator := e.take()
		// Capping the floor makes powers group from the right.
		right, fault := e.above(min(binding[operator], signBinding))
		if fault != nil {
			return nil, fault
		}
		left, err = apply(operator, left, right)
	}
	return left, err
}

func (e *expression) operand() (*big.Int, error) {
	first := e.take()
	switch {
	case first == "(":
		return e.bracketed()
	case first == "+" || first == "-" || first == "~":
		return e.signed(first)
	case identifier().MatchString(first):
		text, err := e.doc.param(first)
		if err != nil {
			return nil, err
		}
		return parseNumber(text)
	case first != "" && '0' <= first[0] && first[0] <= '9':
		return parseNumber(first)
	}
	return nil, notRead(first)
}

func (e *expression) bracketed() (*big.Int, error) {
	inner, err := e.above(0)
	if err != nil {
		return nil, err
	}
	if closing := e.take(); closing != ")" {
		return nil, notRead(closing)
	}
	return inner, nil
}

func (e *expression) signed(sign string) (*big.Int, error) {
	number, err := e.above(signBinding)
	switch {
	case err != nil:
		return nil, err
	case sign == "~":
		return number.Not(number), nil
	}
	return apply(sign, new(big.Int), number)
}

func apply(operator string, a, b *big.Int) (*big.Int, error) {
	takesCount := operator == "<<" || operator == ">>" || operator == "**"
	if takesCount && (b.Sign() < 0 || b.Cmp(big.NewInt(maxBits)) > 0) {
		return nil, fmt.Errorf("the right side of %s must be from 0 to %d", operator, maxBits)
	}
	// With a positive divisor, package big rounds as Python does.
	if (operator == "//" || operator == "%") && b.Sign() <= 0 {
		return nil, fmt.Errorf("the right side of %s must be positive", operator)
	}

	result := new(big.Int)
	switch operator {
	case "|":
		result.Or(a, b)
	case "^":
		result.Xor(a, b)
	case "&":
		result.And(a, b)
	case "<<":
		result.Lsh(a, uint(b.Uint64()))
	case ">>":
		result.Rsh(a, uint(b.Uint64()))
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	case "//":
		result.Div(a, b)
	case "%":
		result.Mod(a, b)
	case "**":
		result.Exp(a, b, nil)
	}
	if result.BitLen() > maxBits {
		return nil, errTooLarge
	}
	return result, nil
}
