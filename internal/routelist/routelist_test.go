package routelist_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/routelist"
)

const damaged = `src,dst,via,link
0,1,2,down
0,2,,up
1,0,,up
1,2,0,up
2,0,,src-failed
2,1,,src-failed
`

func TestAListGivesWhatItsRowsSay(t *testing.T) {
	list, err := routelist.Read("l", strings.NewReader(damaged))
	if err != nil {
		t.Fatal(err)
	}
	if list.Routers != 3 || !slices.Equal(list.Failed, []int{2}) {
		t.Errorf("there are %d routers, and %v have failed", list.Routers, list.Failed)
	}
	if list.Linked(0, 1) || !list.Linked(1, 0) {
		t.Error("the channel that is down is not 0→1")
	}
	if via := list.Via(nil, 1, 2); !slices.Equal(via, []int{0}) {
		t.Errorf("1 detours to 2 through %v", via)
	}
	if err := list.Blame(errors.New("wrong")); err.Error() != "l:5: wrong" {
		t.Errorf("the row last asked for is on line 5, and the error is %q", err)
	}
}

func TestAListIsKnownByItsHeader(t *testing.T) {
	if !routelist.HasHeader([]byte(damaged)) || routelist.HasHeader([]byte("router,destination,next\n")) {
		t.Error("a route list is not told from next hops")
	}
}
