// Package script runs a routing that is written in Starlark, and may call circuits. A script is
// asked about every packet that can occur before anything is judged, so nothing later can fail in it.
package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/suggest"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Limits on a script.
const (
	maxText      = 4 << 20
	maxSetUp     = 50_000_000 // steps outside any function
	maxCallSteps = 1_000_000
	maxTags      = 1 << 16
	maxGrowth    = 1 << 30 // bytes
)

// Script is a routing for one network that has yet to be spelt out. It is not for concurrent use.
type Script struct {
	name        string
	net         *network
	thread      *starlark.Thread
	limit       uint64 // the count of steps at which the current call ends
	route, tags starlark.Callable
	lanes       int
	hashed      bool
	circuits    map[string]*starlark.Builtin
	scope       route.Scope

	// Circuits lists the files that the script has read.
	Circuits []string
}

// Load runs the statements of a script that stand outside its functions. It routes f, which is what is left of whole.
func Load(ctx context.Context, name string, r io.Reader, f, whole *fabric.Fabric) (*Script, error) {
	text, err := textio.ReadAll(name, r, maxText)
	if err != nil {
		return nil, err
	}
	if at := bytes.IndexByte(text, 0); at >= 0 { // Starlark would take it for the end of the file
		return nil, textio.Errorf(name, 1+bytes.Count(text[:at], []byte("\n")), "the line holds a NUL byte")
	}
	s := &Script{name: name, net: newNetwork(f, whole), lanes: 1, circuits: map[string]*starlark.Builtin{}}
	s.thread = &starlark.Thread{
		Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
			return nil, errors.New("a script stands alone, and reads only circuits")
		},
		OnMaxSteps: func(thread *starlark.Thread) {
			thread.Cancel("it has passed its limit of steps; is there an endless loop?")
		},
	}
	defer s.watch(ctx)()
	s.allow(maxSetUp)
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true},
		s.thread, name, text, starlark.StringDict{
			"net": s.net, "hop": starlark.NewBuiltin("hop", newHop), "circuit": starlark.NewBuiltin("circuit", s.circuit), "range": starlark.NewBuiltin("range", s.countedRange),
		})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, s.blame(err, nil, "")
	}
	return s, s.takeSettings(globals)
}

func (s *Script) takeSettings(globals starlark.StringDict) (err error) {
	// Without either of these a routing that deadlocks may be proved.
	for _, name := range globals.Keys() {
		for setting, kind := range map[string]string{"tags": "function", "hashed": "bool"} {
			if !globals.Has(setting) && globals[name].Type() == kind && (suggest.IsSlip(name, setting) || name+"ed" == setting) {
				return textio.Errorf(s.name, 0, "%s is not a setting, and %s would be; rename it either way", name, setting)
			}
		}
	}
	if s.route, _ = globals["route"].(starlark.Callable); s.route == nil {
		return textio.Errorf(s.name, 0, "it defines no function route(at, dst, packet)")
	}
	if s.tags, _ = globals["tags"].(starlark.Callable); s.tags == nil && globals.Has("tags") {
		return textio.Errorf(s.name, 0, "tags is a function of src and dst, not %s", brief(globals["tags"]))
	}
	if lanes, ok := globals["lanes"]; ok {
		if s.lanes, err = starlark.AsInt32(lanes); err != nil || s.lanes < 1 || s.lanes > fabric.MaxLanes {
			return textio.Errorf(s.name, 0, "lanes is a number from 1 to %d, not %s", fabric.MaxLanes, brief(lanes))
		}
	}
	if hashed, ok := globals["hashed"]; ok {
		if s.hashed = hashed == starlark.True; hashed.Type() != "bool" {
			return textio.Errorf(s.name, 0, "hashed is True or False, not %s", brief(hashed))
		}
	}
	return nil
}

func (s *Script) Fabric() *fabric.Fabric { return s.net.fabric }
func (s *Script) Lanes() int             { return s.lanes }

func (s *Script) allow(steps uint64) {
	s.limit = s.thread.Steps + steps
	s.thread.SetMaxExecutionSteps(s.limit)
}

func (s *Script) call(function starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	s.allow(maxCallSteps)
	return starlark.Call(s.thread, function, args, nil)
}

func (s *Script) assume(clause string) {
	s.scope = s.scope.With(route.Scope{Caveats: []route.Caveat{{Assumed: clause, OfRoutes: true}}})
}

// watch ends the script with ctx, or once it has taken too much memory, which a few steps can do.
func (s *Script) watch(ctx context.Context) (stop func()) {
	heap := func() int64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	start, done := heap(), make(chan struct{})
	go func() {
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if ctx.Err() != nil || heap()-start > maxGrowth {
				s.thread.Cancel(fmt.Sprintf("it has taken more than the limit of %d MiB", maxGrowth>>20))
			}
		}
	}()
	return func() { close(done) }
}

// lineError is a fault in a value that the script made on that line.
type lineError struct {
	line int32
	error
}

// blame gives err the script's line, or else the first of the function that was called.
func (s *Script) blame(err error, called starlark.Callable, question string) error {
	line, cause := int32(0), err.Error()
	if function, ok := called.(*starlark.Function); ok {
		line = function.Position().Line
	}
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
	return textio.Errorf(s.name, int(line), "%.400s%s", strings.TrimPrefix(cause, "Starlark computation cancelled: "), question)
}

// countedRange is range, but makes each item of a long one a step. A built-in function could otherwise run through it for ever.
func (s *Script) countedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	all, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
	if err == nil && uint(starlark.Len(all)) > maxCallSteps {
		return longRange{all.(starlark.Iterable), s}, nil
	}
	return all, err
}

type longRange struct {
	starlark.Iterable
	script *Script
}

func (longRange) Type() string { return "long range" }

func (r longRange) Iterate() starlark.Iterator { return counted{r.Iterable.Iterate(), r.script} }

type counted struct {
	starlark.Iterator
	*Script
}

// Next ends early only where the next step is refused.
func (c counted) Next(item *starlark.Value) bool {
	c.thread.Steps += 4
	return c.thread.Steps < c.limit && c.Iterator.Next(item)
}
