// Package words writes parts of messages: a count with its noun, a mean, and a command line that can be pasted.
package words

import (
	"fmt"
	"math"
	"strings"
)

// Count is "1 router" or "2 routers".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// RoundedDown keeps two decimals, so that a mean just short of a bound does not seem to meet it.
func RoundedDown(mean float64) float64 {
	const tolerance = 1e-6 // 0.29×100 is a little under 29
	return math.Floor(mean*100+tolerance) / 100
}
