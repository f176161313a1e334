package changeplan

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/verify/check"
)

// Part is a drained switch, or with a port one direction of a drained cable.
type Part struct {
	Router fabric.RouterID `json:"router"`
	Port   fabric.Port     `json:"port,omitempty"`
}

// PartsOf lists what is drained in a subnet, whose cables never have port 0.
func PartsOf(drained fabric.Damage) []Part {
	var parts []Part
	for _, r := range drained.Routers {
		parts = append(parts, Part{Router: r})
	}
	for _, outlet := range drained.Outlets {
		parts = append(parts, Part(outlet))
	}
	return parts
}

func damageOf(f *fabric.Fabric, parts []Part) (fabric.Damage, error) {
	var damage fabric.Damage
	for _, part := range parts {
		switch {
		case part.Router < 0 || int(part.Router) >= len(f.Routers()):
			return fabric.Damage{}, reject("the subnet has no switch %d to drain", part.Router)
		case part.Port == 0:
			damage.Routers = append(damage.Routers, part.Router)
		default:
			damage.Outlets = append(damage.Outlets, fabric.Outlet(part))
		}
	}
	return damage, nil
}

// confirmDrain confirms that the last state needs none of some parts.
func (r *replay) confirmDrain(ctx context.Context, parts []Part) error {
	if len(parts) == 0 {
		return nil
	}
	drained, err := damageOf(r.Network(), parts)
	if err != nil {
		return err
	}
	rest, err := r.Network().Damaged(drained)
	if err != nil {
		return err
	}
	if lost := Lost(r.first, r.Under(OfAll, r.now.Tables.On(rest))); lost != nil {
		return reject("LID %d would be cut off with what is drained", lost[0])
	}
	return r.TreesDoWithout(ctx, drained, r.traffic, r.now)
}

// TreesDoWithout confirms that the trees of a state are whole and keep off what is drained, and change
// safely as that is switched off and on. Hosts that are in no group now must be able to join one too.
func (s *Subnet) TreesDoWithout(ctx context.Context, drained fabric.Damage, traffic Traffic, state Loaded) error {
	f := s.Network()
	rest, err := f.Damaged(drained)
	if err != nil {
		return err
	}
	whileOn := state.Matrix.Trees(f, s.Groups)
	remaining := state.Matrix.Trees(f, s.Groups.WithBroadcast(f).On(rest))
	if whileOn.LeavesOut || remaining.LeavesOut {
		return reject("the multicast trees leave hosts out")
	}
	for id, isUsed := range opensm.CablesOf(remaining.Tables) {
		c := f.Channels()[id]
		inRest, _ := rest.AtPort(c.From, c.FromPort)
		if isUsed && inRest == fabric.NoChannel {
			return reject("a multicast tree needs what is drained, at %s port %d", f.Routers()[c.From].Name, c.FromPort)
		}
	}

	// A group that loses members with a drained switch may get another root.
	whileOff := s.Groups.On(rest)
	if whileOff.Members() == s.Groups.Members() {
		return nil
	}
	tables := s.Under(traffic, state.Tables)
	treesWhileOff := state.Matrix.Trees(f, whileOff).Tables
	return check.Acyclic(ctx, mixOf(tables.WithGroupsOf(whileOn.Tables), tables.WithGroupsOf(treesWhileOff)))
}
