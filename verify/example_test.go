package verify_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func ExampleTable() {
	list := "src,dst,via\n0,1,\n0,2,1\n1,0,2\n1,2,\n2,0,\n2,1,0\n"
	table, _ := route.ReadList("routes.csv", strings.NewReader(list))
	result, _ := verify.Table(context.Background(), table, verify.Options{Certificate: true})
	fmt.Println(result.Verdict)
	for _, step := range result.Cycle {
		fmt.Println(strings.Join(step.Route, "→"))
	}
	fmt.Println("checker:", check.Table(context.Background(), result.Certificate, table))
	// Output:
	// deadlock
	// 0→1→2
	// 1→2→0
	// 2→0→1
	// checker: <nil>
}
