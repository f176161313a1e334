package textio

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a pattern at its first use, so that the commands that never read
// such a file pay neither time nor memory for it. A bad pattern panics then, so a test must use each.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
