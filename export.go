package boomgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Format is a kind of file that a proved design can be written as.
type Format string

// The formats.
const (
	JSON          Format = "json"   // a full mesh's table file, or a network's routes file
	CSV           Format = "csv"    // a full mesh's route list, or a network's next hops
	Memh          Format = "memh"   // a $readmemh image
	SystemVerilog Format = "sv"     // a module, and for a full mesh its test bench
	CHeader       Format = "c"      // a C header
	OpenSM        Format = "opensm" // an InfiniBand fabric's tables, for the "file" engine
	DOT           Format = "dot"    // a network's topology, to go with its next hops
)

// Formats lists every Format.
func Formats() (all []Format) {
	for _, name := range files.Names() {
		all = append(all, Format(name))
	}
	return all
}

// ParseFormat takes a format's name, or a usual ending of its files, in any letter case.
func ParseFormat(name string) (Format, error) {
	if named := files.Named(strings.ToLower(strings.TrimSpace(name))); named != "" {
		return Format(named), nil
	}
	return "", fmt.Errorf("unknown format %q: the choices are %v%s", name, Formats(), suggest.Hint(name, Formats()))
}

// ExportOptions says how to write a design.
type ExportOptions struct {
	// Format, if empty, follows from the file's name, or else is JSON.
	Format Format
	// PortMap is the path of a file with the columns router, port and neighbour,
	// for Memh, SystemVerilog and CHeader. Without one an image or a network keeps
	// its own, and on a plain mesh port p leads to router p.
	PortMap string
	// Prefix starts the identifiers of SystemVerilog and C; "boomgate" if empty.
	Prefix string
}

