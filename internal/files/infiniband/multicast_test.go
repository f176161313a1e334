package infiniband

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

func TestAPortMaskHasItsLowestPortsFirst(t *testing.T) {
	s := scan{rest: []byte("      00060001")}
	if ports := s.maskedPorts(20); s.failed || !slices.Equal(ports, []fabric.Port{1, 2, 16}) {
		t.Errorf("the ports are %v", ports)
	}

	for _, mask := range []string{"0006", "000600", "0006000g"} {
		s := scan{rest: []byte(mask)}
		s.maskedPorts(20)
		if !s.failed {
			t.Errorf("%s is taken for a mask of 20 ports", mask)
		}
	}
}
