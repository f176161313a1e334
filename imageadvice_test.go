package boomgate_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Every illegal detour is switched on in turn, in the image and in a dump of it without comments.
func TestAFlippedBitIsLocated(t *testing.T) {
	const n = 7
	ranks, err := numbering.Build(t.Context(), numbering.BRINR, n, 1)
	if err != nil {
		t.Fatal(err)
	}
	table, _ := route.FromNumbering(ranks, nil)
	proved, err := boomgate.Verify(t.Context(), boomgate.DesignOf(table), verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var image strings.Builder
	if err := proved.Export(&image, boomgate.ExportOptions{Format: files.Memh}); err != nil {
		t.Fatal(err)
	}
	isComment := func(line string) bool { return strings.HasPrefix(line, "//") }
	commented := strings.Split(image.String(), "\n")
	path := filepath.Join(t.TempDir(), "burnt.memh")
	cycles := 0
	for _, lines := range [][]string{commented, slices.DeleteFunc(slices.Clone(commented), isComment)} {
		word := -1
		for i, line := range lines[:len(lines)-1] {
			if isComment(line) {
				continue
			}
			word++
			for _, bit := range illegalDetours(table, word/n, word%n) {
				value, _ := strconv.ParseUint(line, 16, 8)
				flipped := slices.Clone(lines)
				flipped[i] = fmt.Sprintf("%02x", value|1<<bit)
				v := verifyText(t, path, strings.Join(flipped, "\n"))
				if v.Verdict != verify.Deadlock {
					continue
				}
				cycles++
				advice := strings.Join(v.Advice, "\n")
				place := fmt.Sprintf("removes every cycle: %s:%d: router %d, word %d, bit %d ", path, i+1, word/n, word, bit)
				if !strings.Contains(advice, place) || isComment(lines[0]) && strings.Count(advice, "removes every cycle") != 1 {
					t.Fatalf("want %q in\n%s", place, advice)
				}
			}
		}
	}
	if cycles < n*n {
		t.Errorf("only %d flips closed a cycle", cycles)
	}
}

// illegalDetours lists the routers through which src may not send to dst.
func illegalDetours(table *route.Table, src, dst int) []int {
	var illegal []int
	for via := range table.Routers() {
		isDetour := src != dst && via != src && via != dst
		if isDetour && !table.Legal(src, via, dst) {
			illegal = append(illegal, via)
		}
	}
	return illegal
}

func verifyText(t *testing.T, path, text string) *boomgate.Verification {
	t.Helper()
	testenv.FileIn(t, filepath.Dir(path), filepath.Base(path), text)
	d, err := boomgate.Load(t.Context(), []string{path}, boomgate.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	v, err := boomgate.Verify(t.Context(), d, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return v
}
