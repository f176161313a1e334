package matrixfile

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
		m, err := Read("m", strings.NewReader(text))
		if err != nil || m.Side != 3 || !reflect.DeepEqual(m.Flows, []Flow{{0, 0, 0.5}, {0, 1, 1.5}, {2, 1, 2}}) {
			t.Errorf("%q: %+v, %v", text, m, err)
		}
	}
	if m, err := Read("m", strings.NewReader("0 1 2\n0 0 0\n0 0 0\n")); err != nil || len(m.Flows) != 2 {
		t.Errorf("weights that count up were not kept: %+v, %v", m, err)
	}
	for _, first := range []string{",,1", "O,1,0"} {
		_, err := Read("m", strings.NewReader(first+"\n0,1,0\n0,0,1\n1,0,0\n"))
		if err == nil || !strings.Contains(err.Error(), "m:1:") {
			t.Errorf("the row %q: %v", first, err)
		}
	}
}

func TestAListKeepsNumbersOnlyIfAllEndsAre(t *testing.T) {
	numbers, err := Read("m", strings.NewReader("src_router,dst_router\n7,02\n2,7\n"))
	wantFlows := []Flow{{7, 2, 1}, {2, 7, 1}}
	if err != nil || !numbers.Routers || numbers.Names != nil || !reflect.DeepEqual(numbers.Flows, wantFlows) {
		t.Errorf("%+v, %v", numbers, err)
	}

	names, err := Read("m", strings.NewReader("src,dst,weight\n7,a,2\na,b,0\nb,7,1\n"))
	want := &File{Name: "m", Flows: []Flow{{0, 1, 2}, {2, 0, 1}}, Lines: []int{2, 4}, Names: []string{"7", "a", "b"}}
	if err != nil || !reflect.DeepEqual(names, want) {
		t.Errorf("%+v, %v", names, err)
	}
}
