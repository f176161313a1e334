package boomgate_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/boomgate/boomgate"
)

func ExampleCheck() {
	checked, err := boomgate.Check(context.Background(), "testdata/formats/refutation-v1.json", nil)
	if err != nil {
		log.Fatal(err)
	}
	shown, _, _ := strings.Cut(checked.Reason, ";")
	fmt.Println(checked.Holds, shown)
	// Output: true there is no numbering for 5 routers, every pair has at least 2 detours
}
