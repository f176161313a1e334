package files

import (
	"bytes"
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

// Image is the memory images that routes were read from.
type Image struct {
	// StoredLayout is set for the images of a full mesh's table, and finds the bit of a detour.
	*hardware.StoredLayout
	// Differences say how the images depart from what was written, or from the routes beside them.
	Differences []string
	// UnlessDamaged, if set, is the refusal of images that were not written for all of the topology beside them.
	// It falls away if they are for just what the options leave of that.
	UnlessDamaged error
}

// imageFamily is what routers load. Of these, memory images are read back. Routes that are given beside them
// are what was meant: the verdict is that of the images, and the routes serve to name the bits that differ.
type imageFamily struct {
	portMap *input
	// firstImage is the path of one, for messages.
	firstImage string
	// besideNames lists the files that were read before the images.
	besideNames string
	// isCompared says that those held routes.
	isCompared bool
}

// imageNames are those of the format, and the endings of its files.
var imageNames = []string{"memh", "readmemh", "mem", "hex", "vmem"}

// differencesNamed bounds the lists of bits and decisions in advice.
const differencesNamed = 10

func (f *imageFamily) traits() familyTraits {
	return familyTraits{writers: imageWriters(), noteGaps: f.noteGaps, holdsNoTraffic: f.claims}
}

func (*imageFamily) claims(in input) bool {
	// Any list of numbers looks like a dump, so in a folder its name must say so too.
	mayBeDump := in.named || slices.Contains(imageNames, ending(in.Name))
	return hardware.IsImage(in.Head) || hardware.IsPortMap(in.Head) || mayBeDump && hardware.IsDump(in.Head)
}

func (f *imageFamily) read(_ context.Context, r *reading, files []input) error {
	var images, portMaps []input
	for _, in := range files {
		if hardware.IsPortMap(in.Head) {
			portMaps = append(portMaps, in)
		} else {
			images = append(images, in)
		}
	}

	switch {
	case len(images) == 0:
		return passOverPortMaps(r, portMaps)
	case len(portMaps) > 1:
		return fmt.Errorf("%s and %s are both port maps; give one", portMaps[0].Name, portMaps[1].Name)
	case len(portMaps) == 1:
		f.portMap = &portMaps[0]
	}
	return f.readImages(r, images)
}

func passOverPortMaps(r *reading, portMaps []input) error {
	for _, in := range portMaps {
		if in.named {
			return textio.Errorf(in.Name, 0, "it is a port map, which goes with memory images, or after %s", option.PortMap)
		}
		r.passOver(in.Name)
	}
	return nil
}

func (f *imageFamily) readImages(r *reading, images []input) error {
	f.firstImage = images[0].Name
	f.besideNames = r.Names()
	secondNetwork := r.refuseSecond(f.firstImage) // worded now, before the images are among the files

	var memories []*hardware.Memory
	for _, in := range images {
		memory, err := textio.Parse(in.Source, hardware.ReadMemory)
		if err != nil {
			return err
		}
		memories = append(memories, memory)
		r.used(in.Name, "memory image")
	}
	if f.portMap != nil {
		r.used(f.portMap.Name, "port map")
	}

	table := route.TableOf(r.Routes)
	isBareDump := len(images) == 1 && hardware.IsDump(images[0].Head) && !hardware.IsImage(images[0].Head)
	if isBareDump && r.Routes != nil && table == nil {
		description, err := f.describeDump(memories[0], r.Routes)
		if err != nil {
			return err
		}
		memories = append(memories, description)
	}

	switch {
	case slices.ContainsFunc(memories, (*hardware.Memory).IsLookup):
		return f.readLookup(r, memories)
	case table == nil && secondNetwork != nil:
		return secondNetwork
	}
	return f.readMesh(r, memories, table)
}

// readMesh reads the images of a full mesh's table, and compares them with meant unless that is nil.
func (f *imageFamily) readMesh(r *reading, memories []*hardware.Memory, meant *route.Table) error {
	var ports *hardware.PortMap
	if f.portMap != nil {
		var err error
		ports, err = textio.Parse(f.portMap.Source, hardware.ReadPortMap)
		if err != nil {
			return err
		}
	}
	stored, err := hardware.ReadLayout(memories, ports)
	if err != nil {
		return err
	}

	r.Routes = route.DesignOf(stored.Table)
	r.network = nil
	r.takeTopology = nil
	r.Scope = r.Scope.With(stored.Scope)
	r.Image = &Image{StoredLayout: stored, Differences: alteredBits(stored)}
	if meant == nil {
		return nil
	}

	if meant.Routers() != stored.Table.Routers() {
		return fmt.Errorf("%s has %d routers, and %s has %d; give one mesh at a time",
			f.besideNames, meant.Routers(), f.firstImage, stored.Table.Routers())
	}
	f.noteCompared(r)
	r.Image.Differences = differingBits(stored, meant, filepath.Base(f.besideNames))
	if a, b, isMiswired := stored.Miswired(meant); isMiswired {
		r.note(route.Caveat{
			Proof:   true,
			Loop:    true,
			Assumed: "the routers are cabled as the image says",
			Missing: fmt.Sprintf("the image and %s give the channel %d→%d different ports", f.besideNames, a, b),
			Supply:  "Export the image again from that file, or give the port map that it was written for.",
		})
	}
	return nil
}

// alteredBits says what the image's own checks show.
func alteredBits(stored *hardware.StoredLayout) []string {
	var notes []string
	routers, flips := stored.Altered()
	if len(routers) > len(flips) {
		notes = append(notes, fmt.Sprintf(
			"the words of %d routers, first router %d, have changed since the image was written", len(routers), routers[0]))
	}
	for _, flip := range flips[:min(len(flips), differencesNamed)] {
		notes = append(notes, fmt.Sprintf(
			"by its router's check, this bit has flipped since the image was written: %v", flip))
	}
	return notes
}

func differingBits(stored *hardware.StoredLayout, meant *route.Table, name string) []string {
	var notes []string
	first, count := stored.Differences(meant, differencesNamed)
	for _, bit := range first {
		notes = append(notes, fmt.Sprintf("differs from %s: %v", name, bit))
	}
	if count > len(first) {
		notes = append(notes, fmt.Sprintf("%d bits differ from %s in all", count, name))
	}
	if !reflect.DeepEqual(stored.Table.Spec(), meant.Spec()) {
		notes = append(notes, "the failed cables differ from those of "+name)
	}
	if !routefile.SamePlan(stored.Table.Plan(), meant.Plan()) {
		notes = append(notes, "the OFC plan differs from that of "+name)
	}
	return notes
}

// describeDump gives the image that the routes would be written as, which says how a bare dump is to be read.
// A memory may also hold just the rows that packets reach, and then that image fits it better.
func (f *imageFamily) describeDump(dump *hardware.Memory, routes *route.Design) (*hardware.Memory, error) {
	var portMapPath string
	if f.portMap != nil {
		portMapPath = f.portMap.Name
	}
	wiring, err := readRewiring(portMapPath, routes.Fabric())
	if err != nil {
		return nil, err
	}

	type compiler = func(*route.Design, *hardware.Rewiring) (*hardware.Lookup, error)
	var best *hardware.Memory
	fewest := math.MaxInt
	for _, compile := range []compiler{hardware.Compile, hardware.CompileReached} {
		lookup, err := compile(routes, wiring)
		if err != nil {
			return nil, err
		}
		description, err := asMemory(lookup, f.besideNames)
		if err != nil {
			return nil, err
		}

		altered := alteredRouters(dump, description)
		if best == nil || altered < fewest {
			best = description
			fewest = altered
		}
		if fewest == 0 {
			break
		}
	}
	return best, nil
}

func asMemory(lookup *hardware.Lookup, name string) (*hardware.Memory, error) {
	var image bytes.Buffer
	if err := lookup.WriteImage(&image); err != nil {
		return nil, err
	}
	return hardware.ReadMemory(name, &image)
}

// alteredRouters counts those whose words in a dump are not as described. It is MaxInt if the two do not fit at all.
func alteredRouters(dump, description *hardware.Memory) int {
	_, altered, err := hardware.ReadLookup([]*hardware.Memory{dump, description})
	if err != nil {
		return math.MaxInt
	}
	return len(altered)
}

// readLookup reads the images of any network. A network that is given beside them must be theirs, under the port map.
func (f *imageFamily) readLookup(r *reading, memories []*hardware.Memory) error {
	lookup, altered, err := hardware.ReadLookup(memories)
	if err != nil {
		return err
	}
	own := lookup.Network
	given := r.Network()
	if given == nil {
		given = own
	}
	r.Image = &Image{}
	r.network = own
	meant, err := f.onImagePorts(r, r.Routes, given, own, f.firstImage)
	if err != nil {
		return err
	}

	r.Routes = route.DesignOf(lookup)
	r.takeTopology = func(topology *fabric.Fabric, path string) error {
		_, err := f.onImagePorts(r, nil, topology, own, path)
		return err
	}
	if own.HasLIDs() {
		r.note(infiniband.Static)
	}
	if altered != nil {
		r.Image.Differences = []string{fmt.Sprintf("the words of %s, first %q, have changed since the image was written",
			words.Count(len(altered), "router"), own.Routers()[altered[0]].Name)}
	}
	if meant == nil {
		return nil
	}

	f.noteCompared(r)
	differences, err := differingDecisions(lookup, meant, filepath.Base(f.besideNames))
	r.Image.Differences = append(r.Image.Differences, differences...)
	return err
}

func differingDecisions(lookup *hardware.Lookup, meant *route.Design, name string) ([]string, error) {
	first, count, err := lookup.Differences(meant, differencesNamed)
	if count > len(first) {
		first = append(first, fmt.Sprintf("%d decisions in all", count))
	}
	var notes []string
	for _, difference := range first {
		notes = append(notes, fmt.Sprintf("differs from %s: %s", name, difference))
	}
	return notes, err
}

// onImagePorts refuses a given network that, under the port map, is not the image's own.
// It gives that network's routes, if it has any, on the ports of the image.
func (f *imageFamily) onImagePorts(
	r *reading, routes *route.Design, given, own *fabric.Fabric, path string,
) (*route.Design, error) {
	if f.portMap != nil {
		source, err := f.portMap.Reopened()
		if err != nil {
			return nil, err
		}
		wiring, err := textio.Parse(source, rewiringOf(given))
		if err != nil {
			return nil, err
		}
		given = wiring.Fabric()
		if routes != nil {
			routes = wiring.Carry(routes)
		}
	}

	if routefile.SameCables(given, own) {
		return routes, nil
	}
	refusal := textio.Errorf(path, 0, "the image was written for other cables or ports than those given beside it; "+
		"give the port map that it was written for and the same %s or %s, or the image alone", option.Fail, option.LeaveOut)
	if len(r.Options.Fail)+len(r.Options.LeaveOut) == 0 || routes != nil {
		return nil, refusal
	}
	r.network = given
	r.Image.UnlessDamaged = refusal
	return nil, nil
}

// rewiringOf is the parser of a port map for f.
func rewiringOf(f *fabric.Fabric) func(name string, r io.Reader) (*hardware.Rewiring, error) {
	return func(name string, r io.Reader) (*hardware.Rewiring, error) { return hardware.ReadRewiring(name, r, f) }
}

// readRewiring is nil without a path.
func readRewiring(path string, f *fabric.Fabric) (*hardware.Rewiring, error) {
	if path == "" {
		return nil, nil
	}
	return textio.ParseFile(path, rewiringOf(f))
}

func (f *imageFamily) noteCompared(r *reading) {
	f.isCompared = true
	r.note(route.Caveat{
		OfFiles: true,
		Assumed: "the verdict is that of the image; " + f.besideNames + " is only compared with it",
	})
}

// noteGaps keeps an old image in a folder from taking the place of the routes that lie beside it.
func (f *imageFamily) noteGaps(r *reading) {
	if !f.isCompared || r.Image.Differences == nil {
		return
	}
	isNamedRoutes := func(in input) bool { return in.named && (f.claims(in) || isTableFile(in) || isRoutesFile(in)) }
	if !slices.ContainsFunc(r.inputs, isNamedRoutes) {
		r.note(unnamedGap(f.besideNames, "has other routes than the image beside it", "the image is the design"))
	}
}
