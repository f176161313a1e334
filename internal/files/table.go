package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// tableFamily is the two files of a full mesh: its numbering, and its route list.
var tableFamily = family{
	claims: isTable,
	read:   readTable,
	writers: []writer{
		{names: []string{"json"}, fits: isPlainTable, draft: draftTable},
		{names: []string{"csv"}, fits: isPlainTable, draft: draftList},
	},
}

func draftTable(c *Contents, _ WriteOptions) (*draft, error) {
	table := route.TableOf(c.Design)
	return &draft{
		write:   func(w io.Writer) error { return route.WriteTable(w, table, c.Conditions.note()...) },
		confirm: confirmTable(route.ReadTable, table, table.Plan()),
	}, nil
}

func draftList(c *Contents, _ WriteOptions) (*draft, error) {
	table := route.TableOf(c.Design)
	return &draft{
		write:   c.Conditions.around(cellComments, func(w io.Writer) error { return route.WriteList(w, table) }),
		confirm: confirmTable(route.ReadList, table, nil),
	}, nil
}

type tableReader func(name string, r io.Reader) (*route.Table, error)

func confirmTable(read tableReader, meant *route.Table, plan *route.Plan) func(path string) error {
	return confirming(func(name string, r io.Reader) error {
		table, err := read(name, r)
		if err != nil {
			return err
		}
		return sameTable(table, meant, plan)
	})
}

// sameTable refuses a table that was read back, unless it has the cables and detours of meant, and this plan.
func sameTable(read, meant *route.Table, plan *route.Plan) error {
	switch {
	case read == nil || !reflect.DeepEqual(read.Spec(), meant.Spec()):
		return errors.New("the routers or the cables differ")
	case !routefile.SamePlan(read.Plan(), plan):
		return errors.New("the OFC plans differ")
	case read.Numbering() != nil && meant.Numbering() != nil && slices.Equal(read.Numbering().Ranks(), meant.Numbering().Ranks()):
		return nil
	}
	got := make([]uint64, meant.Words())
	want := make([]uint64, meant.Words())
	for link := range meant.Routers() * meant.Routers() {
		src := link / meant.Routers()
		via := link % meant.Routers()
		if !meant.Linked(src, via) {
			continue
		}
		read.Onward(got, src, via)
		meant.Onward(want, src, via)
		if !slices.Equal(got, want) {
			return fmt.Errorf("the detours from router %d through router %d differ", src, via)
		}
	}
	return nil
}

func isPlainTable(r *route.Design) bool {
	return route.TableOf(r) != nil && route.MeshesOf(r) == nil
}

// setTable takes the results of a function that makes a table.
func (c *reading) setTable(table *route.Table, err error) error {
	if err == nil {
		c.Design = route.DesignOf(table)
	}
	return err
}

func isTable(in input) bool {
	// With its keys sorted, a table may name its format only after the first 64 KiB.
	format := textio.FormatOf(in.Head)
	return format == "boomgate-table" || format == "json" && in.named || format == "" && route.IsList(in.Head)
}

func readTable(_ context.Context, c *reading, files []input) (err error) {
	for _, in := range files {
		if err := c.refuseSecond(in.Name); err != nil {
			return err
		}
		kind, read := "table", route.ReadTable
		if textio.FormatOf(in.Head) == "" {
			kind, read = "route list", route.ReadList
		}
		if err := c.setTable(textio.Parse(in.Source, read)); err != nil {
			return err
		}
		c.used(in.Name, kind)
	}
	return nil
}
