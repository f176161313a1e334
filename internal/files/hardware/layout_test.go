package hardware

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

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
	_, count := b.Differences(s.table, 0)
	sameSpec := reflect.DeepEqual(b.Table.Spec(), s.table.Spec())
	samePlan := reflect.DeepEqual(b.Table.Plan(), s.table.Plan())
	if count > 0 || altered != nil || !sameSpec || !samePlan {
		t.Errorf("%d bits differ, the checks of %v fail, or else the failures or the plan differ", count, altered)
	}
}

func withoutComments(image string) string {
	isComment := func(line string) bool { return strings.HasPrefix(line, "//") }
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(image, "\n"), isComment), "")
}

func TestImagesReadBack(t *testing.T) {
	for n, plain := range map[int]bool{5: true, 65: true, 7: false, 63: false} {
		s := newSpecimen(t, n, plain)
		l := s.layout()
		whole := written(l.WriteImage)
		s.isIn(t, nil, whole)
		s.isIn(t, s.ports, whole)
		s.isIn(t, s.ports, withoutComments(whole))
		var each, dumps []string
		for r := range n {
			each = append(each, written(func(w io.Writer) error { return l.WriteRouterImage(w, r) }))
			dumps = append(dumps, withoutComments(each[r]))
		}
		s.isIn(t, s.ports, dumps...)
		slices.Reverse(each)
		s.isIn(t, nil, each...)
		if _, err := readBack(nil, each[1:]...); err == nil {
			t.Errorf("%d routers: a missing image went unnoticed", n)
		}
		if _, err := readBack(nil, withoutComments(whole)); !plain && err == nil {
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
    for (integer r = 0; r < %[3]d; r++) for (integer d = 0; d < %[3]d; d++)
    for (integer p = 0; p < %[4]d; p++)
      $display("%%0d", r != d && memory[r*%[3]d+d][p]);
  end
endmodule
`
	eachSpecimen(t, 11, func(t *testing.T, s specimen) {
		l := s.layout()
		image := written(l.WriteImage)
		header := testenv.Must(ReadMemory("image", strings.NewReader(image))).header
		files := map[string]string{
			"image.memh": image,
			"copy.sv":    fmt.Sprintf(bench, header.bits, header.words, l.routers, l.ports),
		}
		folder, got, err := runIn(t, files, "iverilog -g2012 copy.sv", "vvp -n a.out")
		var want strings.Builder
		for entry := range strings.Lines(s.entries(l.ports)) {
			fmt.Fprintln(&want, strings.Fields(entry)[1])
		}
		if err != nil || got != want.String() {
			t.Fatalf("%v: %.500s", err, got)
		}
		// Two routers have no detours, so their dump cannot show its size.
		if dump := testenv.Must(os.ReadFile(filepath.Join(folder, "dump.memh"))); !IsDump(dump) {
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
		dump := withoutComments(image)
		for _, text := range []string{image, dump} {
			for end := range len(text) - 1 {
				// A dump that ends with its masks is a whole table without a plan.
				b, err := readBack(s.ports, text[:end])
				if err == nil && (text == image || b.blocks[0].size() != n*n || plain) {
					t.Fatalf("%d routers: %d of %d bytes were taken", n, end, len(text))
				}
			}
		}
	}
}

func TestBadImages(t *testing.T) {
	image := string(testenv.Must(os.ReadFile(testenv.Path("testdata", "formats", "image-v1.memh"))))
	if b, err := readBack(nil, image); err != nil || b.Table.Routers() != 4 {
		t.Fatalf("the sample does not open: %v", err)
	}
	for text, want := range map[string]string{
		strings.Replace(image, "version 1", "version 3", 1): ":1: boomgate-image version 3 is newer",
		strings.Replace(image, "\n0\n", "\nx\n", 1):         "on line 5, is unknown",
		strings.Replace(image, "\n0\n", "\ng\n", 1):         ":5: word 0 is \"g\"",
		strings.Replace(image, "\n0\n", "\n10\n", 1):        ":5: router 0, word 0, bit 4 is set",
		strings.Replace(image, "\n0\n", "\n@1 0\n", 1):      "every word, in order",
		strings.Replace(image, "\n0\n", "\n@0_0 0\n", 1):    "has an underscore",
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
		"":                    "no rows",
		"0,0,0":               "itself",
		"0,0,1\n0,0,2":        ":3: port 0 of router 0 already leads",
		"0,0,1\n0,1,1":        "already reaches",
		"0,4096,1":            "outside the limits",
		"0,0,1":               "no port of router 1 leads to router 0",
		"0,0,1\n1,0,0\n2,0,1": "names router 2",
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
		f.Add(withoutComments(image), ports)
	}
	f.Fuzz(func(t *testing.T, image, rows string) {
		ports, err := ReadPortMap("ports", strings.NewReader(rows))
		if err != nil {
			ports = nil
		}
		if b, err := readBack(ports, strings.Split(image, "\f")...); err == nil {
			b.Altered()
			specimen{table: b.Table}.isIn(t, nil, written(testenv.Must(NewLayout(b.Table, nil)).WriteImage))
		}
	})
}

func BenchmarkWriteImage1024(b *testing.B) {
	ranks := testenv.Must(numbering.Build(b.Context(), enum.SRINR, 1024, 1))
	l := testenv.Must(NewLayout(testenv.Must(route.FromNumbering(ranks, nil)), nil))
	b.ReportAllocs()
	for b.Loop() {
		testenv.Must(0, l.WriteImage(io.Discard))
	}
}

func TestDumpsInBinaryAndOfDeeperMemories(t *testing.T) {
	for n, plain := range map[int]bool{8: true, 5: true, 7: false} {
		s := newSpecimen(t, n, plain)
		dump := withoutComments(written(s.layout().WriteImage))
		for _, form := range []string{"%08x\n", "%064b\n"} {
			for _, depth := range []int{0, 256, 1000} {
				var text strings.Builder
				words := strings.Fields(dump)
				for _, word := range append(words, slices.Repeat([]string{"0"}, max(0, depth-len(words)))...) {
					fmt.Fprintf(&text, form, testenv.Must(strconv.ParseUint(word, 16, 64)))
				}
				s.isIn(t, s.ports, text.String())
			}
		}
	}
}
