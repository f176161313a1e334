package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// The hardware of an OFC plan, where nothing says otherwise.
const (
	DefaultBuffer      = 128
	DefaultPacket      = 1
	DefaultLinkLatency = 10
)

func digestOf(plan *route.Plan) string {
	hash := sha256.New()
	fmt.Fprint(hash, plan.Packet, plan.Buffer, plan.FlowControl, plan.Buffers, plan.Reservations, plan.Lease)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// addPlan gives the routing the OFC plan that the options ask for.
func (c *reading) addPlan(ctx context.Context) (err error) {
	none := c.OFC == "" || c.OFC == "off"
	leased := c.OFC == "leased"
	var own *route.Plan
	if c.Design != nil {
		own = c.Design.Plan
	}
	packet := cmp.Or(c.Packet, DefaultPacket)
	buffer := cmp.Or(c.Buffer, DefaultBuffer)
	latency := cmp.Or(c.LinkLatency, DefaultLinkLatency)
	if own != nil {
		packet = cmp.Or(c.Packet, own.Packet)
		buffer = cmp.Or(c.Buffer, own.Buffer)
	}
	switch {
	case c.OFC == "off" && own != nil:
		return fmt.Errorf("%s: %s does not take out the OFC plan in the files; leave it out to judge them with that plan",
			c.names(), option.OFC.Is(c.OFC))
	case none && (c.Buffer != 0 || c.Packet != 0 || c.LinkLatency != 0):
		return fmt.Errorf("%s, %s and %s describe the hardware of an OFC plan: add %s", option.Buffer, option.Packet, option.LinkLatency, option.OFC)
	case none || c.Design == nil:
		return nil
	case !leased && c.OFC != "static" && c.OFC != "dynamic":
		return fmt.Errorf("OFC is off, static, dynamic or leased, not %.40q", c.OFC)
	case own != nil && c.Replaces != "" && c.Replaces != digestOf(own):
		return nil
	case own != nil && own.Leased() == leased && own.Packet == packet && own.Buffer == buffer && c.LinkLatency == 0:
		return nil
	case own != nil && (own.FlowControl != route.CutThrough || len(own.Buffers) > 0):
		err = errors.New("its OFC plan states wormhole flow control or the sizes of single buffers, which a default plan would drop; edit that plan, or take it out")
	case leased:
		var plan *route.Plan
		plan, err = route.Hardware{Packet: packet, Buffer: buffer, LinkLatency: latency}.LeasedPlan()
		if err == nil {
			c.Design, err = c.Design.WithPlan(plan)
		}
	case c.Reserve == nil:
		err = fmt.Errorf("no credits are reserved here; write the plan with %s, and give that file", option.LoadAndSave.With(option.OFC.Is(c.OFC)))
	default:
		c.Design, err = c.Reserve(ctx, c.Design, packet, buffer, latency)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.names(), err)
	}
	c.Scope.Assume("the OFC plan is the default one for buffers of %d flits, as %s says", buffer, option.OFC.Is(c.OFC))
	if own != nil {
		c.Replaced = digestOf(own)
		c.Scope.Assume("the OFC plan in the files is set aside, and is not what was judged")
	}
	return nil
}
