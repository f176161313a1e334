package route

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/routelist"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
)

const (
	tableFormat = "boomgate-table"
	// tableVersion is the newest, which adds leases.
	tableVersion = 2
)

// remarkKeys are for people, and can hold nothing that a router does.
var remarkKeys = []string{"notes", "comment", "comments", "_comment", "description",
	"name", "title", "author", "date", "created", "generator", "$schema"}

// noteOtherKeys withholds a proof unless they are remarks, since one might be a misspelt OFC plan.
func noteOtherKeys(r io.Reader, keys []string) {
	for _, key := range keys {
		if slices.Contains(remarkKeys, strings.ToLower(key)) {
			continue
		}
		textio.Lack(r, 0, textio.Gap{
			Missing:  fmt.Sprintf("has the key %.40q, which a table does not have", key),
			Assumed:  "unknown keys mean nothing",
			Supply:   `Mend the key's name, or move it under "note".`,
			OfRoutes: true,
		})
	}
}

// ReadList reads a route list, calling it name in errors.
func ReadList(name string, r io.Reader) (*Table, error) {
	list, err := routelist.Read(name, r)
	if err != nil {
		return nil, err
	}
	table, err := FromDetours(list.Routers, list.Failed, list.Linked, list.Via)
	if err != nil {
		// FromDetours stops at the first fault, so the row last asked for is to blame.
		return nil, list.Blame(err)
	}
	return table, nil
}

// ReadTable reads a table file, calling it name in errors.
func ReadTable(name string, r io.Reader) (*Table, error) {
	file, err := textio.ReadObject(name, r, tableFormat, tableVersion)
	if err != nil {
		return nil, err
	}
	noteOtherKeys(r, file.Others("format", "version", "routers", "rank", "failed_routers", "ofc", "note"))
	var routers int
	if err := file.Need("routers", &routers); err != nil {
		return nil, err
	}
	if err := limits.CheckMesh(routers); err != nil {
		at, _ := file.Get("routers")
		return nil, at.Errorf("%w", err)
	}
	matrix, err := file.Field("rank")
	if err != nil {
		return nil, err
	}
	ranks, err := readRanks(matrix, routers)
	if err != nil {
		return nil, err
	}
	numbering, err := mesh.NewNumbering(routers, ranks)
	if err != nil {
		return nil, matrix.Errorf("%w", err)
	}
	var failed []int
	if err := file.TakeList("failed_routers", limits.MeshRouters, &failed); err != nil {
		return nil, err
	}
	table, err := FromNumbering(numbering, failed)
	if err != nil {
		at, _ := file.Get("failed_routers")
		return nil, at.Errorf("%w", err)
	}
	at, ok := file.Get("ofc")
	if !ok {
		return table, nil
	}
	plan, err := readPlan(at)
	if err != nil {
		return nil, err
	}
	if table, err = table.WithPlan(plan); err != nil {
		return nil, at.Errorf("%w", err)
	}
	return table, nil
}

// nullRank stands for a rank that a file gives as null.
const nullRank = math.MinInt64

func readRanks(matrix textio.Value, routers int) ([]int32, error) {
	var stated []int64
	err := matrix.Each(func(a int, row textio.Value) error {
		if a >= routers {
			return row.Errorf("\"rank\" has more than %d rows, one for each router", routers)
		}
		err := row.Each(func(b int, cell textio.Value) error {
			text := strings.TrimSuffix(string(cell.Raw()), ".0")
			rank, err := strconv.ParseInt(text, 10, 64)
			switch {
			case b >= routers:
				return cell.Errorf("row %d of \"rank\" has more than %d entries", a, routers)
			case text == "null":
				rank = nullRank
			case err != nil || rank == nullRank:
				return cell.Errorf("the rank of channel %d→%d is %.40s, not a 64-bit whole number or null", a, b, cell.Raw())
			case a == b:
				return cell.Errorf("rank[%d][%d] must be null: a router has no channel to itself", a, b)
			}
			stated = append(stated, rank)
			return nil
		})
		if err == nil && len(stated) < (a+1)*routers {
			err = row.Errorf("row %d of \"rank\" has %d entries, not %d", a, len(stated)-a*routers, routers)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(stated) < routers*routers {
		return nil, matrix.Errorf("\"rank\" has %d rows, not %d", len(stated)/routers, routers)
	}
	return narrowRanks(stated), nil
}

// narrowRanks fits ranks into 32 bits. Only their order matters, so if some are unusual,
// all are replaced by their places.
func narrowRanks(stated []int64) []int32 {
	isUnusual := func(rank int64) bool { return rank != nullRank && (rank < 0 || rank > math.MaxInt32) }
	var order []int64
	if slices.ContainsFunc(stated, isUnusual) {
		order = slices.Compact(slices.Sorted(slices.Values(stated)))
	}
	ranks := make([]int32, len(stated))
	for i, rank := range stated {
		switch {
		case rank == nullRank:
			ranks[i] = mesh.Absent
		case order == nil:
			ranks[i] = int32(rank)
		default:
			place, _ := slices.BinarySearch(order, rank)
			ranks[i] = int32(place)
		}
	}
	return ranks
}
