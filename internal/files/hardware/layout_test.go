package hardware

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// specimen is a table, with its ports kept apart from the code under test.
type specimen struct {
	table *route.Table
	ports *PortMap
	far   [][]int // by router and port
}

const leasedRouters = 10

// newSpecimen makes a plain mesh, or one with failures, shuffled ports and a plan, which has leases at one size.
func newSpecimen(t testing.TB, n int, plain bool) specimen {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	spec := mesh.Spec{Routers: n}
	ranks := must(numbering.Build(t.Context(), numbering.SRINR, n, 1))
	if !plain {
		spec.FailedCables = []mesh.Cable{{A: 0, B: 2}}
		spec.FailedRouters = []int{n - 2}
		ranks = must(numbering.Generate(t.Context(), spec, numbering.Options{Scheme: numbering.SRINR}))
	}
	s := specimen{table: must(route.FromNumbering(ranks, spec.FailedRouters))}
	rows := "router,port,neighbour\n"
	for r := range n {
		far := random.Perm(n + 2)
		if plain {
			slices.Sort(far)
		}
		for port, to := range far {
			if to == r || to >= n {
				far[port] = none
			} else {
				rows += fmt.Sprintf("%d,%d,%d\n", r, port, to)
			}
		}
		s.far = append(s.far, far)
	}
	if plain {
		return s
	}
	s.ports = must(ReadPortMap("ports", strings.NewReader(rows)))
	plan := &route.Plan{
		Packet:      2,
		Buffer:      500,
		FlowControl: route.CutThrough,
		Buffers: []route.ChannelBuffer{{
			From:  1,
			To:    0,
			Flits: 700,
		}},
	}
	if n == leasedRouters {
		plan.Lease = route.Lease{Cap: 250, Window: 24, Idle: 26}
	}
	for i := 0; !plan.Leased() && i < n*n*n; i++ {
		src := i / n / n
		via := i / n % n
		dst := i % n
		if src != dst && s.table.Linked(src, via) && s.table.Linked(via, dst) && !s.table.Legal(src, via, dst) && random.IntN(n) < 4 {
			plan.Reservations = append(plan.Reservations, route.Reservation{
				Src:     uint16(src),
				Via:     uint16(via),
				Dst:     uint16(dst),
				Credits: uint16(2 + random.IntN(9)),
			})
		}
	}
	s.table = must(s.table.WithPlan(plan))
	return s
}

func (s specimen) layout() *Layout { return must(NewLayout(s.table, s.ports)) }

func written(write func(io.Writer) error) string {
	var text bytes.Buffer
	must(0, write(&text))
	return text.String()
}

// entries lists, for every router, destination and port: direct, detour, CRI and CRL.
func (s specimen) entries(ports int) string {
	cri, taken := map[[3]int]int{}, map[[2]int]int{}
	plan := s.table.Plan()
	for i := 0; plan != nil && i < len(plan.Reservations); i++ {
		d := plan.Reservations[i].Detour()
		credits := int(plan.Reservations[i].Credits)
		cri[[3]int{d.Src, d.Via, d.Dst}] = credits
		taken[[2]int{d.Via, d.Dst}] += credits
	}
	bit := map[bool]int{true: 1}
	var text strings.Builder
	for src, far := range s.far {
		for dst := range s.far {
			for _, via := range far[:ports] {
				works, crl := via != none && s.table.Linked(src, via), 0
				if works && plan != nil {
					crl = plan.BufferOf(src, via) - taken[[2]int{src, via}]
				}
				fmt.Fprintln(&text, bit[works && via == dst], bit[works && s.table.Legal(src, via, dst)], cri[[3]int{src, via, dst}], crl)
			}
		}
	}
	return text.String()
}

