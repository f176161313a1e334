package infiniband_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/verify"
)

// podTree is a fat tree of three levels: pods of k leaves and k middle
// switches, k×k cores, and k hosts on each leaf. Nodes are numbered by their
// LIDs, from 1: hosts, leaves, middle switches, cores. Ports 1 to k lead down
// and the next k up; a core has a port for each pod.
type podTree struct{ pods, k int }

func (p podTree) hosts() int       { return p.pods * p.k * p.k }
func (p podTree) leaf(i int) int   { return 1 + p.hosts() + i }
func (p podTree) middle(i int) int { return p.leaf(p.pods*p.k) + i }
func (p podTree) core(i int) int   { return p.middle(p.pods*p.k) + i }
func (p podTree) lids() int        { return p.core(p.k*p.k) - 1 }

func (p podTree) writeSubnetList(w io.Writer) {
	end := func(lid, port int) string {
		kind := "SW"
		if lid <= p.hosts() {
			kind = "CA"
		}
		return fmt.Sprintf("{ %s Ports:%02X SystemGUID:%016x NodeGUID:%016[3]x PortGUID:%016[3]x "+
			"VenID:0002C9 DevID:D2F0 Rev:000000A1 {node %[3]d} LID:%04[3]X PN:%02X }",
			kind, max(2*p.k, p.pods), lid, port)
	}
	cable := func(a, b string) {
		fmt.Fprintf(w, "%s %s PHY=4x LOG=ACT SPD=2.5\n%[2]s %[1]s PHY=4x LOG=ACT SPD=2.5\n", a, b)
	}
	for i := range p.pods * p.k {
		pod, place := i/p.k, i%p.k
		for j := range p.k {
			cable(end(p.leaf(i), 1+j), end(1+i*p.k+j, 1))
			cable(end(p.leaf(i), 1+p.k+j), end(p.middle(pod*p.k+j), 1+place))
			cable(end(p.middle(i), 1+p.k+j), end(p.core(place*p.k+j), 1+pod))
		}
	}
}

// port is where a switch sends packets for a host.
func (p podTree) port(sw, host int) int {
	leaf := host / p.k
	switch {
	case sw >= p.core(0):
		return 1 + leaf/p.k
	case sw >= p.middle(0) && (sw-p.middle(0))/p.k == leaf/p.k:
		return 1 + leaf%p.k
	case sw >= p.middle(0):
		return 1 + p.k + leaf%p.k
	case sw == p.leaf(leaf):
		return 1 + host%p.k
	}
	return 1 + p.k + host%p.k
}

func (p podTree) writeFDBs(w io.Writer) {
	var lids, ports []string
	for i := range p.lids() + 1 {
		lids = append(lids, fmt.Sprintf("0x%04X : ", i))
		ports = append(ports, fmt.Sprintf("%03d  : 03   : yes\n", i))
	}
	for sw := p.leaf(0); sw <= p.lids(); sw++ {
		block := fmt.Appendf(nil, "dump_ucast_routes: Switch 0x%016x\nLID    : Port : Hops : Optimal\n", sw)
		for lid := 1; lid <= p.lids(); lid++ {
			route := "UNREACHABLE\n"
			if lid <= p.hosts() {
				route = ports[p.port(sw, lid-1)]
			}
			block = append(append(block, lids[lid]...), route...)
		}
		w.Write(block)
	}
}

func (p podTree) save(t testing.TB) (folder string) {
	folder = t.TempDir()
	writers := map[string]func(io.Writer){"opensm-subnet.lst": p.writeSubnetList, "opensm.fdbs": p.writeFDBs}
	for name, write := range writers {
		file, err := os.Create(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		w := bufio.NewWriter(file)
		write(w)
		if err := errors.Join(w.Flush(), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func (p podTree) prove(t testing.TB, folder string) {
	design, err := boomgate.Load(t.Context(), []string{folder}, boomgate.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	v, err := boomgate.Verify(t.Context(), design, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	hosts := int64(p.hosts())
	if v.Verdict != verify.DeadlockFree || v.Paths != hosts*(hosts-1) || v.MaxLinkLoad != hosts-int64(p.k) {
		t.Fatalf("%s with %d paths and a link load of %d", v.Verdict, v.Paths, v.MaxLinkLoad)
	}
}

func TestAFatTreeLargerThanAnyBuffer(t *testing.T) {
	p := podTree{pods: 6, k: 8}
	p.prove(t, p.save(t))
}

// BenchmarkInfiniBand reads and verifies fat trees. The last one takes 49,140
// of the 49,151 LIDs, and its tables 5 GB of the temporary folder.
func BenchmarkInfiniBand(b *testing.B) {
	for _, p := range []podTree{{pods: 8, k: 16}, {pods: 32, k: 16}, {pods: 24, k: 30}, {pods: 37, k: 35}} {
		b.Run(fmt.Sprintf("hosts=%d", p.hosts()), func(b *testing.B) {
			if testing.Short() && p.hosts() > 8192 {
				b.Skip("needs gigabytes of disk")
			}
			folder := p.save(b)
			b.ReportAllocs()
			for b.Loop() {
				p.prove(b, folder)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*p.lids()*(p.lids()-p.hosts())), "ns/entry")
		})
	}
}
