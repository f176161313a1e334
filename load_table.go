package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

func isTable(in input) bool {
	// With its keys sorted, a table may name its format only after the first 64 KiB.
	format := textio.FormatOf(in.Head)
	return format == "boomgate-table" || format == "json" && in.named || format == "" && route.IsList(in.Head)
}

func loadTable(_ context.Context, d *Design, files []input) (err error) {
	for _, in := range files {
		if err := d.refuseSecond(in.Name); err != nil {
			return err
		}
		kind, read := "table", route.ReadTable
		if textio.FormatOf(in.Head) == "" {
			kind, read = "route list", route.ReadList
		}
		if d.Table, err = textio.Parse(in.Source, read); err != nil {
			return err
		}
		d.used(in.Name, kind)
	}
	return nil
}