// runIn writes the files into a scratch folder and runs the commands there. It gives the last output.
func runIn(t *testing.T, files map[string]string, commands ...string) (folder, output string, err error) {
	folder = t.TempDir()
	for name, text := range files {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	for i := 0; i < len(commands) && err == nil; i++ {
		words := strings.Fields(commands[i])
		if !strings.HasPrefix(words[0], "./") {
			words[0] = testenv.Program(t, words[0])
		}
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = folder
		var text []byte
		text, err = cmd.CombinedOutput()
		output = string(text)
	}
	return folder, output, err
}

func eachSpecimen(t *testing.T, largest int, test func(*testing.T, specimen)) {
	for n, plain := range map[int]bool{2: true, leasedRouters: false, 8: true, largest: false} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { test(t, newSpecimen(t, n, plain)) })
	}
}

func TestHeaderHoldsEveryEntry(t *testing.T) {
	const program = `#include <stdio.h>
#include "routes.h"
#ifndef MY_OFC_PACKET
#define my_cri(r, d, p) 0u
#define my_crl(r, p) 0u
#endif
int main(void) {
  for (unsigned r = 0; r < MY_ROUTERS; r++) for (unsigned d = 0; d < MY_ROUTERS; d++) for (unsigned p = 0; p < MY_PORTS; p++)
    printf("%d %d %u %u\n", my_neighbour(r, p) == (int)d, my_may_detour(r, d, p), my_cri(r, d, p), my_crl(r, p));
}
`
	eachSpecimen(t, 33, func(t *testing.T, s specimen) {
		l := s.layout()
		files := map[string]string{"main.c": program, "routes.h": written(func(w io.Writer) error { return l.WriteHeader(w, "my") })}
		if _, got, err := runIn(t, files, "gcc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror main.c", "./a.out"); err != nil || got != s.entries(l.ports) {
			t.Errorf("%v: %.500s", err, got)
		}
	})
}

func TestModuleHoldsEveryEntry(t *testing.T) {
	const bench = `module list;
  logic [%[1]d-1:0] router, dst; logic [%[2]d-1:0] port; logic [%[3]d-1:0] direct, detours; %[5]s
  my_routes dut (.*);
  initial for (integer r = 0; r < %[4]d; r++) for (integer d = 0; d < %[4]d; d++) for (integer p = 0; p < %[3]d; p++) begin
    router = r; dst = d; port = p;
    #1 $display("%%0d %%0d %%0d %%0d", direct[p], detours[p], cri, crl);
  end
endmodule
`
	eachSpecimen(t, 11, func(t *testing.T, s specimen) {
		l := s.layout()
		credits := "logic [15:0] cri, crl, lease_cap, lease_window, lease_idle;"
		if s.table.Plan() == nil {
			credits = "wire cri = 0, crl = 0;"
		}
		width := func(count int) int { return len(fmt.Sprintf("%b", count-1)) }
		module := written(func(w io.Writer) error { return l.WriteVerilog(w, "my") })
		files := map[string]string{"list.sv": fmt.Sprintf(bench, width(l.routers), width(l.ports), l.ports, l.routers, credits), "routes.sv": module}
		if _, got, err := runIn(t, files, "iverilog -g2012 -DSYNTHESIS routes.sv list.sv", "vvp -n a.out"); err != nil || got != s.entries(l.ports) {
			t.Errorf("%v: %.500s", err, got)
		}
		if _, got, err := runIn(t, files, "iverilog -g2012 routes.sv", "vvp -n a.out"); err != nil || !strings.Contains(got, "PASS") {
			t.Errorf("the test bench: %v: %s", err, got)
		}
	})
}

func TestBenchFailsOnAWrongEntry(t *testing.T) {
	module := written(func(w io.Writer) error { return newSpecimen(t, 6, false).layout().WriteVerilog(w, "my") })
	for old, wrong := range map[string]string{": detours = 8'h": ": detours = ~8'h", "] = 1'b1": "] = 1'b0", "cri = 16'd": "cri = 16'd1", "crl = 16'd": "crl = 16'd1"} {
		files := map[string]string{"routes.sv": strings.Replace(module, old, wrong, 1)}
		if _, got, err := runIn(t, files, "iverilog -g2012 routes.sv", "vvp -n a.out"); err == nil || !strings.Contains(got, "FAIL") {
			t.Errorf("with %q: %v: %s", wrong, err, got)
		}
	}
}

