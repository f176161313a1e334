package check_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func ExampleTable() {
	table, _ := route.ReadList("routes.csv", strings.NewReader("src,dst,via\n0,1,\n0,2,1\n1,0,\n1,2,\n2,0,\n2,1,\n"))
	// The one detour takes 0→1 (buffer 1) and then 1→2 (buffer 5).
	for _, order := range [][]route.Buffer{{1, 2, 3, 5, 6, 7}, {5, 2, 3, 1, 6, 7}} {
		c := &check.Certificate{Method: check.Order, Order: order}
		c.SealTable(table)
		fmt.Println(check.Table(context.Background(), c, table))
	}
	// Output:
	// <nil>
	// the evidence does not hold: the detour 0→1→2 goes backwards in the order
}
