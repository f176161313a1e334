package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/suggest"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// interpreter is a script within its worker.
type interpreter struct {
	name        string
	net         *network
	thread      *starlark.Thread
	watchdog    *watchdog
	limit       uint64 // the count of steps at which the current call ends
	route, tags starlark.Callable
	lanes       int
	hashed      bool

	circuits     map[string]*starlark.Builtin
	circuitFiles []string
	// guess has values for the free inputs of circuits, during a call of route.
	guess *guess
	// varies says that some answer depends on those, and chooses that some leaves a packet a choice.
	varies, chooses bool

	readsMessage bool
	scope        route.Scope
}

func newInterpreter(name string, f, whole *fabric.Fabric, print func(string)) *interpreter {
	s := &interpreter{name: name, net: newNetwork(f, whole), lanes: 1, circuits: map[string]*starlark.Builtin{}}
	s.thread = &starlark.Thread{
		Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
			return nil, errors.New("a script stands alone, and reads only circuits")
		},
		Print:      func(_ *starlark.Thread, text string) { print(text) },
		OnMaxSteps: func(*starlark.Thread) { s.watchdog.stop("it has passed its limit of steps; is there an endless loop?") },
	}
	s.watchdog = &watchdog{thread: s.thread}
	return s
}

var dialect = &syntax.FileOptions{
	Set:             true,
	While:           true,
	TopLevelControl: true,
	GlobalReassign:  true,
	Recursion:       true,
}

// load runs the statements that stand outside the functions.
func (s *interpreter) load(text []byte) error {
	s.watchdog.begin(1)
	defer s.watchdog.rest()
	defer s.enter(maxSetUp)()
	given := starlark.StringDict{
		"net":     s.net,
		"hop":     starlark.NewBuiltin("hop", newHop),
		"circuit": starlark.NewBuiltin("circuit", s.circuit),
		"range":   starlark.NewBuiltin("range", s.countedRange),
	}
	_, program, err := starlark.SourceProgramOptions(dialect, s.name, text, given.Has)
	if err != nil {
		return s.blame(err, nil, "")
	}
	globals, err := program.Init(s.thread, given)
	if err != nil {
		return s.blame(err, nil, "")
	}
	frozen := map[*starlark.Function]bool{}
	for _, value := range globals {
		freeze(value, frozen)
	}
	return s.takeSettings(globals)
}

// freeze is Value.Freeze, which would never end for a nested function that calls itself.
func freeze(value starlark.Value, frozen map[*starlark.Function]bool) {
	switch value := value.(type) {
	case nil:
	case starlark.Tuple:
		for _, item := range value {
			freeze(item, frozen)
		}
	case *starlark.Function:
		if frozen[value] {
			return
		}
		frozen[value] = true
		for i := range value.NumParams() {
			freeze(value.ParamDefault(i), frozen)
		}
		for i := range value.NumFreeVars() {
			_, captured := value.FreeVar(i)
			freeze(captured, frozen)
		}
	default:
		value.Freeze()
	}
}

func (s *interpreter) takeSettings(globals starlark.StringDict) (err error) {
	// Without either of these a routing that deadlocks may be proved.
	for _, name := range globals.Keys() {
		for setting, kind := range map[string]string{"tags": "function", "hashed": "bool"} {
			if !globals.Has(setting) && globals[name].Type() == kind && (suggest.IsSlip(name, setting) || name+"ed" == setting) {
				return fmt.Errorf("%s is not a setting, and %s would be; rename it either way", name, setting)
			}
		}
	}
	s.route, _ = globals["route"].(starlark.Callable)
	if s.route == nil {
		return fmt.Errorf("it defines no function route(at, dst, packet)")
	}
	s.tags, _ = globals["tags"].(starlark.Callable)
	if s.tags == nil && globals.Has("tags") {
		return fmt.Errorf("tags is a function of src and dst, not %s", brief(globals["tags"]))
	}
	if lanes, ok := globals["lanes"]; ok {
		s.lanes, err = starlark.AsInt32(lanes)
		if err != nil || s.lanes < 1 || s.lanes > fabric.MaxLanes {
			return fmt.Errorf("lanes is a number from 1 to %d, not %s", fabric.MaxLanes, brief(lanes))
		}
	}
	if hashed, ok := globals["hashed"]; ok {
		s.hashed = hashed == starlark.True
		if hashed.Type() != "bool" {
			return fmt.Errorf("hashed is True or False, not %s", brief(hashed))
		}
	}
	return nil
}

func (s *interpreter) Fabric() *fabric.Fabric { return s.net.fabric }

// enter gives the script's own code so many steps, until leave is called.
func (s *interpreter) enter(steps uint64) (leave func()) {
	s.limit = s.thread.Steps + steps
	s.thread.SetMaxExecutionSteps(s.limit)
	s.watchdog.calls.Add(1)
	return func() { s.watchdog.calls.Add(1) }
}

func (s *interpreter) call(function starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	defer s.enter(maxCallSteps)()
	return starlark.Call(s.thread, function, args, nil)
}

// firstLine is 0 for a function that the script has not defined.
func firstLine(function starlark.Callable) int32 {
	if own, ok := function.(*starlark.Function); ok {
		return own.Position().Line
	}
	return 0
}

func (s *interpreter) note(caveat route.Caveat) {
	caveat.OfRoutes = true
	if !slices.Contains(s.scope.Caveats, caveat) {
		s.scope.Caveats = append(s.scope.Caveats, caveat)
	}
}

func (s *interpreter) assume(clause string) { s.note(route.Caveat{Assumed: clause}) }

// lineError is a fault in a value that the script made on that line.
type lineError struct {
	line int32
	error
}

// blame gives err the script's line, or else the first of the function that was called.
func (s *interpreter) blame(err error, called starlark.Callable, question string) error {
	line := firstLine(called)
	cause := err.Error()
	switch err := err.(type) {
	case lineError:
		line = err.line
	case syntax.Error:
		line, cause = err.Pos.Line, err.Msg
	case resolve.ErrorList:
		line, cause = err[0].Pos.Line, err[0].Msg
	case *starlark.EvalError:
		for _, frame := range slices.Backward(err.CallStack) {
			if frame.Pos.Filename() == s.name && frame.Pos.Line > 0 {
				line = frame.Pos.Line
				break
			}
		}
	}
	return &fault{Line: int(line), Cause: fmt.Sprintf("%.400s%s", strings.TrimPrefix(cause, "Starlark computation cancelled: "), question)}
}

// countedRange is range, but makes each item of a long one a step. A built-in function could otherwise run through it for ever.
func (s *interpreter) countedRange(thread *starlark.Thread, _ *starlark.Builtin,
	args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	all, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
	if err == nil && uint(starlark.Len(all)) > maxCallSteps {
		return longRange{Iterable: all.(starlark.Iterable), script: s}, nil
	}
	return all, err
}

type longRange struct {
	starlark.Iterable
	script *interpreter
}

func (longRange) Type() string { return "long range" }

func (r longRange) Iterate() starlark.Iterator {
	return counted{Iterator: r.Iterable.Iterate(), interpreter: r.script}
}

type counted struct {
	starlark.Iterator
	*interpreter
}

// Next ends early only where the next step is refused.
func (c counted) Next(item *starlark.Value) bool {
	c.thread.Steps += 4
	return c.thread.Steps < c.limit && c.Iterator.Next(item)
}
