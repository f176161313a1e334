package sim

import (
	"reflect"
	"strings"
	"testing"
)

func TestSquaresAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"0,5;1,5;0\n0;0;0\n0;2;0\n",
		"Traffic 2024\n0.5 1.5 0\n0 0 0\n0 2 0\n",
		"3 routers\n0.5 1.5 0 # busy, at times\n0 0 0\n0 2 0\n",
		"\t0\t1\t2\n0\t0.5\t1.5\t0\n1\t0\t0\t0\n2\t0\t2\t0\n",
		"     0    1  2\n0  0.5  1.5  0\n1  0    0    0\n2  0    2    0\n",
	} {
		m, err := ReadMatrix("m", strings.NewReader(text))
		if err != nil || m.side != 3 || !reflect.DeepEqual(m.Flows, []Flow{{0, 0, 0.5}, {0, 1, 1.5}, {2, 1, 2}}) {
			t.Errorf("%q: %+v, %v", text, m, err)
		}
	}
	if m, err := ReadMatrix("m", strings.NewReader("0 1 2\n0 0 0\n0 0 0\n")); err != nil || len(m.Flows) != 2 {
		t.Errorf("weights that count up were not kept: %+v, %v", m, err)
	}
	for _, first := range []string{",,1", "O,1,0"} {
		if _, err := ReadMatrix("m", strings.NewReader(first+"\n0,1,0\n0,0,1\n1,0,0\n")); err == nil || !strings.Contains(err.Error(), "m:1:") {
			t.Errorf("the row %q: %v", first, err)
		}
	}
}
