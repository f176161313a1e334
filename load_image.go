package boomgate

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/hardware"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func isImagePart(in input) bool {
	// Any list of numbers looks like a dump, so in a folder its name must say so too.
	meant := in.named || formatOfName(in.Name) == Memh
	return hardware.IsImage(in.Head) || hardware.IsPortMap(in.Head) || meant && hardware.IsDump(in.Head)
}

// loadImages reads what was burnt. A table given beside it is what was meant:
// the verdict is the images', and the table serves to name the bits that differ.
func loadImages(_ context.Context, d *Design, files []input) error {
	maps := slices.DeleteFunc(slices.Clone(files), func(in input) bool { return !hardware.IsPortMap(in.Head) })
	images := slices.DeleteFunc(files, func(in input) bool { return hardware.IsPortMap(in.Head) })
	if len(images) == 0 {
		for _, in := range maps {
			if in.named {
				return fmt.Errorf("%s is a port map, which goes with memory images, or after --port-map", in.Name)
			}
			d.PassedOver = append(d.PassedOver, in.Name)
		}
		return nil
	}
	meant, meantName := d.Table, d.fileNames()
	burnt, err := d.readImages(images, maps)
	if err != nil {
		return err
	}
	if meant != nil && meant.Routers() != burnt.Table.Routers() {
		return fmt.Errorf("%s has %d routers, and %s has %d; give one mesh at a time", meantName, meant.Routers(), images[0].Name, burnt.Table.Routers())
	}
	d.Table, d.ports, d.assumptions = burnt.Table, burnt.Ports, append(d.assumptions, burnt.Assumptions...)
	notes := alterations(burnt)
	if meant != nil {
		d.assumptions = append(d.assumptions, "the verdict is that of the image; "+meantName+" is only compared with it")
		notes = differences(burnt, meant, meantName)
	}
	d.imageDiffers = len(notes) > 0
	d.qualify = func(r *verify.Result) {
		locateCycle(burnt, r)
		r.Advice = append(r.Advice, notes...)
	}
	return nil
}

func (d *Design) readImages(images, maps []input) (_ *hardware.Burnt, err error) {
	var ports *hardware.PortMap
	if len(maps) > 1 {
		return nil, fmt.Errorf("%s and %s are both port maps; give one", maps[0].Name, maps[1].Name)
	} else if len(maps) == 1 {
		if ports, err = textio.Parse(maps[0].Source, hardware.ReadPortMap); err != nil {
			return nil, err
		}
		d.used(maps[0].Name, "port map")
	}
	memories := make([]*hardware.Memory, len(images))
	for i, in := range images {
		if memories[i], err = textio.Parse(in.Source, hardware.ReadMemory); err != nil {
			return nil, err
		}
		d.used(in.Name, "memory image")
	}
	return hardware.ReadBack(memories, ports)
}

// bitsNamed bounds the lists of bits in advice.
const bitsNamed = 10

func alterations(burnt *hardware.Burnt) (notes []string) {
	routers, flips := burnt.Altered()
	if len(routers) > len(flips) {
		notes = append(notes, fmt.Sprintf("the words of %d routers, first router %d, have changed since the image was written", len(routers), routers[0]))
	}
	for _, flip := range flips[:min(len(flips), bitsNamed)] {
		notes = append(notes, fmt.Sprintf("by its router's check, this bit has flipped since the image was written: %v", flip))
	}
	return notes
}

func differences(burnt *hardware.Burnt, meant *route.Table, name string) (notes []string) {
	name = filepath.Base(name)
	first, count := burnt.Differences(meant, bitsNamed)
	for _, bit := range first {
		notes = append(notes, fmt.Sprintf("differs from %s: %v", name, bit))
	}
	if count > len(first) {
		notes = append(notes, fmt.Sprintf("%d bits differ from %s in all", count, name))
	}
	if !reflect.DeepEqual(burnt.Table.Spec(), meant.Spec()) {
		notes = append(notes, "the failed cables differ from those of "+name)
	}
	if a, b := burnt.Table.Plan(), meant.Plan(); (a == nil) != (b == nil) || a != nil && !samePlan(a, b) {
		notes = append(notes, "the OFC plan differs from that of "+name)
	}
	return notes
}

func samePlan(a, b *route.Plan) bool {
	return a.Packet == b.Packet && a.Buffer == b.Buffer && a.FlowControl == b.FlowControl &&
		slices.Equal(a.Buffers, b.Buffers) && slices.Equal(a.Reservations, b.Reservations)
}

// locateCycle names the bits of a cycle, or only those that every cycle needs.
func locateCycle(burnt *hardware.Burnt, r *verify.Result) {
	var cycle []mesh.Detour
	for i, step := range r.Cycle {
		cycle = append(cycle, mesh.Detour{Src: int(step.From), Via: int(step.To), Dst: int(r.Cycle[(i+1)%len(r.Cycle)].To)})
	}
	if cycle == nil {
		return
	}
	// With a context that never ends there is no error.
	culprits, _ := burnt.Culprits(context.Background(), cycle)
	for _, bit := range culprits {
		port := fabric.Port(bit.Bit)
		r.Fixes = []verify.Entry{{Router: strconv.Itoa(bit.Detour.Src), Destination: strconv.Itoa(bit.Detour.Dst), Port: &port}}
		r.FixCount = 1
		r.Advice = append(r.Advice, fmt.Sprintf("clearing this one bit removes every cycle: %v", bit))
	}
	if len(culprits) > 1 {
		r.Advice = append(r.Advice, "to see which of them has flipped, give the table beside the image")
	}
	for i := 0; culprits == nil && i < min(len(cycle), bitsNamed); i++ {
		r.Advice = append(r.Advice, fmt.Sprintf("on the cycle: %v", burnt.Locate(cycle[i])))
	}
}
