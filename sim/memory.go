package sim

import (
	"fmt"
	"unsafe"

	"github.com/boomgate/boomgate/internal/option"
)

// The largest runs need more memory than a process may be allowed. These estimates
// of bytes let a run be refused under Go's memory limit, where it would otherwise crash.
const (
	laneBytes = 32
	// A list of flits is copied as it grows, and leaves gaps behind.
	waitingBytes = 4 * int64(unsafe.Sizeof(flit{}))
	chunkBytes   = int64(unsafe.Sizeof(chunk[flit]{}))
	// detailBytes is for the figures of one channel, and their text.
	detailBytes = 1024
)

// memoryBudget is in bytes.
type memoryBudget struct {
	memoryLimit int64
	flitMemory  int64 // what the links and lanes leave of it
}

// budgetMemory takes from the memory limit what does not depend on the traffic.
func (e *engine) budgetMemory(limit int64, detail bool) error {
	e.memoryLimit = limit
	e.flitMemory = limit - laneBytes*int64(len(e.lanes)+len(e.links))
	if detail && detailBytes*int64(e.channels) > limit {
		return fmt.Errorf("the figures of %d channels need more than the memory limit of %d MiB: leave out %s",
			e.channels, limit>>20, option.SimDetail)
	}
	return nil
}

func (e *engine) checkMemory() error {
	chunks := e.entering.inUse + e.crossing.inUse + e.leaving.inUse
	if waitingBytes*int64(len(e.waiting))+chunkBytes*int64(chunks) > e.flitMemory {
		return fmt.Errorf("the network and its %d flits need more than the memory limit of %d MiB: "+
			"use smaller buffers, less load or a smaller network", e.inFlight(), e.memoryLimit>>20)
	}
	if e.queues != nil {
		return e.queues.checkSinks()
	}
	return nil
}
