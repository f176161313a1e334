package boomgate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// input is a file to read. One that was found in a folder, and not named, may
// turn out to be unrelated.
type input struct {
	*textio.Source
	named bool
}

// family is a group of file kinds that are read together.
type family struct {
	claims func(input) bool
	// load adds the claimed files, of which there is at least one, to d.
	load func(ctx context.Context, d *Design, files []input) error
}

// families are asked to claim a file, and then to load, in this order. Images
// are compared with a table, and next hops and flows apply to any topology.
var families = []family{
	{isTable, loadTable},
	{isImagePart, loadImages},
	{isInfiniBand, loadInfiniBand},
	{isRoutes, loadRoutes},
	{isNetworkFile, loadNetwork},
}

// Load reads a design from files and folders in any order, gzipped or not, and
// knows each file by its content. The path "-" is standard input. In a folder,
// files of no known kind are passed over; a named file must be understood.
func Load(ctx context.Context, paths []string, opt ReadOptions) (*Design, error) {
	d := &Design{reading: opt}
	inputs, err := d.gather(paths)
	if err != nil {
		return nil, err
	}
	if err := d.read(ctx, inputs); err != nil {
		return nil, err
	}
	if d.isEmpty() {
		return nil, fmt.Errorf("%s: no table or topology is there", strings.Join(paths, ", "))
	}
	return d, nil
}

func (d *Design) read(ctx context.Context, inputs []input) error {
	claimed := make([][]input, len(families))
	for _, in := range inputs {
		switch i := slices.IndexFunc(families, func(f family) bool { return f.claims(in) }); {
		case i >= 0:
			claimed[i] = append(claimed[i], in)
		case in.named:
			return unknownKind(in.Source)
		default:
			d.PassedOver = append(d.PassedOver, in.Name)
		}
	}
	for i, files := range claimed {
		if len(files) == 0 {
			continue
		}
		if err := errors.Join(families[i].load(ctx, d, files), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// gather looks at each file once, however often it is named.
func (d *Design) gather(paths []string) ([]input, error) {
	if len(paths) == 0 {
		return nil, errors.New("no files were given")
	}
	var inputs []input
	place := map[string]int{}
	add := func(path string, named bool) error {
		key, _ := filepath.Abs(path)
		if i, twice := place[key]; twice {
			inputs[i].named = inputs[i].named || named
			return nil
		}
		source, err := textio.Peek(path)
		if err == nil {
			place[key], inputs = len(inputs), append(inputs, input{source, named})
		}
		return err
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if err := add(path, true); err != nil && isTopologyName(path) {
				return nil, fmt.Errorf("%w; for a built-in topology, first write its routes with `boomgate route %s -o FILE`", err, path)
			} else if err != nil {
				return nil, err
			}
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			file := filepath.Join(path, entry.Name())
			if info, err := os.Stat(file); strings.HasPrefix(entry.Name(), ".") || err == nil && !info.Mode().IsRegular() {
				continue
			}
			// A file that cannot be read might have changed the verdict, so it is an error here too.
			if err := add(file, false); err != nil {
				return nil, err
			}
		}
	}
	return inputs, nil
}

func unknownKind(s *textio.Source) error {
	lines := textio.NewLines(s.Name, bytes.NewReader(s.Head))
	switch format := textio.FormatOf(s.Head); {
	case bytes.HasPrefix(s.Head, []byte("PK\x03\x04")):
		return textio.Errorf(s.Name, 0, "a zip archive or a workbook; unpack it, or save the sheet as CSV")
	case bytes.IndexByte(s.Head, 0) >= 0:
		return textio.Errorf(s.Name, 0, "not a text file: unpack it if it is an archive, or save it as UTF-8 if it is UTF-16 without a byte-order mark")
	case format != "":
		return textio.Errorf(s.Name, 0, "a %s file is not a table, a topology or a routing", format)
	case !lines.Next():
		return textio.Errorf(s.Name, 0, "the file is empty, or holds only comments")
	}
	return lines.Errorf("%.60q starts no kind of file that boomgate reads; a CSV file needs its header: src,dst,via for a route list, router,destination,next for next hops, src,dst,path for paths (see `boomgate verify --help`)", lines.Text())
}
