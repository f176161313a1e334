package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

const overturnedByAGap = "for these files alone"

func triangle(t *testing.T, hops string) []string {
	return []string{testenv.Triangle(t), testenv.File(t, "hops.csv", hops)}
}

// Forwarding tables for a subnet of three switches. Each word has one switch's ports for the three hosts.
// Port 1 leads to its own host, port 2 to the next switch, and port 3 to the one before.
const (
	directTables = "123 312 231"
	// The multicast tree goes from the first switch by the second to the third.
	// These tables make the other two turns of that circle.
	tablesAgainstTheTree = "123 212 221"
	clockwiseTables      = "122 212 221"
)

func tablesText(tables string) string {
	var text strings.Builder
	for i, ports := range strings.Fields(tables) {
		fmt.Fprintf(&text, "Unicast lids [0-6] of switch Lid %d guid 0x0002c90300a000%d0 ('s%d'):\n", i+1, i, i)
		for host, port := range ports {
			fmt.Fprintf(&text, "0x%04x 00%c\n", 4+host, port)
		}
		text.WriteString("6 lids dumped\n")
	}
	return text.String()
}

func subnet(t *testing.T, tables string) []string {
	topology := testenv.Path("testdata", "infiniband", "triangle-multicast", "ibnetdiscover.txt")
	return []string{topology, testenv.File(t, "opensm-lfts.dump", tablesText(tables))}
}

func subnetWithTree(t *testing.T, tables string) []string {
	return append(subnet(t, tables), testenv.Path("testdata", "infiniband", "triangle-multicast", "opensm.mcfdbs"))
}

func sample(name string) string { return testenv.Path("testdata", "formats", name) }

func read(t *testing.T, paths []string, opt files.Options) *assemble.Design {
	t.Helper()
	design, err := assemble.Loader{Reader: files.Reader{Options: opt}}.Load(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	return design
}

func recalled(t *testing.T, design *assemble.Design) json.RawMessage {
	t.Helper()
	reading, err := json.Marshal(design.EvidenceOptions())
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

// certify is the verifier's evidence for some files, read under opt.
func certify(t *testing.T, paths []string, opt files.Options) *check.Certificate {
	t.Helper()
	design := read(t, paths, opt)
	r, err := verify.Routing(t.Context(), design.Routes, verify.Options{Certificate: true})
	if err != nil || r.Certificate == nil {
		t.Fatalf("no certificate: %+v, %v", r, err)
	}
	r.Certificate.Reading = recalled(t, design)
	return r.Certificate
}

func textOf(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text bytes.Buffer
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func saved(t *testing.T, c *check.Certificate) string {
	return testenv.File(t, "certificate.json", textOf(t, c.Write))
}

func checked(t *testing.T, evidence string, paths []string) *audit.Finding {
	t.Helper()
	f, err := audit.Check(t.Context(), evidence, paths, assemble.Loader{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func wantShown(t *testing.T, f *audit.Finding, verdict string) {
	t.Helper()
	if !f.Holds || f.Verdict != verdict {
		t.Errorf("got %+v\nwant it to show %q", f, verdict)
	}
}

func wantRejected(t *testing.T, f *audit.Finding, reason string) {
	t.Helper()
	if f.Holds || f.Verdict != "" || !strings.Contains(f.Reason, reason) {
		t.Errorf("got %+v\nwant it rejected with %q", f, reason)
	}
}

// wantRefused wants an error, and no answer about the evidence.
func wantRefused(t *testing.T, evidence string, paths []string, opt files.Options, message string) {
	t.Helper()
	f, err := audit.Check(t.Context(), evidence, paths, assemble.Loader{Reader: files.Reader{Options: opt}})
	if f != nil || err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %+v, %v\nwant an error with %q", f, err, message)
	}
}
