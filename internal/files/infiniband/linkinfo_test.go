package infiniband

import (
	"strings"
	"testing"
)

// Two switches with a host each, in both layouts of iblinkinfo.
const (
	linkInfoByNode = `CA: a HCA-1:
      0x00000000000000a1      3    1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       1    1[  ] "left" ( )
Switch: 0x0000000000000001 left:
           1    1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       3    1[  ] "a HCA-1" ( )
           1    2[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       2    2[  ] "right" ( )
           1    3[  ] ==(               Down/ Polling)==>             [  ] "" ( )
Switch: 0x0000000000000002 right:
           2    1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       4    1[  ] "b HCA-1" ( )
           2    2[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       1    2[  ] "left" ( )
CA: b HCA-1:
      0x00000000000000b1      4    1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>       2    1[  ] "right" ( )
`
	linkInfoByLine = `0x00000000000000a1 "a HCA-1" 3 1[ ] ==(Active)==> 0x0000000000000001 1 1[ ] "left" ( )
0x0000000000000001 "left" 1 1[ ] ==(Active)==> 0x00000000000000a1 3 1[ ] "a HCA-1" ( )
0x0000000000000001 "left" 1 2[ ] ==(Active)==> 0x0000000000000002 2 2[ ] "right" ( )
0x0000000000000001 "left" 1 3[ ] ==(Down)==> [ ] "" ( )
0x0000000000000002 "right" 2 1[ ] ==(Active)==> 0x00000000000000b1 4 1[ ] "b HCA-1" ( )
0x0000000000000002 "right" 2 2[ ] ==(Active)==> 0x0000000000000001 1 2[ ] "left" ( )
0x00000000000000b1 "b HCA-1" 4 1[ ] ==(Active)==> 0x0000000000000002 2 1[ ] "right" ( )
`
)

func TestBothLayoutsOfLinkInfoGiveTheCables(t *testing.T) {
	for _, text := range []string{linkInfoByNode, linkInfoByLine} {
		s, err := dump{"links": text}.read(Options{})
		if err != nil {
			t.Fatal(err)
		}
		f := s.Fabric
		if len(f.Routers()) != 2 || len(f.Channels()) != 2 || len(f.Hosts()) != 2 {
			t.Fatalf("got %v, %v and %v", f.Routers(), f.Channels(), f.Hosts())
		}
		if left := f.Routers()[0]; left.Name != "left" || left.Ports != 3 {
			t.Errorf("the first switch is %v", left)
		}
		if b := f.Hosts()[1]; b.Name != "b HCA-1" || b.Router != 1 || b.Address != 4 {
			t.Errorf("the second host is %v", b)
		}
	}
}

func TestLinkInfoWithoutAFarEndIsRefused(t *testing.T) {
	whole := dump{"links": linkInfoByNode}
	for want, d := range map[string]dump{
		"links:8: this cable is listed from its other end 0 times": whole.edit(t, "links", `^.*b1 .*\n`, ""),
		"links:6: the far end of this port did not answer":         whole.edit(t, "links", "Down/", "Init/"),
	} {
		if _, err := d.read(Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %s", err, want)
		}
	}
}
