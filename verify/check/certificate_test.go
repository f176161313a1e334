package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestACertificateIsReadAsItWasWritten(t *testing.T) {
	for _, c := range []struct {
		certificate check.Certificate
		version     int
	}{
		{
			certificate: check.Certificate{
				Method:  check.Order,
				Ranks:   "r",
				Reading: []byte("{}"),
				Order:   []route.Buffer{1, 0},
			},
			version: 1,
		},
		{certificate: check.Certificate{Method: proofs.Cycle, Packets: []check.Packet{{Dest: 1, Tag: 2}}}, version: 1},
		{
			certificate: check.Certificate{Method: proofs.Cycle, Packets: []check.Packet{{Then: make([]check.Onward, 1)}}},
			version:     2,
		},
		{certificate: check.Certificate{Method: proofs.Knot, Moves: []int{1, 0}}, version: 2},
		{certificate: check.Certificate{Method: check.Order, Floor: &check.Floor{Load: 3}}, version: 2},
		{
			certificate: check.Certificate{Method: check.Order, Floor: &check.Floor{Rates: []int64{2, 400}, UsualRate: 400}},
			version:     3,
		},
		{certificate: check.Certificate{Method: proofs.Bubble, Rings: [][]route.Buffer{{0, 1}}}, version: 2},
		{certificate: check.Certificate{Method: proofs.Overlap, Others: []check.Packet{{Source: 1}}}, version: 2},
	} {
		var file bytes.Buffer
		if err := c.certificate.Write(&file); err != nil {
			t.Fatal(err)
		}
		text := file.String()
		if !strings.Contains(text, fmt.Sprintf(`"version":%d,`, c.version)) {
			t.Errorf("want version %d: %s", c.version, text)
		}
		if got, err := check.Read("f", &file); err != nil || !reflect.DeepEqual(*got, c.certificate) {
			t.Errorf("got %+v, %v from %s", got, err, text)
		}
	}
}

func TestAFileStatesTheVerdictOfItsMethod(t *testing.T) {
	read := func(fields string) error {
		_, err := check.Read("f", strings.NewReader(`{"format": "boomgate-certificate", "version": 1, `+fields+`}`))
		return err
	}
	for _, c := range []struct{ method, verdict, rejected string }{
		{method: "order", verdict: "deadlock-free"},
		{method: "Lost", verdict: "BROKEN"},
		{
			method:   "knot",
			verdict:  "deadlock-free",
			rejected: `the method "knot" does not show the verdict "deadlock-free"`,
		},
		{
			method:   "intuition",
			verdict:  "deadlock-free",
			rejected: `the method "intuition" does not show the verdict "deadlock-free"`,
		},
		{method: "intuition", rejected: `the method "intuition" does not show the verdict ""`},
	} {
		wantOutcome(t, read(fmt.Sprintf(`"subject": "", "method": %q, "verdict": %q`, c.method, c.verdict)), c.rejected)
	}
	for _, malformed := range []string{
		`"method": "lost", "verdict": "broken"`,
		`"subject": "", "method": "lost"`,
		`"subject"`,
	} {
		if err := read(malformed); err == nil || errors.Is(err, check.ErrRejected) {
			t.Errorf("%s: got %v, want an error in the file", malformed, err)
		}
	}
}

func TestVerdictMustFitTheMethod(t *testing.T) {
	file := `{"format": "boomgate-certificate", "version": 1,
		"verdict": "deadlock-free", "method": "cycle", "subject": ""}`
	if _, err := check.Read("f", strings.NewReader(file)); !errors.Is(err, check.ErrRejected) {
		t.Errorf("got %v", err)
	}
}
