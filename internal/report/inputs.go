package report

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/sim/sweep"
)

// maxSweeps keeps a report small.
const maxSweeps = 8

// AddFile lists a file that the page was made from.
func (p *Page) AddFile(path, kind string) {
	p.Files = append(p.Files, File{Path: path, Kind: kind, SHA256: digestOf(path)})
}

// digestOf is "" for a pipe, which cannot be read again.
func digestOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// namedSweep is the shards of one sweep, under the name of the first.
type namedSweep struct {
	name string
	*sweep.Results
}

// AddSweeps plots files of sweep results. The shards of one sweep share a plot.
func (p *Page) AddSweeps(files []*textio.Source) error {
	sweeps, err := mergeShards(files)
	if err != nil {
		return err
	}
	for _, in := range files {
		p.AddFile(in.Name, "sweep")
	}
	for _, s := range sweeps {
		curves, err := s.plot()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		p.Curves = append(p.Curves, curves)
	}
	return nil
}

func mergeShards(files []*textio.Source) ([]namedSweep, error) {
	var sweeps []namedSweep
	for _, in := range files {
		shard, err := textio.Parse(in, sweep.Read)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(sweeps, func(s namedSweep) bool { return s.Sweep == shard.Sweep })
		switch {
		case i >= 0:
			if err := sweeps[i].Merge(shard); err != nil {
				return nil, fmt.Errorf("%s: %w", in.Name, err)
			}
		case len(sweeps) == maxSweeps:
			return nil, fmt.Errorf("%s: a report holds at most %d sweeps", in.Name, maxSweeps)
		default:
			sweeps = append(sweeps, namedSweep{name: in.Name, Results: shard})
		}
	}
	return sweeps, nil
}

func (s namedSweep) plot() (Curves, error) {
	figure, err := Plot(s.Curves, View{})
	if err != nil {
		return Curves{}, err
	}
	var svg bytes.Buffer
	if err := figure.WriteSVG(&svg); err != nil {
		return Curves{}, err
	}
	curves := Curves{Name: s.name, SVG: svg.Bytes()}
	if s.Done() < s.Tasks {
		curves.Name += " (unfinished)"
	}
	return curves, nil
}
