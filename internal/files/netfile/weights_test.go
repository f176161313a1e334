package netfile_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
)

func TestWeightsBecomeWholeNumbers(t *testing.T) {
	const graphML = `<graphml><key id="d0" for="edge" attr.name="weight"><default>0.5</default></key>
		<graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
		<edge source="a" target="b"/><edge source="b" target="c"><data key="d0">2.0</data></edge></graph></graphml>`
	for _, c := range []struct {
		read func(string, io.Reader) (*netfile.Topology, error)
		text string
		want []uint32 // a→b, b→a, b→c, c→b
	}{
		{read: netfile.ReadDOT, text: `graph { a -- b; b -- c [weight=9] }`, want: []uint32{1, 1, 9, 9}},
		{read: netfile.ReadDOT, text: `graph { edge [weight=7]; a -- b -- c }`, want: []uint32{0, 0, 0, 0}},
		{read: netfile.ReadDOT, text: `graph { a -- b [weight=0.07]; b -- c }`, want: []uint32{7, 7, 100, 100}},
		{
			read: netfile.ReadDOT,
			text: `digraph { a -> b [weight=2]; b -> a; b -> c [weight=3]; c -> b [weight=4] }`,
			want: []uint32{2, 1, 3, 4},
		},
		{
			read: netfile.ReadDOT,
			text: `graph { a -- b [weight="1e11"]; b -- c [weight="4e11"] }`,
			want: []uint32{1e8, 1e8, 4e8, 4e8},
		},
		{read: netfile.ReadGraphML, text: graphML, want: []uint32{5, 5, 20, 20}},
		{read: netfile.ReadEdgeList, text: "Source,Target,Weight\na,b,1.0\nb,c,2.5\n", want: []uint32{10, 10, 25, 25}},
		{read: netfile.ReadEdgeList, text: "a b 2\nb a 3\nb c 1e-01\n", want: []uint32{20, 30, 1, 1}},
		{
			read: netfile.ReadEdgeList,
			text: "a b {'color': 'red', 'weight': 0.8444218515250481}\nb c {'weight': np.float64(0.25)}\n",
			want: []uint32{844421852, 844421852, 25e7, 25e7},
		},
	} {
		topology, err := c.read("f", strings.NewReader(c.text))
		if err != nil {
			t.Fatal(err)
		}
		var got []uint32
		for _, channel := range topology.Channels() {
			got = append(got, channel.Weight)
		}
		if !slices.Equal(got, c.want) || topology.WeightFault() != nil {
			t.Errorf("%s: the weights are %v, not %v (%v)", c.text, got, c.want, topology.WeightFault())
		}
	}
}

func TestWeightsThatAreNoLengthsAreKeptAsAFault(t *testing.T) {
	for weight, want := range map[string]string{
		"0": "above 0", "-1": "above 0", "heavy": "above 0", "NaN": "above 0", "Inf": "above 0", "1e-20": "too small",
	} {
		topology := topologyOf(t, "graph { a -- b\n b -- c [weight=\""+weight+"\"] }")
		wantError(t, weight, topology.WeightFault(), "net.dot:2: ")
		wantError(t, weight, topology.WeightFault(), want)
	}
}

func TestACableNamedWithAndWithoutAWeightIsInDoubt(t *testing.T) {
	for text, want := range map[string]string{
		"a b 2\nb c 9\nc b\n": "f:3: line 2 gives this cable the weight 9",
		"a b 2\nb c\nc b 9\n": "f:2: line 3 gives this cable the weight 9",
		"a b 2\nb c 1\nc b\n": "",
	} {
		topology, err := netfile.ReadEdgeList("f", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if want != "" {
			wantError(t, text, topology.WeightFault(), want)
		} else if fault := topology.WeightFault(); fault != nil {
			t.Error(fault)
		}
	}
}
