package script

import "go.starlark.net/starlark"

// countedRange is range, but the items of a long one count as steps.
// A built-in function could otherwise run through it for ever.
func (s *interpreter) countedRange(thread *starlark.Thread, _ *starlark.Builtin,
	args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	plainRange := starlark.Universe["range"].(*starlark.Builtin)
	all, err := plainRange.CallInternal(thread, args, kwargs)
	if err != nil {
		return nil, err
	}
	if uint(starlark.Len(all)) > maxCallSteps { // a length that overflows is negative
		return longRange{Iterable: all.(starlark.Iterable), script: s}, nil
	}
	return all, nil
}

// longRange is a range with more items than a call has steps.
type longRange struct {
	starlark.Iterable
	script *interpreter
}

func (longRange) Type() string { return "long range" }

func (r longRange) Iterate() starlark.Iterator {
	return countedIterator{Iterator: r.Iterable.Iterate(), script: r.script}
}

type countedIterator struct {
	starlark.Iterator
	script *interpreter
}

// stepsInItem is what an item of a long range costs: about as much as a turn of an empty loop.
const stepsInItem = 4

// Next ends early only where the script's next step is refused, so a short result is never used.
func (c countedIterator) Next(item *starlark.Value) bool {
	c.script.thread.Steps += stepsInItem
	if c.script.thread.Steps >= c.script.limit {
		return false
	}
	return c.Iterator.Next(item)
}
