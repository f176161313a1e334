package boomgate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/verify"
)

// bitsNamed bounds the list of bits in advice.
const bitsNamed = 10

// adviseOnImage says which bits of a memory image are to blame.
func (v *Verification) adviseOnImage(ctx context.Context, image *files.Image) error {
	// Only a full mesh has a bit for each detour, and under flows the cycle is not the table's own.
	if v.MeshFigures != nil && len(v.Cycle) > 0 {
		if err := v.locateCycle(ctx, image); err != nil {
			return err
		}
	}
	v.ImageDiffers = image.Differences != nil
	v.Advice = append(v.Advice, image.Differences...)
	return nil
}

// locateCycle names the bits that every cycle needs, or else those of this cycle.
func (v *Verification) locateCycle(ctx context.Context, image *files.Image) error {
	cycle := detoursOf(v.Cycle)
	culprits, err := meshgraph.Breakers(ctx, image.Table, image.Suspects(cycle))
	if err != nil {
		return err
	}
	if culprits == nil {
		for _, d := range cycle[:min(len(cycle), bitsNamed)] {
			v.Advice = append(v.Advice, fmt.Sprintf("on the cycle: %v", image.Locate(d)))
		}
		return nil
	}

	for _, d := range culprits {
		bit := image.Locate(d)
		v.Fixes = []verify.Entry{{
			Router:      strconv.Itoa(d.Src),
			Destination: strconv.Itoa(d.Dst),
			Port:        new(fabric.Port(bit.Bit)),
		}}
		v.FixCount = 1
		v.Advice = append(v.Advice, fmt.Sprintf("clearing this one bit removes every cycle: %v", bit))
	}
	if len(culprits) > 1 {
		v.Advice = append(v.Advice, "to see which of them has flipped, give the table beside the image")
	}
	return nil
}

// detoursOf lists the detours that lead from each channel of a cycle to the next.
func detoursOf(cycle []verify.Step) []mesh.Detour {
	var detours []mesh.Detour
	for i, step := range cycle {
		next := cycle[(i+1)%len(cycle)]
		detours = append(detours, mesh.Detour{Src: int(step.From), Via: int(step.To), Dst: int(next.To)})
	}
	return detours
}
