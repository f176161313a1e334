package solver

import (
	"bufio"
	"maps"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sat"
)

func scan(text string) *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }

func TestValuesMaySpanLines(t *testing.T) {
	got, err := readValues(scan("((r_0_1 7)\r\n (r_1_0\n (- 12)))\nmore"), 2)
	if want := map[string]int64{"r_0_1": 7, "r_1_0": -12}; err != nil || !maps.Equal(got, want) {
		t.Errorf("%v, %v", got, err)
	}
}

func FuzzReplies(f *testing.F) {
	f.Add("((r_0_1 7) (r_1_0 (- 12)))")
	f.Add("c hello\ns SATISFIABLE\nv 1 -2\nv 3 0\n")
	f.Add("1 0\nd 1 2 0\n-2 0\n0\ns UNSATISFIABLE\n")
	f.Fuzz(func(t *testing.T, reply string) {
		_, _ = readValues(scan(reply), 2)
		proof := new(sat.Proof)
		if model, _ := readDIMACSAnswer(scan(reply), 3, proof); model != nil && len(model) != 4 {
			t.Errorf("a model of %d values", len(model))
		}
		if _, err := sat.Trim(t.Context(), 3, []int32{1, 2, 0, -1, 2, 0, -2, 3, 0}, proof); err == nil {
			t.Error("a satisfiable formula was refuted")
		}
	})
}
