package files

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// input is a file to read. One that was found in a folder, and not named, may
// turn out to be unrelated.
type input struct {
	*textio.Source
	named bool
	// ofSwitch is the kind of a file in the folder of an Ethernet switch.
	ofSwitch ethernet.Kind
}

// gather looks at each file once, however often it is named.
func (c *reading) gather(paths []string) ([]input, error) {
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
			place[key] = len(inputs)
			inputs = append(inputs, input{Source: source, named: named})
		}
		return err
	}
	addSwitch := func(folder string) (bool, error) {
		if name := filepath.Base(folder); strings.HasPrefix(name, ".") && name != "." && name != ".." {
			return false, nil
		}
		files, err := c.switchFolder(folder)
		for _, in := range files {
			key, _ := filepath.Abs(in.Name)
			if _, twice := place[key]; !twice {
				place[key] = len(inputs)
				inputs = append(inputs, in)
			}
		}
		return files != nil, err
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if err != nil && isTopologyName(path) {
				err = c.build(path)
			} else {
				err = add(path, true)
			}
			if err != nil {
				return nil, err
			}
			continue
		}
		if isSwitch, err := addSwitch(path); err != nil {
			return nil, err
		} else if isSwitch {
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			file := filepath.Join(path, entry.Name())
			if info, err := os.Stat(file); strings.HasPrefix(entry.Name(), ".") || err == nil && !info.Mode().IsRegular() {
				if isSwitch, err := addSwitch(file); err != nil {
					return nil, err
				} else if !isSwitch {
					c.PassedOver = append(c.PassedOver, file)
				}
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

func isTopologyName(name string) bool {
	return topology.Known(name) || strings.Contains(name, ":") && !strings.ContainsAny(name, `/\.`)
}

func (c *reading) build(name string) error {
	if err := c.refuseSecond(name); err != nil {
		return err
	}
	built, err := topology.Build(name, topology.Options{Hosts: c.Hosts, Seed: c.Seed})
	if err != nil {
		return err
	}
	c.builtIn, c.Fabric = name, built.Fabric
	if built.Dimensions != nil || built.GroupSize > 0 {
		c.Shape = &route.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize}
	}
	return nil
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
	return lines.Errorf("%.60q starts no kind of file that boomgate reads; a CSV file needs its header: src,dst,via for a route list, router,destination,next for next hops, src,dst,path for paths (see %s)", lines.Text(), option.LoadHelp)
}
