package aiger

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

// halfAdder has its gates out of order, as the text form allows.
const halfAdder = "aag 5 2 0 2 3\n2\n4\n10\n6\n10 7 9\n6 2 4\n8 3 5\n" +
	"i0 x[0]\ni1 x[1]\no0 sum[0] odd\no1 sum[1]\nc\nany text\n"

func output(c *Circuit, x int64, name string) int64 {
	w := c.NewWires()
	w.Set(c.Inputs["x"], big.NewInt(x))
	c.Settle(w)
	return w.Get(c.Outputs[name]).Int64()
}

func TestAHalfAdderAdds(t *testing.T) {
	for _, text := range []string{halfAdder, "\ufeff" + strings.ReplaceAll(halfAdder, "\n", "\r\n")} {
		c, err := Read("f", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		for x := range int64(4) {
			if sum := x/2 + x%2; output(c, x, "sum") != sum || output(c, x, "odd") != sum%2 {
				t.Errorf("%02b gives %d", x, output(c, x, "sum"))
			}
		}
	}
}

// The oracle keeps a truth table for each wire.
func TestBothFormsAgreeWithTruthTables(t *testing.T) {
	const inputs, outputs, gates = 6, 8, 300
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		truth := make([]uint64, 2*(inputs+1))
		var inputLines, outputLines, symbols string
		for i := range inputs {
			for x := range 64 {
				truth[2*i+2] |= uint64(x>>i&1) << x
			}
			inputLines = inputLines + fmt.Sprintln(2*i+2)
			symbols = symbols + fmt.Sprintf("i%d x[%[1]d]\n", i)
		}
		for l := 0; l < len(truth); l += 2 {
			truth[l+1] = ^truth[l]
		}
		var gateLines []string
		var packed []byte
		for range gates {
			out := len(truth)
			a := rng.IntN(len(truth))
			b := rng.IntN(len(truth))
			truth = append(truth, truth[a]&truth[b], ^(truth[a] & truth[b]))
			gateLines = append(gateLines, fmt.Sprintln(out, a, b))
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(out-max(a, b))), uint64(max(a, b)-min(a, b)))
		}
		rng.Shuffle(gates, func(i, j int) { gateLines[i], gateLines[j] = gateLines[j], gateLines[i] })
		var shown []int
		for i := range outputs {
			shown = append(shown, rng.IntN(len(truth)))
			outputLines = outputLines + fmt.Sprintln(shown[i])
			symbols = symbols + fmt.Sprintf("o%d y[%[1]d]\n", i)
		}
		header := fmt.Sprintln(inputs+gates, inputs, 0, outputs, gates)
		ascii := "aag " + header + inputLines + outputLines + strings.Join(gateLines, "") + symbols
		compact := "aig " + header + outputLines + string(packed) + symbols
		for _, text := range []string{ascii, compact} {
			c, err := Read("f", strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			for x := range int64(64) {
				var want int64
				for i, l := range shown {
					want |= int64(truth[l]>>x&1) << i
				}
				if got := output(c, x, "y"); got != want {
					t.Fatalf("seed %d, %.3s: %d gives %d, want %d", seed, text, x, got, want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(halfAdder, old, with, 1) }
	for text, want := range map[string]string{
		"module m;\n": "f:1: an AIGER file starts",
		"aag 1 0 1 1 0\n2 3\n2\nl0 state\no0 q\n":                     "f:1: the circuit has latches (state)",
		edit("2 3\n", "2 3 0 1\n"):                                    "f:1: the circuit has assertions",
		edit("aag 5", "aag 99999999"):                                 "f:1: a count",
		edit("6 2 4", "6 2 10"):                                       "depends on a loop",
		edit("6 2 4", "4 2 6"):                                        "f:7: literal 4",
		edit("6 2 4", "6 2 40"):                                       "f:7: a literal",
		strings.Replace(edit("6 2 4", "6 2 12"), "aag 5", "aag 6", 1): "f:7: nothing drives literal 12",
		edit("o1 sum[1]\n", ""):                                       "output 1 has no name",
		edit("x[1]", "x[2]"):                                          "the input x lacks bit 1",
		edit("x[1]", "x[0]"):                                          "f:10: two inputs",
		edit("x[1]", "x[1] y"):                                        "f:10: input 1 has several names",
		"aig 3 2 0 1 1\n6\n\x09\x00":                                  "damaged or cut off",
	} {
		if _, err := Read("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
	for end := range strings.Index(halfAdder, "\nc\n") {
		if _, err := Read("f", strings.NewReader(halfAdder[:end])); err == nil {
			t.Errorf("%q is taken for a whole file", halfAdder[:end])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(halfAdder)
	f.Add("aig 3 2 0 1 1\n6\n\x02\x02i0 a\ni1 b\no0 x\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Read("f", strings.NewReader(text))
		if err != nil {
			return
		}
		w := c.NewWires()
		c.Settle(w)
		for name, bus := range c.Outputs {
			if w.Get(bus).BitLen() > len(bus) {
				t.Errorf("%s is wider than its bus", name)
			}
		}
	})
}
