package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/files/hardware"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// imageWriters write the formats that hardware loads.
func imageWriters() []writer {
	return []writer{
		{names: imageNames, refuseEarly: refuseUncompilable, draft: draftImage},
		{
			names:       []string{"sv", "systemverilog", "verilog"},
			refuseEarly: refuseUncompilable,
			draft:       draftSource(memories.WriteVerilog, memories.ConfirmVerilog),
		},
		{
			names:       []string{"c", "h", "header"},
			refuseEarly: refuseUncompilable,
			draft:       draftSource(memories.WriteHeader, memories.ConfirmHeader),
		},
	}
}

// memories are what the routers load: a *hardware.Layout for a full mesh's table, and else a *hardware.Lookup.
type memories interface {
	Routers() int
	WriteImage(w io.Writer) error
	WriteRouterImage(w io.Writer, router int) error
	WriteVerilog(w io.Writer, prefix string) error
	WriteHeader(w io.Writer, prefix string) error
	ConfirmVerilog(io.Reader) error
	ConfirmHeader(io.Reader) error
}

// refuseUncompilable refuses reserved credits outside a full mesh, and a port map that does not fit the network.
func refuseUncompilable(outline Outline, opt WriteOptions) error {
	f := outline.Network
	isOneDimension := len(f.Grid().Dimensions) == 1 && f.Grid().Size() == len(f.Routers())
	switch {
	case isOneDimension || f.IsFullMesh():
		return nil // the routes may be a table, whose port map is read with it
	case outline.HasPlan && !outline.IsLeased:
		return hardware.ErrPlan
	case opt.PortMap == textio.Stdin:
		return nil // it can be read only once
	}
	_, err := readRewiring(opt.PortMap, f)
	return err
}

// compile takes the ports from the port map, or else from the image that was read, or from the network.
func (out *Output) compile(opt WriteOptions) (memories, error) {
	table := route.TableOf(out.Routes)
	if table == nil {
		wiring, err := readRewiring(opt.PortMap, out.Routes.Fabric())
		if err != nil {
			return nil, err
		}
		return hardware.Compile(out.Routes, wiring)
	}

	ports, err := out.portsOf(table, opt)
	if err != nil {
		return nil, err
	}
	return hardware.NewLayout(table, ports)
}

func (out *Output) portsOf(table *route.Table, opt WriteOptions) (*hardware.PortMap, error) {
	switch {
	case opt.PortMap != "":
		return textio.ParseFile(opt.PortMap, hardware.ReadPortMap)
	case out.Image != nil && out.Image.StoredLayout != nil:
		return out.Image.Ports, nil
	}
	return hardware.PortsOf(table)
}

// draftSource drafts the memories as source code.
func draftSource(write func(memories, io.Writer, string) error, confirm func(memories, io.Reader) error) drafter {
	return func(out *Output, opt WriteOptions) (*draft, error) {
		compiled, err := out.compile(opt)
		if err != nil {
			return nil, err
		}
		prefix := cmp.Or(opt.Prefix, "boomgate")
		return &draft{
			write:   out.Conditions.around(sourceComments, func(w io.Writer) error { return write(compiled, w, prefix) }),
			confirm: confirming(func(_ string, r io.Reader) error { return confirm(compiled, r) }),
		}, nil
	}
}

func draftImage(out *Output, opt WriteOptions) (*draft, error) {
	compiled, err := out.compile(opt)
	if err != nil {
		return nil, err
	}
	return &draft{
		write:   out.Conditions.around(sourceComments, compiled.WriteImage),
		confirm: func(path string) error { return confirmImages(compiled, []string{path}) },
	}, nil
}

// confirmImages reads back one image of all routers, or one of each.
func confirmImages(compiled memories, paths []string) error {
	if layout, isMesh := compiled.(*hardware.Layout); isMesh {
		return confirmMeshImages(layout, paths)
	}
	return confirmLookupImages(compiled.(*hardware.Lookup), paths)
}

func confirmMeshImages(layout *hardware.Layout, paths []string) error {
	routersEach := layout.Routers() / len(paths)
	for i, path := range paths {
		first := i * routersEach
		confirm := confirming(func(_ string, r io.Reader) error { return layout.ConfirmImage(r, first, first+routersEach) })
		if err := confirm(path); err != nil {
			return err
		}
	}
	return nil
}

// confirmLookupImages need only compare words, since compiling has compared those with the routes.
func confirmLookupImages(lookup *hardware.Lookup, paths []string) error {
	var images []*hardware.Memory
	for _, path := range paths {
		image, err := textio.ParseFile(path, hardware.ReadMemory)
		if err != nil {
			return err
		}
		images = append(images, image)
	}

	read, _, err := hardware.ReadLookup(images)
	if err != nil {
		return err
	}
	if !read.Equal(lookup) {
		return errors.New("the words or their description differ")
	}
	return nil
}

// SaveImages writes a memory image for each router, and moves them into the folder only once all have been read back.
func (out *Output) SaveImages(ctx context.Context, folder string, opt WriteOptions) error {
	compiled, err := out.compile(opt)
	if err != nil {
		return err
	}
	names := routerImageNames(compiled.Routers())
	inputs := out.inputs(opt)
	for _, path := range inFolder(folder, names) {
		if err := safefile.Spare(path, inputs...); err != nil {
			return err
		}
	}
	if err := refuseStaleImages(folder, names); err != nil {
		return err
	}

	var files []safefile.File
	for router, name := range names {
		conditions := out.Conditions
		if router > 0 {
			conditions.Rings = nil // they can be many, so only the first file lists them
		}
		write := func(w io.Writer) error { return compiled.WriteRouterImage(w, router) }
		files = append(files, safefile.File{Name: name, Write: conditions.around(sourceComments, write)})
	}
	confirm := func(drafts string) error { return confirmImages(compiled, inFolder(drafts, names)) }
	return safefile.WriteAll(ctx, folder, files, readBackCheck(ctx, confirm))
}

// routerImageNames have numbers of one length, so that they sort in order.
func routerImageNames(routers int) []string {
	digits := len(strconv.Itoa(routers - 1))
	names := make([]string, routers)
	for router := range names {
		names[router] = fmt.Sprintf("router%0*d.memh", digits, router)
	}
	return names
}

func inFolder(folder string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// refuseStaleImages refuses a folder with an image that the new ones would not replace.
func refuseStaleImages(folder string, names []string) error {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		isImage, _ := filepath.Match("router*.memh", entry.Name())
		if isImage && !slices.Contains(names, entry.Name()) {
			return fmt.Errorf("%s holds %s, an image of a network of another size; remove those, or name another folder",
				folder, entry.Name())
		}
	}
	return nil
}
