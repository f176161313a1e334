package hardware

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func flipped(image string, address, bit int) string {
	lines := strings.Split(image, "\n")
	at := testenv.Must(ReadMemory("image", strings.NewReader(image))).lines[address] - 1
	word, _ := new(big.Int).SetString(lines[at], 16)
	lines[at] = fmt.Sprintf("%0*x", len(lines[at]), word.SetBit(word, bit, 1-word.Bit(bit)))
	return strings.Join(lines, "\n")
}

func TestAFlipOnADetourWithCRIIsLocated(t *testing.T) {
	const n = 7
	s := newSpecimen(t, n, false)
	image := written(s.layout().WriteImage)
	cycles := 0
	for _, r := range s.table.Plan().Reservations {
		d := r.Detour()
		address, bit := d.Src*n+d.Dst, slices.Index(s.far[d.Src], d.Via)
		b, err := readBack(nil, flipped(image, address, bit))
		if err != nil || !strings.Contains(fmt.Sprint(b.Overlap), fmt.Sprintf("word %d, bit %d is set", address, bit)) {
			t.Fatalf("%v: %v", d, err)
		}
		verdict := testenv.Must(
			verify.Routing(t.Context(), route.DesignOf(b.Table).WithScope(b.Scope), verify.Options{}),
		).Verdict
		if verdict == verify.Undecided {
			continue
		}
		cycles++
		culprits := testenv.Must(meshgraph.Breakers(t.Context(), b.Table, []mesh.Detour{d}))
		if verdict != verify.Deadlock || len(culprits) != 1 {
			t.Errorf("%v: %s, with the culprits %v", d, verdict, culprits)
		}
	}
	if cycles == 0 {
		t.Error("no flip closed a cycle")
	}
}

func TestAFlipInThePlanIsNoticed(t *testing.T) {
	for _, n := range []int{5, leasedRouters} {
		image := written(newSpecimen(t, n, false).layout().WriteImage)
		for address := n * n; address < testenv.Must(ReadMemory("image", strings.NewReader(image))).size(); address++ {
			for bit := range 64 {
				if b, err := readBack(nil, flipped(image, address, bit)); err == nil {
					if routers, _ := b.Altered(); routers == nil {
						t.Fatalf("%d routers: bit %d of word %d flipped unnoticed", n, bit, address)
					}
				}
			}
		}
	}
}

func TestAFlippedFailureMarkIsLocated(t *testing.T) {
	const n = 5
	image := written(newSpecimen(t, n, true).layout().WriteImage)
	for i := range n * n {
		address, bit := i/n*(n+1), i%n
		_, err := readBack(nil, flipped(image, address, bit))
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("word %d, bit %d ", address, bit)) {
			t.Errorf("word %d, bit %d: %v", address, bit, err)
		}
	}
}

func TestLineCommentsWithinBlockComments(t *testing.T) {
	s := newSpecimen(t, 5, true)
	s.table = testenv.Must(s.table.WithPlan(&route.Plan{Packet: 1, Buffer: 8, FlowControl: route.CutThrough}))
	image := written(s.layout().WriteImage)
	header, _, _ := strings.Cut(image, "\n")
	s.isIn(t, nil, "/* was:\n"+header+"\n*/\n"+image)
	// Were the first comment not seen to end, it would swallow the plan.
	s.isIn(t, nil, strings.Replace(withoutComments(image), "b0fc", "/* the\n// plan */ b0fc", 1)+"/* end */\n")
	if !IsDump([]byte("/* a\n// b */\n0\n")) {
		t.Error("a dump below a comment is not known as one")
	}
}
