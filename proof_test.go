package boomgate

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Spread over three lanes and then over four, the phases of these two classes would overlap.
func TestRoutesAreProvedUnderTheirFlowsAsTheyAreWritten(t *testing.T) {
	messages := filepath.Join(t.TempDir(), "messages.csv")
	const rows = "message,src,dst,class,lanes\na,*,*,a,0-3\nb,*,*,b,0-2\n"
	if err := os.WriteFile(messages, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	d, err := Load(t.Context(), []string{"torus:6x2", messages}, ReadOptions{Routing: "dor", Lanes: 3})
	if err != nil {
		t.Fatal(err)
	}
	v, err := Verify(t.Context(), d, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := v.Export(io.Discard, ExportOptions{}); err != nil {
		t.Fatal(err)
	}

	phases, err := v.proof.beneath.Routes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	spread, err := route.Spread(phases, 3)
	if err != nil {
		t.Fatal(err)
	}
	v.proof.beneath = assemble.BeneathOf(v.proof.Routes, traffic.AsWritten(spread))
	err = v.Export(io.Discard, ExportOptions{})
	if !errors.Is(err, ErrNotProved) || !strings.Contains(err.Error(), "as one set of tables") {
		t.Errorf("got %v", err)
	}
}
