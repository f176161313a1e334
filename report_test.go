package boomgate_test

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

func reportOn(t *testing.T, paths ...string) string {
	r, err := boomgate.NewReport(t.Context(), paths, boomgate.ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	reference := regexp.MustCompile(`(?:src|href)="(?:[^d]|d[^a])|@import|https?:`)
	if outside := reference.FindString(page.String()); outside != "" {
		t.Errorf("the page refers to something outside it: %s", outside)
	}
	return page.String()
}

func TestReportInABrowser(t *testing.T) {
	chromium := testenv.Program(t, "chromium")
	const hostile = "<script>document.title='run'</script><img src=x>"
	page := testenv.File(t, "report.html", reportOn(t,
		testenv.File(t, "it's.dot", fmt.Sprintf("digraph { %q -> b -> c -> %[1]q }", hostile)),
		testenv.File(t, "hops.csv", "router,destination,out_port\n"+hostile+",*,1\nb,*,2\nc,*,2\n")))
	shot := filepath.Join(t.TempDir(), "shot.png")
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--window-size=1000,2200", "--screenshot=" + shot, "--dump-dom", page,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{
		"<h1>deadlock</h1>":  1,
		`class="arrow"`:      3,
		"<script":            0,
		"<img":               0,
		`it'\''s.dot`:        2,
		"<td>&lt;script&gt;": 5,
	}
	for text, want := range counts {
		if got := bytes.Count(dom, []byte(text)); got < want || want == 0 && got > 0 {
			t.Errorf("the document has %q %d times, want %d", text, got, want)
		}
	}
	// The cycle is red, and a heat map of one value is green. Neither shows unless the pictures are drawn.
	if red, green := countColours(t, shot); red < 2500 || green < 20000 {
		t.Errorf("the screen has %d red and %d green pixels", red, green)
	}
}

func countColours(t *testing.T, path string) (red, green int) {
	content, _ := os.ReadFile(path)
	screen, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	for y := range screen.Bounds().Dy() {
		for x := range screen.Bounds().Dx() {
			if r, g, _, _ := screen.At(x, y).RGBA(); r > 3*g {
				red++
			} else if g > 3*r {
				green++
			}
		}
	}
	return red, green
}

func TestLargeReportStaysSmall(t *testing.T) {
	// Random ranks make the heat maps hardest to compress.
	ranks, err := numbering.Build(t.Context(), enum.RandomRanks, 1024, 1)
	if err != nil {
		t.Fatal(err)
	}
	table, _ := route.FromNumbering(ranks, nil)
	var file strings.Builder
	if err := routefile.WriteTable(&file, table); err != nil {
		t.Fatal(err)
	}
	page := reportOn(t, testenv.File(t, "table.json", file.String()))
	if len(page) > 2<<20 || !strings.Contains(page, "lowest of 2×2 cells") || !strings.Contains(page, "1,047,552 paths") {
		t.Errorf("the page has %d bytes, or lacks its figures", len(page))
	}
}
