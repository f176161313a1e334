package files

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/hardware"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

var imageNames = []string{"memh", "readmemh", "mem", "hex", "vmem"}

// imageFamily is what routers load. Of these, memory images are read back.
var imageFamily = family{
	claims: isImagePart,
	read:   readImages,
	writers: []writer{
		{names: imageNames, draft: draftImage},
		{names: []string{"sv", "systemverilog", "verilog"}, draft: draftSource(memories.WriteVerilog, memories.ConfirmVerilog)},
		{names: []string{"c", "h", "header"}, draft: draftSource(memories.WriteHeader, memories.ConfirmHeader)},
	},
}

// Image is the memory images that a routing was read from. For a full-mesh table, its Burnt finds the bit of a detour.
type Image struct {
	*hardware.Burnt
	// Differences say how they depart from what was written, or from the table beside them.
	Differences []string
}

func isImagePart(in input) bool {
	// Any list of numbers looks like a dump, so in a folder its name must say so too.
	meant := in.named || slices.Contains(imageNames, ending(in.Name))
	return hardware.IsImage(in.Head) || hardware.IsPortMap(in.Head) || meant && hardware.IsDump(in.Head)
}

// readImages reads what was burnt. A table given beside it is what was meant:
// the verdict is the images', and the table serves to name the bits that differ.
func readImages(_ context.Context, c *reading, files []input) (err error) {
	maps := slices.DeleteFunc(slices.Clone(files), func(in input) bool { return !hardware.IsPortMap(in.Head) })
	images := slices.DeleteFunc(files, func(in input) bool { return hardware.IsPortMap(in.Head) })
	if len(images) == 0 {
		for _, in := range maps {
			if in.named {
				return textio.Errorf(in.Name, 0, "it is a port map, which goes with memory images, or after %s", option.PortMap)
			}
			c.PassedOver = append(c.PassedOver, in.Name)
		}
		return nil
	}
	if len(maps) > 1 {
		return fmt.Errorf("%s and %s are both port maps; give one", maps[0].Name, maps[1].Name)
	}
	meant := route.TableOf(c.Design)
	meantName := c.names()
	second := c.refuseSecond(images[0].Name)
	memories := make([]*hardware.Memory, len(images))
	for i, in := range images {
		if memories[i], err = textio.Parse(in.Source, hardware.ReadMemory); err != nil {
			return err
		}
		c.used(in.Name, "memory image")
	}
	if c.Design != nil && meant == nil && len(memories) == 1 && hardware.IsDump(images[0].Head) && !hardware.IsImage(images[0].Head) {
		described, err := c.describeDump(memories[0], maps, meantName)
		memories = append(memories, described)
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(memories, (*hardware.Memory).IsLookup) {
		return c.readLookup(memories, maps, images[0].Name, meantName)
	}
	if second != nil && meant == nil {
		return second
	}
	burnt, err := c.readBack(memories, maps)
	if err != nil {
		return err
	}
	c.Design, c.Fabric, c.Scope, c.Image = route.DesignOf(burnt.Table), nil, burnt.Scope, &Image{Burnt: burnt, Differences: alterations(burnt)}
	if meant == nil {
		return nil
	}
	if meant.Routers() != burnt.Table.Routers() {
		return fmt.Errorf("%s has %d routers, and %s has %d; give one mesh at a time", meantName, meant.Routers(), images[0].Name, burnt.Table.Routers())
	}
	c.noteCompared(meantName)
	c.Image.Differences = differences(burnt, meant, meantName)
	if a, b, differ := burnt.Miswired(meant); differ {
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
			Proof:   true,
			Loop:    true,
			Assumed: "the routers are cabled as the image says",
			Missing: fmt.Sprintf("the image and %s give the channel %d→%d different ports", meantName, a, b),
			Supply:  "Export the image again from that file, or give the port map that it was written for.",
		})
	}
	return nil
}

func (c *reading) noteCompared(name string) {
	c.meantName = name
	clause := "the verdict is that of the image; " + name + " is only compared with it"
	c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{Assumed: clause, OfFiles: true})
}

