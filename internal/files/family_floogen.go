package files

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/floogen"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// floogenFamily is the configuration of a FlooNoC network: a topology, with routes and traffic of its own.
type floogenFamily struct{}

func (floogenFamily) traits() familyTraits { return familyTraits{} }

func (floogenFamily) claims(in input) bool { return floogen.IsConfig(in.Head) }

func (floogenFamily) read(_ context.Context, r *reading, files []input) error {
	for _, in := range files {
		if err := r.refuseSecond(in.Name); err != nil {
			return err
		}
		in.KeepDigest()
		network, err := textio.Parse(in.Source, floogen.Read)
		if err != nil {
			return err
		}
		r.network = network.Fabric
		r.OwnRouting = generatedRouting(network, in.Name)
		r.impliedFlows = &FlowFile{input: in, onHardware: network.Traffic, isImplied: true}
		r.used(in.Name, "floogen configuration")
	}
	return nil
}

// generatedRouting is built into the hardware, so it stays as it is under failures.
func generatedRouting(network *floogen.Network, path string) *OwnRouting {
	carried := func(ctx context.Context, c *Contents, left *fabric.Fabric) (*route.Design, error) {
		if c.Options.Lanes > 1 {
			return nil, textio.Errorf(path, 0, "floogen's routers give a message one lane, so %s does not apply; "+
				"with %s it asks about other hardware", option.Lanes.Is(c.Options.Lanes), option.Routing)
		}
		routes, err := network.Routes(ctx)
		if err != nil || left == network.Fabric {
			return routes, err
		}
		return routes.CarriedTo(left)
	}
	return &OwnRouting{Route: carried, ByMessage: network.ByMessage, Conditions: network.MeaningOfTags()}
}
