package textio_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/textio"
)

func TestPrintableKeepsANameFromSteeringATerminal(t *testing.T) {
	const name = "é\x1b[2J\n\u202eno\u2028"
	if got, want := textio.Printable(name), "é [2J  no "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
