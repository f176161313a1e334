package script

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/boomgate/boomgate/internal/files/aiger"
	"github.com/boomgate/boomgate/internal/suggest"
)

// gatesInStep is about how many gates take the time of one step of a script.
const gatesInStep = 16

// circuit is the built-in function that makes a function of an AIGER file in the script's folder.
func (s *interpreter) circuit(_ *starlark.Thread, b *starlark.Builtin,
	args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &name); err != nil {
		return nil, err
	}
	if known := s.circuits[name]; known != nil {
		return known, nil
	}

	c, err := s.readCircuit(name)
	if err != nil {
		return nil, err
	}
	s.circuits[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin,
		args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		result, err := s.evaluate(c, args, kwargs)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return result, nil
	})
	return s.circuits[name], nil
}

func (s *interpreter) readCircuit(name string) (*aiger.Circuit, error) {
	folder := filepath.Dir(s.name)
	path := filepath.Join(folder, name)
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name) // a pipe could keep the script waiting
	}

	file, err := os.OpenInRoot(folder, name)
	if refusal, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w; a circuit lies in the script's folder", name, refusal.Err)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()

	c, err := aiger.Read(path, file)
	if err != nil {
		return nil, err
	}
	s.circuitFiles = append(s.circuitFiles, path)
	return c, nil
}

// evaluate calls a circuit, which needs a value for each of its inputs.
func (s *interpreter) evaluate(c *aiger.Circuit, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		return nil, fmt.Errorf("inputs are given by name: %s", strings.Join(inputNames(c), ", "))
	}

	wires := c.NewWires()
	given := make(map[string]*big.Int, len(kwargs))
	for _, pair := range kwargs {
		name := string(pair[0].(starlark.String))
		bus := c.Inputs[name]
		if bus == nil {
			names := inputNames(c)
			return nil, fmt.Errorf("there is no input %s, only %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
		}
		if given[name] != nil {
			return nil, fmt.Errorf("the input %s is given twice", name)
		}
		value, err := inputValue(name, pair[1], len(bus))
		if err != nil {
			return nil, err
		}
		given[name] = value
		wires.Set(bus, value)
	}
	if len(given) < len(c.Inputs) {
		missing := slices.DeleteFunc(inputNames(c), func(name string) bool { return given[name] != nil })
		return nil, fmt.Errorf("no value is given for the input %s", strings.Join(missing, ", "))
	}

	if result := s.guess.earlier(c, given); result != nil {
		return result, nil
	}
	result := &outputs{circuit: c, inputs: given, wires: wires, script: s, guess: s.guess}
	result.settle()
	s.guess.remember(result)
	return result, nil
}

func inputNames(c *aiger.Circuit) []string { return slices.Sorted(maps.Keys(c.Inputs)) }

// inputValue takes an integer or a bool for an input of so many bits.
func inputValue(name string, given starlark.Value, bits int) (*big.Int, error) {
	var value *big.Int
	switch v := given.(type) {
	case starlark.Int:
		value = v.BigInt()
	case starlark.Bool:
		value = new(big.Int)
		if v {
			value.SetInt64(1)
		}
	default:
		return nil, fmt.Errorf("the input %s takes an integer, not %s", name, brief(v))
	}
	if value.Sign() < 0 || value.BitLen() > bits {
		return nil, fmt.Errorf("%s does not fit the input %s, which is %d bits wide and has no sign",
			brief(given), name, bits)
	}
	return value, nil
}

// outputs are those of one call of a circuit.
type outputs struct {
	constant
	circuit *aiger.Circuit
	inputs  map[string]*big.Int
	wires   aiger.Wires
	script  *interpreter
	guess   *guess // of the decision that has made them, if one has
}

func (o *outputs) settle() {
	o.script.thread.Steps += uint64(o.circuit.Gates() / gatesInStep)
	o.circuit.Settle(o.wires)
}

func (o *outputs) String() string      { return "outputs " + strings.Join(o.AttrNames(), ", ") }
func (*outputs) Type() string          { return "circuit's result" }
func (o *outputs) AttrNames() []string { return slices.Sorted(maps.Keys(o.circuit.Outputs)) }

// Attr reads an output, and guesses each free input that it still depends on.
func (o *outputs) Attr(name string) (starlark.Value, error) {
	bus := o.circuit.Outputs[name]
	if bus == nil {
		known := strings.Join(o.AttrNames(), ", ")
		return nil, starlark.NoSuchAttrError(fmt.Sprintf("the circuit has no output %s, only %s", name, known))
	}
	for {
		free, found := o.circuit.FreeInputOf(o.wires, bus)
		if !found {
			return starlark.MakeBigInt(o.wires.Get(bus)), nil
		}
		if o.guess == nil || o.guess != o.script.guess {
			return nil, fmt.Errorf("the output %s depends on an x, so the circuit must be called within route or deliver",
				name)
		}
		o.wires.SetBit(free, o.guess.take())
		o.settle()
	}
}
