package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 24
	// usualColumns is the width of a terminal that does not tell its own.
	usualColumns = 80
	// leastToEstimate is the share of the work below which the time left would be a wild guess.
	leastToEstimate = 0.01
	// unknownTotal makes a spinner in place of a bar.
	unknownTotal = -1
)

// progress is a line that shows how far some work is. It is safe for concurrent use.
type progress struct {
	total int64
	done  atomic.Int64
	what  atomic.Pointer[string]
	stop  func()
}

// newProgress makes a bar on standard error that shows only on a terminal. Call its finish when the work ends.
func newProgress(total int64, what string) *progress {
	p := &progress{total: total, stop: func() {}}
	p.describe(what)
	if !isTerminal(os.Stderr) {
		return p
	}

	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || columns < 1 {
		columns = usualColumns
	}
	p.showOn(os.Stderr, columns)
	return p
}

// set says how much is done.
func (p *progress) set(done int64) { p.done.Store(done) }

// describe says what is being done.
func (p *progress) describe(what string) { p.what.Store(&what) }

// finish clears the line, and may be called again.
func (p *progress) finish() { p.stop() }

func (p *progress) showOn(terminal io.Writer, columns int) {
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { p.draw(terminal, columns, quit) })
	p.stop = sync.OnceFunc(func() {
		close(quit)
		drawing.Wait()
	})
}

// draw keeps the line up to date until quit is closed, and then clears it.
func (p *progress) draw(terminal io.Writer, columns int, quit <-chan struct{}) {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()

	began := time.Now()
	widest := 0
	for {
		select {
		case <-quit:
			fmt.Fprintf(terminal, "\r%*s\r", widest, "")
			return
		case <-ticker.C:
			// A line that wraps could not be drawn over.
			line := p.line(time.Since(began))
			widest = min(max(widest, len(line)), columns-1)
			fmt.Fprintf(terminal, "\r%-*.*s", widest, widest, line)
		}
	}
}

func (p *progress) line(elapsed time.Duration) string {
	what := strings.TrimSpace(*p.what.Load())
	spent := elapsed.Truncate(time.Second)
	if p.total <= 0 {
		const spinner = `|/-\`
		turn := int(elapsed/redrawEvery) % len(spinner)
		return fmt.Sprintf("%s %c %v", what, spinner[turn], spent)
	}

	share := min(max(float64(p.done.Load())/float64(p.total), 0), 1)
	bar := strings.Repeat("#", int(barWidth*share))
	line := fmt.Sprintf("%s %3d%% [%-*s] %v", what, int(100*share), barWidth, bar, spent)
	if share >= leastToEstimate && share < 1 {
		left := time.Duration(float64(elapsed) * (1 - share) / share)
		line += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	return line
}