func readBack(ports *PortMap, images ...string) (*StoredLayout, error) {
	var memories []*Memory
	for i, image := range images {
		m, err := ReadMemory(fmt.Sprintf("image%d.memh", i), strings.NewReader(image))
		if err != nil {
			return nil, err
		}
		memories = append(memories, m)
	}
	return ReadLayout(memories, ports)
}

func (s specimen) isIn(t *testing.T, ports *PortMap, images ...string) {
	t.Helper()
	b, err := readBack(ports, images...)
	if err != nil {
		t.Fatal(err)
	}
	altered, _ := b.Altered()
	if _, count := b.Differences(s.table, 0); count > 0 || altered != nil || !reflect.DeepEqual(b.Table.Spec(), s.table.Spec()) || !reflect.DeepEqual(b.Table.Plan(), s.table.Plan()) {
		t.Errorf("%d bits differ, the checks of %v fail, or else the failures or the plan differ", count, altered)
	}
}

func withoutHeaders(image string) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(image, "\n"), func(line string) bool { return strings.HasPrefix(line, "//") }), "")
}

func TestImagesReadBack(t *testing.T) {
	for n, plain := range map[int]bool{5: true, 65: true, 7: false, 63: false} {
		s := newSpecimen(t, n, plain)
		l := s.layout()
		whole := written(l.WriteImage)
		s.isIn(t, nil, whole)
		s.isIn(t, s.ports, whole)
		s.isIn(t, s.ports, withoutHeaders(whole))
		var each, dumps []string
		for r := range n {
			each = append(each, written(func(w io.Writer) error { return l.WriteRouterImage(w, r) }))
			dumps = append(dumps, withoutHeaders(each[r]))
		}
		s.isIn(t, s.ports, dumps...)
		slices.Reverse(each)
		s.isIn(t, nil, each...)
		if _, err := readBack(nil, each[1:]...); err == nil {
			t.Errorf("%d routers: a missing image went unnoticed", n)
		}
		if _, err := readBack(nil, withoutHeaders(whole)); !plain && err == nil {
			t.Errorf("%d routers: a dump was read without its port map", n)
		}
	}
}

func TestIcarusLoadsTheImageAndItsDumpReadsBack(t *testing.T) {
	const bench = `module copy;
  logic [%d-1:0] memory [0:%d+5];
  initial begin
    $readmemh("image.memh", memory, 0, %[2]d-1);
    $writememh("dump.memh", memory);
    for (integer r = 0; r < %[3]d; r++) for (integer d = 0; d < %[3]d; d++) for (integer p = 0; p < %[4]d; p++)
      $display("%%0d", r != d && memory[r*%[3]d+d][p]);
  end
endmodule
`
	eachSpecimen(t, 11, func(t *testing.T, s specimen) {
		l := s.layout()
		image := written(l.WriteImage)
		header := must(ReadMemory("image", strings.NewReader(image))).header
		files := map[string]string{"image.memh": image, "copy.sv": fmt.Sprintf(bench, header.bits, header.words, l.routers, l.ports)}
		folder, got, err := runIn(t, files, "iverilog -g2012 copy.sv", "vvp -n a.out")
		var want strings.Builder
		for entry := range strings.Lines(s.entries(l.ports)) {
			fmt.Fprintln(&want, strings.Fields(entry)[1])
		}
		if err != nil || got != want.String() {
			t.Fatalf("%v: %.500s", err, got)
		}
		// Two routers have no detours, so their dump cannot show its size.
		if dump := must(os.ReadFile(filepath.Join(folder, "dump.memh"))); !IsDump(dump) {
			t.Errorf("not known as a dump: %.200s", dump)
		} else if l.routers > 2 {
			s.isIn(t, s.ports, string(dump))
		}
	})
}

