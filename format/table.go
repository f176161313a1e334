package format

import (
	"context"
	"io"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// tableFamily is the two files of a full mesh: its numbering, and its route list.
var tableFamily = family{isTable, readTable, []writer{
	{[]string{"json"}, isPlainTable, func(w io.Writer, c *Contents, _ WriteOptions) error {
		return route.WriteTable(w, route.TableOf(c.Routing))
	}},
	{[]string{"csv"}, isPlainTable, func(w io.Writer, c *Contents, _ WriteOptions) error {
		return route.WriteList(w, route.TableOf(c.Routing))
	}},
}}

func isPlainTable(r route.Routing) bool {
	_, is := r.(*route.Table)
	return is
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
		if c.Routing, err = textio.Parse(in.Source, read); err != nil {
			return err
		}
		c.used(in.Name, kind)
	}
	return nil
}
