package files

import (
	"context"
	"fmt"
	"io"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Output is routes to write. Every file is read back, and compared with them, before it takes its name.
type Output struct {
	Routes *route.Design
	// Conditions are those of the proof. Every file that holds the routes states them.
	Conditions Conditions
	// Image, if the routes were read from one, gives the ports of the next.
	Image *Image
	// Files are those that the routes were read from, which are never replaced.
	Files []File
}

// WriteOptions says how to write an Output.
type WriteOptions struct {
	Format Format
	// PortMap is the path of a port map, and Prefix starts identifiers, in the formats for hardware.
	PortMap, Prefix string
}

// Outline is what is known of routes before they are computed.
type Outline struct {
	Network *fabric.Fabric
	// HasPlan says that they will have an OFC plan, and IsLeased that it will be one of leases.
	HasPlan, IsLeased bool
}

// writer writes one format. Families may share a format, and then the first writer that fits is used.
type writer struct {
	// names are the format's own, and then others and the endings of its files.
	names []string
	// fits, if set, limits the writer to some routes.
	fits func(*route.Design) bool
	// refuseEarly, if set, spares the user a search for routes that the format could not hold.
	refuseEarly func(Outline, WriteOptions) error
	draft       drafter
}

func (w writer) format() Format { return Format(w.names[0]) }

// drafter refuses what the format cannot hold, or else leaves that to the writing.
type drafter func(*Output, WriteOptions) (*draft, error)

// draft is a file that has yet to be written.
type draft struct {
	write func(io.Writer) error
	// confirm reads the file back, and refuses it unless it holds what was meant.
	confirm func(path string) error
}

// confirming is the confirm of a format that is read back from its text alone.
func confirming(read func(name string, r io.Reader) error) func(path string) error {
	return func(path string) error {
		source, err := textio.Peek(path)
		if err != nil {
			return err
		}
		return source.Read(read)
	}
}

func allWriters() []writer {
	var all []writer
	for _, f := range newFamilies() {
		all = append(all, f.traits().writers...)
	}
	return all
}

// Fits refuses a format that could hold no routes with this outline.
func (outline Outline) Fits(opt WriteOptions) error {
	for _, w := range allWriters() {
		if w.format() == opt.Format && w.refuseEarly != nil {
			return w.refuseEarly(outline, opt)
		}
	}
	return nil
}

// Write writes the routes to w, once a draft of them has been read back and compared.
func (out *Output) Write(w io.Writer, opt WriteOptions) error {
	d, err := out.draft(opt)
	if err != nil {
		return err
	}
	ctx := context.Background()
	return safefile.Stream(ctx, w, d.write, readBackCheck(ctx, d.confirm))
}

// Save is Write for a file, which is written whole or not at all, and never in place of an input.
func (out *Output) Save(ctx context.Context, path string, opt WriteOptions) error {
	if err := safefile.Spare(path, out.inputs(opt)...); err != nil {
		return err
	}
	d, err := out.draft(opt)
	if err != nil {
		return err
	}
	return safefile.WriteChecked(ctx, path, d.write, readBackCheck(ctx, d.confirm))
}

func (out *Output) draft(opt WriteOptions) (*draft, error) {
	for _, w := range allWriters() {
		if w.format() == opt.Format && (w.fits == nil || w.fits(out.Routes)) {
			return w.draft(out, opt)
		}
	}
	return nil, fmt.Errorf("unknown format %q: the choices are %v", opt.Format, Formats())
}

// inputs lists the paths that writing must not replace.
func (out *Output) inputs(opt WriteOptions) []string {
	paths := []string{opt.PortMap}
	for _, f := range out.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// readBackCheck words the failure of a draft's confirm, unless the job has been cancelled.
func readBackCheck(ctx context.Context, confirm func(path string) error) func(path string) error {
	return func(path string) error {
		err := confirm(path)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("nothing was written, as the file did not read back as what was proved: %v", err)
	}
}

// AsStage is routes in the form in which a change writes them: with a row for every packet that can come on so
// many lanes, since the stages on either side may send it.
func AsStage(routes *route.Design, lanes int) (*route.Design, error) {
	if decidesEveryPacket(routes, lanes) {
		return routes, nil
	}
	if err := routefile.Spellable(routes); err != nil {
		return nil, err
	}
	rows, err := rules.OnLanes(routes, lanes)
	if err != nil {
		return nil, err
	}
	return route.DesignOf(rows), nil
}

// decidesEveryPacket reports whether the usual file of the routes has such rows already.
func decidesEveryPacket(routes *route.Design, lanes int) bool {
	if tables := route.ForwardingOf(routes); tables != nil {
		return lanes == 1 || !tables.KeepsLane && !tables.EitherLane
	}
	return lanes == 1 && isTableAlone(routes)
}
