// Package words writes parts of messages: a count with its noun, and a command line that can be pasted.
package words

import (
	"fmt"
	"strings"
)

// Count is "1 router" or "2 routers".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "s") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