func (c *reading) readBack(memories []*hardware.Memory, maps []input) (_ *hardware.Burnt, err error) {
	var ports *hardware.PortMap
	for _, in := range maps {
		if ports, err = textio.Parse(in.Source, hardware.ReadPortMap); err != nil {
			return nil, err
		}
		c.used(in.Name, "port map")
	}
	return hardware.ReadBack(memories, ports)
}

// describeDump gives the image that the routing would be written as, which says how a dump is to be read.
// A memory may also hold just the rows that packets reach, and then that image fits it better.
func (c *reading) describeDump(dump *hardware.Memory, maps []input, name string) (best *hardware.Memory, err error) {
	var portMap string
	if len(maps) > 0 {
		portMap = maps[0].Name
	}
	wiring, err := rewiring(portMap, c.Design.Fabric())
	if err != nil {
		return nil, err
	}
	fewest := math.MaxInt // routers whose words differ
	for _, compile := range []func(*route.Design, *hardware.Rewiring) (*hardware.Lookup, error){hardware.Compile, hardware.CompileReached} {
		lookup, err := compile(c.Design, wiring)
		if err != nil {
			return nil, err
		}
		var image bytes.Buffer
		if err := lookup.WriteImage(&image); err != nil {
			return nil, err
		}
		described, err := hardware.ReadMemory(name, &image)
		if err != nil {
			return nil, err
		}
		best = cmp.Or(best, described)
		if _, altered, err := hardware.ReadLookup([]*hardware.Memory{dump, described}); err == nil && len(altered) < fewest {
			best, fewest = described, len(altered)
		}
		if fewest == 0 {
			break
		}
	}
	return best, nil
}

// readLookup takes the network from the images. One that was given before them must be the same, under the port map.
func (c *reading) readLookup(memories []*hardware.Memory, maps []input, name, meantName string) error {
	lookup, altered, err := hardware.ReadLookup(memories)
	if err != nil {
		return err
	}
	c.portMaps = maps
	for _, in := range maps {
		c.used(in.Name, "port map")
	}
	own := lookup.Network
	meant, err := c.onImagePorts(c.Design, cmp.Or(c.Network(), own), own, name)
	if err != nil {
		return err
	}
	c.Design = route.DesignOf(lookup)
	c.Fabric = own
	c.Image = &Image{}
	if own.HasLIDs() {
		c.Scope.Caveats = append(c.Scope.Caveats, infiniband.Static)
	}
	if altered != nil {
		c.Image.Differences = []string{fmt.Sprintf("the words of %s, first %q, have changed since the image was written", words.Count(len(altered), "router"), own.Routers()[altered[0]].Name)}
	}
	if meant == nil {
		return nil
	}
	c.noteCompared(meantName)
	first, count, err := lookup.Differences(meant, bitsNamed)
	if count > len(first) {
		first = append(first, fmt.Sprintf("%d decisions in all", count))
	}
	for _, difference := range first {
		c.Image.Differences = append(c.Image.Differences, fmt.Sprintf("differs from %s: %s", filepath.Base(meantName), difference))
	}
	return err
}

// onImagePorts refuses a network that, under the port map, is not that of an image. It gives its routing, if any, on those ports.
func (c *reading) onImagePorts(r *route.Design, given, own *fabric.Fabric, name string) (*route.Design, error) {
	for _, in := range c.portMaps {
		source, err := in.Reopened()
		if err != nil {
			return nil, err
		}
		wiring, err := textio.Parse(source, func(name string, text io.Reader) (*hardware.Rewiring, error) {
			return hardware.ReadRewiring(name, text, given)
		})
		if err != nil {
			return nil, err
		}
		given = wiring.Fabric()
		if r != nil {
			r = wiring.Carry(r)
		}
	}
	if !routefile.SameCables(given, own) {
		return nil, textio.Errorf(name, 0, "the image was written for other cables or ports than those given beside it; give the port map that it was written for, or the image alone")
	}
	return r, nil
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
	if !routefile.SamePlan(burnt.Table.Plan(), meant.Plan()) {
		notes = append(notes, "the OFC plan differs from that of "+name)
	}
	return notes
}
