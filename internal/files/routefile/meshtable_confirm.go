package routefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// This file reads a table file back a row at a time. Building a second table would double the memory of a large mesh.

// writtenTable is a table file whose long lists are compared as they are decoded.
type writtenTable struct {
	Format        string       `json:"format"`
	Version       int          `json:"version"`
	Routers       int          `json:"routers"`
	FailedRouters []int        `json:"failed_routers"`
	Note          []string     `json:"note"`
	Rank          expectedRows `json:"rank"`
	OFC           writtenPlan  `json:"ofc"`
}

type writtenPlan struct {
	Packet      int               `json:"packet"`
	Buffer      int               `json:"buffer"`
	FlowControl route.FlowControl `json:"flow_control"`
	Lease       route.Lease       `json:"lease"`
	Buffers     expectedRows      `json:"buffers"`
	CRI         expectedRows      `json:"cri"`
}

// ConfirmTable refuses a table file that does not have the ranks, the failures and the OFC plan of meant.
func ConfirmTable(r io.Reader, meant *route.Table) error {
	var plan route.Plan // a file without a plan leaves the zero value too
	if meant.Plan() != nil {
		plan = *meant.Plan()
	}
	file := writtenTable{
		Rank: rankRows(meant.Numbering()),
		OFC:  writtenPlan{Buffers: bufferRows(plan.Buffers), CRI: reservationRows(plan.Reservations)},
	}
	text, err := textio.Decode(r)
	if err != nil {
		return err
	}
	if err := json.UnmarshalRead(text, &file, json.RejectUnknownMembers(true)); err != nil {
		return err
	}

	isKnownVersion := file.Version == leasedTableVersion || file.Version == 1 && !plan.Leased()
	sameRouters := file.Routers == meant.Routers() && slices.Equal(file.FailedRouters, meant.Spec().FailedRouters)
	switch {
	case file.Format != tableFormat || !isKnownVersion:
		return errors.New("the format or its version differs")
	case !sameRouters || !file.Rank.isComplete():
		return errors.New("the routers or the cables differ")
	case !file.OFC.is(plan):
		return errors.New("the OFC plans differ")
	}
	return nil
}

func (w *writtenPlan) is(plan route.Plan) bool {
	sameSizes := w.Packet == plan.Packet && w.Buffer == plan.Buffer
	sameRules := w.FlowControl == plan.FlowControl && w.Lease == plan.Lease
	return sameSizes && sameRules && w.Buffers.isComplete() && w.CRI.isComplete()
}

// null stands for that word in a row.
const null = -1

// expectedRows is a JSON list of rows of whole numbers, which must be those that row appends.
type expectedRows struct {
	count, seen int
	row         func(buf []int, i int) []int
}

func rankRows(numbering *mesh.Numbering) expectedRows {
	return expectedRows{count: numbering.Routers(), row: func(buf []int, from int) []int {
		for to := range numbering.Routers() {
			rank := int(numbering.Rank(from, to))
			if rank == int(mesh.Absent) {
				rank = null
			}
			buf = append(buf, rank)
		}
		return buf
	}}
}

func bufferRows(buffers []route.ChannelBuffer) expectedRows {
	return expectedRows{count: len(buffers), row: func(buf []int, i int) []int {
		return append(buf, int(buffers[i].From), int(buffers[i].To), int(buffers[i].Flits))
	}}
}

func reservationRows(reservations []route.Reservation) expectedRows {
	return expectedRows{count: len(reservations), row: func(buf []int, i int) []int {
		r := reservations[i]
		return append(buf, int(r.Src), int(r.Via), int(r.Dst), int(r.Credits))
	}}
}

func (e *expectedRows) isComplete() bool { return e.seen == e.count }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (e *expectedRows) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '[' {
		return errors.Join(errors.New("a list is due"), err)
	}
	var got, want []int
	for ; decoder.PeekKind() != ']'; e.seen++ {
		text, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if e.isComplete() {
			return fmt.Errorf("there are more than %d rows", e.count)
		}
		var isRow bool
		got, isRow = decodeRow(got[:0], text)
		want = e.row(want[:0], e.seen)
		if !isRow || !slices.Equal(got, want) {
			return fmt.Errorf("row %d differs", e.seen)
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// decodeRow takes valid JSON, and appends its numbers.
// It reports false unless that is a flat list of nulls and of whole numbers that fit a rank.
func decodeRow(buf []int, text jsontext.Value) ([]int, bool) {
	if text.Kind() != '[' {
		return buf, false
	}
	number := 0
	for _, c := range text[1:] {
		switch {
		case '0' <= c && c <= '9' && number <= math.MaxInt32/10:
			number = 10*number + int(c-'0')
		case c == 'n':
			number = null
		case c == ',' || c == ']':
			buf = append(buf, number)
			number = 0
		case c != ' ' && c != 'u' && c != 'l':
			return buf, false
		}
	}
	return buf, true
}
