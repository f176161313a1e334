//go:build !unix

package script

import "time"

var started = time.Now()

// processorTime is the age of this process, which stands in for the time that it has used.
func processorTime() time.Duration { return time.Since(started) }
