package boomgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/hardware"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Format is a kind of file that a proved design can be written as.
type Format string

// The formats.
const (
	JSON          Format = "json"   // a full mesh's table file, or a network's routes file
	CSV           Format = "csv"    // a full mesh's route list, or a network's next hops
	Memh          Format = "memh"   // a full mesh's $readmemh image
	SystemVerilog Format = "sv"     // a full mesh's module and test bench
	CHeader       Format = "c"      // a full mesh's C header
	OpenSM        Format = "opensm" // an InfiniBand fabric's tables, for the "file" engine
	DOT           Format = "dot"    // a network's topology, to go with its next hops
)

// Formats lists every Format.
func Formats() []Format { return []Format{JSON, CSV, Memh, SystemVerilog, CHeader, OpenSM, DOT} }

// otherNames are also the endings of file names.
var otherNames = map[string]Format{
	"readmemh": Memh, "mem": Memh, "hex": Memh, "vmem": Memh, "systemverilog": SystemVerilog, "verilog": SystemVerilog,
	"h": CHeader, "header": CHeader, "lfts": OpenSM, "gv": DOT,
}

// ParseFormat takes a format's name, or a usual ending of its files, in any letter case.
func ParseFormat(name string) (Format, error) {
	word := strings.ToLower(strings.TrimSpace(name))
	if format := cmp.Or(otherNames[word], Format(word)); slices.Contains(Formats(), format) {
		return format, nil
	}
	return "", fmt.Errorf("unknown format %q: the choices are %v%s", name, Formats(), suggest.Hint(name, Formats()))
}

func formatOfName(path string) Format {
	format, _ := ParseFormat(strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(path, ".gz")), "."))
	return format
}

// ExportOptions says how to write a design.
type ExportOptions struct {
	// Format, if empty, follows from the file's name, or else is JSON.
	Format Format
	// PortMap is the path of a file with the columns router, port and neighbour,
	// for Memh, SystemVerilog and CHeader. Without one an image keeps its own,
	// and otherwise port p leads to router p.
	PortMap string
	// Prefix starts the identifiers of SystemVerilog and C; "boomgate" if empty.
	Prefix string
}

// For is opt with the format that Save would use for path.
func (opt ExportOptions) For(path string) ExportOptions {
	opt.Format = cmp.Or(opt.Format, formatOfName(path), JSON)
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

func (v *Verification) mayExport(opt ExportOptions) error {
	if err := opt.Check(); err != nil || v.proved {
		return err
	}
	return ErrNotProved
}

// Export writes the design to w. It streams, and refuses before the first byte.
func (v *Verification) Export(w io.Writer, opt ExportOptions) error {
	opt.Format = cmp.Or(opt.Format, JSON)
	table := v.design.Table
	switch err := v.mayExport(opt); {
	case err != nil:
		return err
	case table == nil:
		return v.exportNetwork(w, opt.Format)
	case opt.Format == JSON:
		return route.WriteTable(w, table)
	case opt.Format == CSV:
		return route.WriteList(w, table)
	}
	layout, err := v.layout(opt)
	switch prefix := cmp.Or(opt.Prefix, "boomgate"); {
	case err != nil:
		return err
	case opt.Format == SystemVerilog:
		return layout.WriteVerilog(w, prefix)
	case opt.Format == CHeader:
		return layout.WriteHeader(w, prefix)
	}
	return layout.WriteImage(w)
}

func (v *Verification) layout(opt ExportOptions) (_ *hardware.Layout, err error) {
	if !opt.Format.hasPorts() {
		return nil, fmt.Errorf("the format %s is for routes on a network; a full-mesh table is written as %s, %s, %s, %s or %s", opt.Format, JSON, CSV, Memh, SystemVerilog, CHeader)
	}
	ports := v.design.ports
	if opt.PortMap != "" {
		if ports, err = textio.ParseFile(opt.PortMap, hardware.ReadPortMap); err != nil {
			return nil, err
		}
	}
	return hardware.NewLayout(v.design.Table, ports)
}

// Save writes the design to a file, whole or not at all. The path "-" is standard
// output, and a file that the design was read from is refused. Under Memh, a folder or a path that ends in a slash gets an image for each router.
func (v *Verification) Save(ctx context.Context, path string, opt ExportOptions) error {
	for _, input := range append(slices.Clone(v.Files), InputFile{Path: opt.PortMap}) {
		if err := safefile.Spare(input.Path, path); err != nil {
			return err
		}
	}
	if opt = opt.For(path); opt.SplitsInto(path) && v.design.Table != nil {
		return v.saveImages(ctx, path, opt)
	}
	return safefile.Write(ctx, path, func(w io.Writer) error { return v.Export(w, opt) })
}
