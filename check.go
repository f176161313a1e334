package boomgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// Checked says whether a file of evidence holds.
type Checked struct {
	Holds bool `json:"holds"`
	// Evidence is "certificate" or "refutation".
	Evidence string `json:"evidence"`
	// Verdict is what a certificate that holds has shown.
	Verdict verify.Verdict `json:"verdict,omitempty"`
	// Reason says what was shown, or why it was not.
	Reason string `json:"reason"`
	// Assumptions were made in reading the files, some on the certificate's word.
	Assumptions []string    `json:"assumptions,omitempty"`
	Files       []InputFile `json:"files,omitempty"`
}

// Check replays the certificate or refutation in the file evidence. A
// certificate needs the paths of the design that it speaks of. Evidence that
// fails is an answer, not an error.
func Check(ctx context.Context, evidence string, paths []string) (*Checked, error) {
	source, err := textio.Peek(evidence)
	if err != nil {
		return nil, err
	}
	if format := textio.FormatOf(source.Head); format != check.Format && format != "json" {
		return checkRefutation(ctx, source, paths)
	}
	checked, err := checkCertificate(ctx, source, paths)
	if errors.Is(err, check.ErrRejected) {
		return &Checked{Evidence: "certificate", Reason: err.Error()}, nil
	}
	return checked, err
}

var shownBy = map[check.Method]string{
	check.Order:  "every path arrives, and every dependency points forward in the order",
	check.Drain:  "every path arrives, and under cut-through the buffers drain in the order, provided that a blocked packet chooses again",
	check.Escape: "every path arrives, and the order meets Duato's escape condition, provided that a blocked packet chooses again and, under wormhole, that a buffer holds one packet at a time",
	check.Cycle:  "the channels of the cycle can wait for each other",
	check.Knot:   "the packets can take their places, and then block each other",
	check.Lost:   "a packet cannot arrive",
}

func checkCertificate(ctx context.Context, source *textio.Source, paths []string) (*Checked, error) {
	c, err := textio.Parse(source, check.Read)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s is a certificate: name the files that it was made for after it", source.Name)
	}
	var reading ReadOptions
	if c.Reading != nil {
		if err := json.Unmarshal(c.Reading, &reading); err != nil {
			return nil, textio.Errorf(source.Name, 0, `"reading" is damaged: %v`, err)
		}
	}
	d, err := Load(ctx, paths, reading)
	if err != nil {
		return nil, err
	}
	if err := d.needRouting(); err != nil {
		return nil, err
	}
	if err := d.confirm(ctx, c); err != nil {
		return nil, err
	}
	shown := &verify.Result{Verdict: verify.Verdict(c.Method.Verdict()), Reason: shownBy[c.Method]}
	if d.qualify != nil {
		if d.qualify(shown); shown.Verdict == verify.Undecided {
			return nil, fmt.Errorf("%w for these files alone: %s", check.ErrRejected, shown.Reason)
		}
	}
	if d.covers != "" {
		shown.Reason += "; it covers " + d.covers
	}
	return &Checked{Holds: true, Evidence: "certificate", Verdict: shown.Verdict, Reason: shown.Reason,
		Assumptions: slices.Concat(d.assumptions, shown.Assumptions), Files: d.Files}, nil
}

func (d *Design) confirm(ctx context.Context, c *check.Certificate) error {
	if d.Table != nil {
		return check.Table(ctx, c, d.Table)
	}
	return check.Routing(ctx, c, d.Routing)
}
