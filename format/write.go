package format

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
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/format/internal/hardware"
	"github.com/boomgate/boomgate/format/internal/routefile"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// WriteOptions says how to write Contents.
type WriteOptions struct {
	Format string // one of Names
	// PortMap is the path of a port map, and Prefix starts identifiers, in the formats for hardware.
	PortMap, Prefix string
	// FlowControl, if set, is the only one for which the routes were proved. Those formats say so.
	FlowControl route.FlowControl
}

func writers() (all []writer) {
	for _, f := range families {
		all = append(all, f.writers...)
	}
	return all
}

// Names lists the formats that can be written.
func Names() (names []string) {
	for _, w := range writers() {
		if !slices.Contains(names, w.names[0]) {
			names = append(names, w.names[0])
		}
	}
	return names
}

// Named is the format that a word in lower case stands for, or "".
func Named(word string) string {
	if i := slices.IndexFunc(writers(), func(w writer) bool { return slices.Contains(w.names, word) }); i >= 0 {
		return writers()[i].names[0]
	}
	return ""
}

// OfPath is the format that a file's name tells, or "".
func OfPath(path string) string { return Named(ending(path)) }

func ending(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(path, ".gz")), "."))
}

// Write streams the routing to w, and refuses before the first byte.
func (c *Contents) Write(w io.Writer, opt WriteOptions) error {
	for _, writer := range writers() {
		if writer.names[0] == opt.Format && (writer.fits == nil || writer.fits(c.Routing)) {
			return writer.write(w, c, opt)
		}
	}
	return fmt.Errorf("unknown format %q: the choices are %v", opt.Format, Names())
}

// Inputs lists the paths that writing c must not replace.
func (c *Contents) Inputs(opt WriteOptions) []string {
	paths := []string{opt.PortMap}
	for _, f := range c.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// Fits refuses what no routes on f could be written as, with or without an OFC plan, which may be of leases.
func Fits(f *fabric.Fabric, planned, leased bool, opt WriteOptions) (err error) {
	switch {
	case opt.Format == "opensm":
		return routefile.CheckOpenSM(f)
	case opt.Format == "csv" && planned:
		return errors.New("next hops cannot hold an OFC plan: choose another format, or leave out --ofc")
	case !slices.Contains([]string{"memh", "sv", "c"}, opt.Format) || f.Grid().Size() == len(f.Routers()) && len(f.Grid().Dimensions) == 1 || route.IsFullMesh(f):
		return nil // a table's port map is read with the table
	case planned && !leased:
		return hardware.ErrPlan
	}
	if opt.PortMap != "-" {
		_, err = rewiring(opt.PortMap, f)
	}
	return err
}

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
}

func onPorts(write func(m memories, w io.Writer, prefix string) error) func(io.Writer, *Contents, WriteOptions) error {
	return func(w io.Writer, c *Contents, opt WriteOptions) error {
		layout, err := c.layout(opt)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, opt.condition()); err != nil {
			return err
		}
		return write(layout, w, cmp.Or(opt.Prefix, "boomgate"))
	}
}

// condition is a comment in each of the three formats.
func (opt WriteOptions) condition() string {
	switch opt.FlowControl {
	case "":
		return ""
	case route.Bubble:
		return "// These routes are proved only with the bubble rule, in the rings that `boomgate verify --flow-control bubble` lists.\n"
	}
	return fmt.Sprintf("// These routes are proved only under %s flow control.\n", opt.FlowControl)
}

// layout takes the ports from the port map, or else from the image or the network.
func (c *Contents) layout(opt WriteOptions) (_ memories, err error) {
	var ports *hardware.PortMap
	table := route.TableOf(c.Routing)
	switch {
	case table == nil:
		wiring, err := rewiring(opt.PortMap, c.Routing.Fabric())
		if err != nil {
			return nil, err
		}
		return hardware.Compile(c.Routing, wiring)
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

// SaveImages writes a memory image for each router, and moves them into the folder only once all are written.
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
		files = append(files, safefile.File{Name: name, Write: func(w io.Writer) error {
			_, err := io.WriteString(w, opt.condition())
			return cmp.Or(err, layout.WriteRouterImage(w, router))
		}})
	}
	return safefile.WriteAll(ctx, folder, files)
}
