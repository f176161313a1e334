package script

import (
	"fmt"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"
)

// Limits on a script.
const (
	maxSetUp     = 50_000_000 // steps outside any function
	maxCallSteps = 1_000_000
	maxTags      = 1 << 16
	// maxCombinations counts those of router, destination and tag.
	maxCombinations = 1 << 24
	maxGrowth       = 1 << 30 // bytes
	maxStack        = 256 << 20
	maxPrinted      = 16 << 20
)

// timeLimits are in processor time. They catch what steps do not measure, such as the product of two huge numbers.
type timeLimits struct {
	// Call is for one call, or for all that stands outside the functions.
	Call time.Duration
	// Total is for everything, and grows by PerTask for each pair of routers and tag.
	Total, PerTask time.Duration
	// Trial is how long a script works before its pace is judged.
	Trial time.Duration
}

var defaultTimes = timeLimits{
	Call:    10 * time.Second,
	Total:   time.Minute,
	PerTask: 50 * time.Microsecond,
	Trial:   3 * time.Second,
}

const (
	watchEvery = 5 * time.Millisecond
	// grace is how long a script has to come to its next step, where an error can name the line.
	grace = 200 * time.Millisecond
)

// watchdog ends a script that passes a limit of time or memory.
type watchdog struct {
	thread *starlark.Thread
	// calls is odd while the script's own code runs, and line is then where that starts.
	calls, line atomic.Int64
	// tasksDone counts toward the tasks of the phase.
	tasksDone atomic.Int64
	phase     atomic.Pointer[phase] // nil between jobs
	// stopped is set once a limit has been passed.
	stopped atomic.Bool

	limits  timeLimits
	allowed time.Duration
}

// phase is work of a known size.
type phase struct {
	tasks      int64
	start, end time.Duration // of the process's time
	startHeap  int64
}

// start watches until the process ends. It calls fail if the script does not heed a limit itself.
func (w *watchdog) start(limits timeLimits, fail func(error)) {
	w.limits = limits
	w.allowed = processorTime() + limits.Total
	go func() {
		reason := w.awaitLimit()
		w.stop(reason)
		time.Sleep(grace)
		fail(&fault{Line: int(w.line.Load()), Cause: reason})
	}()
}

func (w *watchdog) stop(reason string) {
	w.stopped.Store(true)
	w.thread.Cancel(reason)
}

// allow adds time for so many tasks.
func (w *watchdog) allow(tasks int64) { w.allowed += time.Duration(tasks) * w.limits.PerTask }

// begin starts a phase.
func (w *watchdog) begin(tasks int64) {
	w.allow(tasks)
	w.tasksDone.Store(0)
	w.phase.Store(&phase{tasks: tasks, start: processorTime(), end: w.allowed, startHeap: heapBytes()})
}

// rest ends the phase.
func (w *watchdog) rest() { w.phase.Store(nil) }

// awaitLimit returns once the script has passed a limit, and says which.
func (w *watchdog) awaitLimit() string {
	var call int64
	var callStart time.Duration
	ticks := time.Tick(watchEvery)
	for {
		now := processorTime()
		p := w.phase.Load()
		latest := w.calls.Load()
		isInSameCall := latest == call && call%2 == 1
		if !isInSameCall {
			call = latest
			callStart = now
		}

		if p != nil {
			if reason := w.passedLimit(p, now, callStart); reason != "" {
				return reason
			}
		}
		<-ticks
	}
}

// passedLimit is "" while the script is within all its limits.
func (w *watchdog) passedLimit(p *phase, now, callStart time.Duration) string {
	isTooSlow := now-p.start > w.limits.Trial && w.expectedEnd(p, now) > float64(p.end)
	switch {
	case heapBytes()-p.startHeap > maxGrowth:
		return fmt.Sprintf("it has taken more than the limit of %d MiB", maxGrowth>>20)
	case now-callStart > w.limits.Call:
		return fmt.Sprintf("it has passed the limit of %v for one call; does it compute with huge values?", w.limits.Call)
	case now > p.end || isTooSlow:
		return fmt.Sprintf("at its pace it would pass the limit of %v; compute what it can outside its functions",
			p.end.Round(time.Second))
	}
	return ""
}

// expectedEnd is when the phase would end at its pace so far. It takes the task in hand as done.
func (w *watchdog) expectedEnd(p *phase, now time.Duration) float64 {
	return float64(p.start) + float64(now-p.start)*float64(p.tasks)/float64(w.tasksDone.Load()+1)
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
