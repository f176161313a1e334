package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func (a *audit) certificate(ctx context.Context) error {
	c, err := textio.Parse(a.source, check.Read)
	if err != nil {
		return err
	}
	design, err := a.loadDesign(ctx, c.Reading)
	if err != nil {
		return err
	}
	if err := replayWithAnyManager(ctx, c, design); err != nil {
		return err
	}

	a.found.Verdict = c.Method.Verdict()
	a.found.Reason = whatIsShown(c, design)
	a.found.Assumptions = append(design.Scope().Assumptions(), c.Method.Assumptions(design.Routes)...)
	a.found.Files = design.Files
	a.found.PassedOver = design.PassedOver
	if c.Floor != nil {
		a.found.LoadFloor = c.Floor.Load
	}
	return nil
}

// replayWithAnyManager confirms a certificate whose author may not have known that the subnet manager runs in a
// switch. It is then replayed without the manager's traffic, and a proof must hold with that too.
func replayWithAnyManager(ctx context.Context, c *check.Certificate, design *assemble.Design) error {
	err := replayCertificate(ctx, c, design)
	if !errors.Is(err, check.ErrRejected) || !design.HasManagerInSwitch() {
		return err
	}

	hostsAlone, err := design.WithoutManager(ctx)
	if err != nil {
		return err
	}
	err = replayCertificate(ctx, c, hostsAlone)
	if err != nil || c.Method.Verdict() != check.Order.Verdict() {
		return err
	}
	if err := check.Acyclic(ctx, design.Routes); err != nil {
		return err
	}
	return check.Delivers(ctx, design.Routes)
}

// replayCertificate confirms a certificate. If its author had no multicast tables
// and the design has some, it is replayed without them, and a proof must then hold with them too.
func replayCertificate(ctx context.Context, c *check.Certificate, design *assemble.Design) error {
	if !design.HasUnaskedGroups() {
		return replayWithSendQueues(ctx, c, design.Routes)
	}

	unicast, err := design.WithoutMulticast(ctx)
	if err != nil {
		return err
	}
	if err := replayWithSendQueues(ctx, c, unicast.Routes); err != nil {
		return err
	}

	isProof := c.Method.Verdict() == check.Order.Verdict()
	if isProof {
		if err := check.Acyclic(ctx, design.Routes); err != nil {
			return err
		}
	}
	// The multicast tables may have gaps of their own.
	return c.Within(design.Scope())
}

// replayWithSendQueues confirms an order whose author gave each caused packet a way into the network to itself.
// It is then replayed so, and the design must have no cycle with its shared send queues either.
func replayWithSendQueues(ctx context.Context, c *check.Certificate, routes *route.Design) error {
	err := check.Routing(ctx, c, routes)
	hasPlainQueues := routes.Messages != nil && routes.Plan == nil
	if !errors.Is(err, check.ErrRejected) || c.Method != check.Order || !hasPlainQueues {
		return err
	}

	unshared := *routes
	unshared.Messages = new(*routes.Messages)
	unshared.Messages.HandlingOf = func(h route.Header) route.Handling { return route.Handling{SendQueue: int(h.Tag)} }
	if check.Routing(ctx, c, &unshared) != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return check.Acyclic(ctx, routes)
}

// whatIsShown is the reason for a certificate that holds.
func whatIsShown(c *check.Certificate, design *assemble.Design) string {
	reason := c.Method.Shows()
	if under := design.Scope().FaultsUnder; under != "" && c.Method.Verdict() != "deadlock-free" {
		reason += ", " + under
	}
	if covers := design.Scope().Covers; covers != "" {
		reason += "; it covers " + covers + design.Routes.CoversPorts()
	}

	if c.Floor != nil {
		load := float64(c.Floor.Load) * cmp.Or(c.Floor.Unit, 1)
		reason += fmt.Sprintf("; under any tables some channel has a load of %.9g", load)
		if c.Floor.Rates != nil {
			reason += fmt.Sprintf(" for %d Gb/s of the rate that the certificate lists for it", c.Floor.UsualRate)
		}
		if c.Floor.Traffic != nil {
			reason += " from the traffic that the certificate lists"
		}
	}
	return reason + imageRemark(design)
}

// imageRemark continues the reason for evidence that holds for an image which has been altered.
func imageRemark(design *assemble.Design) string {
	if design.Image == nil || design.Image.Differences == nil {
		return ""
	}
	return "; but the image is not what was meant: " + design.Image.Differences[0]
}
