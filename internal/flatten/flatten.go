// Package flatten makes a bundle of any design and its certificate. It asks the design about every place that
// a packet can get to, so the bundle needs no script or named routing.
//
// Nothing here is trusted: [Save] reads the file back, judges it and compares it with the design. Start with [Bundle].
package flatten

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Bundle flattens a design and its evidence, less any floor. It leaves the inputs and a mesh's ports to the caller.
func Bundle(ctx context.Context, design *route.Design, c *check.Certificate) (*bundle.Bundle, error) {
	if err := c.Within(design.Scope); err != nil {
		return nil, err
	}
	b := &bundle.Bundle{
		Assumes:  design.Scope.Assumptions(),
		Evidence: bundle.Evidence{Method: c.Method, Order: c.Order, Rings: c.Rings, Moves: c.Moves},
	}
	if under := design.Scope.FaultsUnder; under != "" && c.Method.Verdict() != check.Order.Verdict() {
		b.Assumes = append(b.Assumes, "the fault occurs "+under)
	}

	if table := route.TableOf(design); table != nil && !c.Method.IsAboutRings() {
		b.Mesh = &bundle.Mesh{Table: withNumbering(table), Detours: bundle.CountDetours(table).Guaranteed()}
		if len(c.Packets) > 0 {
			b.Evidence.Pair = &[2]int{int(c.Packets[0].Source), int(c.Packets[0].Dest)}
		}
		return b, nil
	}

	var err error
	b.Network, err = network(ctx, design)
	if err != nil {
		return nil, err
	}
	b.Evidence.Packets = witnesses(design, b.Network, c.Packets)
	b.Evidence.Others = witnesses(design, b.Network, c.Others)
	return b, nil
}

// Save writes the bundle of a design as [safefile.Write] does. The file takes its name only once it
// has been read back, its evidence holds, and its flat design is found to be that design.
func Save(ctx context.Context, path string, b *bundle.Bundle, design *route.Design) error {
	return safefile.WriteChecked(ctx, path, b.Write, func(draft string) error {
		err := confirm(ctx, draft, design)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("no bundle is written, as the checker does not confirm its draft: %v", err)
		}
		return err
	})
}

func confirm(ctx context.Context, draft string, design *route.Design) error {
	written, err := textio.ParseFile(draft, bundle.Read)
	if err != nil {
		return err
	}
	if err := written.Matches(ctx, design); err != nil {
		return err
	}
	return written.Judge(ctx)
}
