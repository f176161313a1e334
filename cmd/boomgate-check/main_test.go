package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
)

const module = "github.com/boomgate/boomgate/"

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// The manual names every package that has to be trusted, and no other.
func TestItLinksOnlyWhatTheManualLists(t *testing.T) {
	var linked []string
	for pkg := range strings.FieldsSeq(goTool(t, "list", "-deps", ".")) {
		if name, ours := strings.CutPrefix(pkg, module); ours {
			linked = append(linked, name)
		}
	}
	forbidden := regexp.MustCompile(`^(verify|verify/model|solver|cdg|internal/sat` +
		`|(numbering|sim|internal/report|internal/analysis)\b.*` +
		`|internal/routing(/[^t].*|/t[^o].*)?)$`) // every routing, but not the topologies
	for _, pkg := range linked {
		if forbidden.MatchString(pkg) {
			t.Errorf("the checker links %s", pkg)
		}
	}
	manual, err := os.ReadFile(testenv.Path("docs", "proofs.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "## What you have to trust")
	var listed []string
	for _, row := range regexp.MustCompile(`(?m)^\|.*`).FindAllString(section, -1) {
		for _, name := range regexp.MustCompile("`([a-z/-]+)`").FindAllStringSubmatch(row, -1) {
			listed = append(listed, name[1])
		}
	}
	slices.Sort(listed)
	slices.Sort(linked)
	if !slices.Equal(linked, listed) {
		t.Errorf("the checker links\n%v, and the manual lists\n%v", linked, listed)
	}
}

// Package encoding is linked for its clauses. Its counting must not be.
func TestItHasItsOwnArithmetic(t *testing.T) {
	program := filepath.Join(t.TempDir(), "check.exe")
	goTool(t, "build", "-o", program, ".")
	symbols := goTool(t, "tool", "nm", program)
	counting := regexp.MustCompile(`(?i)internal/(encoding\.(argue|ceiling)|pairs\.)\w*`)
	found := counting.FindAllString(symbols, -1)
	if found != nil || !strings.Contains(symbols, "encoding.NewCNF") {
		t.Errorf("the checker holds %v, or has no clauses", found)
	}
}

func TestExitCodes(t *testing.T) {
	sample := func(name string) string { return testenv.Path("testdata", "formats", name) }
	for _, c := range []struct {
		want int
		args []string
	}{
		{0, []string{sample("certificate-v1-table.json"), sample("table-v1.json")}},
		{0, []string{"--json", sample("refutation-v1.json")}},
		{1, []string{sample("certificate-v1-table.json"), testenv.Path("testdata", "cyclic.csv")}},
		{2, []string{sample("certificate-v1-table.json")}},
		{2, []string{sample("certificate-v1-table.json"), sample("table-v1.json"), "--routing=brinr"}},
		{2, nil},
	} {
		if got := run(c.args); got != c.want {
			t.Errorf("%v: exit status %d, want %d", c.args, got, c.want)
		}
	}
}

func TestItConfirmsTheCertificateOfAGeneratedTable(t *testing.T) {
	ctx := t.Context()
	spec := mesh.Spec{Routers: 6, FailedRouters: []int{3}}
	g, err := boomgate.Generate(ctx, boomgate.GenerateOptions{Spec: spec, Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	table := filepath.Join(t.TempDir(), "table.json")
	if err := g.Save(ctx, table, boomgate.ExportOptions{}); err != nil {
		t.Fatal(err)
	}
	checkCertificate := func() int {
		path := filepath.Join(t.TempDir(), "proof.json")
		if err := safefile.Write(ctx, path, g.Certificate.Write); err != nil {
			t.Fatal(err)
		}
		return run([]string{path, table})
	}

	if got := checkCertificate(); got != exitHolds {
		t.Errorf("the certificate gives exit status %d", got)
	}
	slices.Reverse(g.Certificate.Order)
	if got := checkCertificate(); got != exitDoesNotHold {
		t.Errorf("with its order reversed it gives exit status %d", got)
	}
}
