package compare

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// This file compares the multicast tables of a subnet.

// wholeTrees is the multicast tables of a design, which are to be compared with a file.
func wholeTrees(design *assemble.Design, file string) (*route.Forwarding, error) {
	site := design.Site()
	if site == nil || !site.ListsGroups {
		return nil, fmt.Errorf("%s is compared with a subnet's multicast tables; add the output of dump_fts -M", file)
	}
	if site.GroupsInDoubt != "" {
		return nil, fmt.Errorf("%s; only whole multicast tables can be compared", site.GroupsInDoubt)
	}
	return design.Trees(design.Network()), nil
}

// compareTrees asks only that the trees keep to the cables of the matrix, since hosts join and leave at any time.
func (c *comparison) compareTrees(source *textio.Source) error {
	trees, err := wholeTrees(c.dumped, source.Name)
	if err != nil {
		return err
	}
	f := c.dumped.Network()
	matrix, err := textio.Parse(source, func(name string, r io.Reader) (*opensm.Matrix, error) {
		return opensm.ReadMatrix(name, r, f)
	})
	if err != nil {
		return err
	}

	allowed := matrix.Cables()
	opensm.InUse(trees).EachGroup(func(r fabric.RouterID, lid fabric.Address, ports []fabric.Port) {
		for _, port := range ports {
			if id, _ := f.AtPort(r, port); id != fabric.NoChannel && !allowed[id] {
				c.differ("%s copies the group %#04x to port %d, which %s does not use",
					f.Routers()[r].Name, int(lid), port, source.Name)
			}
		}
	})
	c.Compared = append(c.Compared, "the multicast trees with "+source.Name)
	isWhole := allowed.Count() > 0 && !matrix.Trees(f, opensm.Broadcast(f)).LeavesOut
	if isWhole && !opensm.GroupsOf(trees).HasOneEverywhere(f) {
		c.mayBeCut = true
	}
	return nil
}

// compareMembers asks that the groups span the same switches as in earlier tables. Their trees depend on no more.
// A group's LID does not count, as a restart of OpenSM may give it another.
func (c *comparison) compareMembers(ctx context.Context, path string) error {
	trees, err := wholeTrees(c.dumped, path)
	if err != nil {
		return err
	}
	earlierTrees, err := c.readTrees(ctx, path)
	if err != nil {
		return err
	}

	c.knowsMembers = true
	now := opensm.Spans(trees)
	earlier := opensm.Spans(earlierTrees)
	c.differInSpans(now, "the switches", earlier, path)
	c.differInSpans(earlier, path, now, "the switches")
	c.Compared = append(c.Compared, "the members of the multicast groups with "+path)
	return nil
}

// readTrees reads other multicast tables for the topology of the dumps.
func (c *comparison) readTrees(ctx context.Context, path string) (*route.Forwarding, error) {
	paths := []string{path}
	for _, file := range c.dumped.Files {
		if infiniband.Kind(file.Kind).IsTopology() {
			paths = append(paths, file.Path)
		}
	}
	loader := c.loader
	loader.Planned = ""
	design, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	return wholeTrees(design, path)
}

// differInSpans lists the groups of one side that the other has no match for.
func (c *comparison) differInSpans(spans opensm.GroupSpans, side string, others opensm.GroupSpans, otherSide string) {
	for _, lid := range slices.Sorted(maps.Keys(spans)) {
		if !others.Has(spans[lid]) {
			c.differ("in %s the group %#04x has members on %s, and in %s no group has just those",
				side, int(lid), words.Count(len(spans[lid]), "switch"), otherSide)
		}
	}
}
