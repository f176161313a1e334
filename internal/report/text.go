package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// What keeps a row of a table readable, whatever the files hold.
const (
	longestName     = 120  // letters
	longestRoute    = 24   // routers
	longestSentence = 1000 // letters
)

// number groups the digits before the decimal point, and rounds to two after it.
func number(value any) string {
	text := fmt.Sprint(value)
	if x, ok := value.(float64); ok {
		text = strconv.FormatFloat(x, 'f', 2, 64)
		text = strings.TrimRight(text, "0")
		text = strings.TrimSuffix(text, ".")
	}

	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func shortName(name string) string { return cutTo(name, longestName) }

func cutTo(text string, letters int) string {
	runes := []rune(text)
	if len(runes) <= letters {
		return text
	}
	return string(runes[:letters-1]) + "…"
}

// routeText leaves out the middle of a long route.
func routeText(routers []string) string {
	if len(routers) > longestRoute {
		start := routers[:longestRoute/2]
		end := routers[len(routers)-longestRoute/2:]
		routers = slices.Concat(start, []string{"…"}, end)
	}
	names := make([]string, len(routers))
	for i, name := range routers {
		names[i] = shortName(name)
	}
	return strings.Join(names, " → ")
}
