package hardware

import (
	"io"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// confirmsOnlyItself checks that text is confirmed, and that it is not once any key of edits is replaced by its value.
func confirmsOnlyItself(t *testing.T, confirm func(io.Reader) error, text string, edits map[string]string) {
	t.Helper()
	if err := confirm(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	for old, wrong := range edits {
		if confirm(strings.NewReader(strings.Replace(text, old, wrong, 1))) == nil {
			t.Errorf("%q in place of %q went unnoticed", wrong, old)
		}
	}
}

func TestAWrongNumberOfALayoutIsNotConfirmed(t *testing.T) {
	l := newSpecimen(t, 6, false).layout()
	confirmImage := func(r io.Reader) error { return l.ConfirmImage(r, 0, l.routers) }
	confirmsOnlyItself(t, confirmImage, written(l.WriteImage), map[string]string{
		"\n0":         "\n1",
		"\nb0fc":      "\n0\nb0fc",
		"// OFC":      "# OFC",
		"// router 1": "/* router 1",
		"\nb0fe":      "\nx\nb0fe",
	})
	confirmsOnlyItself(t, l.ConfirmVerilog, source(l.WriteVerilog), map[string]string{
		": detours = 8'h": ": detours = 8'h1",
		"] = 1'b1":        "] = 1'b0",
		"cri = 16'd":      "cri = 16'd1",
		"crl = 16'd":      "crl = 16'd1",
	})
	confirmsOnlyItself(t, l.ConfirmHeader, source(l.WriteHeader), map[string]string{
		"{0x0":     "{0x1",
		"-1,":      "0,",
		"65535,0}": "65535,1}",
	})
}

func TestAWrongNumberOfALookupIsNotConfirmed(t *testing.T) {
	l := testenv.Must(Compile(route.DesignOf(leased("hyperx:4x5")), nil))
	confirmsOnlyItself(t, l.ConfirmVerilog, source(l.WriteVerilog), map[string]string{
		": here = ":        ": here = 1",
		"'h":               "'h1",
		"lease_cap = 16'd": "lease_cap = 16'd1",
	})
	confirmsOnlyItself(t, l.ConfirmHeader, source(l.WriteHeader), map[string]string{
		"{0x":        "{0x1",
		"-1,":        "0,",
		"LEASE_CAP ": "LEASE_CAP 1",
	})
}
