package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routelist"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// tableFamily is the two files of a full mesh: its table, and its route list.
type tableFamily struct{}

func (tableFamily) traits() familyTraits {
	return familyTraits{writers: []writer{
		{names: []string{"json"}, fits: isTableAlone, draft: draftTable},
		{names: []string{"csv"}, fits: isTableAlone, draft: draftList},
	}}
}

func (tableFamily) claims(in input) bool { return isTableFile(in) }

func isTableFile(in input) bool {
	switch textio.FormatOf(in.Head) {
	case "boomgate-table":
		return true
	case "json":
		// With its keys sorted, a table may name its format only after the head.
		return in.named
	case "":
		return routelist.HasHeader(in.Head)
	}
	return false
}

func (tableFamily) read(_ context.Context, r *reading, files []input) error {
	for _, in := range files {
		if err := r.refuseSecond(in.Name); err != nil {
			return err
		}
		kind, parse := "table", route.ReadTable
		if textio.FormatOf(in.Head) == "" {
			kind, parse = "route list", route.ReadList
		}
		if err := r.setTable(textio.Parse(in.Source, parse)); err != nil {
			return err
		}
		r.used(in.Name, kind)
	}

	r.takeTopology = func(f *fabric.Fabric, path string) error {
		if err := r.setTable(tableOn(route.TableOf(r.Routes), f)); err != nil {
			return textio.Errorf(path, 0, "it describes another network than %s: %w", r.Names(), err)
		}
		r.network = f
		r.takeTopology = nil
		return nil
	}
	return nil
}

// tableOn gives a table the ports and hosts of a topology whose routers have its numbers.
func tableOn(table *route.Table, f *fabric.Fabric) (*route.Table, error) {
	for r, router := range f.Routers() {
		if router.Name != strconv.Itoa(r) {
			return nil, fmt.Errorf("a table's routers are numbered in order from 0, and here router %d is %q",
				r, router.Name)
		}
	}
	return table.On(f)
}

// isTableAlone reports whether routes are a full mesh's table, and not a network of meshes that has just one.
func isTableAlone(routes *route.Design) bool {
	return route.TableOf(routes) != nil && multimesh.Of(routes) == nil
}

func draftTable(out *Output, _ WriteOptions) (*draft, error) {
	table := route.TableOf(out.Routes)
	return &draft{
		write:   func(w io.Writer) error { return routefile.WriteTable(w, table, out.Conditions.asNote()...) },
		confirm: confirming(func(_ string, r io.Reader) error { return routefile.ConfirmTable(r, table) }),
	}, nil
}

func draftList(out *Output, _ WriteOptions) (*draft, error) {
	table := route.TableOf(out.Routes)
	return &draft{
		write:   out.Conditions.around(cellComments, func(w io.Writer) error { return routelist.Write(w, table) }),
		confirm: confirmList(table),
	}, nil
}

// confirmList refuses a route list unless it has the cables and detours of meant.
func confirmList(meant *route.Table) func(path string) error {
	return confirming(func(name string, r io.Reader) error {
		read, err := route.ReadList(name, r)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(read.Spec(), meant.Spec()) {
			return errors.New("the routers or the cables differ")
		}
		return sameDetours(read, meant)
	})
}

func sameDetours(read, meant *route.Table) error {
	got := make([]uint64, meant.Words())
	want := make([]uint64, meant.Words())
	for src := range meant.Routers() {
		for via := range meant.Routers() {
			if !meant.Linked(src, via) {
				continue
			}
			read.Onward(got, src, via)
			meant.Onward(want, src, via)
			if !slices.Equal(got, want) {
				return fmt.Errorf("the detours from router %d through router %d differ", src, via)
			}
		}
	}
	return nil
}