// For is opt with the format that Save would use for path.
func (opt ExportOptions) For(path string) ExportOptions {
	opt.Format = cmp.Or(opt.Format, Format(files.OfPath(path)), JSON)
	return opt
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// Check refuses options that no design could satisfy, before any long work.
func (opt ExportOptions) Check() error {
	switch {
	case opt.Format != "" && !slices.Contains(Formats(), opt.Format):
		return fmt.Errorf("unknown format %q: the choices are %v", opt.Format, Formats())
	case opt.Prefix != "" && !identifier.MatchString(opt.Prefix):
		return fmt.Errorf("the prefix %q is not an identifier: a letter, then up to 63 letters, digits and underscores", opt.Prefix)
	case opt.PortMap != "" && opt.Format != "" && !opt.Format.hasPorts():
		return fmt.Errorf("a port map applies to the formats %s, %s and %s, not to %s", Memh, SystemVerilog, CHeader, opt.Format)
	}
	return nil
}

func (f Format) hasPorts() bool { return f == Memh || f == SystemVerilog || f == CHeader }

// ErrNotProved is the refusal to write a design that is not deadlock-free.
var ErrNotProved = errors.New("only a design that is proved deadlock-free is written")

var errLanesInOpenSM = errors.New("OpenSM's file engine carries no lanes. Lanes by destination would deadlock there, " +
	fmt.Sprintf("since a connection uses one SL in both directions; compute the routes with %s", option.RouteLanes.Is(1)))

// proof is what was proved, kept apart from all that a caller can change.
type proof struct {
	files.Output
	opt   verify.Options
	paths int64
	lanes int
	// unchanged is nil for a routing that a caller could change unseen.
	unchanged func() bool
}

func newProof(d *Design, routing *route.Design, opt verify.Options, r *verify.Result) *proof {
	p := &proof{Output: files.Output{Routes: routing, Image: d.image}, paths: r.Paths, lanes: r.Lanes}
	p.opt = verify.Options{FlowControl: opt.FlowControl}
	p.addConditions(routing, opt.FlowControl, r)
	p.Conditions.Add(d.conditions...)
	for _, f := range d.Files {
		p.Files = append(p.Files, files.File(f))
	}
	if m := multimesh.Of(routing); m != nil {
		p.Routes = routing.WithRouting(new(*m))
		p.unchanged = watch(m.Fabric())
	} else if t := route.TableOf(routing); t != nil {
		p.Routes = routing.WithRouting(new(*t))
		p.unchanged = func() bool { return true }
		if !t.IsPlain() {
			p.unchanged = watch(t.Fabric())
		}
	}
	if routing.Plan != nil {
		p.unchanged = nil
	}
	return p
}

// addConditions keeps what the proof r needs, for the files that are written.
func (p *proof) addConditions(routing *route.Design, flow route.FlowControl, r *verify.Result) {
	if flow != "" {
		p.Conditions.Add(fmt.Sprintf("the routers use %s flow control", flow))
	}
	if routing.Technology() != fabric.Custom || routing.Messages != nil {
		p.Conditions.Cover(r.Covers)
	}
	p.Conditions.AddProof(routing, r.Method.Assumptions(routing), routing.Scope)
	for _, ring := range r.Rings {
		p.Conditions.Rings = append(p.Conditions.Rings, wholeRing(ring))
	}
}

func wholeRing(ring verify.Ring) string {
	steps := make([]string, len(ring))
	for i, b := range ring {
		steps[i] = fmt.Sprintf("%s port %d lane %d", b.From, b.Port, b.Lane)
	}
	return strings.Join(steps, " → ")
}

// watch gives a way to ask whether a network is still as it is now.
func watch(f *fabric.Fabric) func() bool {
	channels := slices.Clone(f.Channels())
	terminals := slices.Clone(f.Terminals())
	return func() bool { return slices.Equal(channels, f.Channels()) && slices.Equal(terminals, f.Terminals()) }
}

// confirm refuses to write what is not proved now. Entries of forwarding tables,
// an OFC plan or a caller's own routing may have changed, so those are verified again.
func (p *proof) confirm(ctx context.Context, opt ExportOptions) error {
	if err := opt.Check(); err != nil || p == nil {
		return cmp.Or(err, ErrNotProved)
	}
	if scope := route.DesignOf(p.Routes).Scope; route.ForwardingOf(p.Routes) != nil && scope.OmitsPairs() {
		return fmt.Errorf("%w, and these tables are proved only for %s", ErrNotProved, scope.Only)
	}
	lanes := p.lanes
	if p.unchanged != nil && !p.unchanged() {
		return ErrNotProved
	}
	if p.unchanged == nil {
		r, err := verify.Routing(ctx, p.Routes, p.opt)
		if err != nil || r.Verdict != verify.DeadlockFree || r.Paths != p.paths {
			return cmp.Or(err, ErrNotProved)
		}
		lanes = r.Lanes
	}
	if opt.Format == OpenSM && lanes > 1 {
		return fmt.Errorf("these routes need %d lanes, and %w", lanes, errLanesInOpenSM)
	}
	return nil
}

func (opt ExportOptions) writing() files.WriteOptions {
	return files.WriteOptions{Format: string(opt.Format), PortMap: opt.PortMap, Prefix: opt.Prefix}
}

// Export writes the design to w, once a draft among the temporary files has been read back and compared with it.
func (v *Verification) Export(w io.Writer, opt ExportOptions) error {
	opt = opt.For("")
	if err := v.proof.confirm(context.Background(), opt); err != nil {
		return err
	}
	return v.proof.Write(w, opt.writing())
}

// SplitsInto reports whether Save takes path as a folder for one image a router.
func (opt ExportOptions) SplitsInto(path string) bool {
	info, err := os.Stat(path)
	return opt.Format == Memh && (err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1]))
}

// Save is Export for a file, which is written whole or not at all. The path "-" is standard
// output, and a file that the design was read from is refused. Under Memh, a
// folder or a path that ends in a slash gets an image for each router.
func (v *Verification) Save(ctx context.Context, path string, opt ExportOptions) error {
	opt = opt.For(path)
	if err := v.proof.confirm(ctx, opt); err != nil {
		return err
	}
	if opt.SplitsInto(path) {
		return v.proof.SaveImages(ctx, path, opt.writing())
	}
	return v.proof.Save(ctx, path, opt.writing())
}
