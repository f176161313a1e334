package model_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/model"
)

func ExampleExplore() {
	table, _ := route.ReadTable("table.json", strings.NewReader(`{"format": "boomgate-table", "version": 1, "routers": 3,
		"rank": [[null, 0, 1], [5, null, 2], [4, 3, null]],
		"ofc": {"packet": 1, "buffer": 2, "cri": [[2, 0, 1, 1]]}}`))
	for _, variant := range []model.Variant{model.Correct, model.EarlyReturn} {
		result, _ := model.Explore(context.Background(), table, model.Options{Dynamic: true, Variant: variant})
		fmt.Printf("%s: complete %v, fault %q\n", variant, result.Complete, result.Fault)
	}
	// Output:
	// correct: complete true, fault ""
	// early-return: complete false, fault "overflow"
}
