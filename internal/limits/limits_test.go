package limits

import "testing"

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	if err := CheckSize(Routers, Channels, Terminals); err != nil {
		t.Error(err)
	}
	for _, size := range [][3]int{{0, 0, 0}, {Routers + 1, 0, 0}, {1, Channels + 1, 0}, {1, 0, Terminals + 1}} {
		if CheckSize(size[0], size[1], size[2]) == nil {
			t.Errorf("%v was taken", size)
		}
	}
}
