package boomgate_test

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/verify"
)

// Files are known by their content, so their order does not matter.
func ExampleVerify() {
	ctx := context.Background()
	for _, routes := range []string{"ring-shortest.csv", "ring-dateline.csv"} {
		design, err := boomgate.Load(ctx, []string{"testdata/networks/" + routes, "testdata/networks/ring.dot"}, boomgate.ReadOptions{})
		if err != nil {
			fmt.Println(err)
			return
		}
		v, err := boomgate.Verify(ctx, design, verify.Options{})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("%s: %s\n", v.Verdict, v.Reason)
	}
	// Output:
	// deadlock: 5 channels can wait for each other in a cycle
	// deadlock-free: the channel dependency graph has no cycle
}
