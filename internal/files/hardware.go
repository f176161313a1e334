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

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/hardware"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file writes the formats that hardware loads.

func rewiring(path string, f *fabric.Fabric) (*hardware.Rewiring, error) {
	if path == "" {
		return nil, nil
	}
	return textio.ParseFile(path, func(name string, r io.Reader) (*hardware.Rewiring, error) { return hardware.ReadRewiring(name, r, f) })
}

// memories are what the routers load.
type memories interface {
	Routers() int
	WriteImage(w io.Writer) error
	WriteRouterImage(w io.Writer, router int) error
	WriteVerilog(w io.Writer, prefix string) error
	WriteHeader(w io.Writer, prefix string) error
	ConfirmVerilog(io.Reader) error
	ConfirmHeader(io.Reader) error
}

func draftSource(write func(memories, io.Writer, string) error, confirm func(memories, io.Reader) error) drafter {
	return func(c *Contents, opt WriteOptions) (*draft, error) {
		layout, err := c.layout(opt)
		if err != nil {
			return nil, err
		}
		return &draft{
			write: c.Conditions.around(sourceComments, func(w io.Writer) error {
				return write(layout, w, cmp.Or(opt.Prefix, "boomgate"))
			}),
			confirm: confirming(func(_ string, r io.Reader) error { return confirm(layout, r) }),
		}, nil
	}
}

func draftImage(c *Contents, opt WriteOptions) (*draft, error) {
	layout, err := c.layout(opt)
	if err != nil {
		return nil, err
	}
	return &draft{
		write:   c.Conditions.around(sourceComments, layout.WriteImage),
		confirm: func(path string) error { return confirmImages(layout, path) },
	}, nil
}

// confirmImages reads back one image of all routers, or one of each.
func confirmImages(layout memories, paths ...string) error {
	if mesh, isMesh := layout.(*hardware.Layout); isMesh {
		each := layout.Routers() / len(paths)
		for i, path := range paths {
			err := readBack(path, func(_ string, r io.Reader) error { return mesh.ConfirmImage(r, i*each, (i+1)*each) })
			if err != nil {
				return err
			}
		}
		return nil
	}
	var images []*hardware.Memory
	for _, path := range paths {
		image, err := textio.ParseFile(path, hardware.ReadMemory)
		if err != nil {
			return err
		}
		images = append(images, image)
	}
	// The words that were compiled have been compared with the routes.
	read, _, err := hardware.ReadLookup(images)
	if err == nil && !read.Equal(layout.(*hardware.Lookup)) {
		return errors.New("the words or their description differ")
	}
	return err
}

// layout takes the ports from the port map, or else from the image or the network.
func (c *Contents) layout(opt WriteOptions) (_ memories, err error) {
	var ports *hardware.PortMap
	table := route.TableOf(c.Design)
	switch {
	case table == nil:
		wiring, err := rewiring(opt.PortMap, c.Design.Fabric())
		if err != nil {
			return nil, err
		}
		return hardware.Compile(c.Design, wiring)
	case opt.PortMap != "":
		ports, err = textio.ParseFile(opt.PortMap, hardware.ReadPortMap)
	case c.Image != nil && c.Image.Burnt != nil:
		ports = c.Image.Ports
	default:
		ports, err = hardware.PortsOf(table)
	}
	if err != nil {
		return nil, err
	}
	return hardware.NewLayout(table, ports)
}

// SaveImages writes a memory image for each router, and moves them into the folder only once all have been read back.
func (c *Contents) SaveImages(ctx context.Context, folder string, opt WriteOptions) error {
	layout, err := c.layout(opt)
	if err != nil {
		return err
	}
	names := make([]string, layout.Routers())
	for router := range names {
		names[router] = fmt.Sprintf("router%0*d.memh", len(strconv.Itoa(len(names)-1)), router)
		if err := safefile.Spare(filepath.Join(folder, names[router]), c.Inputs(opt)...); err != nil {
			return err
		}
	}
	present, _ := os.ReadDir(folder)
	for _, entry := range present {
		if stale, _ := filepath.Match("router*.memh", entry.Name()); stale && !slices.Contains(names, entry.Name()) {
			return fmt.Errorf("%s holds %s, an image of a network of another size; remove those, or name another folder", folder, entry.Name())
		}
	}
	var files []safefile.File
	for router, name := range names {
		conditions := c.Conditions
		if router > 0 {
			conditions.Rings = nil
		}
		write := func(w io.Writer) error { return layout.WriteRouterImage(w, router) }
		files = append(files, safefile.File{Name: name, Write: conditions.around(sourceComments, write)})
	}
	all := draft{confirm: func(drafts string) error {
		var paths []string
		for _, name := range names {
			paths = append(paths, filepath.Join(drafts, name))
		}
		return confirmImages(layout, paths...)
	}}
	return safefile.WriteAll(ctx, folder, files, all.checker(ctx))
}
