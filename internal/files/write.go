package files

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/hardware"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// WriteOptions says how to write Contents.
type WriteOptions struct {
	Format string // one of Names
	// PortMap is the path of a port map, and Prefix starts identifiers, in the formats for hardware.
	PortMap, Prefix string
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

// draft is a file that has yet to be written.
type draft struct {
	write func(io.Writer) error
	// confirm reads the file back, and refuses it unless it holds what was meant.
	confirm func(path string) error
}

// confirming is the confirm of a format that is read back from its text alone.
func confirming(read func(name string, r io.Reader) error) func(path string) error {
	return func(path string) error { return readBack(path, read) }
}

func readBack(path string, read func(name string, r io.Reader) error) error {
	source, err := textio.Peek(path)
	if err != nil {
		return err
	}
	return source.Read(read)
}

func (d *draft) checker(ctx context.Context) func(path string) error {
	return func(path string) error {
		err := d.confirm(path)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("nothing was written, as the file did not read back as what was proved: %v", err)
	}
}

func (c *Contents) draft(opt WriteOptions) (*draft, error) {
	for _, writer := range writers() {
		if writer.names[0] == opt.Format && (writer.fits == nil || writer.fits(c.Design)) {
			return writer.draft(c, opt)
		}
	}
	return nil, fmt.Errorf("unknown format %q: the choices are %v", opt.Format, Names())
}

// Write writes the routing to w, once a draft of it has been read back and compared.
func (c *Contents) Write(w io.Writer, opt WriteOptions) error {
	d, err := c.draft(opt)
	if err != nil {
		return err
	}
	ctx := context.Background()
	return safefile.Stream(ctx, w, d.write, d.checker(ctx))
}

// Save is Write for a file, which is written whole or not at all, and never in place of an input.
func (c *Contents) Save(ctx context.Context, path string, opt WriteOptions) error {
	if err := safefile.Spare(path, c.Inputs(opt)...); err != nil {
		return err
	}
	d, err := c.draft(opt)
	if err != nil {
		return err
	}
	return safefile.WriteChecked(ctx, path, d.write, d.checker(ctx))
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
		return fmt.Errorf("next hops cannot hold an OFC plan: choose another format, or leave out %s", option.OFC)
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

// AsStage is r in the form in which a change writes it: with a row for every packet that can come on so many lanes.
func AsStage(r *route.Design, lanes int) (*route.Design, error) {
	tables := route.ForwardingOf(r)
	isTables := tables != nil
	if isTables && (tables.Foreign == route.ResetsLane || lanes == 1) || isPlainTable(r) && lanes == 1 {
		return r, nil
	}
	if err := routefile.Spellable(r); err != nil {
		return nil, err
	}
	rows, err := rules.OnLanes(r, lanes)
	if err != nil {
		return nil, err
	}
	return route.DesignOf(rows), nil
}
