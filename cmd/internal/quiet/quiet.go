// Package quiet turns the standard logger off. Under a cap on its address space, Starlark logs a line as the program
// starts, even if no script is run. Packages start in the order of their paths, so this one is in time.
package quiet

import (
	"io"
	"log"
)

func init() { log.SetOutput(io.Discard) }