func TestCutOffImagesAreRefused(t *testing.T) {
	for n, plain := range map[int]bool{9: true, 6: false} {
		s := newSpecimen(t, n, plain)
		image := written(s.layout().WriteImage)
		dump := withoutHeaders(image)
		for _, text := range []string{image, dump} {
			for end := range len(text) - 1 {
				// A dump that ends with its masks is a whole table without a plan.
				if b, err := readBack(s.ports, text[:end]); err == nil && (text == image || b.blocks[0].size() != n*n || plain) {
					t.Fatalf("%d routers: %d of %d bytes were taken", n, end, len(text))
				}
			}
		}
	}
}

func TestBadImages(t *testing.T) {
	image := string(must(os.ReadFile(testenv.Path("testdata", "formats", "image-v1.memh"))))
	if b, err := readBack(nil, image); err != nil || b.Table.Routers() != 4 {
		t.Fatalf("the sample does not open: %v", err)
	}
	for text, want := range map[string]string{
		strings.Replace(image, "version 1", "version 3", 1): ":1: boomgate-image version 3 is newer",
		strings.Replace(image, "\n0\n", "\nx\n", 1):         "on line 5, is unknown",
		strings.Replace(image, "\n0\n", "\ng\n", 1):         ":5: word 0 is \"g\"",
		strings.Replace(image, "\n0\n", "\n10\n", 1):        ":5: router 0, word 0, bit 4 is set",
		strings.Replace(image, "\n0\n", "\n@1 0\n", 1):      "every word, in order",
		image + "0\n":  "more than the 16 words",
		image + image:  "a second image",
		"0\n0\n0\n0\n": "none uses its last port",
	} {
		if _, err := readBack(nil, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestBadPortMaps(t *testing.T) {
	for rows, want := range map[string]string{
		"": "no rows", "0,0,0": "itself", "0,0,1\n0,0,2": ":3: port 0 of router 0 already leads", "0,0,1\n0,1,1": "already reaches",
		"0,4096,1": "outside the limits", "0,0,1": "no port of router 1 leads to router 0", "0,0,1\n1,0,0\n2,0,1": "names router 2",
	} {
		ports, err := ReadPortMap("ports", strings.NewReader("router,port,neighbour\n"+rows))
		if err == nil {
			_, err = NewLayout(newSpecimen(t, 2, true).table, ports)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", rows, err, want)
		}
	}
}

func FuzzReadBack(f *testing.F) {
	const ports = "router,port,neighbour\n0,0,1\n1,1,0\n"
	for _, s := range []specimen{newSpecimen(f, 4, true), newSpecimen(f, 5, false)} {
		image := written(s.layout().WriteImage)
		f.Add(image, "")
		f.Add(withoutHeaders(image), ports)
	}
	f.Fuzz(func(t *testing.T, image, rows string) {
		ports, err := ReadPortMap("ports", strings.NewReader(rows))
		if err != nil {
			ports = nil
		}
		if b, err := readBack(ports, strings.Split(image, "\f")...); err == nil {
			b.Altered()
			specimen{table: b.Table}.isIn(t, nil, written(must(NewLayout(b.Table, nil)).WriteImage))
		}
	})
}

func BenchmarkWriteImage1024(b *testing.B) {
	l := must(NewLayout(must(route.FromNumbering(must(numbering.Build(b.Context(), numbering.SRINR, 1024, 1)), nil)), nil))
	b.ReportAllocs()
	for b.Loop() {
		must(0, l.WriteImage(io.Discard))
	}
}

func TestDumpsInBinaryAndOfDeeperMemories(t *testing.T) {
	for n, plain := range map[int]bool{8: true, 5: true, 7: false} {
		s := newSpecimen(t, n, plain)
		dump := withoutHeaders(written(s.layout().WriteImage))
		for _, form := range []string{"%08x\n", "%064b\n"} {
			for _, depth := range []int{0, 256, 1000} {
				var text strings.Builder
				words := strings.Fields(dump)
				for _, word := range append(words, slices.Repeat([]string{"0"}, max(0, depth-len(words)))...) {
					fmt.Fprintf(&text, form, must(strconv.ParseUint(word, 16, 64)))
				}
				s.isIn(t, s.ports, text.String())
			}
		}
	}
}
