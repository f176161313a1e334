package mesh_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/mesh"
)

func TestSpecNamesWhatIsWrong(t *testing.T) {
	for want, spec := range map[string]mesh.Spec{
		"2 to 2048 routers, not 2049":   {Routers: 2049},
		"failed cable 0-4: no router 4": {Routers: 4, FailedCables: []mesh.Cable{{A: 0, B: 4}}},
		"failed router: no router -1":   {Routers: 4, FailedRouters: []int{-1}},
		"fewer than 2":                  {Routers: 3, FailedRouters: []int{0, 2}},
		"router 1 is named twice":       {Routers: 4, Forbid: []mesh.Detour{{Src: 1, Via: 2, Dst: 1}}},
	} {
		if err := spec.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v; want %s", spec, err, want)
		}
	}
}

func ExampleNumbering_Legal() {
	const none = mesh.Absent
	n, _ := mesh.NewNumbering(3, []int32{
		none, 0, 1,
		5, none, 2,
		4, 3, none,
	})
	fmt.Println(n.Legal(0, 1, 2), n.Legal(2, 0, 1))
	// Output: true false
}

func TestNewNumberingRefusesBadRanks(t *testing.T) {
	const none = mesh.Absent
	for want, ranks := range map[string][]int32{
		"need 4 ranks, not 3":     {none, 0, 1},
		"the negative rank -2":    {none, -2, 1, none},
		"for a channel to itself": {none, 0, 1, 2},
	} {
		if _, err := mesh.NewNumbering(2, ranks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v; want %s", ranks, err, want)
		}
	}
}

func TestLinksLeaveOutWhatHasFailed(t *testing.T) {
	spec := mesh.Spec{Routers: 4, FailedRouters: []int{3}, FailedCables: []mesh.Cable{{A: 1, B: 0}}}
	want := []bool{
		false, false, true, false,
		false, false, true, false,
		true, true, false, false,
		false, false, false, false,
	}
	if got := spec.Links(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
